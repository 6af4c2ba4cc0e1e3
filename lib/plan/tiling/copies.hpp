// Copies between host and GPU for tiling. Tiles are planned on the host, which therefore needs
// copies of any points and fields that are on the GPU.
#pragma once

#include "core/host_array.hpp"
#include "plan/backend.hpp"

namespace texwarp::detail {

/// The arrays must have the same type, shape and order of axes in memory. A copy to or from a GPU
/// goes through the scratch, and a copy to a GPU allocates nothing.
void copy_array(const Array& from, const Array& to, const Queue& queue);

HostArray host_copy(const Array& array, const Queue& queue);

/// Returns `start`, widened to include every finite element of the array.
Range range_of(const Array& array, Range start, const Queue& queue);

/// A request whose points and fields the host can read.
class ReadableRequest {
 public:
  ReadableRequest(Request request, const Queue& queue);

  [[nodiscard]] const Request& request() const { return request_; }

 private:
  Request request_;
  std::vector<HostArray> copies_;
};

}  // namespace texwarp::detail
