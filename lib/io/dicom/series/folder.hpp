// The files of a folder: which are DICOM, and which should have been.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "io/dicom/frames/frame.hpp"

namespace texwarp::io::dicom {

struct Folder {
  /// DICOM by their first bytes, in the order of their names.
  std::vector<std::filesystem::path> files;
  /// Why each cannot be read as DICOM, although its name or its place says that it is.
  std::map<std::filesystem::path, std::string> lost;
};

/// With its subfolders.
Folder list_folder(const std::filesystem::path& path);

/// The frames of one series. `path` is a folder, searched with its subfolders, or one file.
/// `options.series` may be empty if there is one series; otherwise the error lists them. Throws if
/// a file that may belong to the series is damaged.
std::vector<Frame> find_series(const std::filesystem::path& path, const ReadOptions& options);

}  // namespace texwarp::io::dicom
