#include "core/host_array.hpp"

#include "core/arrays.hpp"
#include "platform/thread_pool.hpp"

namespace texwarp::detail {

HostArray::HostArray(const Array& shape)
    : memory_(cpu::allocate_on_host(bytes_of(shape))), array_(shape) {
  array_.data = memory_.get();
}

void copy_on_host(const Array& from, const Array& to, const Threads& threads) {
  constexpr Index piece = 4096;
  constexpr Index share = 32 * piece;
  parallel_for(divide_up(from.elements(), share), threads, [&](Index i, int /*worker*/) {
    std::byte packed[piece * sizeof(double)];
    const Index end = min_of((i + 1) * share, from.elements());
    for (Index begin = i * share; begin < end; begin += piece) {
      pack(from, begin, min_of(begin + piece, end), packed);
      unpack(packed, begin, min_of(begin + piece, end), to);
    }
  });
}

}  // namespace texwarp::detail
