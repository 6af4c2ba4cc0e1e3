// The three kinds of ImageDescription that arrange a TIFF's pages as slices, channels and frames.
#pragma once

#include "io/pictures/tiff/tiff_source.hpp"

namespace texwarp::io {

// ImageJ's description, which is lines of key=value, and its private field.

/// Sets the stack of `source`, and the calibration, time and scaling of `header`.
void read_imagej(const Pages& pages, TiffSource& source, ImageHeader& header);
std::string imagej_description(const TiffOutput& output);

/// Labels, notes, display ranges and lookup tables. Overlays lie on the old grid, and are dropped.
ImagejBlocks read_imagej_blocks(const TiffFile& file);
void write_imagej_blocks(TiffFile& file, const TiffOutput& output);

// OME-TIFF, whose description is OME-XML.

bool is_ome(std::string_view description);

/// Sets the stack of `source`, and the calibration and time of `header`. The flavour becomes
/// `plain` if the description does not match the pages.
void read_ome(const Pages& pages, TiffSource& source, ImageHeader& header);

/// OME's name for the page's samples, or empty if it has none.
std::string_view ome_type(const PageLayout& page);
std::string ome_description(const TiffOutput& output);

// tifffile's description, which is JSON: {"shape": [5, 2, 60, 80], "axes": "ZCYX"}.

bool is_shaped(const std::string& description);

/// Sets the stack of `source`, and the calibration of `header`. The flavour becomes `plain` if the
/// shape does not match the pages, as when a program crops an image but keeps its description.
void read_shaped(const Pages& pages, TiffSource& source, ImageHeader& header);

/// Whether the source's shape has an axis for each of the output's.
bool fits_shape(const TiffOutput& output);
std::string shaped_description(const TiffOutput& output);

}  // namespace texwarp::io
