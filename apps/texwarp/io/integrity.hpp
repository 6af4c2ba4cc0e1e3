// Checks for what ITK's readers misread in silence. Each throws a `FileError`.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "io/image_header.hpp"

namespace texwarp::cli {

/// That the file is not cut off, and has a layout that ITK reads rightly.
void check_png(const std::filesystem::path& path);
void check_jpeg(const std::filesystem::path& path);
/// `seen` is what ITK makes of the file. May return a warning.
std::optional<std::string> check_tiff(const std::filesystem::path& path, const ImageHeader& seen);

/// That no field of the text header is garbled.
void check_metaimage(const std::filesystem::path& path);
void check_nrrd(const std::filesystem::path& path);

}  // namespace texwarp::cli
