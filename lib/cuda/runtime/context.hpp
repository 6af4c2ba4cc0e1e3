// The CUDA context that the library works in. Textures, streams and events belong to one context,
// and some callers (PyCUDA) make their own instead of sharing the device's primary one.
#pragma once

#include <driver_types.h>

#include <optional>

struct CUctx_st;

namespace texwarp::detail::cuda {

class GpuContext {
 public:
  /// The calling thread's current context, if that is on the given device.
  static std::optional<GpuContext> current_on(int ordinal);
  /// The device's primary context, which is created if necessary and never released.
  static GpuContext primary(int ordinal);

  /// Unique among all contexts of the process, whereas a handle may be reused.
  [[nodiscard]] unsigned long long id() const { return id_; }

  /// Makes a small allocation in the context, which must be current, for `is_alive` to test. The
  /// driver can safely be asked about an allocation, but not about a destroyed context's handle.
  void watch();
  /// False once a watched context has been destroyed, or its device reset.
  [[nodiscard]] bool is_alive() const;

 private:
  friend class DeviceScope;

  CUctx_st* handle_ = nullptr;
  unsigned long long id_ = 0;
  void* marker_ = nullptr;
  unsigned long long marker_id_ = 0;
};

/// Makes a context current for a scope, and throws if it has been destroyed. It also relaxes the
/// thread's stream capture mode, so that allocating or waiting does not invalidate a graph capture
/// on any stream or thread.
class DeviceScope {
 public:
  explicit DeviceScope(const GpuContext& context);
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope();

 private:
  bool pushed_ = false;
  cudaStreamCaptureMode capture_mode_ = cudaStreamCaptureModeRelaxed;
};

}  // namespace texwarp::detail::cuda
