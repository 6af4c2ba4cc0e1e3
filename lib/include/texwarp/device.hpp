#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <texwarp/detail/export.hpp>
#include <vector>

struct CUstream_st;  // NOLINT(readability-identifier-naming): CUDA's name

namespace texwarp {

/// A `cudaStream_t`. Null is CUDA's default stream.
using Stream = CUstream_st*;

/// Where a job runs. The default, `auto`, follows the environment variable `TEXWARP_DEVICE` if that
/// is set. Otherwise data on a GPU is processed there, and host data goes to a GPU only when the
/// estimated saving exceeds the time to copy it.
struct Device {
  enum class Kind { automatic, cpu, cuda };
  Kind kind = Kind::automatic;
  /// The number of a CUDA device. -1 means the GPU that holds the data, or else the calling
  /// thread's current one.
  int ordinal = -1;

  static Device cpu() { return {Kind::cpu}; }
  static Device cuda(int ordinal = -1) { return {Kind::cuda, ordinal}; }

  /// Parses `auto`, `cpu`, `cuda` or `cuda:N`.
  TEXWARP_API static Device named(std::string_view name);
  [[nodiscard]] TEXWARP_API std::string name() const;

  friend bool operator==(const Device& a, const Device& b) {
    return a.kind == b.kind && a.ordinal == b.ordinal;
  }
  friend bool operator!=(const Device& a, const Device& b) { return !(a == b); }
};

struct DeviceInfo {
  Device device;
  /// Text for display: the GPU's model, or the CPU's thread count and instruction set.
  std::string description;
  std::size_t memory_bytes = 0;
};

/// Lists the CPU, and then each usable GPU.
TEXWARP_API std::vector<DeviceInfo> devices();

/// Says why `devices()` lists no GPU. The result is empty if there is a usable one.
TEXWARP_API std::string why_no_gpu();

/// Frees the device, pinned and host memory that the library caches between calls.
TEXWARP_API void release_cached_memory();

}  // namespace texwarp
