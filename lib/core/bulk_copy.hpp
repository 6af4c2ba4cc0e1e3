// Versions of `pack` and `unpack` for copies that will not be read from the cache. For a large
// array they use non-temporal stores, which save reading the destination first.
#pragma once

#include "core/arrays.hpp"

namespace texwarp::detail {

void pack_in_bulk(const Array& array, Index begin, Index end, std::byte* packed);
void unpack_in_bulk(const std::byte* packed, Index begin, Index end, const Array& array);

}  // namespace texwarp::detail
