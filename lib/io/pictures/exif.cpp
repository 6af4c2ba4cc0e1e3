#include "io/pictures/exif.hpp"

#include <libexif/exif-data.h>
#include <libexif/exif-utils.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include "io/base/owned.hpp"

namespace texwarp::io {
namespace {

constexpr std::array<std::pair<ExifIfd, TaggedFields Exif::*>, 3> exif_directories{
    {{EXIF_IFD_0, &Exif::image},
     {EXIF_IFD_EXIF, &Exif::camera},
     {EXIF_IFD_INTEROPERABILITY, &Exif::interoperability}}};

auto new_exif_data() {
  auto data = owned(exif_data_new(), exif_data_unref);
  // By default libexif drops the tags that it does not know, and adds others, such as 72 dpi.
  exif_data_unset_option(data.get(), EXIF_DATA_OPTION_IGNORE_UNKNOWN_TAGS);
  exif_data_unset_option(data.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
  return data;
}

std::optional<double> exif_number(const unsigned char* at, ExifFormat format, ExifByteOrder order) {
  switch (format) {
    case EXIF_FORMAT_SHORT:
      return exif_get_short(at, order);
    case EXIF_FORMAT_SSHORT:
      return exif_get_sshort(at, order);
    case EXIF_FORMAT_LONG:
      return exif_get_long(at, order);
    case EXIF_FORMAT_SLONG:
      return exif_get_slong(at, order);
    case EXIF_FORMAT_RATIONAL:
      return static_cast<double>(exif_get_long(at, order)) / exif_get_long(at + 4, order);
    case EXIF_FORMAT_SRATIONAL:
      return static_cast<double>(exif_get_slong(at, order)) / exif_get_slong(at + 4, order);
    default:
      return std::nullopt;
  }
}

TaggedField field_of(const ExifEntry& entry, ExifByteOrder order) {
  TaggedField field{static_cast<std::uint16_t>(entry.tag), static_cast<FieldType>(entry.format)};
  if (field.holds_bytes()) {
    field.bytes.assign(entry.data, entry.data + entry.size);
    if (field.type == FieldType::ascii) {
      field.bytes.resize(field.bytes.find_last_not_of('\0') + 1);
    }
    return field;
  }
  const unsigned width = exif_format_get_size(entry.format);
  for (unsigned at = 0; width > 0 && at + width <= entry.size; at += width) {
    if (const auto number = exif_number(entry.data + at, entry.format, order)) {
      field.numbers.push_back(*number);
    }
  }
  return field;
}

/// The first convergent of the continued fraction that equals `value`, or the last whose terms are
/// at most `most`. An exposure of 0.008 s is 1/125 again, even if libtiff held it as a float32.
std::array<double, 2> as_fraction(double value, double most) {
  if (!std::isfinite(value)) {
    return {0, 0};
  }
  const double size = std::min(std::abs(value), most);
  const double slack = static_cast<float>(size) == size ? size * 0x1p-24 : 0;
  std::array<double, 2> before{1, 0};
  std::array<double, 2> fraction{std::floor(size), 1};
  for (double rest = size; std::abs(fraction[0] / fraction[1] - size) > slack;) {
    rest = 1 / (rest - std::floor(rest));
    const std::array next{std::floor(rest) * fraction[0] + before[0],
                          std::floor(rest) * fraction[1] + before[1]};
    if (!(next[0] <= most && next[1] <= most)) {
      break;
    }
    before = fraction;
    fraction = next;
  }
  return {std::copysign(fraction[0], value), fraction[1]};
}

std::string little_endian_bytes(const TaggedField& field) {
  std::string bytes = field.bytes;
  const auto append = [&](double number, int width) {
    const auto bits = static_cast<std::uint64_t>(static_cast<std::int64_t>(number));
    for (int byte = 0; byte < width; ++byte) {
      bytes += static_cast<char>(bits >> (8 * byte));
    }
  };
  for (const double number : field.numbers) {
    if (field.type == FieldType::rational || field.type == FieldType::signed_rational) {
      for (const double term :
           as_fraction(number, field.type == FieldType::rational ? UINT32_MAX : INT32_MAX)) {
        append(term, 4);
      }
    } else {
      append(number, field.type == FieldType::uint16 || field.type == FieldType::int16 ? 2 : 4);
    }
  }
  return field.type == FieldType::ascii ? bytes + '\0' : bytes;
}

void add_entry(ExifContent* directory, const TaggedField& field) {
  const std::string bytes = little_endian_bytes(field);
  const auto entry = owned(exif_entry_new(), exif_entry_unref);
  entry->data = static_cast<unsigned char*>(owned(std::malloc(bytes.size()), std::free).release());
  std::ranges::copy(bytes, entry->data);
  entry->tag = static_cast<ExifTag>(field.tag);
  entry->format = static_cast<ExifFormat>(field.type);
  entry->size = bytes.size();
  entry->components = bytes.size() / exif_format_get_size(entry->format);
  exif_content_add_entry(directory, entry.get());
}

}  // namespace

std::vector<double> numbers_in(const TaggedFields& fields, std::uint16_t tag) {
  const auto field = std::ranges::find(fields, tag, &TaggedField::tag);
  return field == fields.end() ? std::vector<double>{} : field->numbers;
}

std::optional<double> number_in(const TaggedFields& fields, std::uint16_t tag) {
  const std::vector<double> numbers = numbers_in(fields, tag);
  return numbers.empty() ? std::nullopt : std::optional(numbers[0]);
}

Exif parse_exif(std::string_view block) {
  const std::string whole =
      std::string(block.starts_with(exif_signature) ? "" : exif_signature).append(block);
  const auto data = new_exif_data();
  exif_data_load_data(data.get(), reinterpret_cast<const unsigned char*>(whole.data()),
                      whole.size());
  Exif exif;
  for (const auto& [directory, fields] : exif_directories) {
    const ExifContent& content = *data->ifd[directory];
    for (unsigned entry = 0; entry < content.count; ++entry) {
      TaggedField field = field_of(*content.entries[entry], exif_data_get_byte_order(data.get()));
      if (!field.bytes.empty() || !field.numbers.empty()) {
        (exif.*fields).push_back(std::move(field));
      }
    }
  }
  return exif;
}

std::string exif_block(const Exif& exif) {
  const auto data = new_exif_data();
  exif_data_set_byte_order(data.get(), EXIF_BYTE_ORDER_INTEL);
  for (const auto& [directory, fields] : exif_directories) {
    for (const TaggedField& field : exif.*fields) {
      if (field.type < FieldType::float32 && !(field.bytes.empty() && field.numbers.empty())) {
        add_entry(data->ifd[directory], field);
      }
    }
  }
  unsigned char* bytes = nullptr;
  unsigned size = 0;
  exif_data_save_data(data.get(), &bytes, &size);
  const auto owner = owned<void>(bytes, std::free);
  return {bytes + exif_signature.size(), bytes + size};
}

}  // namespace texwarp::io
