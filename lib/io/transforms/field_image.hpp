// Warps that are stored as images.
#pragma once

#include "io/transforms/open_transform.hpp"

namespace texwarp::io {

/// Throws unless the image is a displacement field as ITK writes one. The message names the program
/// that wrote it, if the header shows that.
void expect_itk_field(const fs::path& path, const ImageHeader& header);

/// The convention that the user gave, or else the one that the header or the file's name shows.
/// Throws if there is none, or if the header contradicts the user. `itk` means displacements along
/// the header's `basis`.
Convention field_convention(const TransformPath& file, const ImageHeader& header);

/// Reads a warp whose convention does not depend on the fixed or the moving image. `rank` is the
/// rank of those images. Errors name `path`.
TransformStep read_field(const fs::path& path, ImageReader& reader, Convention convention,
                         int rank);

/// Reads a warp in any convention.
OpenTransform open_field(const fs::path& path, ImageReader& reader, Convention convention,
                         int rank);

// FSL's FNIRT.

/// Whether the file holds coefficients of FNIRT or TOPUP. Such a header uses its sform and qform
/// for other data than a placement.
bool has_fnirt_coefficients(const NiftiContent& nifti);
/// Reads FNIRT's warp from a field, or from a file of spline coefficients.
OpenTransform open_fnirt(const fs::path& path, ImageReader& reader, Convention convention);

}  // namespace texwarp::io
