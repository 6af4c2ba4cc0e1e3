// The jobs on 8-bit colour frames that are timed beside OpenCV and NPP, and the check of a result.
#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <string>
#include <texwarp/opencv.hpp>

namespace texwarp::bench {

inline const cv::Size uhd{3840, 2160};

enum class Operation { affine, perspective, remap, shrink, enlarge };

/// White noise, turned by 10 degrees, shrunk to 5/12 (by area, to a third) or enlarged from a
/// third.
struct FrameJob {
  /// `size` is the larger of the two images'.
  FrameJob(Operation what, int flag, cv::Size size);

  /// `map_x` and `map_y` are this job's, wherever they lie.
  void run(cv::InputArray from, cv::OutputArray to, cv::InputArray map_x, cv::InputArray map_y,
           const opencv::Extras& extras) const;
  void run_opencv(cv::Mat& to) const;

  Operation operation;
  int interpolation;
  cv::Mat src;
  cv::Size output;
  /// From the output to the source.
  cv::Matx33d matrix;
  /// For `remap`: the perspective warp, folded so that it stays inside.
  cv::Mat maps[2];
};

struct Median {
  double ms;
  /// (slowest - quickest) / median
  double spread;
};

/// Of the milliseconds that `timed` returns once warm, in rounds of about 20 ms, until the latest
/// five agree.
Median median_of(const std::function<double()>& timed);

struct Timing {
  Median ours;
  Median peer;
  std::string peer_name;
};

/// Sets the row's time, counters and label. `error` is the largest at some outputs, from the double
/// reference, as a share of the range; the row fails if that is more than `precision` allows.
void report(benchmark::State& state, const Timing& timing, const FrameJob& job,
            const cv::Mat& result, Precision precision = Precision::exact);

/// A row that reports its own time. It is skipped if `device` is a GPU and there is none.
void add_frame_row(const std::string& name, const Device& device,
                   const std::function<void(benchmark::State&)>& body);

}  // namespace texwarp::bench
