// The adapter and OpenCV on the same job, from and to ordinary host memory, with the same threads.
#include <chrono>
#include <memory>

#include "frames.hpp"

namespace texwarp::bench {
namespace {

/// In levels. OpenCV's positions are off by 1/128 pixel on average, on each of two axes, in noise
/// whose neighbours differ by 85 levels on average; and both results are rounded.
constexpr double mean_difference_bound = 2 * 85.0 / 128 + 0.5;

Median median_ms(const std::function<void()>& call) {
  return median_of([&] {
    const auto start = std::chrono::steady_clock::now();
    call();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
        .count();
  });
}

struct Workload {
  Operation operation;
  int interpolation;
  cv::Size size;

  bool operator==(const Workload&) const = default;
};

struct TimedPeer {
  explicit TimedPeer(const Workload& given)
      : workload(given),
        job(given.operation, given.interpolation, given.size),
        milliseconds(median_ms([&] { job.run_opencv(result); })) {}

  Workload workload;
  FrameJob job;
  cv::Mat result;
  Median milliseconds;
};

/// Neighbouring rows share one.
const TimedPeer& peer_for(const Workload& workload) {
  static std::unique_ptr<TimedPeer> latest;
  if (!latest || latest->workload != workload) {
    latest = std::make_unique<TimedPeer>(workload);
  }
  return *latest;
}

void report_beside(benchmark::State& state, const TimedPeer& peer, const Median& milliseconds,
                   const cv::Mat& result) {
  const std::string name = cv::format("OpenCV %s, %d threads", CV_VERSION, cv::getNumThreads());
  report(state, {milliseconds, peer.milliseconds, name}, peer.job, result);
  const double difference =
      cv::norm(result, peer.result, cv::NORM_L1) / static_cast<double>(3 * result.total());
  if (difference > mean_difference_bound) {
    state.SkipWithError(("the outputs differ by " + std::to_string(difference)).c_str());
  }
}

void add(const std::string& name, const Workload& workload, const Device& device) {
  add_frame_row(name, device, [=](benchmark::State& state) {
    const TimedPeer& peer = peer_for(workload);
    const FrameJob& job = peer.job;
    cv::Mat result;
    const Median milliseconds =
        median_ms([&] { job.run(job.src, result, job.maps[0], job.maps[1], {.device = device}); });
    report_beside(state, peer, milliseconds, result);
  });
}

/// The time a frame, with `Warper::depth` of them in flight.
void add_video(const std::string& name, const Workload& workload) {
  add_frame_row(name, Device::cuda(), [=](benchmark::State& state) {
    constexpr int frames = 24;
    const TimedPeer& peer = peer_for(workload);
    const FrameJob& job = peer.job;
    auto warper =
        opencv::Warper::fromMatrix(job.matrix, job.output, job.interpolation | cv::WARP_INVERSE_MAP,
                                   cv::BORDER_CONSTANT, {}, {.device = Device::cuda()});
    std::array<cv::Mat, opencv::Warper::depth> results;
    cv::Mat applied;
    warper.apply(job.src, applied);  // for path()
    const Median milliseconds = median_ms([&] {
      for (int i = 0; i < frames; ++i) {
        if (warper.pending() == results.size()) {
          warper.wait();
        }
        warper.submit(job.src, results[i % results.size()]);
      }
      while (warper.pending() > 0) {
        warper.wait();
      }
    });
    report_beside(state, peer, {milliseconds.ms / frames, milliseconds.spread}, results.back());
  });
}

[[maybe_unused]] const bool registered = [] {
  const Workload cubic{Operation::perspective, cv::INTER_CUBIC, uhd};
  add("G9", cubic, Device::cuda());
  add_video("warper_4k/cuda", cubic);
  add("C3_cubic", cubic, Device::cpu());
  add("C3_lanczos4", {Operation::perspective, cv::INTER_LANCZOS4, uhd}, Device::cpu());

  const std::pair<std::string, cv::Size> sizes[] = {
      {"64", {64, 64}}, {"vga", {640, 480}}, {"4k", uhd}};
  const std::tuple<std::string, Operation, int> jobs[] = {
      {"affine_linear", Operation::affine, cv::INTER_LINEAR},
      {"perspective_linear", Operation::perspective, cv::INTER_LINEAR},
      {"remap_linear", Operation::remap, cv::INTER_LINEAR},
      {"shrink_linear", Operation::shrink, cv::INTER_LINEAR},
      {"shrink_cubic", Operation::shrink, cv::INTER_CUBIC},
      {"shrink_area", Operation::shrink, cv::INTER_AREA},
      {"enlarge_linear", Operation::enlarge, cv::INTER_LINEAR},
      {"enlarge_cubic", Operation::enlarge, cv::INTER_CUBIC}};
  for (const auto& [size_name, size] : sizes) {
    for (const auto& [job_name, operation, interpolation] : jobs) {
      for (const Device& device : {Device::cpu(), Device::cuda(), Device{}}) {
        add(cv::format("%s_%s/%s", job_name.c_str(), size_name.c_str(), device.name().c_str()),
            {operation, interpolation, size}, device);
      }
    }
  }
  return true;
}();

}  // namespace
}  // namespace texwarp::bench
