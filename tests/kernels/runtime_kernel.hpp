// CUDA source that is compiled by NVRTC while a test runs, as CuPy would compile it.
#pragma once

#include <memory>
#include <string>
#include <texwarp/device.hpp>
#include <texwarp/math/config.hpp>
#include <vector>

struct CUlib_st;

namespace texwarp::test {

class RuntimeKernel {
 public:
  /// `source` defines `extern "C" __global__ void kernel(...)`, and can include only texwarp's
  /// headers. Throws with the log if there is so much as a warning. Needs no GPU.
  explicit RuntimeKernel(const std::string& source);

  [[nodiscard]] const std::string& ptx() const { return ptx_; }
  /// With at least `threads` threads along x. `arguments` point at the values.
  void launch(Index threads, std::vector<const void*> arguments, Stream stream = nullptr);

 private:
  std::string ptx_;
  std::shared_ptr<CUlib_st> library_;
};

}  // namespace texwarp::test
