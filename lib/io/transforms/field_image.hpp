// Warps that are stored as images.
#pragma once

#include "io/transforms/open_transform.hpp"

namespace texwarp::io {

/// Throws, naming the program where it shows, unless the image is a field as ITK writes one.
void expect_itk_field(const fs::path& path, const ImageHeader& header);

/// The user's, unless the header shows another. `itk` is for displacements along the header's
/// `basis`. Throws if neither of them gives one.
Convention field_convention(const TransformPath& file, const ImageHeader& header);

/// For images of that rank, in a convention that needs neither of them. Errors name `path`.
TransformStep read_field(const fs::path& path, ImageReader& reader, Convention convention,
                         int rank);

/// In any convention.
OpenTransform open_field(const fs::path& path, ImageReader& reader, Convention convention,
                         int rank);

// FSL's FNIRT.

/// Such a header holds other things in place of a placement.
bool has_fnirt_coefficients(const NiftiContent& nifti);
/// A field or a file of coefficients.
OpenTransform open_fnirt(const fs::path& path, ImageReader& reader, Convention convention);

}  // namespace texwarp::io
