// GeoTIFF places a raster on a map. East is x and south is y, so that a map with north up has the
// axes of any other picture.
#pragma once

#include "io/pictures/colours.hpp"
#include "io/pictures/tiff/tiff_source.hpp"

namespace texwarp::io {

/// Stores the current page's georeferencing in `space`, and places the grid by it if it is affine.
/// Returns whether the page has any.
bool read_georeference(const TiffFile& file, Space& space);

/// Rewrites the georeferencing for another grid in the same space.
TaggedFields georeference_for(const Georeference& old, const Geometry& grid,
                              std::vector<std::string>& warnings);

// GDAL's two fields: the value that means no data, and items of metadata in XML.

/// Sets `missing` and `scaling` from the current page.
void read_gdal_fields(const TiffFile& file, TiffSource& source, ImageHeader& header);
/// A header has only one scaling. If the bands have different ones, this changes the header to
/// floating point and returns a function that applies them. Otherwise the result is empty.
Recolouring from_scaled_bands(const TiffSource& source, ImageHeader& header);

void write_gdal_fields(TiffFile& file, const TiffOutput& output);

}  // namespace texwarp::io
