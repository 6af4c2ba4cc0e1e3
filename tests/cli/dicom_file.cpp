#include "cli/dicom_file.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <iomanip>
#include <span>
#include <sstream>

#include "cli/command.hpp"

namespace texwarp::test {
namespace {

std::string word(std::size_t value) {
  return {static_cast<char>(value % 256), static_cast<char>(value / 256 % 256)};
}

std::string head(std::uint32_t tag, const std::string& kind) {
  return word(tag >> 16U) + word(tag) + kind;
}

std::string element(std::uint32_t tag, const std::string& kind, std::string value) {
  if (value.size() % 2 == 1) {
    value += kind == "UI" ? '\0' : ' ';
  }
  const std::string length = word(value.size());
  return head(tag, kind) +
         (kind == "OW" || kind == "SQ" ? word(0) + length + word(value.size() >> 16U) : length) +
         value;
}

std::string decimals(std::uint32_t tag, std::span<const double> numbers) {
  std::ostringstream list;
  for (const double number : numbers) {
    list << std::setprecision(10) << number << '\\';
  }
  return element(tag, "DS", list.str().substr(0, list.str().size() - 1));
}

std::size_t word_at(const std::string& bytes, std::size_t at) {
  return static_cast<unsigned char>(bytes.at(at)) +
         std::size_t{256} * static_cast<unsigned char>(bytes.at(at + 1));
}

std::string value_of(const std::string& bytes, std::uint32_t tag, const std::string& kind) {
  const std::size_t at = bytes.find(head(tag, kind));
  return at == std::string::npos ? "" : bytes.substr(at + 8, word_at(bytes, at + 6));
}

void read_decimals(const std::string& bytes, std::uint32_t tag, std::span<double> numbers) {
  std::string list = value_of(bytes, tag, "DS");
  std::ranges::replace(list, '\\', ' ');
  std::istringstream stream(list);
  stream.exceptions(std::ios::failbit);
  for (double& number : numbers) {
    stream >> number;
  }
}

std::string item(const std::string& elements) {
  return head(0xfffe'e000, "") + word(elements.size()) + word(elements.size() >> 16U) + elements;
}

/// A sequence of one item.
std::string group(std::uint32_t tag, const std::string& elements) {
  return element(tag, "SQ", item(elements));
}

std::string position_of(const DicomFile& file) { return decimals(0x0020'0032, file.position); }
std::string cosines_of(const DicomFile& file) { return decimals(0x0020'0037, file.cosines); }
std::string spacing_of(const DicomFile& file) { return decimals(0x0028'0030, file.spacing); }
std::string scaling_of(const DicomFile& file) {
  return decimals(0x0028'1052, {&file.intercept, 1}) + decimals(0x0028'1053, {&file.slope, 1});
}

/// `elements` are keyed by their first tags, and join those that every image has.
void write_dicom(const std::string& path, const DicomFile& file, const std::string& storage_class,
                 std::map<std::uint32_t, std::string> elements) {
  const auto add = [&](std::uint32_t tag, const std::string& kind, const std::string& value) {
    elements[tag] = element(tag, kind, value);
  };
  const std::string kind = "1.2.840.10008.5.1.4.1.1." + storage_class;
  const std::string instance = "2.25." + std::to_string(std::hash<std::string>{}(path));
  add(0x0008'0008, "CS", file.image_type);
  add(0x0008'0016, "UI", kind);
  add(0x0008'0018, "UI", instance);
  add(0x0008'0060, "CS", file.modality);
  add(0x0020'000e, "UI", file.has_uid ? "2.25." + std::to_string(file.series) : "");
  add(0x0020'0011, "IS", std::to_string(file.series));
  add(0x0028'0002, "US", word(1));
  add(0x0028'0004, "CS", "MONOCHROME2");
  add(0x0028'0010, "US", word(file.rows));
  add(0x0028'0011, "US", word(file.columns));
  add(0x0028'0100, "US", word(16));
  add(0x0028'0101, "US", word(16));
  add(0x0028'0102, "US", word(15));
  add(0x0028'0103, "US", word(1));
  if (file.padding) {
    add(0x0028'0120, "SS", word(static_cast<std::uint16_t>(*file.padding)));
  }
  add(0x7fe0'0010, "OW",
      {reinterpret_cast<const char*>(file.values.data()), 2 * file.values.size()});

  const std::string meta = element(0x0002'0002, "UI", kind) + element(0x0002'0003, "UI", instance) +
                           element(0x0002'0010, "UI", "1.2.840.10008.1.2.1");
  std::string bytes = std::string(128, '\0') + "DICM" +
                      element(0x0002'0000, "UL", word(meta.size()) + word(0)) + meta;
  for (const auto& [tag, encoded] : elements) {
    bytes += encoded;
  }
  std::filesystem::create_directories(std::filesystem::absolute(path).parent_path());
  write_bytes(path, bytes);
}

}  // namespace

DicomFile DicomFile::load(const std::string& path) {
  const std::string bytes = read_bytes(path);
  DicomFile file;
  file.rows = static_cast<int>(word_at(value_of(bytes, 0x0028'0010, "US"), 0));
  file.columns = static_cast<int>(word_at(value_of(bytes, 0x0028'0011, "US"), 0));
  read_decimals(bytes, 0x0020'0032, file.position);
  read_decimals(bytes, 0x0020'0037, file.cosines);
  read_decimals(bytes, 0x0028'0030, file.spacing);
  read_decimals(bytes, 0x0028'1052, {&file.intercept, 1});
  read_decimals(bytes, 0x0028'1053, {&file.slope, 1});
  if (const std::string value = value_of(bytes, 0x0028'0120, "SS"); !value.empty()) {
    file.padding = static_cast<short>(word_at(value, 0));
  }
  file.values.resize(static_cast<std::size_t>(file.rows) * file.columns);
  const std::size_t first = bytes.find(head(0x7fe0'0010, "OW")) + 12;
  bytes.copy(reinterpret_cast<char*>(file.values.data()), 2 * file.values.size(), first);
  return file;
}

void DicomFile::save(const std::string& path) const {
  write_dicom(path, *this, modality == "CT" ? "2" : "4",
              {{0x0020'0032, position_of(*this) + cosines_of(*this)},
               {0x0028'0030, spacing_of(*this)},
               {0x0028'1052, scaling_of(*this)}});
}

void DicomFile::save_enhanced(const std::vector<DicomFile>& frames, const std::string& path) {
  DicomFile whole = frames.front();
  whole.values.clear();
  std::string each;
  for (const DicomFile& frame : frames) {
    whole.values.insert(whole.values.end(), frame.values.begin(), frame.values.end());
    each += item(group(0x0020'9113, position_of(frame)) + group(0x0028'9145, scaling_of(frame)));
  }
  const std::string shared =
      group(0x0020'9116, cosines_of(whole)) + group(0x0028'9110, spacing_of(whole));
  write_dicom(path, whole, whole.modality == "CT" ? "2.1" : "4.1",
              {{0x0028'0008, element(0x0028'0008, "IS", std::to_string(frames.size()))},
               {0x5200'9229, group(0x5200'9229, shared) + element(0x5200'9230, "SQ", each)}});
}

DicomFile::Point DicomFile::point_at(double column, double row) const {
  Point point = position;
  for (int i = 0; i < 3; ++i) {
    point[i] += cosines[i] * spacing[1] * column + cosines[3 + i] * spacing[0] * row;
  }
  return point;
}

}  // namespace texwarp::test
