#include "io/files/text_file.hpp"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <cstdint>
#include <fstream>

#include "io/base/errors.hpp"
#include "io/base/words.hpp"
#include "io/files/file.hpp"

namespace texwarp::io {
namespace {

std::string all_bytes(const fs::path& path) {
  if (std::error_code absent; is_fifo(path, absent)) {
    return text(std::ifstream(path, std::ios::binary).rdbuf());
  }
  return InputFile(path).read_rest();
}

/// The encoding that a byte-order mark names; null without one.
const char* marked_encoding(std::string_view bytes) {
  constexpr std::size_t longest_mark = 5;
  const std::string start(bytes.substr(0, longest_mark));
  UErrorCode status = U_ZERO_ERROR;
  return ucnv_detectUnicodeSignature(start.data(), static_cast<std::int32_t>(start.size()), nullptr,
                                     &status);
}

std::string to_utf8(const fs::path& path, const std::string& bytes, const char* encoding) {
  // ICU counts bytes in 32 bits, and UTF-8 takes up to three for a unit of UTF-16.
  if (bytes.size() > INT32_MAX / 3) {
    throw FileError(path, "is too large for text with a byte-order mark; save it without one");
  }
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer converter(ucnv_open(encoding, &status));
  // By default ICU would put U+FFFD in place of what it cannot read.
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                      &status);
  const auto size = static_cast<std::int32_t>(bytes.size());
  std::u16string units(bytes.size(), u'\0');
  const std::int32_t count =
      ucnv_toUChars(converter.getAlias(), units.data(), size, bytes.data(), size, &status);
  if (U_FAILURE(status)) {
    throw FileError(path, "line ", 1 + std::ranges::count(units, u'\n'), ": not valid ", encoding,
                    ", which its byte-order mark says that it is");
  }
  std::string utf8;
  return icu::UnicodeString(units.data(), count).toUTF8String(utf8);
}

std::string with_line_feeds(std::string_view content) {
  // DOS ended a file with Ctrl-Z.
  if (content.ends_with('\x1A')) {
    content.remove_suffix(1);
  }
  std::string lines;
  lines.reserve(content.size() + 1);
  for (std::size_t at = 0; at < content.size(); ++at) {
    if (content[at] == '\r') {
      // Python's csv module on Windows writes \r\r\n unless it is told not to.
      const std::size_t end = std::min(content.find_first_not_of('\r', at), content.size());
      if (!content.substr(end).starts_with('\n')) {
        lines.append(end - at, '\n');
      }
      at = end - 1;
    } else {
      lines += content[at];
    }
  }
  if (!lines.ends_with('\n')) {
    lines += '\n';
  }
  return lines;
}

}  // namespace

TextFile read_text_file(const fs::path& path) {
  std::string bytes = all_bytes(path);
  if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("\xD0\xCF\x11\xE0")) {
    throw FileError(path, "is a workbook or an archive, not text; save the sheet as CSV");
  }
  const char* encoding = marked_encoding(bytes);
  if (encoding != nullptr) {
    bytes = to_utf8(path, bytes, encoding);
  }
  bytes = with_line_feeds(bytes);
  if (const auto zero = std::ranges::find(bytes, '\0'); zero != bytes.end()) {
    throw FileError(path, "is not a text file: line ", 1 + std::count(bytes.begin(), zero, '\n'),
                    " holds a zero byte. UTF-16 needs a byte-order mark; or save it as UTF-8");
  }
  // Files that were concatenated each start with a byte-order mark, so remove it from every line.
  return {replaced('\n' + bytes, text('\n', byte_order_mark), "\n").substr(1), encoding != nullptr};
}

}  // namespace texwarp::io
