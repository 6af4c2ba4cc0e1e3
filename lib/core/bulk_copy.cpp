#include "core/bulk_copy.hpp"

#include <cstdint>
#include <cstring>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace texwarp::detail {
namespace {

constexpr Index line_bytes = 64;

void stream_bytes(std::byte* to, const std::byte* from, Index bytes) {
  Index done = 0;
#if defined(__SSE2__)
  done = min_of(static_cast<Index>(-reinterpret_cast<std::uintptr_t>(to) % line_bytes), bytes);
  std::memcpy(to, from, done);
  for (; done + line_bytes <= bytes; done += line_bytes) {
    for (int part = 0; part < 4; ++part) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + done) + part,
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done) + part));
    }
  }
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

/// Calls `copy(address in the array, bytes done, bytes)` for each run. False, with nothing done,
/// unless the array is large and its runs are long.
template <class Copy>
bool stream_runs(const Array& array, Index begin, Index end, const Copy& copy) {
  constexpr std::size_t least_bytes = std::size_t{32} << 20U;
  const Runs runs = runs_of(array);
  const auto size = static_cast<Index>(size_of(array.type));
  if (bytes_of(array) < least_bytes || runs.stride[0] != 1 ||
      runs.size[0] * size < 8 * line_bytes) {
    return false;
  }
  for (Index i = begin, length = 0; i < end; i += length) {
    length = min_of(end - i, runs.size[0] - i % runs.size[0]);
    copy(address_of(array, runs.offset_of(i)), (i - begin) * size, length * size);
  }
#if defined(__SSE2__)
  _mm_sfence();
#endif
  return true;
}

}  // namespace

void pack_in_bulk(const Array& array, Index begin, Index end, std::byte* packed) {
  if (!stream_runs(array, begin, end, [&](const std::byte* run, Index done, Index bytes) {
        stream_bytes(packed + done, run, bytes);
      })) {
    pack(array, begin, end, packed);
  }
}

void unpack_in_bulk(const std::byte* packed, Index begin, Index end, const Array& array) {
  if (!stream_runs(array, begin, end, [&](std::byte* run, Index done, Index bytes) {
        stream_bytes(run, packed + done, bytes);
      })) {
    unpack(packed, begin, end, array);
  }
}

}  // namespace texwarp::detail
