// The files that a header names as its data: which it may read, and what a new one is called.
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
  /// Bytes before the samples. -1 puts the samples at the end, and -1 - n ends them n bytes sooner.
  std::int64_t skip = 0;
};

/// `field` holds the pattern, such as "slice%03d.raw", and is blamed for its faults.
std::vector<DataFile> numbered_files(const fs::path& header, const HeaderField& field,
                                     std::string_view pattern, std::int64_t first,
                                     std::int64_t last, std::int64_t step);

fs::path path_of(const DataFile& file, const fs::path& header);
/// Without the header's own file.
Paths paths_of(const std::vector<DataFile>& files, const fs::path& header);

/// The header's name with another extension. Throws if a reader would take that for something else.
fs::path data_file_for(const fs::path& header, std::string_view extension);

}  // namespace texwarp::io
