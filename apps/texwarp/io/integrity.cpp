#include "io/integrity.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <map>
#include <set>

#include "io/file.hpp"
#include "messages.hpp"
#include "words.hpp"

namespace texwarp::cli {
namespace {

namespace fs = std::filesystem;

enum class ByteOrder { big, little };

std::uint64_t integer_at(InputFile& file, std::uint64_t offset, std::size_t width,
                         ByteOrder order = ByteOrder::big) {
  file.seek(offset);
  std::string bytes = file.read_up_to(width);
  if (bytes.size() != width) {
    throw FileError(file.path(), "the file is cut off");
  }
  if (order == ByteOrder::little) {
    std::ranges::reverse(bytes);
  }
  std::uint64_t value = 0;
  for (const unsigned char byte : bytes) {
    value = value << 8U | byte;
  }
  return value;
}

// After the signature, a chunk is a length, a type, the data and a checksum.
void check_png(InputFile file) {
  constexpr std::uint64_t end_chunk = 0x49454e44;  // "IEND"
  std::uint64_t offset = 8;
  while (integer_at(file, offset + 4, 4) != end_chunk) {
    offset += 12 + integer_at(file, offset, 4);
  }
  integer_at(file, offset + 8, 4);
}

// libjpeg paints what is missing grey. The segments before the first scan are skipped by their
// lengths, since one may hold a thumbnail with an end marker of its own.
void check_jpeg(InputFile file) {
  constexpr std::uint64_t start_of_scan = 0xffda;
  constexpr std::uint64_t padding = 0xffff;
  std::uint64_t offset = 2;
  for (std::uint64_t marker = 0; (marker = integer_at(file, offset, 2)) != start_of_scan;) {
    offset += marker == padding ? 1 : 2 + integer_at(file, offset + 2, 2);
  }
  if (file.read_up_to(file.size()).find("\xff\xd9") == std::string::npos) {
    throw FileError(file.path(), "the file is cut off");
  }
}

// ITK takes a stack whose chain of pages breaks for a shorter stack.
void check_tiff(InputFile file) {
  const ByteOrder order = file.read_up_to(1) == "I" ? ByteOrder::little : ByteOrder::big;
  const bool big_tiff = integer_at(file, 2, 2, order) == 43;
  const std::size_t offset_width = big_tiff ? 8 : 4;
  const std::size_t count_width = big_tiff ? 8 : 2;
  const std::size_t entry_width = 4 + 2 * offset_width;
  // The bytes in one value of each field type.
  constexpr std::array<std::uint64_t, 19> type_width{0, 1, 1, 2, 4, 8, 1, 1, 2, 4,
                                                     8, 4, 8, 4, 0, 0, 8, 8, 8};
  std::set<std::uint64_t> pages;
  for (std::uint64_t page = integer_at(file, offset_width, offset_width, order); page != 0;) {
    if (!pages.insert(page).second) {
      throw FileError(file.path(), "the file is damaged: its pages form a loop");
    }
    std::uint64_t entry = page + count_width;
    for (auto left = integer_at(file, page, count_width, order); left > 0; --left) {
      const std::uint64_t type = integer_at(file, entry + 2, 2, order);
      const std::uint64_t bytes = integer_at(file, entry + 4, offset_width, order) *
                                  (type < type_width.size() ? type_width[type] : 0);
      if (bytes > offset_width) {
        integer_at(file,
                   integer_at(file, entry + 4 + offset_width, offset_width, order) + bytes - 1, 1);
      }
      entry += entry_width;
    }
    page = integer_at(file, entry, offset_width, order);
  }
}

enum class MetaValue { count, counts, numbers, matrix, truth, word };

const std::map<std::string_view, MetaValue>& meta_fields() {
  using enum MetaValue;
  static const std::map<std::string_view, MetaValue> fields{{"NDims", count},
                                                            {"ElementNumberOfChannels", count},
                                                            {"DimSize", counts},
                                                            {"ElementSpacing", numbers},
                                                            {"ElementSize", numbers},
                                                            {"Offset", numbers},
                                                            {"Origin", numbers},
                                                            {"Position", numbers},
                                                            {"CenterOfRotation", numbers},
                                                            {"TransformMatrix", matrix},
                                                            {"Rotation", matrix},
                                                            {"Orientation", matrix},
                                                            {"BinaryData", truth},
                                                            {"BinaryDataByteOrderMSB", truth},
                                                            {"CompressedData", truth},
                                                            {"ElementByteOrderMSB", truth},
                                                            {"ElementType", word},
                                                            {"ElementDataFile", word}};
  return fields;
}

// What the value should have been, or nothing if it is right.
std::string meta_complaint(MetaValue kind, std::string_view value, std::size_t axes) {
  if (kind == MetaValue::word) {
    return value.empty() ? "a value" : "";
  }
  if (kind == MetaValue::truth) {
    const std::string word = lower_case(value);
    return word == "true" || word == "false" || word == "1" || word == "0" ? "" : "True or False";
  }
  const bool whole = kind == MetaValue::count || kind == MetaValue::counts;
  const std::size_t count = kind == MetaValue::count ? 1 : axes;
  const std::size_t wanted = kind == MetaValue::matrix ? count * count : count;
  const auto is_valid = [&](std::string_view word) {
    const double x = to_number(word).value_or(NAN);
    return whole ? x >= 1 && x <= INT32_MAX && x == std::floor(x) : std::isfinite(x);
  };
  const std::vector<std::string_view> values = words(value);
  if (values.size() == wanted && std::ranges::all_of(values, is_valid)) {
    return "";
  }
  return text(wanted, whole ? " positive whole" : "", wanted == 1 ? " number" : " numbers");
}

// MetaIO reads "0,5" as 0, takes missing numbers from the next line and skips misspelt keys.
void check_metaimage(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::size_t axes = 0;
  std::string line;
  for (int number = 1; std::getline(file, line); ++number) {
    if (trimmed(line).empty()) {
      continue;
    }
    const std::size_t separator = line.find_first_of("=:");
    if (separator == std::string::npos || line.find('\0') != std::string::npos) {
      throw FileError(path, "line ", number,
                      " is not 'key = value' in plain text (ASCII or UTF-8)");
    }
    const std::string_view key = trimmed(std::string_view(line).substr(0, separator));
    const std::string_view value = trimmed(std::string_view(line).substr(separator + 1));
    for (const auto& [known, kind] : meta_fields()) {
      if (lower_case(key) != lower_case(known)) {
        continue;
      }
      if (key != known) {
        throw FileError(path, "line ", number, ": ", key, " must be spelt ", known);
      }
      if (axes == 0 && kind != MetaValue::count && kind < MetaValue::truth) {
        throw FileError(path, "line ", number, ": NDims must come before ", key);
      }
      if (const std::string wanted = meta_complaint(kind, value, axes); !wanted.empty()) {
        throw FileError(path, "line ", number, ": ", key, " needs ", wanted, ", not '", value, "'");
      }
    }
    if (key == "NDims") {
      axes = static_cast<std::size_t>(to_number(value).value_or(0));
      if (axes > 4) {
        throw FileError(path, "cannot read an image of ", axes, " axes");
      }
    } else if (key == "ElementDataFile") {
      return;
    }
  }
  throw FileError(path, "the header is cut off: it has no ElementDataFile");
}

// Teem is strict, except that it reads a number only as far as it can: "0,5" is 0 and "1,5" is 1.
void check_nrrd(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string line;
  for (int number = 1; std::getline(file, line) && !trimmed(line).empty(); ++number) {
    const std::vector<std::string_view> parts = split(line, ':');
    const std::string key = lower_case(parts.front());
    if (parts.size() != 2 || (key != "spacings" && key != "sizes" && key != "axis mins")) {
      continue;
    }
    for (const std::string_view word : words(parts.back())) {
      if (!to_number(word)) {
        throw FileError(path, "line ", number, ": '", word, "' is not a number");
      }
    }
  }
}

}  // namespace

void check_integrity(const fs::path& path, Format format) {
  switch (format) {
    case Format::png:
      return check_png(InputFile(path));
    case Format::jpeg:
      return check_jpeg(InputFile(path));
    case Format::tiff:
      return check_tiff(InputFile(path));
    case Format::metaimage:
      return check_metaimage(path);
    case Format::nrrd:
      return check_nrrd(path);
    case Format::nifti:
      return;
  }
}

}  // namespace texwarp::cli
