#include "io/raw/data_files.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>

#include "io/base/words.hpp"

namespace texwarp::io {
namespace {

constexpr double most_data_files = 1e6;

// One %d or %i with a width of two digits at most, and no other conversion: safe for snprintf.
bool is_number_pattern(std::string_view pattern) {
  const std::string rest = replaced(pattern, "%%", "");
  const std::size_t start = rest.find('%');
  const std::size_t letter = rest.find_first_not_of("0123456789", start + 1);
  return std::ranges::count(rest, '%') == 1 && letter != std::string::npos && letter - start <= 3 &&
         (rest[letter] == 'd' || rest[letter] == 'i') &&
         pattern.find(rest.substr(start, letter - start + 1)) != std::string_view::npos;
}

}  // namespace

std::vector<DataFile> numbered_files(const fs::path& header, const HeaderField& field,
                                     std::string_view pattern, std::int64_t first,
                                     std::int64_t last, std::int64_t step) {
  if (!is_number_pattern(pattern) || pattern.size() > PATH_MAX) {
    field.refuse("a pattern of data files needs one number, as in slice%03d.raw");
  }
  if (step == 0 || (step > 0 ? last < first : last > first) ||
      std::max(std::abs(first), std::abs(last)) > INT_MAX) {
    field.refuse("it cannot count from ", first, " to ", last, " in steps of ", step);
  }
  const std::int64_t count = (last - first) / step + 1;
  if (static_cast<double>(count) > most_data_files) {
    field.refuse("it names ", static_cast<double>(count), " data files, which is too many");
  }
  const std::string format(pattern);
  std::vector<DataFile> files;
  std::array<char, 2 * std::size_t{PATH_MAX}> name{};
  for (std::int64_t i = 0; i < count; ++i) {
    std::snprintf(name.data(), name.size(), format.c_str(), static_cast<int>(first + i * step));
    files.push_back({name.data()});
    // Stop at the first missing file, where reading will fail anyway, so that one short line cannot
    // make us build a million names.
    if (std::error_code absent; !fs::exists(path_of(files.back(), header), absent)) {
      files.resize(count);
      break;
    }
  }
  return files;
}

fs::path path_of(const DataFile& file, const fs::path& header) {
  return file.name.empty() ? header : header.parent_path() / file.name;
}

Paths paths_of(const std::vector<DataFile>& files, const fs::path& header) {
  Paths paths;
  for (const DataFile& file : files) {
    if (!file.name.empty()) {
      paths.push_back(path_of(file, header));
    }
  }
  return paths;
}

fs::path data_file_for(const fs::path& header, std::string_view extension) {
  fs::path data = fs::path(header).replace_extension(extension);
  const std::string name = data.filename().string();
  // Readers would take such names for a pattern, a new line, a list of files, a separator, a home
  // directory or a drive.
  if (std::ranges::any_of(name, [](unsigned char c) { return c == '%' || c < ' '; }) ||
      name.starts_with("LIST") || name.starts_with("SKIPLIST") || name.find_first_of(" :=~") == 0 ||
      name[1] == ':') {
    throw FileError(header, "a header cannot refer to a file of this name; choose another, or ",
                    "write .nrrd or .mha");
  }
  return data;
}

}  // namespace texwarp::io
