#include "core/host_array.hpp"

#include <cstring>

#include "core/arrays.hpp"
#include "platform/thread_pool.hpp"

namespace texwarp::detail::cpu {

HostArray::HostArray(const Array& shape) : array_(shape) {
  constexpr std::size_t slack = 128;
  memory_ = allocate_on_host(bytes_of(shape) + slack);
  array_.data = memory_.get();
  std::memset(address_of(array_, array_.elements()), 0, slack);
}

void copy_packed(const Array& from, HostArray& to, int threads) {
  constexpr Index piece = Index{1} << 18;
  if (to.array().data == nullptr) {
    to = HostArray(packed_like(from));
  }
  to.reshape(packed_like(from));
  parallel_for(divide_up(from.elements(), piece), threads, [&](Index i, int /*worker*/) {
    pack(from, i * piece, min_of((i + 1) * piece, from.elements()),
         address_of(to.array(), i * piece));
  });
}

}  // namespace texwarp::detail::cpu
