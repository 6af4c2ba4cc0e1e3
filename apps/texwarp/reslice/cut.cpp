#include "reslice/cut.hpp"

#include <algorithm>

#include "io/base/grid.hpp"
#include "io/base/memory.hpp"
#include "io/base/vectors.hpp"
#include "messages.hpp"
#include "reslice/plane.hpp"

namespace texwarp::cli {
namespace {

// Pixels on each side of a line, unless --fov or --size is given.
constexpr double default_half_width = 50;
// In samples: a length read from a float32 header must not gain or lose a sample by its rounding.
constexpr double count_slack = 1e-3;

/// The largest odd number of samples that stay within `reach` of the middle one.
double odd_count(double reach, double spacing) {
  return 1 + 2 * std::floor(reach / spacing + count_slack);
}

Vector spacing_of(const ResliceArguments& a, const ImageHeader& image) {
  const double x = a.spacing.empty() ? finest_spacing(image) : a.spacing.front();
  const double y = a.spacing.empty() ? x : a.spacing.back();
  return {x, y, a.step.value_or(a.slab.value_or(std::min(x, y)))};
}

/// A grid centred on the origin. `reach` is its half-extent on each axis that no flag sets.
Geometry centred_grid(const ResliceArguments& a, const Vector& spacing, const Vector& reach,
                      std::optional<int> line_axis = {}) {
  Geometry grid{.spacing = spacing};
  std::array<Index, max_rank> lengths{};
  for (int axis = 0; axis < max_rank; ++axis) {
    const auto entry = [axis](const auto& list) { return axis == 0 ? list.front() : list.back(); };
    double count = odd_count(reach[axis], spacing[axis]);
    if (axis == 2 && a.slices != 0 && (a.slices || axis != line_axis)) {
      count = static_cast<double>(a.slices.value_or(1));
    } else if (axis == line_axis) {
      count = 1 + std::floor(2 * reach[axis] / spacing[axis] + count_slack);
    } else if (axis < 2 && !a.size.empty()) {
      count = entry(a.size);
    } else if (axis < 2 && !a.field_of_view.empty()) {
      count = std::max(1.0, std::round(entry(a.field_of_view) / spacing[axis]));
    }
    lengths[axis] = axis_length(count, spacing[axis]);
    grid.origin[axis] = -(count - 1) / 2 * spacing[axis];
  }
  grid.size = Size::of_rank(max_rank, lengths);
  return grid;
}

std::string advice(const ResliceArguments& a) {
  return a.point_options.ras ? "; are the coordinates RAS millimetres?"
                             : "; coordinates are LPS millimetres, or RAS with --ras";
}

Cut choose_planes(const ResliceArguments& a, const ImageHeader& image) {
  const Geometry box = image.regular_space().geometry;
  const Plane plane = plane_from(a, box);
  const Vector spacing = spacing_of(a, image);
  const double depth =
      a.slices == 0
          ? INFINITY
          : (static_cast<double>(a.slices.value_or(1) - 1) * spacing[2] + a.slab.value_or(0)) / 2;
  const std::optional<Vector> reach = reach_within(box, plane, depth);
  if (!reach) {
    throw std::runtime_error("the plane misses the image" + advice(a));
  }
  Geometry grid = centred_grid(a, spacing, *reach);
  const Vector corner = grid.origin;
  grid.origin = plane.centre;
  for (int axis = 0; axis < max_rank; ++axis) {
    grid.origin = grid.origin + corner[axis] * plane.axes[axis];
    set_axis(grid, axis, plane.axes[axis]);
  }
  return {grid};
}

CentreLine read_line(const ResliceArguments& a, const ImageHeader& image) {
  const PointTable table = read_points(a.curve, max_rank, a.point_options);
  if (table.lists > 1) {
    throw FileError(a.curve, "holds ", table.lists, " markups; save the one curve by itself");
  }
  const std::size_t outside = count_outside(image, table.points);
  if (outside == table.points.size()) {
    print_warning(text(a.curve.string(), ": no point is inside the image", advice(a)));
  }
  try {
    return {table.points,
            {.resolution = finest_spacing(image),
             .smoothing = a.smoothing.value_or(0),
             .closed = table.closed_curve,
             .up = a.up ? std::optional(as_lps(*a.up, a.axes())) : std::nullopt,
             .radians = to_radians(a.degrees.value_or(0))}};
  } catch (const std::runtime_error& error) {
    throw FileError(a.curve, error.what());
  }
}

Cut choose_curve(const ResliceArguments& a, const ImageHeader& image) {
  Cut cut{.line = read_line(a, image), .line_axis = a.cross_sections ? 2 : 0};
  const Vector spacing = spacing_of(a, image);
  Vector reach = default_half_width * spacing;
  reach[cut.line_axis] = cut.line->length() / 2;
  if (!a.cross_sections) {
    // With `--slices all`, the stack is as deep as the picture is high.
    reach[2] = -centred_grid(a, spacing, reach, 0).origin[1];
  }
  cut.grid = centred_grid(a, spacing, reach, cut.line_axis);
  double& start = cut.grid.origin[cut.line_axis];
  start = a.cross_sections && a.slices > 0 ? start + cut.line->length() / 2 : 0;
  return cut;
}

}  // namespace

Transform Cut::to_patient(double depth, std::vector<Vector>& storage) const {
  if (!line) {
    return Affine::translation(depth * axis_of(grid, 2));
  }
  // Across the line the map is linear, so it needs only the four corners of each cross section.
  Geometry corners = grid;
  std::array<Index, max_rank> lengths{2, 2, 2};
  for (int axis = 0; axis < max_rank; ++axis) {
    if (axis == line_axis) {
      lengths[axis] = grid.size[axis];
    } else {
      corners.spacing[axis] *= static_cast<double>(grid.size[axis]);
    }
  }
  corners.size = Size::of_rank(max_rank, lengths);
  expect_memory(sizeof(Vector) * static_cast<double>(corners.size.count()),
                text("a line of ", grid.size[line_axis], " samples"));
  storage = grid_points(corners, 0, corners.size.count());
  for (Vector& point : storage) {
    const Vector at = point + Vector{0, 0, depth};
    const Station s = line->at(at[line_axis]);
    // The signs make x, y and z right-handed in both layouts, so that nothing is mirrored.
    const double sideways = line_axis == 0 ? -at[2] : at[0];
    point = s.point - at[1] * s.up + sideways * cross(s.tangent, s.up);
  }
  return CoordinateMap{
      ImageView(storage.front().data(), corners.size, max_rank).with_geometry(corners)};
}

double finest_spacing(const ImageHeader& image) {
  return std::ranges::min(image.regular_space().geometry.spacing);
}

Cut choose_cut(const ResliceArguments& arguments, const ImageHeader& image) {
  if (image.rank() != max_rank) {
    throw FileError(arguments.probe.image, "is ", image.summary(), ", not a volume");
  }
  return arguments.curve.empty() ? choose_planes(arguments, image) : choose_curve(arguments, image);
}

}  // namespace texwarp::cli
