#include "frames.hpp"

#include <algorithm>
#include <cmath>

#include "reference/function.hpp"

namespace texwarp::bench {
namespace {

constexpr int zoom = 3;

/// In levels: rounding, and 1e-3 pixel on each axis of noise that changes by 2.5 ranges a pixel.
constexpr double exact_bound = 0.5 + 2 * 1e-3 * 2.5 * 255;
/// The hardware filter's bound in docs/accuracy.md.
constexpr double hardware_bound = 0.5 + 5e-2 * 255;

cv::Point2d position_of(const FrameJob& job, cv::Point p) {
  if (!job.maps[0].empty()) {
    return {job.maps[0].at<float>(p), job.maps[1].at<float>(p)};
  }
  const cv::Vec3d q = job.matrix * cv::Vec3d(p.x, p.y, 1);
  return {q[0] / q[2], q[1] / q[2]};
}

cv::Vec3d reference_at(const FrameJob& job, cv::Point pixel) {
  if (job.interpolation == cv::INTER_AREA) {
    return cv::Vec3d(cv::mean(job.src(cv::Rect(pixel * zoom, cv::Size(zoom, zoom)))).val);
  }
  // The part of the source that the widest kernel reaches.
  constexpr int reach = 5;
  const cv::Point2d p = position_of(job, pixel);
  const cv::Rect part =
      cv::Rect(cvRound(p.x) - reach, cvRound(p.y) - reach, 2 * reach + 1, 2 * reach + 1) &
      cv::Rect({}, job.src.size());
  if (part.empty()) {
    return {};
  }
  const cv::Mat patch = job.src(part).clone();
  const Kernel kernels[] = {Kernel::nearest(), Kernel::linear(), Kernel::keys(), Kernel::linear(),
                            Kernel::lanczos(4)};
  const bool resizes = job.operation == Operation::shrink || job.operation == Operation::enlarge;
  const reference::Function function(ImageView(patch.data, {patch.cols, patch.rows}, 3),
                                     {.kernel = kernels[job.interpolation],
                                      .boundary = resizes ? Boundary::clamp : Boundary::constant});
  const auto values = function.at({p.x - part.x, p.y - part.y, 0}).values;
  const auto level = [&](int c) { return std::clamp(static_cast<double>(values[c]), 0.0, 255.0); };
  return {level(0), level(1), level(2)};
}

}  // namespace

FrameJob::FrameJob(Operation what, int flag, cv::Size size)
    : operation(what), interpolation(flag), output(size) {
  const double scale = size.width / static_cast<double>(uhd.width);
  const double slant = what == Operation::affine ? 0 : 1e-6 / scale;
  matrix = {0.9848, -0.1736, 200 * scale, 0.1736, 0.9848, -300 * scale, slant, 2 * slant, 1};
  if (what == Operation::shrink || what == Operation::enlarge) {
    // At a whole factor, every output of a shrink would lie on a sample and need no kernel.
    const bool whole = what == Operation::enlarge || flag == cv::INTER_AREA;
    const int many = whole ? zoom : 12;
    const int few = whole ? 1 : 5;
    const cv::Size periods = size / many;
    size = periods * (what == Operation::shrink ? many : few);
    output = periods * (what == Operation::shrink ? few : many);
    const double step = static_cast<double>(size.width) / output.width;
    matrix = {step, 0, (step - 1) / 2, 0, step, (step - 1) / 2, 0, 0, 1};
  }
  src.create(size, CV_8UC3);
  cv::RNG(1).fill(src, cv::RNG::UNIFORM, 0, 256);
  if (what == Operation::remap) {
    cv::Mat1f x(output);
    cv::Mat1f y(output);
    x.forEach([&](float& entry, const int* at) {
      const cv::Point2d p = position_of(*this, {at[1], at[0]});
      entry = static_cast<float>(std::clamp(std::abs(p.x), 4.0, size.width - 6.0));
      y(at[0], at[1]) = static_cast<float>(std::clamp(std::abs(p.y), 4.0, size.height - 6.0));
    });
    maps[0] = std::move(x);
    maps[1] = std::move(y);
  }
}

void FrameJob::run(cv::InputArray from, cv::OutputArray to, cv::InputArray map_x,
                   cv::InputArray map_y, const opencv::Extras& extras) const {
  const int flags = interpolation | cv::WARP_INVERSE_MAP;
  constexpr int border = cv::BORDER_CONSTANT;
  if (operation == Operation::affine) {
    opencv::warpAffine(from, to, matrix.get_minor<2, 3>(0, 0), output, flags, border, {}, extras);
  } else if (operation == Operation::perspective) {
    opencv::warpPerspective(from, to, matrix, output, flags, border, {}, extras);
  } else if (operation == Operation::remap) {
    opencv::remap(from, to, map_x, map_y, interpolation, border, {}, extras);
  } else {
    opencv::resize(from, to, output, 0, 0, interpolation, extras);
  }
}

void FrameJob::run_opencv(cv::Mat& to) const {
  const int flags = interpolation | cv::WARP_INVERSE_MAP;
  if (operation == Operation::affine) {
    cv::warpAffine(src, to, matrix.get_minor<2, 3>(0, 0), output, flags);
  } else if (operation == Operation::perspective) {
    cv::warpPerspective(src, to, matrix, output, flags);
  } else if (operation == Operation::remap) {
    cv::remap(src, to, maps[0], maps[1], interpolation);
  } else {
    cv::resize(src, to, output, 0, 0, interpolation);
  }
}

Median median_of(const std::function<double()>& timed) {
  constexpr std::size_t rounds = 5;
  constexpr double most_spread = 0.1;
  const auto summary = [](std::vector<double> times) {
    std::ranges::sort(times);
    const double median = times[times.size() / 2];
    return Median{median, (times.back() - times.front()) / median};
  };
  timed();
  std::vector<double> medians;
  const auto latest = [&] { return summary({medians.end() - rounds, medians.end()}); };
  while (medians.size() < rounds ||
         (latest().spread >= most_spread && medians.size() < 3 * rounds)) {
    std::vector<double> times;
    for (double total = 0; total < 20 && times.size() < 41;) {
      total += times.emplace_back(timed());
    }
    medians.push_back(summary(times).ms);
  }
  return latest();
}

void report(benchmark::State& state, const Timing& timing, const FrameJob& job,
            const cv::Mat& result, Precision precision) {
  for ([[maybe_unused]] auto iteration : state) {
    state.SetIterationTime(timing.ours.ms / 1e3);
  }
  cv::RNG random(3);
  double largest = 0;
  for (int probe = 0; probe < 200; ++probe) {
    const cv::Point pixel =
        probe == 0 ? cv::Point(result.cols - 1, result.rows - 1)
                   : cv::Point(random.uniform(0, result.cols), random.uniform(0, result.rows));
    const cv::Vec3d found = result.at<cv::Vec3b>(pixel);
    largest = std::max(largest, cv::norm(found - reference_at(job, pixel), cv::NORM_INF));
  }
  state.counters["peer_ms"] = timing.peer.ms;
  state.counters["spread"] = timing.ours.spread;
  state.counters["peer_spread"] = timing.peer.spread;
  state.counters["ratio"] = timing.peer.ms / timing.ours.ms;
  state.counters["error"] = largest / 255;
  state.SetLabel(timing.peer_name + " | " + path());
  if (largest > (precision == Precision::exact ? exact_bound : hardware_bound)) {
    state.SkipWithError(("the result is off by " + std::to_string(largest) + " levels").c_str());
  }
}

void add_frame_row(const std::string& name, const Device& device,
                   const std::function<void(benchmark::State&)>& body) {
  const auto row = [=](benchmark::State& state) {
    if (device.kind == Device::Kind::cuda && !why_no_gpu().empty()) {
      state.SkipWithError(("skipped: " + why_no_gpu()).c_str());
      return;
    }
    try {
      body(state);
    } catch (const std::exception& error) {
      state.SkipWithError(error.what());
    }
  };
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the registry owns it
  benchmark::RegisterBenchmark(name.c_str(), row)
      ->Iterations(1)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

}  // namespace texwarp::bench
