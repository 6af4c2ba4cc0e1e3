// Brings a call's host arrays to the device, and its results back.
#pragma once

#include <utility>
#include <vector>

#include "cuda/runtime/gpu.hpp"
#include "plan/backend.hpp"

namespace texwarp::detail::cuda {

bool is_on_host(const Array& array);

/// Copies `array` to `packed_like(array)` at `device`. One on the host may go when this returns.
void copy_packed(const Array& array, void* device, const Queue& queue);

/// A device copy of a few bytes.
Buffer upload_bytes(const void* host, std::size_t bytes, const Queue& queue);

/// Arrays that are on the device already pass through.
class Staging {
 public:
  explicit Staging(const Queue& queue) : queue_(queue) {}

  Array input(const Array& array);
  /// With `Outside::keep`, elements that the job does not write must keep their values.
  Array output(const Array& array, Outside outside = Outside::extend);
  Mapping mapping(const Job& job);
  /// The steps, with their arrays on the device.
  std::vector<MapStep> fields(std::vector<MapStep> steps);
  const MapStep* list(const std::vector<MapStep>& steps);

  /// Waits for the outputs that are on the host, if there are any.
  void finish() const;

 private:
  Array allocate(const Array& array);

  const Queue& queue_;
  std::vector<Buffer> buffers_;
  /// Host arrays and their copies, so that many crops of one image upload it once.
  std::vector<std::pair<Array, Array>> inputs_;
  /// Device data, and the host array that it goes to.
  std::vector<std::pair<const void*, Array>> outputs_;
};

}  // namespace texwarp::detail::cuda
