// NRRD, MetaImage, TIFF, PNG and JPEG, through ITK's untyped readers and writers.
#pragma once

#include "io/format.hpp"
#include "io/image_file.hpp"

namespace texwarp::cli {

std::unique_ptr<ImageReader> open_with_itk(const std::filesystem::path& path, Format format);
std::unique_ptr<ImageWriter> create_with_itk(const std::filesystem::path& path, Format format,
                                             const ImageHeader& header);

}  // namespace texwarp::cli
