#include "io/nrrd/nrrd_fields.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "io/base/words.hpp"
#include "io/nrrd/teem.hpp"

namespace texwarp::io {
namespace {

/// A header's lines, sorted by what they are.
struct NrrdLines {
  std::map<int, HeaderField> fields;
  std::vector<std::string> comments;
  KeyValues keys;

  /// Removes and returns a field. If the header lacks it, the result's `line` is 0.
  HeaderField take(int id) {
    auto node = fields.extract(id);
    return node ? std::move(node.mapped()) : HeaderField{};
  }
};

bool starts_list(const HeaderField& data_file) {
  const std::vector<std::string_view> parts = words(data_file.value);
  return !parts.empty() && (parts[0] == "LIST" || parts[0] == "SKIPLIST");
}

/// Reads up to the empty line that ends the header, or to a list of data files.
NrrdLines sort_lines(HeaderLines& lines) {
  const std::string magic = lines.next().value_or("");
  if (trimmed(magic).size() != 8 || magic < "NRRD0001" || magic >= "NRRD0007") {
    throw Flaw("its first line is none of NRRD0001 to NRRD0006");
  }
  NrrdLines sorted;
  for (std::string line; !(line = lines.next().value_or("")).empty();) {
    const std::size_t colon = line.find(':');
    const HeaderField field{lines.number(), line.substr(0, colon),
                            std::string(trimmed(std::string_view(line).substr(colon + 1)))};
    const std::size_t assignment = line.find(":=");
    const int id = colon == std::string::npos || colon == assignment
                       ? nrrdField_unknown
                       : airEnumVal(nrrdField, field.name.c_str());
    // The data file's line needs no line feed: if the name is cut off, opening the file fails.
    if (!lines.ended() && id != nrrdField_data_file && !line.starts_with('#')) {
      throw Flaw("line ", field.line, " is cut off, or lacks the line feed that NRRD needs");
    }
    if (line.starts_with('#')) {
      sorted.comments.push_back(line);
    } else if (id != nrrdField_unknown && id != nrrdField_keyvalue) {
      if (!sorted.fields.emplace(id, field).second) {
        field.refuse("the field '", field.name, "' is given twice");
      }
      if (id == nrrdField_data_file && starts_list(field)) {
        break;
      }
    } else if (assignment != std::string::npos) {
      sorted.keys.push_back({line.substr(0, assignment), line.substr(assignment + 2)});
    } else if (trimmed(line).empty()) {
      // If the data is attached, a line of spaces may or may not be meant to end the header.
      if (!sorted.fields.contains(nrrdField_data_file)) {
        throw Flaw("line ", field.line, " has only spaces, which NRRD does not allow");
      }
    } else {
      field.refuse("it is no field of NRRD, no comment and no 'key:=value'");
    }
  }
  return sorted;
}

std::vector<DataFile> listed_files(HeaderLines& lines, const HeaderField& field) {
  std::vector<DataFile> files;
  while (const std::optional<std::string> line = lines.next()) {
    const std::string_view entry = trimmed(*line);
    if (entry.empty()) {
      continue;
    }
    if (field.value.starts_with("LIST")) {
      files.push_back({entry});
      continue;
    }
    const std::string_view first = words(entry)[0];
    const std::optional<std::int64_t> skip = to_whole_number(first);
    if (!skip || first == entry) {
      throw Flaw("line ", lines.number(), " is not a byte skip and a file");
    }
    files.push_back({trimmed(entry.substr(first.size())), *skip});
  }
  return files;
}

/// Expands "NAME", "PATTERN FIRST LAST STEP [AXES]" or "LIST [AXES]". Each file holds AXES axes.
std::vector<DataFile> nrrd_files(HeaderLines& lines, const HeaderField& field,
                                 const std::vector<NrrdAxis>& axes) {
  const std::vector<std::string_view> parts = words(field.value);
  const auto number = [&](std::size_t i) {
    if (!to_whole_number(parts[i])) {
      field.refuse("'", parts[i], "' is not a whole number");
    }
    return *to_whole_number(parts[i]);
  };
  std::vector<DataFile> files;
  std::size_t last_part = 1;
  if (parts.empty()) {
    field.refuse("the data file has no name");
  } else if (starts_list(field)) {
    files = listed_files(lines, field);
  } else if (parts.size() >= 4 && holds(parts[0], "%")) {
    const auto [first, last, step] = std::array{number(1), number(2), number(3)};
    files = numbered_files(lines.path(), field, parts[0], first, last, step);
    last_part = 4;
  } else {
    return {{field.value}};
  }
  const Index in_file = parts.size() > last_part ? number(last_part) : std::ssize(axes) - 1;
  if (in_file < 0 || in_file > std::ssize(axes)) {
    field.refuse("a data file cannot hold ", in_file, " of ", axes.size(), " axes");
  }
  double wanted = 1;
  for (const NrrdAxis& axis : axes | std::views::drop(in_file)) {
    wanted *= static_cast<double>(axis.size);
  }
  // If each file has all the axes, the files are equal slabs along the last axis.
  const bool fits = in_file == std::ssize(axes)
                        ? !files.empty() && axes.back().size % std::ssize(files) == 0
                        : static_cast<double>(files.size()) == wanted;
  if (!fits) {
    field.refuse("it names ", files.size(), " data files, which does not fit its sizes");
  }
  return files;
}

}  // namespace

const std::string* NrrdFields::value_of(std::string_view key) const {
  // As in Teem, the last of several equal keys wins.
  const auto found = std::ranges::find(keys.rbegin(), keys.rend(), key, &KeyValue::key);
  return found == keys.rend() ? nullptr : &found->value;
}

const NrrdAxis* NrrdFields::axis(AxisRole role) const {
  const auto found = std::ranges::find(axes, role, &NrrdAxis::role);
  return found == axes.end() ? nullptr : &*found;
}

AxisOrder NrrdFields::axis_order() const {
  AxisOrder order;
  for (const NrrdAxis& each : axes) {
    order.push_back({each.role, each.size});
  }
  return order;
}

NrrdFile read_nrrd_header(const fs::path& path) {
  HeaderLines lines(path);
  NrrdLines sorted = sort_lines(lines);
  const HeaderField data_file = sorted.take(nrrdField_data_file);
  const HeaderField content = sorted.take(nrrdField_content);
  const HeaderField sample_units = sorted.take(nrrdField_sample_units);
  if (const HeaderField block = sorted.take(nrrdField_block_size); block.line > 0) {
    block.refuse("cannot read blocks, which are no numbers");
  }
  NrrdFile file = parse_with_teem(sorted.fields);
  file.fields.content = content.value;
  file.fields.sample_units = sample_units.value;
  file.fields.comments = std::move(sorted.comments);
  file.fields.keys = std::move(sorted.keys);
  if (data_file.line == 0) {
    file.data.offset = lines.offset();
    return file;
  }
  const std::int64_t skip = file.data.files[0].skip;
  file.data.files = nrrd_files(lines, data_file, file.fields.axes);
  for (DataFile& each : file.data.files) {
    each.skip += skip;
  }
  return file;
}

}  // namespace texwarp::io
