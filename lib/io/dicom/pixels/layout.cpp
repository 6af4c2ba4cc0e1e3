#include "io/dicom/pixels/layout.hpp"

#include <cmath>

#include "io/base/errors.hpp"
#include "io/dicom/file/tags.hpp"

namespace texwarp::io::dicom {
namespace {

Colours read_colours(const Tags& tags) {
  const std::string model = tags.word(DCM_PhotometricInterpretation);
  const int samples = tags.integer_or(DCM_SamplesPerPixel, 1);
  if (samples == 1 && (model.empty() || model.starts_with("MONOCHROME"))) {
    return Colours::grey;
  }
  if (samples == 1 && model == "PALETTE COLOR") {
    return Colours::palette;
  }
  // YBR_ICT and YBR_RCT are JPEG 2000's colour transforms, which its decoder converts back to RGB.
  if (samples == 3 && (model == "RGB" || model == "YBR_ICT" || model == "YBR_RCT")) {
    return Colours::rgb;
  }
  if (samples == 3 && model.starts_with("YBR_")) {
    return model.starts_with("YBR_PARTIAL") ? Colours::ybr_partial : Colours::ybr;
  }
  throw FileError(tags.path(), "pixels of ", samples, " sample(s) in the colour model '",
                  tags.phrase(DCM_PhotometricInterpretation), "' are not supported");
}

Number read_number(const Tags& tags) {
  if (!tags.has(DCM_PixelData) &&
      (tags.has(DCM_FloatPixelData) || tags.has(DCM_DoubleFloatPixelData))) {
    return Number::floating;
  }
  return tags.integer_or(DCM_PixelRepresentation, 0) == 1 ? Number::signed_integer
                                                          : Number::unsigned_integer;
}

}  // namespace

double Layout::lowest() const {
  return number == Number::signed_integer ? -std::ldexp(1, bits_stored - 1) : 0;
}

double Layout::highest() const { return lowest() + std::ldexp(1, bits_stored) - 1; }

Layout read_layout(const Tags& tags) {
  Layout layout{.columns = tags.integer_or(DCM_Columns, 0),
                .rows = tags.integer_or(DCM_Rows, 0),
                .colours = read_colours(tags),
                .number = read_number(tags),
                .bits_allocated = tags.integer_or(DCM_BitsAllocated, 0)};
  if (std::min(layout.columns, layout.rows) < 1 ||
      std::max(layout.columns, layout.rows) > UINT16_MAX) {
    throw FileError(tags.path(), "has ", layout.columns, " columns and ", layout.rows, " rows");
  }
  if (layout.channels() > 1) {
    layout.planar = tags.integer_or(DCM_PlanarConfiguration, 0) == 1;
    layout.subsampled = tags.word(DCM_PhotometricInterpretation).ends_with("_422");
  }

  const int bits = layout.bits_allocated;
  const bool supported =
      layout.number == Number::floating
          ? layout.colours == Colours::grey && bits == (tags.has(DCM_FloatPixelData) ? 32 : 64)
          : bits == 8 || bits == 16 || (bits == 32 && layout.colours != Colours::palette) ||
                (bits == 1 && layout.colours == Colours::grey);
  if (!supported) {
    throw FileError(tags.path(), "pixels of ", bits, " bits are not supported");
  }
  layout.bits_stored = bits;
  if (layout.number != Number::floating) {
    layout.bits_stored = tags.integer_or(DCM_BitsStored, bits);
    if (layout.bits_stored < 1 || layout.bits_stored > bits) {
      throw FileError(tags.path(), "claims to store ", layout.bits_stored, " bits in ", bits);
    }
    // A HighBit too low for the stored bits is a common mistake, and is ignored.
    const int high_bit = tags.integer_or(DCM_HighBit, 0);
    if (high_bit >= layout.bits_stored && high_bit < bits) {
      layout.low_bit = high_bit + 1 - layout.bits_stored;
    }
  }
  return layout;
}

}  // namespace texwarp::io::dicom
