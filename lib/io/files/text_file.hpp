// Text files, as editors and spreadsheets save them.
#pragma once

#include <string>
#include <string_view>

#include "io/base/errors.hpp"

namespace texwarp::io {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

struct TextFile {
  /// Every line ends in a line feed. A file with a byte-order mark has become UTF-8. Any other
  /// keeps its bytes, since nothing in it names their encoding.
  std::string content;
  bool had_byte_order_mark = false;
};

/// `path` may be a pipe.
TextFile read_text_file(const fs::path& path);

}  // namespace texwarp::io
