#include "io/pictures/picture_metadata.hpp"

#include <libexif/exif-tag.h>

#include <algorithm>
#include <cmath>

#include "io/base/words.hpp"
#include "io/pictures/xml.hpp"

namespace texwarp::io {
namespace {

constexpr double exif_inch = 2;
constexpr double exif_centimetre = 3;

void rewrite_field(TaggedFields& fields, std::uint16_t tag, FieldType type, double value) {
  if (const auto field = std::ranges::find(fields, tag, &TaggedField::tag); field != fields.end()) {
    *field = {tag, type, {}, {value}};
  }
}

void drop_fields(TaggedFields& fields, std::initializer_list<int> tags) {
  std::erase_if(fields,
                [&](const TaggedField& field) { return std::ranges::count(tags, field.tag) > 0; });
}

/// Whether to keep a field of the first directory. The rest describe the old pixels' storage.
bool outlives_pixels(const TaggedField& field) {
  constexpr int rating = 0x4746;
  constexpr int rating_percent = 0x4749;
  constexpr std::array<int, 9> kept{EXIF_TAG_ORIENTATION,
                                    EXIF_TAG_X_RESOLUTION,
                                    EXIF_TAG_Y_RESOLUTION,
                                    EXIF_TAG_RESOLUTION_UNIT,
                                    EXIF_TAG_WHITE_POINT,
                                    EXIF_TAG_PRIMARY_CHROMATICITIES,
                                    EXIF_TAG_YCBCR_POSITIONING,
                                    rating,
                                    rating_percent};
  return field.type == FieldType::ascii || std::ranges::count(kept, field.tag) > 0 ||
         (field.tag >= EXIF_TAG_XP_TITLE && field.tag <= EXIF_TAG_XP_SUBJECT);
}

void rewrite_exif(Exif& exif, const Size& old_size, const Space& space) {
  const Geometry& grid = space.geometry;
  if (grid.size != old_size || number_in(exif.image, EXIF_TAG_ORIENTATION).value_or(1) != 1) {
    drop_fields(exif.camera, {EXIF_TAG_FOCAL_PLANE_X_RESOLUTION, EXIF_TAG_FOCAL_PLANE_Y_RESOLUTION,
                              EXIF_TAG_FOCAL_PLANE_RESOLUTION_UNIT});
  }
  // The MakerNote may hold a preview, and has offsets into the old file.
  drop_fields(exif.camera, {EXIF_TAG_MAKER_NOTE, EXIF_TAG_SUBJECT_AREA, EXIF_TAG_SUBJECT_LOCATION});
  // These identify the camera's owner. DNG has the serial number in the first directory.
  constexpr int dng_serial_number = 0xc62f;
  for (TaggedFields* fields : {&exif.image, &exif.camera}) {
    drop_fields(*fields, {EXIF_TAG_CAMERA_OWNER_NAME, EXIF_TAG_BODY_SERIAL_NUMBER,
                          EXIF_TAG_LENS_SERIAL_NUMBER, dng_serial_number});
  }
  std::erase_if(exif.image, [](const TaggedField& field) { return !outlives_pixels(field); });
  rewrite_field(exif.image, EXIF_TAG_ORIENTATION, FieldType::uint16, 1);
  rewrite_field(exif.image, EXIF_TAG_RESOLUTION_UNIT, FieldType::uint16, exif_inch);
  for (int axis = 0; axis < 2; ++axis) {
    rewrite_field(exif.camera, EXIF_TAG_PIXEL_X_DIMENSION + axis, FieldType::uint32,
                  static_cast<double>(grid.size[axis]));
    rewrite_field(exif.image, EXIF_TAG_X_RESOLUTION + axis, FieldType::rational,
                  millimetres_per_inch / grid.spacing[axis]);
  }
  if (space.scale == Scale::none) {
    drop_fields(exif.image,
                {EXIF_TAG_X_RESOLUTION, EXIF_TAG_Y_RESOLUTION, EXIF_TAG_RESOLUTION_UNIT});
  }
}

/// Whether an XMP property holds a copy of the old picture, its size, or positions within it.
bool describes_old_pixels(std::string_view name) {
  static const std::vector<std::string_view> properties = words(
      "Thumbnails Orientation ImageWidth ImageLength PixelXDimension PixelYDimension XResolution "
      "YResolution ResolutionUnit FocalPlaneXResolution FocalPlaneYResolution SubjectArea "
      "SubjectLocation MakerNote Regions RegionInfo ImageRegion HasExtendedXMP HasCrop CropTop "
      "CropLeft CropBottom CropRight CropAngle");
  // Google's cameras point to other pictures that follow this one in the file.
  static const std::vector<std::string_view> prefixes =
      words("GImage: GDepth: GCamera: Container: GContainer: hdrgm: GPano:Cropped GPano:FullPano");
  return std::ranges::count(properties, local_name(name)) > 0 ||
         std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

/// Whether a property gives the camera's location or owner. Vendors' names vary, so match parts.
bool is_private(std::string_view name) {
  const std::string letters = lower_case(local_name(name));
  // DJI spells it "longtitude".
  return !name.starts_with("xmlns") &&
         std::ranges::any_of(
             words("gps latitude longitude longtitude altitude serialnumber ownername"),
             [&](auto part) { return letters.find(part) != std::string::npos; });
}

std::string rewritten_xmp(const std::string& xmp) {
  pugi::xml_document document;
  if (!document.load_string(xmp.c_str(), pugi::parse_default | pugi::parse_pi)) {
    return {};
  }
  pugi::xpath_node_set all = document.select_nodes("//* | //@*");
  const auto goes = [](std::string_view name) {
    return describes_old_pixels(name) || is_private(name);
  };
  // Reverse document order, so that a node is removed only after its contents have been visited.
  all.sort(true);
  for (const pugi::xpath_node& each : all) {
    if (goes(each.attribute().name())) {
      each.parent().remove_attribute(each.attribute());
    } else if (goes(each.node().name())) {
      each.parent().remove_child(each.node());
    }
  }
  return xml_text(document);
}

}  // namespace

PictureMetadata carried_metadata(const ImageHeader& picture) {
  const auto* source = std::any_cast<PictureMetadata>(&picture.metadata);
  if (source == nullptr) {
    return {};
  }
  PictureMetadata metadata = *source;
  if (picture.channels != 1 || picture.type != ElementType::uint8) {
    metadata.lookup_table.clear();
  }
  const bool grey = picture.channels < 3 && picture.palette.empty();
  // Bytes 16 to 19 of a profile name the channels that it is for.
  if (metadata.profile.size() < 20 ||
      metadata.profile.compare(16, 4, grey ? "GRAY" : "RGB ") != 0) {
    metadata.profile.clear();
  }
  rewrite_exif(metadata.exif, metadata.size, picture.space);
  metadata.xmp = rewritten_xmp(metadata.xmp);
  std::erase_if(metadata.texts, [](const PictureText& entry) { return is_private(entry.key); });
  return metadata;
}

void set_resolution(Space& space, double x, double y, double unit) {
  if (x > 0 && y > 0 && std::isfinite(x + y)) {
    space.scale = Scale::print;
    space.geometry.spacing = {unit / x, unit / y, 1};
  }
}

void set_resolution(Space& space, const TaggedFields& image) {
  const double unit = number_in(image, EXIF_TAG_RESOLUTION_UNIT).value_or(exif_inch);
  if (unit == exif_inch || unit == exif_centimetre) {
    set_resolution(space, number_in(image, EXIF_TAG_X_RESOLUTION).value_or(0),
                   number_in(image, EXIF_TAG_Y_RESOLUTION).value_or(0),
                   unit == exif_inch ? millimetres_per_inch : 10);
  }
}

}  // namespace texwarp::io
