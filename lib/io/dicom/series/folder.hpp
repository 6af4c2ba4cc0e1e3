// The files of a folder: which are DICOM, and which should have been.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/dicom/frames/frame.hpp"

namespace texwarp::io::dicom {

/// A file that cannot be read as DICOM, although its name or its place says that it is.
struct LostFile {
  std::filesystem::path path;
  std::string cause;
};

struct Folder {
  /// DICOM by their first bytes, in the order of their names.
  std::vector<std::filesystem::path> files;
  std::vector<LostFile> lost;
};

/// With its subfolders.
Folder list_folder(const std::filesystem::path& path);

// Finds the frames that belong together among the files of a folder.

/// `path` is a folder, searched with its subfolders, or one file. `options.series` may be empty if
/// there is one series; otherwise the error lists them. Throws if a file that may belong to the
/// series is damaged.
std::vector<Frame> find_series(const std::filesystem::path& path, const ReadOptions& options);

}  // namespace texwarp::io::dicom
