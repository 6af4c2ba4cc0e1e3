// What the samples of a page mean: greys, colours, indices into a palette, alpha.
#pragma once

#include "io/pictures/colours.hpp"
#include "io/pictures/tiff/stack.hpp"

namespace texwarp::io {

/// Sets the type, channels, content, alpha, palette and greys of one page. Returns what turns the
/// decoded samples into those channels, which is empty if they are the same.
Recolouring describe_samples(const TiffFile& file, const PageLayout& page, Reading reading,
                             ImageHeader& header);

// A page may have a second one that says which of its pixels show. GDAL marks so what has no data.

/// Gives the header an alpha channel for the mask, if there is one and it can be. Returns whether.
bool describe_mask(const Pages& pages, ImageHeader& header);

/// The pixels of the page, with that channel. Leaves the file at the mask's directory.
Buffer with_mask(TiffFile& file, const Pages& pages, const Buffer& pixels, ElementType type);

}  // namespace texwarp::io
