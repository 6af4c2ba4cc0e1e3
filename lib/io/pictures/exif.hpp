// EXIF: what a camera says about a photograph, as tagged fields.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace texwarp::io {

/// With the codes that TIFF and EXIF share.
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
  /// Of `byte`, `undefined` and `ascii`, which has no final zero here.
  std::string bytes;
  /// Of the other types.
  std::vector<double> numbers;

  [[nodiscard]] bool holds_bytes() const {
    return type == FieldType::byte || type == FieldType::ascii || type == FieldType::undefined;
  }
};
using TaggedFields = std::vector<TaggedField>;

/// Of the field with this tag; none if it is absent.
std::vector<double> numbers_in(const TaggedFields& fields, std::uint16_t tag);
/// The first of them.
std::optional<double> number_in(const TaggedFields& fields, std::uint16_t tag);

/// It has no place for what would leak: the thumbnail, which shows what a job has cut off, and the
/// GPS position.
struct Exif {
  TaggedFields image;
  TaggedFields camera;
  TaggedFields interoperability;

  [[nodiscard]] bool empty() const { return image.empty() && camera.empty(); }
};

/// Stands before the block in a JPEG file.
constexpr std::string_view exif_signature{"Exif\0\0", 6};

/// The block may start with the signature. What cannot be read of it is left out.
Exif parse_exif(std::string_view block);
/// Without the signature.
std::string exif_block(const Exif& exif);

}  // namespace texwarp::io
