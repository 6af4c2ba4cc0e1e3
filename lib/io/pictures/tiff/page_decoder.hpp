// From the strips or tiles of a page to dense, interleaved samples.
#pragma once

#include "io/pictures/tiff/page_layout.hpp"

namespace texwarp::io {

/// Throws unless libtiff can decode the current page, and the file holds all its data.
void check_page(TiffFile& file);

/// The current page, in its type; YCbCr becomes RGB. A tile that a sparse file leaves out is
/// `blank`. With `skip`, it is the data that lies so many bytes further on, which must not be
/// compressed. `scratch` serves the next page too, which saves the faults of fresh memory.
void decode_page(TiffFile& file, const PageLayout& page, std::byte* to, Buffer& scratch,
                 double blank = 0, std::uint64_t skip = 0);

}  // namespace texwarp::io
