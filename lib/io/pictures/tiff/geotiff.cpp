#include "io/pictures/tiff/geotiff.hpp"

#include "io/base/grid.hpp"
#include "io/base/vectors.hpp"
#include "io/pictures/tiff/fields.hpp"

namespace texwarp::io {
namespace {

constexpr std::uint16_t pixel_scale_tag = 33550;
constexpr std::uint16_t tie_points_tag = 33922;
constexpr std::uint16_t model_matrix_tag = 34264;
constexpr std::uint16_t geo_keys_tag = 34735;
constexpr std::uint16_t geo_numbers_tag = 34736;
constexpr std::uint16_t geo_texts_tag = 34737;
constexpr std::uint16_t camera_model_tag = 50844;

/// The millimetres in the unit with this EPSG code. A map that names none is in metres.
double map_unit_length(int unit) {
  switch (unit) {
    case 0:
    case 9001:
      return 1000;
    case 9002:  // foot
      return 304.8;
    case 9003:  // US survey foot
      return 1200000.0 / 3937;
    case 9005:  // Clarke's foot
      return 304.7972654;
    case 9036:
      return 1e6;
    default:
      throw Flaw("its map unit (EPSG code ", unit, ") is not metres, kilometres or feet");
  }
}

/// What the keys say about coordinates.
struct MapFrame {
  explicit MapFrame(const TaggedFields& fields) {
    const std::vector<double> keys = numbers_in(fields, geo_keys_tag);
    // After a header of four numbers, each key has four: its code, the tag that holds its value (0
    // if inline), a count, and the value.
    const auto key = [&](double code) {
      for (std::size_t at = 4; at + 4 <= keys.size(); at += 4) {
        if (keys[at] == code && keys[at + 1] == 0) {
          return keys[at + 3];
        }
      }
      return 0.0;
    };
    const bool in_degrees = key(1024) == 2;
    millimetres = in_degrees ? 1 : map_unit_length(static_cast<int>(key(3076)));
    first_centre = key(1025) == 2 ? 0 : 0.5;
    if (const double code = key(in_degrees ? 2048 : 3072); code > 0 && code < 32767) {
      name = text("EPSG:", code);
    }
  }

