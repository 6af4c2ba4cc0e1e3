// Converts palette, CMYK and Lab pixels to RGB.
#pragma once

#include <functional>
#include <string>

#include "io/image/image_file.hpp"

namespace texwarp::io {

/// Converts a dense array of pixels to the same number of pixels in another form.
using Recolouring = std::function<Buffer(const Buffer&)>;

/// Sets the content and the alpha of a grey or colour picture of 1 to 4 channels.
void set_channels(ImageHeader& header, Index channels);

bool is_opaque(const std::vector<PaletteEntry>& palette);

/// From indices to the first `channels` values of their entries, as uint8 or
/// uint16. An index past the end is opaque black.
Recolouring from_palette(const std::vector<PaletteEntry>& palette, ElementType index_type,
                         Index channels, ElementType colour_type);

/// Expands an indexed image to its colours. Any other image is returned unchanged.
std::unique_ptr<ImageReader> without_palette(std::unique_ptr<ImageReader> reader);

/// Which sample value means no ink. In JPEG it is the greatest.
enum class BarePaper { zero, greatest };

/// To sRGB of the same type, uint8 or uint16: by the ICC profile if it is one for CMYK, else as
/// (1 - ink) (1 - black). Any channels after the four inks are kept.
Recolouring from_cmyk(const std::string& profile, ElementType type, Index channels,
                      BarePaper paper);

/// Whether a* and b* are signed (TIFF's CIELab), or offset by half their range (ICCLab).
enum class LabEncoding { cie, icc };

/// From L*a*b* under D50 to sRGB of the same type, uint8 or uint16. Further channels are kept.
Recolouring from_lab(ElementType type, Index channels, LabEncoding encoding);

}  // namespace texwarp::io
