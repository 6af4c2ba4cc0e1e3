#include "io/pictures/tiff/geotiff.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/base/words.hpp"
#include "io/pictures/tiff/fields.hpp"
#include "io/pictures/xml.hpp"

namespace texwarp::io {
namespace {

/// Rounds the value to a sample of this type. Empty if an integer type cannot hold it exactly.
std::optional<double> as_sample(double value, ElementType type) {
  return visit_type(type, [&]<class T>(T) -> std::optional<double> {
    if constexpr (std::is_integral_v<T>) {
      return in_range<T>(value) && value == std::floor(value) ? std::optional(value) : std::nullopt;
    } else {
      // The lowest float32 is often written with too few digits: -3.40282e+38.
      constexpr double greatest = std::numeric_limits<T>::max();
      const bool extreme = std::abs(std::abs(value) / greatest - 1) < 2e-6;
      return static_cast<T>(extreme ? std::copysign(greatest, value) : value);
    }
  });
}

/// The scaling of each band, or a single one if all bands share it.
std::vector<Scaling> band_scalings(const TiffSource& source) {
  pugi::xml_document document;
  document.load_string(source.gdal_metadata.c_str());
  std::vector<Scaling> bands(source.page.samples);
  for (const pugi::xml_node item : document.document_element()) {
    const std::string_view role = item.attribute("role").value();
    const std::size_t band = item.attribute("sample").as_ullong();
    const double value = to_number(trimmed(item.child_value())).value_or(0);
    if (value != 0 && std::isfinite(value) && band < bands.size() &&
        (role == "scale" || role == "offset")) {
      (role == "scale" ? bands[band].slope : bands[band].intercept) = value;
    }
  }
  const auto as_first = [&](const Scaling& band) {
    return band.slope == bands[0].slope && band.intercept == bands[0].intercept;
  };
  bands.resize(std::ranges::all_of(bands, as_first) ? 1 : bands.size());
  return bands;
}

}  // namespace

void read_gdal_fields(const TiffFile& file, TiffSource& source, ImageHeader& header) {
  const std::string word = read_text_field(file, TIFFTAG_GDAL_NODATA);
  if (const std::optional<double> value = to_number(trimmed(word))) {
    header.missing = as_sample(*value, header.type);
  } else if (!word.empty()) {
    throw FileError(file.path(), "its GDAL_NODATA, '", word, "', is no number");
  }
  source.gdal_metadata = read_text_field(file, TIFFTAG_GDAL_METADATA);
  if (const std::vector<Scaling> bands = band_scalings(source);
      bands.size() == 1 && !bands[0].is_identity()) {
    header.scaling = bands[0];
  }
}

Recolouring from_scaled_bands(const TiffSource& source, ImageHeader& header) {
  const std::vector<Scaling> bands = band_scalings(source);
  if (bands.size() == 1) {
    return {};
  }
  const ElementType stored = header.type;
  const double mark = header.missing.value_or(NAN);
  const ElementType real = size_of(stored) <= 2 || stored == ElementType::float32
                               ? ElementType::float32
                               : ElementType::float64;
  const std::size_t parts = header.channels / bands.size();
  header.type = real;
  header.content = Content::intensity;
  header.alpha = Alpha::none;
  header.greys.reset();
  header.missing = header.missing ? std::optional<double>(NAN) : std::nullopt;
  return [=](const Buffer& samples) {
    Buffer values = real_values(samples, stored, {}, real);
    const ImageView all(values.as<void>(), real, Size{values.size() / size_of(real)});
    visit_reals(all, [&]<class T>(std::span<T> numbers) {
      for (std::size_t at = 0; T& value : numbers) {
        const Scaling& band = bands[at++ / parts % bands.size()];
        value = static_cast<T>(value == mark ? NAN : band.slope * value + band.intercept);
      }
    });
    return values;
  };
}

void write_gdal_fields(TiffFile& file, const TiffOutput& output) {
  if (const std::optional<double> missing = output.image.missing) {
    write_field(file, {TIFFTAG_GDAL_NODATA, FieldType::ascii, shortest_text(*missing)});
  }
  pugi::xml_document document;
  if (!document.load_string(output.source.gdal_metadata.c_str())) {
    return;
  }
  pugi::xml_node root = document.document_element();
  const bool applied = output.image.scaling.is_identity();
  for (const pugi::xml_node item : children_named(root, "Item")) {
    const std::string_view role = item.attribute("role").value();
    // Statistics describe the old samples, and IMAGE_STRUCTURE describes how they were stored.
    if (std::string_view(item.attribute("name").value()).starts_with("STATISTICS_") ||
        std::string_view(item.attribute("domain").value()) == "IMAGE_STRUCTURE" ||
        (applied && (role == "scale" || role == "offset"))) {
      root.remove_child(item);
    }
  }
  if (!root.first_child().empty()) {
    write_field(file, {TIFFTAG_GDAL_METADATA, FieldType::ascii, xml_text(root)});
  }
}

}  // namespace texwarp::io