  /// Millimetres per map unit. A degree has no fixed length, and counts as a millimetre.
  double millimetres;
  /// The raster coordinate of the centre of the first pixel.
  double first_centre;
  std::string name;
};

/// Easting and northing from raster coordinates, as the first two rows of a 4 x 4 matrix.
std::optional<std::array<double, 8>> raster_to_map(const TaggedFields& fields) {
  const std::vector<double> m = numbers_in(fields, model_matrix_tag);
  const std::vector<double> scale = numbers_in(fields, pixel_scale_tag);
  const std::vector<double> tie = numbers_in(fields, tie_points_tag);
  if (scale.size() >= 2 && scale[0] != 0 && scale[1] != 0 && tie.size() >= 6) {
    return {
        {scale[0], 0, 0, tie[3] - tie[0] * scale[0], 0, -scale[1], 0, tie[4] + tie[1] * scale[1]}};
  }
  if (m.size() == 16) {
    return {{m[0], m[1], 0, m[3], m[4], m[5], 0, m[7]}};
  }
  return std::nullopt;
}

TaggedFields affine_fields(const Georeference& old, const Geometry& grid) {
  const MapFrame frame(old.fields);
  const auto on_map = [&](const Vector& v) {
    return Vector{v[0] / frame.millimetres, 0 - v[1] / frame.millimetres};
  };
  const auto step = [&](int axis) {
    return on_map({grid.direction[0][axis] * grid.spacing[axis],
                   grid.direction[1][axis] * grid.spacing[axis]});
  };
  const Vector corner = on_map(grid.point_at({-frame.first_centre, -frame.first_centre, 0}));
  const Vector x = step(0);
  const Vector y = step(1);
  if (x[1] != 0 || y[0] != 0 || x[0] < 0 || y[1] > 0) {
    return {{model_matrix_tag,
             FieldType::float64,
             {},
             {x[0], y[0], 0, corner[0], x[1], y[1], 0, corner[1], 0, 0, 0, 0, 0, 0, 0, 1}}};
  }
  // Keep the z entries, which convert pixel values to heights.
  std::vector<double> scale = numbers_in(old.fields, pixel_scale_tag);
  std::vector<double> tie = numbers_in(old.fields, tie_points_tag);
  scale.resize(3);
  tie.resize(6);
  return {{pixel_scale_tag, FieldType::float64, {}, {x[0], -y[1], scale[2]}},
          {tie_points_tag, FieldType::float64, {}, {0, 0, tie[2], corner[0], corner[1], tie[5]}}};
}

/// Moves the line and column offsets and scales of a rational polynomial camera model (RPC) to the
/// new grid. Returns false if that is not possible.
bool rewrite_camera_model(std::vector<double>& model, const Geometry& old, const Geometry& grid) {
  if (model.size() != 92 || grid.direction != old.direction) {
    return false;
  }
  const Vector offset = grid.index_at(old.point_at({model[3], model[2], 0}));
  model[2] = offset[1];
  model[3] = offset[0];
  model[7] *= old.spacing[1] / grid.spacing[1];
  model[8] *= old.spacing[0] / grid.spacing[0];
  return true;
}

}  // namespace

bool read_georeference(const TiffFile& file, Space& space) {
  TaggedFields fields;
  for (const std::uint16_t tag : {pixel_scale_tag, tie_points_tag, model_matrix_tag, geo_keys_tag,
                                  geo_numbers_tag, geo_texts_tag, camera_model_tag}) {
    fields.push_back(read_field(file, tag));
  }
  if (!number_in(fields, tie_points_tag) && !number_in(fields, model_matrix_tag) &&
      !number_in(fields, camera_model_tag)) {
    return false;
  }
  if (const auto matrix = raster_to_map(fields)) {
    const MapFrame frame(fields);
    const auto& m = *matrix;
    Geometry& grid = space.geometry;
    grid.origin = {frame.millimetres * (m[3] + (m[0] + m[1]) * frame.first_centre),
                   -frame.millimetres * (m[7] + (m[4] + m[5]) * frame.first_centre), 0};
    for (int axis = 0; axis < 2; ++axis) {
      const Vector step{m[axis], 0 - m[4 + axis], 0};
      grid.spacing[axis] = length(step) * frame.millimetres;
      set_axis(grid, axis, step);
    }
    space.placed = true;
    space.scale = Scale::physical;
    space.frame_of_reference = frame.name;
  }
  space.metadata = TiffSpace{.georeference = Georeference{std::move(fields), space.geometry}};
  return true;
}

TaggedFields georeference_for(const Georeference& old, const Geometry& grid,
                              std::vector<std::string>& warnings) {
  const bool affine = raster_to_map(old.fields).has_value();
  const double centre = MapFrame(old.fields).first_centre;
  TaggedFields fields = affine ? affine_fields(old, grid) : TaggedFields{};
  for (TaggedField field : old.fields) {
    std::vector<double>& numbers = field.numbers;
    if (field.tag == tie_points_tag && !affine) {
      // Ground control points: a place in the raster, and one on the map.
      for (std::size_t at = 0; at + 6 <= numbers.size(); at += 6) {
        const Vector index =
            grid.index_at(old.grid.point_at({numbers[at] - centre, numbers[at + 1] - centre, 0}));
        numbers[at] = index[0] + centre;
        numbers[at + 1] = index[1] + centre;
      }
    } else if (field.tag == camera_model_tag && !numbers.empty() &&
               !rewrite_camera_model(numbers, old.grid, grid)) {
      warnings.emplace_back("the camera model (RPC) does not hold on this grid, and is left out");
      continue;
    } else if (field.tag <= model_matrix_tag) {
      continue;
    }
    fields.push_back(std::move(field));
  }
  return fields;
}

}  // namespace texwarp::io
