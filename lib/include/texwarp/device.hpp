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

/// Where a job runs. The default, `auto`, follows `TEXWARP_DEVICE` if that is set. Otherwise it is
/// the GPU that holds the data, or for host data a GPU if there is one and the job repays its use.
struct Device {
  enum class Kind { automatic, cpu, cuda };
  Kind kind = Kind::automatic;
  /// Of a CUDA device; -1 is the one that holds the data, or else the thread's current one.
  int ordinal = -1;

  static Device cpu() { return {Kind::cpu}; }
  static Device cuda(int ordinal = -1) { return {Kind::cuda, ordinal}; }

  /// `auto`, `cpu`, `cuda` or `cuda:N`.
  TEXWARP_API static Device named(std::string_view name);
  [[nodiscard]] TEXWARP_API std::string name() const;

  friend bool operator==(const Device& a, const Device& b) {
    return a.kind == b.kind && a.ordinal == b.ordinal;
  }
  friend bool operator!=(const Device& a, const Device& b) { return !(a == b); }
};

struct DeviceInfo {
  Device device;
  /// For people: the GPU's model, or the CPU's thread count and instruction set.
  std::string description;
  std::size_t memory_bytes = 0;
};

/// The CPU, then each usable GPU.
TEXWARP_API std::vector<DeviceInfo> devices();

/// Why `devices()` lists no GPU; empty if it lists one.
TEXWARP_API std::string why_no_gpu();

/// Gives back the device, pinned and host memory that the library keeps between calls.
TEXWARP_API void release_cached_memory();

}  // namespace texwarp
