// What the adapters' headers need of the operating system and the compiler's runtime.
#pragma once

#include <cstddef>
#include <string>
#include <texwarp/detail/export.hpp>
#include <typeinfo>

namespace texwarp::detail {

/// A hint, for the whole huge pages within memory that has not been written yet.
TEXWARP_API void prefer_huge_pages(void* first, std::size_t bytes);

/// As it is written in C++.
TEXWARP_API std::string demangled(const std::type_info& type);

}  // namespace texwarp::detail
