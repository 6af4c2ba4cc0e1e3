// Where the result for each input goes.
#pragma once

#include <filesystem>
#include <vector>

#include "io/image/format.hpp"
#include "messages.hpp"

namespace texwarp::cli {

class Destinations {
 public:
  /// `output` is an image, or a folder if it is one or ends in a slash. There each input keeps its
  /// name, and DICOM becomes .nii.gz. With a `format`, it is the folder of one input's series, or
  /// has a folder for each of several. Throws a `UsageError` if that would overwrite an input, the
  /// reference (unless that is empty), a transform or another result.
  Destinations(const Paths& inputs, const fs::path& output, const Format* format,
               const fs::path& reference, const Paths& transforms);

  [[nodiscard]] const std::vector<std::filesystem::path>& paths() const { return paths_; }
  void create_folder() const;

 private:
  std::filesystem::path folder_;
  std::vector<std::filesystem::path> paths_;
};

}  // namespace texwarp::cli
