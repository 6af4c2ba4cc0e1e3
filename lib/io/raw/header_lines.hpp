// The lines of a header, which binary data may follow.
#pragma once

#include <cstdint>
#include <fstream>
#include <optional>
#include <string>

#include "io/base/errors.hpp"

namespace texwarp::io {

class HeaderLines {
 public:
  explicit HeaderLines(fs::path path);

  /// The next line, without its LF or CR LF or a byte-order mark. No value at the end of the file.
  std::optional<std::string> next();

  [[nodiscard]] const fs::path& path() const { return path_; }
  /// The number of the last line read, counted from 1.
  [[nodiscard]] int number() const { return number_; }
  /// Whether the last line had a line feed. One that has none may be cut off.
  [[nodiscard]] bool ended() const { return ended_; }
  /// The offset of the first byte after the last line read.
  [[nodiscard]] std::uint64_t offset() const { return offset_; }

 private:
  fs::path path_;
  std::filebuf file_;
  int number_ = 0;
  bool ended_ = true;
  std::uint64_t offset_ = 0;
};

/// A field's name and value, with its line number for messages.
struct HeaderField {
  int line = 0;
  std::string name;
  std::string value;

  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... cause) const {
    throw line_fault(line, cause...);
  }
};

}  // namespace texwarp::io
