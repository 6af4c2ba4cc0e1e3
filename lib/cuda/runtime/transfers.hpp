// Copies to and from a GPU.
#pragma once

#include <vector>

#include "cuda/runtime/gpu.hpp"

namespace texwarp::detail::cuda {

/// Uploads a small buffer without allocating or waiting. A captured graph keeps its own copy of the
/// bytes.
void upload_directly(void* device, const void* host, std::size_t bytes, const Queue& queue);

/// Uploads `make(0)` to `make(count - 1)` to scratch memory, and returns the device pointer.
template <class Make>
auto upload_list(Index count, const Queue& queue, const Make& make) {
  using T = decltype(make(0));
  T* const device = queue.scratch->take<T>(count);
  if (!queue.is_rehearsal()) {
    std::vector<T> list;
    list.reserve(count);
    for (Index i = 0; i < count; ++i) {
      list.push_back(make(i));
    }
    upload_directly(device, list.data(), count * sizeof(T), queue);
  }
  return static_cast<const T*>(device);
}

// These launch kernels, which are in elements.cu.

/// Writes bytes to the device by passing them as a kernel's parameters.
void write_bytes(void* device, const void* host, std::size_t bytes, const Queue& queue);
/// Copies each image to the layout `packed_like(from)`. The copies lie back to back, starting at
/// `to`.
void pack_on_device(const Array& from, const Items& items, Index images, void* to,
                    const Queue& queue);
void unpack_on_device(const void* from, const Array& to, const Queue& queue);
/// Sets the range of each image to `start`, widened by its finite elements.
void find_ranges(const Array& array, const Items& items, Index images, const Range& start,
                 Range* ranges, const Queue& queue);

}  // namespace texwarp::detail::cuda
