#pragma once

#include "io/image_file.hpp"

namespace texwarp::cli {

/// One series of a folder, or a single file, in real units. It is read at once, because its values
/// decide its type.
std::unique_ptr<ImageReader> open_dicom(const std::filesystem::path& path,
                                        const DicomChoices& choices);

}  // namespace texwarp::cli
