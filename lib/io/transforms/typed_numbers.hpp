// Numbers in text, as programs, spreadsheets and people save them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/base/errors.hpp"

namespace texwarp::io {

using NumberRows = std::vector<std::vector<double>>;

/// Reads a text file, and replaces no-break spaces and Unicode minus signs with ASCII ones.
std::string read_typed_text(const fs::path& path);

/// Like `to_number`, but also accepts the hexadecimal numbers that FLIRT can write.
std::optional<double> to_typed_number(std::string_view word);

/// Parses rows of finite numbers, all of one length. Errors name `path`.
NumberRows parse_number_rows(const fs::path& path, std::string_view content);

}  // namespace texwarp::io
