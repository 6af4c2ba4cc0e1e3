// Memory of all kinds, and textures.
#include <algorithm>
#include <cstring>

#include "device_faults/stand_in/machine.hpp"

using namespace texwarp::test::stand_in;

namespace {

bool take(Gpu& gpu, std::size_t bytes) {
  const bool fits = bytes <= gpu.memory - gpu.used;
  gpu.used += fits ? bytes : 0;
  return fits;
}

cudaError_t allocate(void** address, Kind kind, std::size_t bytes) {
  return call([&](Gpu& gpu) {
    require_no_capture_to_end();
    *address = kind == Kind::pinned || take(gpu, bytes) ? create(kind, bytes) : nullptr;
    return *address != nullptr ? cudaSuccess : cudaErrorMemoryAllocation;
  });
}

cudaError_t release(void* address, Kind kind) {
  return call([&](Gpu& gpu) {
    if (address != nullptr) {
      gpu.used -= kind == Kind::pinned ? 0 : find(address, kind).bytes;
      destroy(address, kind);
    }
  });
}

/// Whether it is device memory.
bool check_range(const void* first, std::size_t bytes) {
  const auto found = allocation_at(first);
  if (found == handles.end()) {
    return false;
  }
  require(allocation_at(static_cast<const char*>(first) + bytes - 1) == found,
          "a copy is out of range");
  return find(found->first, found->second.kind).kind != Kind::pinned;
}

cudaError_t create_view(unsigned long long* view, Kind kind, const cudaResourceDesc& resource) {
  return call([&](Gpu&) {
    *view = reinterpret_cast<std::uintptr_t>(
        create(kind, 0, &find(resource.res.array.array, Kind::array)));
  });
}

cudaError_t destroy_view(unsigned long long view, Kind kind) {
  return release(reinterpret_cast<void*>(view), kind);  // NOLINT(performance-no-int-to-ptr)
}

void trim(Handle& pool, std::size_t bytes) {
  const std::size_t kept = std::clamp(bytes, pool.lent, pool.bytes);
  pool.gpu->used -= pool.bytes - kept;
  pool.bytes = kept;
}

}  // namespace

void texwarp::test::stand_in::trim_pools() {
  for (auto& [address, handle] : handles) {
    if (handle.kind == Kind::pool && handle.gpu == current_gpu()) {
      trim(handle, handle.threshold);
    }
  }
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

cudaError_t cudaMalloc(void** address, std::size_t bytes) {
  return allocate(address, Kind::memory, bytes);
}
cudaError_t cudaFree(void* address) {
  call([](Gpu&) { require_no_capture_to_end(); });
  return release(address, Kind::memory);
}
cudaError_t cudaMallocHost(void** address, std::size_t bytes) {
  return allocate(address, Kind::pinned, bytes);
}
cudaError_t cudaFreeHost(void* address) { return release(address, Kind::pinned); }

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return call([&](Gpu& gpu) {
    *total = gpu.memory;
    *free = gpu.memory - gpu.used;
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  return call([&](Gpu&) {
    const auto found = allocation_at(address);
    attributes->type = found == handles.end()               ? cudaMemoryTypeUnregistered
                       : found->second.kind == Kind::pinned ? cudaMemoryTypeHost
                                                            : cudaMemoryTypeDevice;
  });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return call([&](Gpu&) {
    const bool to_device = check_range(to, bytes);
    const bool from_device = check_range(from, bytes);
    require(kind == cudaMemcpyDefault ||
                (to_device != from_device && to_device == (kind == cudaMemcpyHostToDevice)),
            "a copy is not in the direction that it names");
    if (is_captured(stream)) {
      add_need(to);
      add_need(from);
    }
    submit(stream, cudaGraphNodeTypeMemcpy, [=] { std::memcpy(to, from, bytes); });
  });
}

cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t stream) {
  return call([&](Gpu&) {
    require(check_range(to, bytes), "a memset is not of device memory");
    if (is_captured(stream)) {
      add_need(to);
    }
    submit(stream, cudaGraphNodeTypeMemset, [=] { std::memset(to, value, bytes); });
  });
}

// A pool keeps all that it has held until it is trimmed, or until a wait trims it to its threshold.

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* /*settings*/) {
  return allocate(reinterpret_cast<void**>(pool), Kind::pool, 0);
}
cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) { return release(pool, Kind::pool); }

