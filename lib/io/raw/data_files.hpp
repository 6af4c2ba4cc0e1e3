// The separate data files that a header names: finding them, and naming a new one.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "io/files/staging.hpp"
#include "io/raw/header_lines.hpp"

namespace texwarp::io {

struct DataFile {
  /// As the header gives it. Empty for the header's own file.
  fs::path name;
  /// The bytes before the samples. -1 means that the samples end at the end of the file, and -1 - n
  /// that they end n bytes before it.
  std::int64_t skip = 0;
};

/// Expands a pattern such as "slice%03d.raw". Errors name the line of `field`.
std::vector<DataFile> numbered_files(const fs::path& header, const HeaderField& field,
                                     std::string_view pattern, std::int64_t first,
                                     std::int64_t last, std::int64_t step);

fs::path path_of(const DataFile& file, const fs::path& header);
/// The paths of the data files, excluding the header's own file.
Paths paths_of(const std::vector<DataFile>& files, const fs::path& header);

/// The header's name with another extension. Throws if readers would misparse that name.
fs::path data_file_for(const fs::path& header, std::string_view extension);

}  // namespace texwarp::io
