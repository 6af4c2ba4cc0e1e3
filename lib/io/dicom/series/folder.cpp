#include "io/dicom/series/folder.hpp"

#include <algorithm>
#include <set>
#include <string_view>

#include "io/base/errors.hpp"
#include "io/base/words.hpp"
#include "io/dicom/reader.hpp"
#include "io/files/file.hpp"

namespace texwarp::io::dicom {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t preamble = 128;
constexpr std::string_view digits = "0123456789";

bool starts_as_dicom(std::string_view start) {
  using namespace std::string_view_literals;
  // Files without a preamble start with one of the first tags of group 2 or 8.
  constexpr std::array first_tags{"\2\0\0\0UL"sv,  "\2\0\1\0OB"sv,        "\2\0\2\0UI"sv,
                                  "\10\0\0\0UL"sv, "\10\0\0\0\4\0\0\0"sv, "\10\0\5\0"sv,
                                  "\10\0\10\0"sv,  "\10\0\26\0"sv,        "\0\10\0\0UL"sv,
                                  "\0\10\0\5CS"sv, "\0\10\0\10CS"sv};
  return start.substr(std::min(start.size(), preamble)) == "DICM" ||
         std::ranges::any_of(first_tags, [&](auto tag) { return start.starts_with(tag); });
}

std::string start_of(const fs::path& path) { return InputFile(path).read_up_to(preamble + 4); }

/// The extension in lower case. Empty if it is all digits, as in a file named by its UID.
std::string suffix_of(const fs::path& path) {
  const std::string suffix = lower_case(path.extension().string());
  return suffix.find_first_not_of(digits, 1) == std::string::npos ? "" : suffix;
}

/// What is left of a name without its counters, UIDs and hexadecimal ids: "im" of IM-0001-0012.
std::string pattern_of(const fs::path& path) {
  std::string name = lower_case(path.filename().string());
  name.resize(name.size() - suffix_of(path).size());
  std::erase_if(name, [](char letter) {
    return std::string_view("0123456789abcdef.-_ ").find(letter) != std::string_view::npos;
  });
  return name + suffix_of(path);
}

/// A looser pattern, for random alphanumeric names: the length and extension, if there is a digit.
std::string shape_of(const fs::path& path) {
  const std::string name = path.filename().string();
  return name.find_first_of(digits) == std::string::npos ? name
                                                         : text(name.size(), suffix_of(path));
}

/// Such as the ._ files of macOS, and what a file system keeps for itself.
bool is_housekeeping(const fs::path& path) {
  const std::string name = path.filename().string();
  return name.starts_with('.') || name == "lost+found" || name == "System Volume Information";
}

struct Stranger {
  fs::path path;
  std::string cause;
  /// True if the file starts with non-zero bytes, and so may be another kind of file, not damage.
  bool has_content = false;
};

void sort_file(const fs::path& path, Folder& folder, std::vector<Stranger>& strangers) {
  std::error_code failure;
  const std::uintmax_t size = file_size(path, failure);
  if (failure || size == 0) {
    strangers.push_back({path, failure ? failure.message() : "the file is empty"});
    return;
  }
  try {
    const std::string start = start_of(path);
    if (starts_as_dicom(start)) {
      folder.files.push_back(path);
    } else {
      strangers.push_back({path, "the file is cut off or damaged: it does not start as DICOM does",
                           start.find_first_not_of('\0') != std::string::npos});
    }
  } catch (const FileError&) {
    strangers.push_back({path, "the file cannot be read"});
  }
}

void walk(const fs::path& path, Folder& folder, std::vector<Stranger>& strangers) {
  std::error_code failure;
  for (fs::directory_iterator entry(path, failure); !failure && entry != fs::directory_iterator();
       entry.increment(failure)) {
    if (std::error_code unknown; !entry->is_directory(unknown)) {
      sort_file(entry->path(), folder, strangers);
    } else if (!entry->is_symlink(unknown)) {
      walk(entry->path(), folder, strangers);
    }
  }
  if (failure && !is_housekeeping(path)) {
    folder.lost.emplace(path, failure.message());
  }
}

}  // namespace

Folder list_folder(const fs::path& path) {
  Folder folder;
  std::vector<Stranger> strangers;
  walk(path, folder, strangers);
  std::ranges::sort(folder.files);

  std::set<std::string> patterns;
  std::set<std::string> shapes;
  std::set<fs::path> homes;
  for (const fs::path& file : folder.files) {
    patterns.insert(pattern_of(file));
    shapes.insert(shape_of(file));
    homes.insert(file.parent_path());
  }
  for (const auto& [file, cause, has_content] : strangers) {
    const bool named_as_dicom = is_one_of(suffix_of(file), ".dcm .dicom .ima") ||
                                (patterns.contains(pattern_of(file)) &&
                                 (!has_content || homes.contains(file.parent_path()))) ||
                                (!has_content && shapes.contains(shape_of(file)));
    if (named_as_dicom && !is_housekeeping(file) &&
        lower_case(file.stem().string()) != "dicomdir") {
      folder.lost.emplace(file, cause);
    }
  }
  return folder;
}

}  // namespace texwarp::io::dicom

bool texwarp::io::is_dicom_file(const std::filesystem::path& path) {
  std::error_code absent;
  return is_regular_file(path, absent) && file_size(path, absent) > 0 &&
         dicom::starts_as_dicom(dicom::start_of(path));
}
