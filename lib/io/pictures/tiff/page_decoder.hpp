// From the strips or tiles of a page to dense, interleaved samples.
#pragma once

#include "io/pictures/tiff/page_layout.hpp"

namespace texwarp::io {

/// Throws unless libtiff can decode the current page, and the file holds all its data.
void check_page(TiffFile& file);

/// Decodes the current page in `page.type()`, converting YCbCr to RGB. Tiles that a sparse file
/// omits are filled with `blank`. A non-zero `skip` reads uncompressed data that many bytes past
/// the page's own. Reuse `scratch` between pages, to avoid page faults on fresh memory.
void decode_page(TiffFile& file, const PageLayout& page, std::byte* to, Buffer& scratch,
                 double blank = 0, std::uint64_t skip = 0);

}  // namespace texwarp::io
