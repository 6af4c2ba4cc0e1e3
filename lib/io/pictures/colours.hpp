// From the ways in which files store colours to red, green and blue.
#pragma once

#include <functional>
#include <string>

#include "io/image/image_file.hpp"

namespace texwarp::io {

/// Takes dense pixels and returns as many of another kind.
using Recolouring = std::function<Buffer(const Buffer&)>;

/// Sets the content and the alpha of a grey or colour picture of 1 to 4 channels.
void set_channels(ImageHeader& header, Index channels);

bool is_opaque(const std::vector<PaletteEntry>& palette);

/// From indices to the first `channels` values of their entries, as uint8 or
/// uint16. An index past the end is opaque black.
Recolouring from_palette(const std::vector<PaletteEntry>& palette, ElementType index_type,
                         Index channels, ElementType colour_type);

/// The colours of an image that has a palette; any other image as it is.
std::unique_ptr<ImageReader> without_palette(std::unique_ptr<ImageReader> reader);

/// Which value means that there is no ink. JPEG stores the greatest.
enum class BarePaper { zero, greatest };

/// To sRGB of the same type, uint8 or uint16: by the ICC profile if it is one for CMYK, else as
/// (1 - ink) (1 - black). Any channels after the four inks are kept.
Recolouring from_cmyk(const std::string& profile, ElementType type, Index channels,
                      BarePaper paper);

/// Whether a* and b* are signed, as in TIFF's CIELab, or have half their range added, as in ICC's.
enum class LabEncoding { cie, icc };

/// From L*a*b* under D50 to sRGB of the same type, uint8 or uint16. Further channels are kept.
Recolouring from_lab(ElementType type, Index channels, LabEncoding encoding);

}  // namespace texwarp::io
