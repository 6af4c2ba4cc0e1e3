// Finds the DICOM files in a folder, and the files that look like damaged DICOM.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "io/dicom/frames/frame.hpp"

namespace texwarp::io::dicom {

struct Folder {
  /// The files that start as DICOM does, sorted by path.
  std::vector<std::filesystem::path> files;
  /// Unreadable files whose name or location suggests DICOM, and unreadable folders, with the
  /// reason.
  std::map<std::filesystem::path, std::string> lost;
};

/// Searches subfolders too.
Folder list_folder(const std::filesystem::path& path);

/// The frames of one series. `path` is a folder, searched with its subfolders, or one file.
/// `options.series` may be empty if there is one series; otherwise the error lists them. Throws if
/// a file that may belong to the series is damaged.
std::vector<Frame> find_series(const std::filesystem::path& path, const ReadOptions& options);

}  // namespace texwarp::io::dicom
