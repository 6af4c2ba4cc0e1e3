// The headers in math/ include only each other, so that g++, nvcc and NVRTC can all compile them.
#pragma once

#if defined(__CUDACC__)
#define TEXWARP_INLINE __host__ __device__ __forceinline__
#define TEXWARP_OUTLINE inline __host__ __device__ __noinline__
#else
#define TEXWARP_INLINE inline __attribute__((always_inline))
#define TEXWARP_OUTLINE inline
#endif

#if defined(__CUDA_ARCH__)
#define TEXWARP_UNROLL _Pragma("unroll")
#define TEXWARP_NO_UNROLL _Pragma("unroll 1")
#else
#define TEXWARP_UNROLL
#define TEXWARP_NO_UNROLL
#endif

namespace texwarp {

/// Sizes, strides and sample indices.
using Index = long long;

constexpr int max_rank = 3;

}  // namespace texwarp
