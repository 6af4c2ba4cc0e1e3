// What samplers read on the CPU: the coefficients of an image, or for the kernels that have none a
// copy of its samples.
#pragma once

#include "cpu/paths.hpp"

namespace texwarp::detail::cpu {

class Stored final : public Store {
 public:
  /// Takes its memory from the scratch.
  Stored(const Request& request, const Queue& queue);
  void load(const Request& request, const Queue& queue);

  /// The request's store, or else its image, loaded into the scratch.
  static Stored of(const Request& request, const Queue& queue);

  Domain domain;
  Array array{};
  Range range = Range::empty();
};

/// A vector's worth of zeros follows the last element, so that a tap loop may load past it.
Array take_coefficients(const Array& shape, const Queue& queue);

/// The threads for what follows `Stored::of`.
Threads after_loading(const Request& request, const Queue& queue);

/// Smooths the coefficients first, if the request has that.
template <class T>
Sampling<T> sampling_of(const Request& request, const Stored& stored, const Queue& queue);

/// Calls `sample(sampling)` in the request's type, unless this is a rehearsal.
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
