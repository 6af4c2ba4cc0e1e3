// What samplers read on the CPU: an image's coefficients, or a copy of its samples for the kernels
// that use no coefficients.
#pragma once

#include "cpu/paths.hpp"

namespace texwarp::detail::cpu {

class Stored final : public Store {
 public:
  /// Takes its memory from the scratch.
  Stored(const Request& request, const Queue& queue);
  void load(const Request& request, const Queue& queue);

  /// Returns the request's store if it has one, and otherwise loads its image into the scratch.
  static Stored of(const Request& request, const Queue& queue);

  Domain domain;
  Array array{};
  Range range = Range::empty();
};

/// Takes an array from the scratch, followed by a vector of zeros so that tap loops may overread.
Array take_coefficients(const Array& shape, const Queue& queue);

/// The queue's threads, set to report progress for the part of the job after `Stored::of`.
Threads after_loading(const Request& request, const Queue& queue);

/// Prepares to sample `stored`. If the request has a smoothing, that is applied first.
template <class T>
Sampling<T> sampling_of(const Request& request, const Stored& stored, const Queue& queue);

/// Calls `sample(sampling)` in the request's compute type. A rehearsal only takes the memory.
template <class Sample>
std::string_view with_coefficients(const Request& request, const Queue& queue,
                                   const Sample& sample) {
  const Stored stored = Stored::of(request, queue);
  const auto run = [&](auto sampling) {
    if (!queue.is_rehearsal()) {
      sample(sampling);
    }
  };
  if (request.spec.is_wide()) {
    run(sampling_of<double>(request, stored, queue));
  } else {
    run(sampling_of<float>(request, stored, queue));
  }
  return target_name();
}

}  // namespace texwarp::detail::cpu
