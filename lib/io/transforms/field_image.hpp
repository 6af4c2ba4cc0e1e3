// Warps that are stored as images.
#pragma once

#include "io/image/image_file.hpp"
#include "io/transforms/transform_chain.hpp"
#include "io/transforms/transform_path.hpp"

namespace texwarp::io {

/// Throws, naming the program where it shows, unless the image is a field as ITK writes one.
void expect_itk_field(const fs::path& path, const ImageHeader& header);

/// `itk` for displacements along the header's `basis`, or `spm` for positions. Throws if the header
/// shows neither.
Convention field_convention(const fs::path& path, const ImageHeader& header);

/// A field for images of that rank. Errors name `path`.
TransformStep read_field(const fs::path& path, ImageReader& reader, Convention convention,
                         int rank);

}  // namespace texwarp::io
