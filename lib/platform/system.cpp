#include <cxxabi.h>
#include <sys/mman.h>

#include <cstdlib>
#include <memory>
#include <texwarp/detail/system.hpp>

namespace texwarp::detail {

void prefer_huge_pages(void* first, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  if (std::align(huge_page, huge_page, first, bytes) != nullptr) {
    madvise(first, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
}

std::string demangled(const std::type_info& type) {
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : type.name();
}

}  // namespace texwarp::detail
