#include "io/request/run_job.hpp"

#include <algorithm>

#include "io/base/stopwatch.hpp"

namespace texwarp::io {

double run_job(Job& job, const Audience& audience,
               const std::function<void(Buffer frames)>& write) {
  // The fractions of a typical batch's time that have passed after reading, and after sampling.
  constexpr double share_read = 0.2;
  constexpr double share_sampled = 0.8;
  const Index frames = job.header().frames();
  const Index batch = job.frames_per_batch();
  double write_ms = 0;
  for (Index first = 0; first < frames; first += batch) {
    const Index count = std::min(batch, frames - first);
    const double per_batch = static_cast<double>(count) / static_cast<double>(frames);
    const double before = static_cast<double>(first) / static_cast<double>(frames);
    const auto show = [&](double share, const char* activity, double length = 0) {
      audience.show(before + share * per_batch, activity, length * per_batch);
    };
    show(0, "reading");
    Buffer result =
        job.read(count, [&] { show(share_read, "sampling", share_sampled - share_read); });
    show(share_sampled, "writing");
    Stopwatch stopwatch;
    write(std::move(result));
    write_ms += stopwatch.lap();
  }
  return write_ms;
}

void warn_of_other_coordinates(const fs::path& input, const Space& own, const fs::path& reference,
                               const Space& other, const Tell& warn) {
  const auto differ = [](const std::string& a, const std::string& b) {
    return !a.empty() && !b.empty() && a != b;
  };
  const bool patients = differ(own.patient, other.patient);
  if (patients || differ(own.frame_of_reference, other.frame_of_reference)) {
    warn(text(input.string(), " and ", reference.string(),
              patients ? " are of different patients" : " have different frames of reference",
              ", so their coordinates do not compare; register them, and give the result to -t"));
  }
}

void warn_if_missed(const fs::path& input, const Job& job, const Tell& warn) {
  if (!job.meets_input()) {
    warn(text(input.string(), ": the output does not overlap it, so every sample lies ",
              "outside; check the reference and the transforms"));
  }
}

}  // namespace texwarp::io
