// Tiles are planned on the host, so it gets copies of what it must read.
#pragma once

#include "core/host_array.hpp"
#include "plan/backend.hpp"

namespace texwarp::detail {

/// The arrays have one type and shape, and their axes have one order in memory. A copy to or from a
/// GPU goes through the scratch, and one to a GPU allocates nothing.
void copy_array(const Array& from, const Array& to, const Queue& queue);

HostArray host_copy(const Array& array, const Queue& queue);

/// `start`, widened by the finite elements.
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
