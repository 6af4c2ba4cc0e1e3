// Copies with non-temporal stores, which bypass the cache.
#pragma once

#include <cstdint>
#include <cstring>
#include <texwarp/math/scalar.hpp>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace texwarp::detail {

constexpr Index line_bytes = 64;

/// Copies `bytes` bytes, and meanwhile prefetches the same number from `later`.
inline void stream_bytes(std::byte* to, const std::byte* from, Index bytes,
                         [[maybe_unused]] const std::byte* later) {
  Index done = 0;
#if defined(__SSE2__)
  done = min_of(static_cast<Index>(-reinterpret_cast<std::uintptr_t>(to) % line_bytes), bytes);
  std::memcpy(to, from, done);
  for (; done + line_bytes <= bytes; done += line_bytes) {
    __builtin_prefetch(later + done, 0, 2);
    for (int part = 0; part < 4; ++part) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + done) + part,
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done) + part));
    }
  }
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

/// Call this after `stream_bytes`. Until then, other threads and devices may not see the data.
inline void finish_streaming() {
#if defined(__SSE2__)
  _mm_sfence();
#endif
}

}  // namespace texwarp::detail
