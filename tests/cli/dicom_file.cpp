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
  return head(tag, kind) + (kind == "OW" ? word(0) + length + word(value.size() >> 16U) : length) +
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
  const std::string kind = std::string("1.2.840.10008.5.1.4.1.1.") + (modality == "CT" ? "2" : "4");
  const std::string instance = "2.25." + std::to_string(std::hash<std::string>{}(path));
  const std::string meta = element(0x0002'0002, "UI", kind) + element(0x0002'0003, "UI", instance) +
                           element(0x0002'0010, "UI", "1.2.840.10008.1.2.1");
  std::filesystem::create_directories(std::filesystem::absolute(path).parent_path());
  write_bytes(
      path,
      std::string(128, '\0') + "DICM" + element(0x0002'0000, "UL", word(meta.size()) + word(0)) +
          meta + element(0x0008'0008, "CS", image_type) + element(0x0008'0016, "UI", kind) +
          element(0x0008'0018, "UI", instance) + element(0x0008'0060, "CS", modality) +
          element(0x0020'000e, "UI", "2.25." + std::to_string(series)) +
          element(0x0020'0011, "IS", std::to_string(series)) + decimals(0x0020'0032, position) +
          decimals(0x0020'0037, cosines) + element(0x0028'0002, "US", word(1)) +
          element(0x0028'0004, "CS", "MONOCHROME2") + element(0x0028'0010, "US", word(rows)) +
          element(0x0028'0011, "US", word(columns)) + decimals(0x0028'0030, spacing) +
          element(0x0028'0100, "US", word(16)) + element(0x0028'0101, "US", word(16)) +
          element(0x0028'0102, "US", word(15)) + element(0x0028'0103, "US", word(1)) +
          (padding ? element(0x0028'0120, "SS", word(static_cast<std::uint16_t>(*padding))) : "") +
          decimals(0x0028'1052, {&intercept, 1}) + decimals(0x0028'1053, {&slope, 1}) +
          element(0x7fe0'0010, "OW",
                  {reinterpret_cast<const char*>(values.data()), 2 * values.size()}));
}

DicomFile::Point DicomFile::point_at(double column, double row) const {
  Point point = position;
  for (int i = 0; i < 3; ++i) {
    point[i] += cosines[i] * spacing[1] * column + cosines[3 + i] * spacing[0] * row;
  }
  return point;
}

}  // namespace texwarp::test
