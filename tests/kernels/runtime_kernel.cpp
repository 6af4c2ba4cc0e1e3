#include "kernels/runtime_kernel.hpp"

#include <cuda_runtime_api.h>
#include <nvrtc.h>

#include <array>
#include <cstdlib>
#include <stdexcept>

namespace texwarp::test {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(status));
  }
}

std::string include_flag() {
  const char* folder = std::getenv("TEXWARP_TEST_INCLUDE");
  return std::string("-I") + (folder != nullptr ? folder : TEXWARP_DEFAULT_INCLUDE);
}

}  // namespace

RuntimeKernel::RuntimeKernel(const std::string& source) {
  nvrtcProgram created = nullptr;
  nvrtcCreateProgram(&created, source.c_str(), "kernel.cu", 0, nullptr, nullptr);
  const std::shared_ptr<_nvrtcProgram> program(created,
                                               [](nvrtcProgram p) { nvrtcDestroyProgram(&p); });
  const auto text = [&](auto get_size, auto get) {
    std::size_t size = 1;
    get_size(program.get(), &size);
    std::vector<char> letters(size + 1);
    get(program.get(), letters.data());
    return std::string(letters.data());
  };
  const std::string include = include_flag();
  const std::array flags{"--std=c++17", include.c_str()};
  const nvrtcResult status = nvrtcCompileProgram(program.get(), flags.size(), flags.data());
  const std::string log = text(nvrtcGetProgramLogSize, nvrtcGetProgramLog);
  if (status != NVRTC_SUCCESS || !log.empty()) {
    throw std::runtime_error(nvrtcGetErrorString(status) + ('\n' + log));
  }
  ptx_ = text(nvrtcGetPTXSize, nvrtcGetPTX);
}

void RuntimeKernel::launch(Index threads, std::vector<const void*> arguments, Stream stream) {
  constexpr unsigned block = 64;
  if (!library_) {
    cudaLibrary_t loaded = nullptr;
    check(cudaLibraryLoadData(&loaded, ptx_.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
    library_.reset(loaded, cudaLibraryUnload);
  }
  cudaKernel_t kernel = nullptr;
  check(cudaLibraryGetKernel(&kernel, library_.get(), "kernel"));
  check(cudaLaunchKernel(kernel, dim3((threads + block - 1) / block), dim3(block),
                         const_cast<void**>(arguments.data()), 0, stream));
}

}  // namespace texwarp::test
