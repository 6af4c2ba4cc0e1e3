// The CUDA context that the library works in. Textures, streams and events belong to one context,
// and some callers (PyCUDA) make their own instead of sharing the device's primary one.
#pragma once

#include <driver_types.h>

#include <optional>

struct CUctx_st;

namespace texwarp::detail::cuda {

class GpuContext {
 public:
  /// The calling thread's, if it has one on that device.
  static std::optional<GpuContext> current_on(int ordinal);
  /// Starts it if need be, and keeps it for good.
  static GpuContext primary(int ordinal);

  /// No two contexts of a process share it, unlike a handle.
  [[nodiscard]] unsigned long long id() const { return id_; }

  /// Leaves a small allocation in the context, which must be current. The driver can say whether
  /// that still exists, whereas the handle of a destroyed context must not be touched.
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

/// Makes a context current for a scope. Throws if it has gone. Within it the thread may allocate
/// and wait, which would otherwise end any capture of a graph, on whatever stream and thread.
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
