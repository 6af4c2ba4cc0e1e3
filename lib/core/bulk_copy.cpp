#include "core/bulk_copy.hpp"

#include "platform/streaming.hpp"

namespace texwarp::detail {
namespace {

/// The prefetch distance. The hardware prefetcher stops at the end of each page and each row.
constexpr Index lead_bytes = 4096;

/// Calls `copy(address in the array, bytes done, bytes, address to prefetch)` for each contiguous
/// run. Does nothing and returns false if the array is under `least_bytes`, or its runs are short.
template <class Copy>
bool stream_runs(const Array& array, std::size_t least_bytes, Index begin, Index end,
                 const Copy& copy) {
  const Runs runs = runs_of(array);
  const auto size = static_cast<Index>(size_of(array.type));
  if (bytes_of(array) < least_bytes || runs.stride[0] != 1 ||
      runs.size[0] * size < 8 * line_bytes) {
    return false;
  }
  const Index row = runs.size[0];
  const Index lead =
      row * size > 4 * lead_bytes ? lead_bytes / size : round_up(lead_bytes / size, row);
  for (Index i = begin, length = 0; i < end; i += length) {
    length = min_of(end - i, row - i % row);
    copy(address_of(array, runs.offset_of(i)), (i - begin) * size, length * size,
         address_of(array, runs.offset_of(min_of(i + lead, array.elements() - 1))));
  }
  finish_streaming();
  return true;
}

}  // namespace

void pack_in_bulk(const Array& array, Index begin, Index end, std::byte* packed) {
  // Only the transfer to the GPU reads this copy. After ordinary stores, it would have to fetch
  // each line from a core's cache.
  constexpr std::size_t least_bytes = std::size_t{2} << 20U;
  if (!stream_runs(array, least_bytes, begin, end,
                   [&](const std::byte* run, Index done, Index bytes, const std::byte* later) {
                     stream_bytes(packed + done, run, bytes, later);
                   })) {
    pack(array, begin, end, packed);
  }
}

void unpack_in_bulk(const std::byte* packed, Index begin, Index end, const Array& array) {
  // A smaller result is written through the cache, where the caller may still find it.
  constexpr std::size_t least_bytes = std::size_t{32} << 20U;
  if (!stream_runs(array, least_bytes, begin, end,
                   [&](std::byte* run, Index done, Index bytes, const std::byte* later) {
                     // Warms the TLB for a later row, and fetches the cache line that it starts in.
                     __builtin_prefetch(later, 1, 2);
                     stream_bytes(run, packed + done, bytes, packed + done + lead_bytes);
                   })) {
    unpack(packed, begin, end, array);
  }
}

}  // namespace texwarp::detail
