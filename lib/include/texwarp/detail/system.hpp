// What the adapters' headers need of the operating system and the compiler's runtime.
#pragma once

#include <cstddef>
#include <string>
#include <texwarp/detail/export.hpp>
#include <typeinfo>

namespace texwarp::detail {

/// Asks the system to use huge pages for the whole ones that fit in this range. Call it before the
/// memory is first written.
TEXWARP_API void prefer_huge_pages(void* first, std::size_t bytes);

/// The name of a type as it is written in C++.
TEXWARP_API std::string demangled(const std::type_info& type);

}  // namespace texwarp::detail
