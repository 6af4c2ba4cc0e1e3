#pragma once

#include <filesystem>

namespace texwarp::io {

/// Decides by the file's first bytes, whatever its name.
bool is_dicom_file(const std::filesystem::path& path);

}  // namespace texwarp::io
