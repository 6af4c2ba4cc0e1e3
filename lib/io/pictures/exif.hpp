// EXIF: what a camera says about a photograph, as tagged fields.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace texwarp::io {

/// The values are the type codes that TIFF and EXIF share.
enum class FieldType : std::uint16_t {
  byte = 1,
  ascii = 2,
  uint16 = 3,
  uint32 = 4,
  rational = 5,
  undefined = 7,
  int16 = 8,
  int32 = 9,
  signed_rational = 10,
  float32 = 11,
  float64 = 12,
};

struct TaggedField {
  std::uint16_t tag = 0;
  FieldType type = FieldType::undefined;
  /// The value, for the types `byte`, `undefined` and `ascii`. Text has no terminating zero.
  std::string bytes;
  /// The values, for all other types.
  std::vector<double> numbers;

  [[nodiscard]] bool holds_bytes() const {
    return type == FieldType::byte || type == FieldType::ascii || type == FieldType::undefined;
  }
};
using TaggedFields = std::vector<TaggedField>;

/// The numbers of the field with this tag, or none if it is absent.
std::vector<double> numbers_in(const TaggedFields& fields, std::uint16_t tag);
/// The first of `numbers_in`.
std::optional<double> number_in(const TaggedFields& fields, std::uint16_t tag);

/// For privacy, this omits the GPS position, and the thumbnail, which would show what a job has
/// cropped away.
struct Exif {
  TaggedFields image;
  TaggedFields camera;
  TaggedFields interoperability;

  [[nodiscard]] bool empty() const { return image.empty() && camera.empty(); }
};

/// Precedes the EXIF block in a JPEG file.
constexpr std::string_view exif_signature{"Exif\0\0", 6};

/// The block may start with the signature. Unreadable fields are skipped.
Exif parse_exif(std::string_view block);
/// Encodes the block, without the signature.
std::string exif_block(const Exif& exif);

}  // namespace texwarp::io
