#include "io/raw/header_lines.hpp"

#include "io/files/file.hpp"
#include "io/files/text_file.hpp"

namespace texwarp::io {

HeaderLines::HeaderLines(fs::path path) : path_(InputFile(std::move(path)).path()) {
  if (file_.open(path_, std::ios::in | std::ios::binary) == nullptr) {
    throw FileError(path_, system_cause());
  }
}

std::optional<std::string> HeaderLines::next() {
  constexpr int end_of_file = std::filebuf::traits_type::eof();
  if (file_.sgetc() == end_of_file) {
    return std::nullopt;
  }
  ++number_;
  std::string line;
  int byte = 0;
  while ((byte = file_.sbumpc()) != end_of_file && byte != '\n') {
    // Reject a lone CR: other readers end the line there, and would see what follows as a field.
    if (byte == '\0' || (line.ends_with('\r') && byte != '\r')) {
      throw FileError(path_, "line ", number_,
                      " is not ASCII or UTF-8 text that ends in a line feed");
    }
    line += static_cast<char>(byte);
  }
  ended_ = byte == '\n';
  offset_ += line.size() + (ended_ ? 1 : 0);
  line.erase(line.find_last_not_of('\r') + 1);
  if (number_ == 1 && line.starts_with(byte_order_mark)) {
    line.erase(0, byte_order_mark.size());
  }
  return line;
}

}  // namespace texwarp::io
