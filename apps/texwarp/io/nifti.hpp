// NIfTI-1 and NIfTI-2. ITK is not used, because it loses shear, NaN and the form codes.
#pragma once

#include "io/image_file.hpp"

namespace texwarp::cli {

std::unique_ptr<ImageReader> open_nifti(const std::filesystem::path& path, NiftiForm form);
std::unique_ptr<ImageWriter> create_nifti(const std::filesystem::path& path,
                                          const ImageHeader& header, int threads);

}  // namespace texwarp::cli
