// What the samples of a page mean: greys, colours, indices into a palette, alpha.
#pragma once

#include "io/pictures/colours.hpp"
#include "io/pictures/tiff/stack.hpp"

namespace texwarp::io {

/// Sets the header's type, channels, content, alpha, palette and greys for one page. Returns a
/// function that converts decoded samples to those channels, or an empty one if none is needed.
Recolouring describe_samples(const TiffFile& file, const PageLayout& page, Reading reading,
                             ImageHeader& header);

// A page may have a mask page that says which pixels are visible. GDAL uses it for missing data.

/// Adds an alpha channel to the header if there is a usable mask, and returns whether it did.
bool describe_mask(const Pages& pages, ImageHeader& header);

/// Appends the mask to the pixels as alpha. Leaves the file at the mask's directory.
Buffer with_mask(TiffFile& file, const Pages& pages, const Buffer& pixels, ElementType type);

}  // namespace texwarp::io
