#include "io/request/plane_transforms.hpp"

#include <algorithm>
#include <cmath>

#include "io/base/grid.hpp"
#include "io/base/vectors.hpp"
#include "io/base/words.hpp"
#include "io/request/flags.hpp"
#include "io/transforms/transform_path.hpp"
#include "io/transforms/typed_numbers.hpp"

namespace texwarp::io {
namespace {

// In pixels: keeps the rounding of a sine from adding a row.
constexpr double length_tolerance = 1e-6;

std::vector<double> nine_numbers(const TransformPath& source) {
  const std::string typed = source.path.string();
  std::vector<double> numbers;
  if (typed.find(',') != std::string::npos && to_number(split(typed, ',')[0])) {
    numbers = parse_numbers(typed);
  } else {
    for (const std::vector<double>& row :
         parse_number_rows(source.path, read_typed_text(source.path))) {
      numbers.insert(numbers.end(), row.begin(), row.end());
    }
  }
  if (numbers.size() != 9) {
    throw std::runtime_error(text("--homography needs 9 numbers, not ", numbers.size()));
  }
  return numbers;
}

}  // namespace

Affine rotation_between(const Geometry& output, const Geometry& input, double degrees) {
  if (input.size.rank() < 2) {
    throw std::runtime_error("--rotate needs an image with two or three axes");
  }
  const Vector centre = centre_of(input);
  const Vector normal = cross(axis_of(input, 0), axis_of(input, 1));
  const double radians = to_radians(degrees);
  return Affine::translation(centre - centre_of(output))
      .then(input.size.rank() == 2 ? Affine::rotation(normal[2] < 0 ? -radians : radians, centre)
                                   : Affine::rotation(normal, radians, centre));
}

Geometry expanded_for_rotation(const Geometry& grid, double degrees) {
  const double cosine = std::abs(std::cos(to_radians(degrees)));
  const double sine = std::abs(std::sin(to_radians(degrees)));
  const auto length = [&](int axis) {
    return static_cast<double>(grid.size[axis]) * grid.spacing[axis];
  };
  std::array<Index, max_rank> lengths{1, 1, grid.size[2]};
  Vector first{};
  for (int axis = 0; axis < 2; ++axis) {
    const double span = (cosine * length(axis) + sine * length(1 - axis)) / grid.spacing[axis];
    lengths[axis] = axis_length(std::ceil(span - length_tolerance), grid.spacing[axis]);
    first[axis] = static_cast<double>(grid.size[axis] - lengths[axis]) / 2;
  }
  Geometry expanded = grid;
  expanded.size = Size::of_rank(grid.size.rank(), lengths);
  expanded.origin = grid.point_at(first);
  return expanded;
}

Transform homography_between(const Geometry& output, const Geometry& input,
                             const std::string& typed) {
  if (input.size.rank() != 2 || output.size.rank() != 2) {
    throw std::runtime_error(text("--homography needs a 2-D image, not ", to_text(input.size)));
  }
  const TransformPath source = TransformPath::parse(typed);
  if (source.convention) {
    throw UsageError("--homography takes no prefix: its matrix is always in pixels");
  }
  const std::vector<double> h = nine_numbers(source);
  Square rows{{{h[0], h[1], h[2]}, {h[3], h[4], h[5]}, {h[6], h[7], h[8]}}};
  if (is_singular(rows)) {
    throw std::runtime_error("--homography: the matrix is singular or not finite");
  }
  if (!source.inverse) {
    const Affine inverse = Affine::from_linear(rows).inverse();
    for (int row = 0; row < max_rank; ++row) {
      std::copy_n(inverse.matrix()[row].begin(), max_rank, rows[row].begin());
    }
  }
  return {index_to_point(output).inverse(), Projective{rows}, index_to_point(input)};
}

}  // namespace texwarp::io
