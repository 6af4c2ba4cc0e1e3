#pragma once

namespace texwarp::detail::cuda {

/// The second argument of `__launch_bounds__`: `wanted` blocks, capped at what a multiprocessor has
/// threads for. If asked for more, ptxas warns and does not limit the kernel's registers.
__host__ __device__ constexpr int resident_blocks(int block_threads, int wanted) {
#if __CUDA_ARCH__ == 750
  constexpr int threads = 1024;
#elif __CUDA_ARCH__ <= 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000 || __CUDA_ARCH__ == 1030
  constexpr int threads = 2048;
#else
  constexpr int threads = 1536;
#endif
  return wanted * block_threads <= threads ? wanted : threads / block_threads;
}

}  // namespace texwarp::detail::cuda