/// It needs no context, nor does `cudaMemPoolTrimTo`.
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr which, void* value) {
  const std::scoped_lock lock(mutex);
  Handle& found = handles.at(pool);
  if (which == cudaMemPoolAttrReleaseThreshold) {
    found.threshold = *static_cast<std::uint64_t*>(value);
  }
  return found.gpu->fault;
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr which, void* value) {
  return call([&](Gpu&) {
    const Handle& found = find(pool, Kind::pool);
    *static_cast<std::uint64_t*>(value) =
        which == cudaMemPoolAttrUsedMemCurrent ? found.lent : found.bytes;
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, std::size_t bytes) {
  const std::scoped_lock lock(mutex);
  trim(handles.at(pool), bytes);
  return cudaSuccess;
}

cudaError_t cudaMallocFromPoolAsync(void** address, std::size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return call([&](Gpu& gpu) {
    Handle& from = find(pool, Kind::pool);
    if (is_captured(stream)) {
      *address = allocate_for_graph(bytes);
      return cudaSuccess;
    }
    const std::size_t needed = std::max(from.bytes, from.lent + bytes);
    if (!take(gpu, needed - from.bytes)) {
      return cudaErrorMemoryAllocation;
    }
    from.bytes = needed;
    from.lent += bytes;
    *address = create(Kind::pooled, bytes, &from);
    enqueue(stream);
    return cudaSuccess;
  });
}

cudaError_t cudaFreeAsync(void* address, cudaStream_t stream) {
  return call([&](Gpu&) {
    const Handle& found = find(address, Kind::pooled);
    require(found.captured == is_captured(stream), "a free crosses the edge of a capture");
    if (found.captured) {
      add_node(cudaGraphNodeTypeMemFree, [] {});
      return;
    }
    found.parent->lent -= found.bytes;
    destroy(address, Kind::pooled);
    enqueue(stream);
  });
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format,
                              cudaExtent size, unsigned flags) {
  const bool layered = (flags & cudaArrayLayered) != 0;
  require(std::min({size.width, size.height, size.depth}) > 0 &&
              std::max(size.width, size.height) <= (layered ? 32768 : 16384) &&
              size.depth <= (layered ? 2048 : 16384),
          "an array is past the limits");
  const std::size_t texel = (format->x + format->y + format->z + format->w) / 8;
  return allocate(reinterpret_cast<void**>(array), Kind::array,
                  size.width * size.height * size.depth * texel);
}
cudaError_t cudaFreeArray(cudaArray_t array) { return release(array, Kind::array); }

// One array stands for all the levels.
cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* levels,
                                     const cudaChannelFormatDesc* format, cudaExtent size,
                                     unsigned /*count*/, unsigned flags) {
  return cudaMalloc3DArray(reinterpret_cast<cudaArray_t*>(levels), format, size, flags);
}
cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t* array, cudaMipmappedArray_const_t levels,
                                       unsigned /*level*/) {
  *array = reinterpret_cast<cudaArray_t>(const_cast<cudaMipmappedArray_t>(levels));
  return cudaSuccess;
}
cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t levels) {
  return release(levels, Kind::array);
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* /*sampling*/,
                                    const cudaResourceViewDesc* /*view*/) {
  return create_view(texture, Kind::texture, *resource);
}
cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return destroy_view(texture, Kind::texture);
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface,
                                    const cudaResourceDesc* resource) {
  return create_view(surface, Kind::surface, *resource);
}
cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
  return destroy_view(surface, Kind::surface);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
