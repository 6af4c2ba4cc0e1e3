// Where the result for each input goes.
#pragma once

#include <filesystem>
#include <vector>

#include "io/image/format.hpp"
#include "messages.hpp"

namespace texwarp::cli {

class Destinations {
 public:
  /// `output` names a folder if it is one or ends in a slash, and otherwise an image. In a folder
  /// each result keeps its input's name, and DICOM becomes .nii.gz. With a `format`, `output` is
  /// the series' folder for a single input, and holds one such folder per input for several. Throws
  /// a `UsageError` if a result in a folder would overwrite an input, the reference (which may be
  /// empty), a transform or another result.
  Destinations(const Paths& inputs, const fs::path& output, const Format* format,
               const fs::path& reference, const Paths& transforms);

  [[nodiscard]] const std::vector<std::filesystem::path>& paths() const { return paths_; }
  void create_folder() const;

 private:
  std::filesystem::path folder_;
  std::vector<std::filesystem::path> paths_;
};

}  // namespace texwarp::cli
