// Copies to and from a GPU.
#pragma once

#include <vector>

#include "cuda/runtime/gpu.hpp"

namespace texwarp::detail::cuda {

/// For a few bytes. It neither allocates nor waits, and a graph keeps its own copy of them.
void upload_directly(void* device, const void* host, std::size_t bytes, const Queue& queue);

/// `make(0)`, `make(1)` and so on, in the scratch.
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

// These are kernels.

/// Passes the bytes as a kernel's parameters.
void write_bytes(void* device, const void* host, std::size_t bytes, const Queue& queue);
/// Copies each of the images to `packed_like(from)`, one after another from `to`.
void pack_on_device(const Array& from, const Items& items, Index images, void* to,
                    const Queue& queue);
void unpack_on_device(const void* from, const Array& to, const Queue& queue);
/// Sets the range of each image to `start`, widened by its finite elements.
void find_ranges(const Array& array, const Items& items, Index images, const Range& start,
                 Range* ranges, const Queue& queue);

}  // namespace texwarp::detail::cuda
