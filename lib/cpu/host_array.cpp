#include "cpu/host_array.hpp"

#include <sys/mman.h>

#include <cstring>

#include "core/arrays.hpp"
#include "core/fail.hpp"
#include "core/thread_pool.hpp"

namespace texwarp::detail::cpu {

HostArray::HostArray(const Array& shape) : array_(shape) {
  constexpr Index slack = 128;
  constexpr Index huge_page = Index{2} << 20;
  const auto bytes = static_cast<Index>(bytes_of(shape));
  const Index alignment = bytes >= 2 * huge_page ? huge_page : slack;
  const Index rounded = round_up(bytes + slack, alignment);
  memory_.reset(std::aligned_alloc(alignment, rounded));
  if (!memory_) {
    fail(ErrorCode::out_of_memory, "out of host memory: cannot allocate ", bytes, " bytes");
  }
#if defined(MADV_HUGEPAGE)
  // Faulting in small pages costs more than the prefilter, and oblique reads thrash their TLB.
  if (alignment == huge_page) {
    madvise(memory_.get(), rounded, MADV_HUGEPAGE);
  }
#endif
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
