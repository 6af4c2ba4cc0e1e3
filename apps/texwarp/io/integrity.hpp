// Checks for the damage that ITK's readers pass over in silence.
#pragma once

#include <filesystem>

#include "io/format.hpp"

namespace texwarp::cli {

/// Throws if a picture is cut off, or a text header has a field that ITK would misread or ignore.
void check_integrity(const std::filesystem::path& path, Format format);

}  // namespace texwarp::cli
