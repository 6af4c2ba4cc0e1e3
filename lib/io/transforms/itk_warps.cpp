#include "io/transforms/itk_steps.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <texwarp/resample.hpp>

#include "io/base/errors.hpp"
#include "io/base/grid.hpp"
#include "io/base/words.hpp"

namespace texwarp::io {
namespace {

/// The fixed parameters are a size, an origin, a spacing and a direction.
Geometry grid_of_record(const TransformRecord& record, int rank, int least_length) {
  const std::vector<double>& fixed = record.fixed_parameters;
  const auto count = static_cast<std::size_t>(rank) * (3 + rank);
  double parameters = rank;
  for (int axis = 0; axis < rank && fixed.size() == count; ++axis) {
    if (fixed[axis] < least_length || fixed[axis] != std::floor(fixed[axis])) {
      throw Flaw(record.kind(), " cannot have a grid of length ", fixed[axis]);
    }
    parameters *= fixed[axis];
  }
  expect_counts(record, count, parameters);
  Geometry grid;
  std::array<Index, max_rank> lengths{1, 1, 1};
  for (int axis = 0; axis < rank; ++axis) {
    lengths[axis] = static_cast<Index>(fixed[axis]);
    grid.origin[axis] = fixed[rank + axis];
    grid.spacing[axis] = fixed[2 * rank + axis];
    std::copy_n(fixed.begin() + Index{3 + axis} * rank, rank, grid.direction[axis].begin());
  }
  grid.size = Size::of_rank(rank, lengths);
  if (const std::optional<std::string> cause = defect(grid)) {
    throw Flaw("in the grid of its ", record.kind(), ", ", *cause);
  }
  return grid;
}

/// Applies p -> p + spline(p), for the B-splines that `BSplineDeformation` does not cover. Points
/// outside the spline's domain stay put. The domain's last index is multiplied by 1 + `overhang`.
void add_spline(const ImageView& control_points, int order, double overhang,
                std::vector<Vector>& points) {
  const int rank = control_points.rank();
  Points list(points);
  list.rank = rank;
  std::vector<Vector> shifts(points.size());
  sample(control_points, list,
         ImageView(shifts.front().data(), Size{points.size()}, rank).with_strides({max_rank}),
         {.kernel = Kernel::bspline(order),
          .boundary = Boundary::clamp,
          .device = Device::cpu(),
          .prefilter = false});
  const Affine to_index = index_to_point(control_points.geometry).inverse();
  const double margin = (order - 1) / 2.0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Vector index = to_index(points[i]);
    bool inside = true;
    for (int axis = 0; axis < rank; ++axis) {
      const double end = static_cast<double>(control_points.size()[axis] - 1) - margin;
      inside = inside && index[axis] >= margin && index[axis] < end * (1 + overhang);
    }
    points[i] = inside ? points[i] + shifts[i] : points[i];
  }
}

}  // namespace

TransformStep spline_step(TransformRecord record, int rank) {
  const bool is_legacy = record.kind() == "BSplineDeformableTransform";
  if (is_legacy && rank == 2) {
    throw Flaw("a 2-D BSplineDeformableTransform does not record its order: ITK writes ",
               "any, and reads it as quadratic. Change the type to BSplineTransform_double_2_2 ",
               "if it is cubic, or to BSplineTransform_double_2_2_2");
  }
  const std::vector<std::string_view> parts = split(record.type, '_');
  const std::string_view digit = parts.size() > 4 ? parts[4] : "3";
  if (parts.size() > 5 || digit.size() != 1 || !holds("0123", digit)) {
    throw unknown_type(record.type);
  }
  const int order = digit[0] - '0';
  const Geometry grid = grid_of_record(record, rank, order + 1);
  // ITK's domain starts at index (order - 1) / 2 in unsigned arithmetic, so for order 0 it is
  // empty.
  if (order == 0) {
    return {Affine{}};
  }
  const auto values = std::make_shared<const std::vector<double>>(std::move(record.parameters));
  const ImageView control_points = ImageView(*values, grid.size, rank).with_geometry(grid).planar();
  if (order == 3 && !is_legacy) {
    return {BSplineDeformation{control_points}, values};
  }
  // The domain of a BSplineTransform includes its end, to within the rounding of a double. That of
  // the legacy BSplineDeformableTransform does not.
  return {.storage = values,
          .function = std::bind_front(add_spline, control_points, order, is_legacy ? 0 : 1e-15)};
}

TransformStep field_step(TransformRecord record, int rank) {
  const Geometry grid = grid_of_record(record, rank, 1);
  const auto values = std::make_shared<const std::vector<double>>(std::move(record.parameters));
  return {DisplacementField{ImageView(*values, grid.size, rank).with_geometry(grid)}, values};
}

void expect_counts(const TransformRecord& record, std::size_t fixed_parameters, double parameters) {
  if (record.fixed_parameters.size() != fixed_parameters) {
    throw Flaw(record.type.substr(0, 80), " needs ", fixed_parameters, " fixed parameters, not ",
               record.fixed_parameters.size());
  }
  if (static_cast<double>(record.parameters.size()) != parameters) {
    throw Flaw(record.type.substr(0, 80), " needs ", shortest_text(parameters), " parameters, not ",
               record.parameters.size());
  }
}

}  // namespace texwarp::io
