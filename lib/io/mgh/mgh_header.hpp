// Converts between `ImageHeader` and the header and footer of an MGH file.
#pragma once

#include "io/image/image_header.hpp"
#include "io/mgh/tags.hpp"
#include "io/nifti/sidecars/sidecars.hpp"

namespace texwarp::io {

constexpr std::size_t mgh_header_bytes = 284;

/// The `metadata` of an image that was read from MGH.
struct MghSource {
  Geometry geometry;
  Index frames = 1;
  std::int32_t degrees_of_freedom = 0;
  /// In milliseconds.
  float repetition_time = 0;
  /// The flip angle, the echo time and the inversion time.
  std::array<float, 3> contrast{};
  FreeSurferTags tags;
  Sidecars sidecars;
};

/// Sets `metadata` to an `MghSource`, which `decode_mgh_footer` completes.
ImageHeader decode_mgh_header(std::string_view bytes);
void decode_mgh_footer(std::string_view bytes, ImageHeader& header);

/// Channels are counted as frames.
std::string encode_mgh_header(const ImageHeader& header, ElementType type, const MghSource& source);
std::string encode_mgh_footer(const ImageHeader& header, const MghSource& source);

}  // namespace texwarp::io
