#include "io/transforms/transform_record.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <set>

#include "io/base/errors.hpp"
#include "io/base/words.hpp"
#include "io/files/byte_order.hpp"
#include "io/files/file.hpp"
#include "io/image/format.hpp"
#include "io/transforms/typed_numbers.hpp"

namespace texwarp::io {
namespace {

std::vector<double> numbers_in(int line, std::string_view list) {
  std::vector<double> numbers;
  for (const std::string_view word : words(list)) {
    const std::optional<double> number = to_typed_number(word);
    if (!number) {
      throw line_fault(
          line, "'", word.substr(0, 40), "' is not a number",
          holds(word, ",") ? " (write decimal points, and spaces between numbers)" : "");
    }
    numbers.push_back(*number);
  }
  return numbers;
}

/// A MATLAB level 4 file is a run of variables: five integers, a name, and the values.
std::vector<double> take_variable(std::string_view& bytes, std::string& name) {
  // In the type's decimal digits, the thousands are 1 for big-endian and the tens 1 for float.
  const bool is_big = bytes.starts_with(std::string_view("\0\0\3", 3));
  const std::endian order = is_big ? std::endian::big : std::endian::little;
  const auto integer = [&] { return take_number<std::uint32_t>(bytes, order); };
  const std::uint32_t type = integer() - (is_big ? 1000 : 0);
  const std::uint64_t rows = integer();
  const std::uint64_t count = rows * integer();
  const std::uint32_t is_complex = integer();
  const std::uint32_t name_length = integer();
  // ITK sets the hundreds to 1 for row-major order, which to a vector makes no difference.
  if ((type != 0 && type != 10 && type != 100 && type != 110) || is_complex != 0) {
    throw Flaw("is not one of ITK's binary .mat transforms");
  }
  name = take_bytes(bytes, name_length);
  std::erase(name, '\0');
  std::vector<double> values;
  while (values.size() < count) {
    values.push_back(type % 100 == 10 ? take_number<float>(bytes, order)
                                      : take_number<double>(bytes, order));
  }
  return values;
}

TransformRecords read_matlab_transforms(const fs::path& path) try {
  const std::string content = InputFile(path).read_rest();
  TransformRecords records;
  for (std::string_view rest = content; !rest.empty();) {
    TransformRecord& record = records.emplace_back();
    record.parameters = take_variable(rest, record.type);
    std::string fixed;
    record.fixed_parameters = take_variable(rest, fixed);
  }
  return records;
} catch (const std::out_of_range&) {
  throw Flaw("the file is cut off");
}

}  // namespace

bool shows_itk(std::string_view content) {
  constexpr std::array marks{"#Insight",    "FixedParameters", "_double_2_2",
                             "_double_3_3", "_float_2_2",      "_float_3_3"};
  return std::ranges::any_of(marks, [&](const char* mark) { return holds(content, mark); });
}

TransformRecords parse_text_transforms(std::string_view content) {
  TransformRecords records;
  std::set<std::string> keys_seen;
  int number = 0;
  std::string_view last_line;
  for (const std::string_view line : split(content, '\n')) {
    ++number;
    last_line = line.empty() ? last_line : line;
    if (line.empty() || line.starts_with('#')) {
      continue;
    }
    const std::size_t colon = line.find(':');
    const std::string key = lower_case(trimmed(line.substr(0, colon)));
    const std::string_view value = trimmed(line.substr(colon + 1));
    if (colon != std::string_view::npos && key == "transform") {
      records.push_back({std::string(value)});
      keys_seen.clear();
    } else if (records.empty()) {
      throw line_fault(number, "an ITK transform starts with 'Transform: TYPE'");
    } else if (key != "parameters" && key != "fixedparameters") {
      throw line_fault(number, "expected Transform, Parameters or FixedParameters");
    } else if (!keys_seen.insert(key).second) {
      throw line_fault(number, "a second ", line.substr(0, colon), " line");
    } else {
      TransformRecord& record = records.back();
      (key == "parameters" ? record.parameters : record.fixed_parameters) =
          numbers_in(number, value);
    }
  }
  const std::vector<std::string_view> last = words(last_line);
  if (last.size() == 2 && last[0] == "#Transform" && to_number(last[1])) {
    throw Flaw("ends with the heading of a transform; is the file cut off?");
  }
  return records;
}

std::optional<TransformRecords> read_binary_transforms(const fs::path& path) {
  const std::string start = InputFile(path).read_up_to(16);
  if (start.starts_with("\x89HDF")) {
    return read_hdf5_transforms(path);
  }
  if (names_hdf5(path)) {
    throw Flaw("does not start as an HDF5 file does");
  }
  if (start.starts_with("mrtrix image") || extension_of(path) == ".mif.gz") {
    throw Flaw("MRtrix's own image format is not supported; `mrconvert` makes a NIfTI file of a ",
               "deformation, which is read with mrtrix: before its name");
  }
  if (start.starts_with("MATLAB ")) {
    throw Flaw("is a MATLAB workspace, such as SPM's _sn.mat, and not one of ITK's .mat ",
               "transforms; give SPM's y_ file, or save the matrix as text");
  }
  // The fourth integer of a MATLAB level 4 file is 0 for real values. No encoding of text has four
  // zero bytes in a row.
  if (start.ends_with(std::string(4, '\0'))) {
    return read_matlab_transforms(path);
  }
  return std::nullopt;
}

TransformRecords members_of(TransformRecords records) {
  if (records.empty()) {
    throw Flaw("holds no transform");
  }
  if (records.size() > 1 && !records.front().is_composite()) {
    throw Flaw("holds ", records.size(), " transforms, but no CompositeTransform that ",
               "gives their order; `resample --volume-transforms` takes one for each volume");
  }
  for (const TransformRecord& record : records) {
    if (record.is_composite() && !record.parameters.empty()) {
      throw Flaw("has the numbers of a CompositeTransform but not the kinds of its ",
                 "members, which ITK leaves out of a .mat file; save it as .h5 or .tfm");
    }
  }
  // The members of a nested composite follow it, so they are in order without it.
  std::erase_if(records, std::mem_fn(&TransformRecord::is_composite));
  std::ranges::reverse(records);
  return records;
}

TransformRecords read_itk_members(const fs::path& path) {
  return naming(path, [&] {
    std::optional<TransformRecords> records = read_binary_transforms(path);
    return members_of(records ? std::move(*records) : parse_text_transforms(read_typed_text(path)));
  });
}

}  // namespace texwarp::io
