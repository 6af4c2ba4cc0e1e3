#include "conformance/harness/wild.hpp"

#include <cmath>
#include <limits>

namespace texwarp::test {
namespace {

using Limits = std::numeric_limits<double>;

/// Near the identity, but for a few entries. With `rank + 1` rows it is projective.
Matrix wild_matrix(Cases& cases, int rank, int rows) {
  std::vector<std::vector<double>> matrix(rows, std::vector<double>(rank + 1));
  const double skew = cases.one_in(2) ? 0.2 : 0;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column <= rank; ++column) {
      matrix[row][column] = (row == column ? 1 : 0) + cases.uniform(-skew, skew);
    }
  }
  for (Index count = cases.integer(1, 3); count > 0; --count) {
    const Index row = cases.integer(0, rows - 1);
    matrix[row][cases.one_in(2) ? row : cases.integer(0, rank)] = wild_number(cases);
  }
  return matrix;
}

void derail(Cases& cases, Geometry& geometry) {
  const Index axis = cases.integer(0, geometry.size.rank() - 1);
  const std::array members{&geometry.spacing, &geometry.origin, &geometry.direction.at(0)};
  (*cases.any_of(members))[axis] = wild_number_or_none(cases);
}

void spoil(Cases& cases, const Array& numbers) {
  const Index rarity = cases.any_of(std::array{1, 4, 50});
  reference::for_each_cell(numbers.size(), [&](const Cell& cell) {
    if (cases.one_in(rarity)) {
      numbers.set(cell, wild_number_or_none(cases), cases.integer(0, numbers.view.channels - 1));
    }
  });
}

void add_field(Cases& cases, Job& job) {
  const int rank = job.rank();
  const bool on_the_grid = job.grid.size.rank() == rank && cases.one_in(2);
  Array field(on_the_grid ? job.grid.size : cases.size(rank, 1, 12),
              cases.one_in(2) ? ElementType::float32 : ElementType::float64, rank,
              cases.one_in(2) ? Layout::interleaved : cases.any_of(all_layouts));
  field.generate([&](const Vector&, Index) { return cases.uniform(-3, 9); });
  spoil(cases, field);
  if (cases.one_in(4)) {
    derail(cases, field.view.geometry);
  }
  const ImageView view = job.fields.emplace_back(field).view;
  const std::array<Transform, 3> steps{DisplacementField{view}, BSplineDeformation{view},
                                       CoordinateMap{view}};
  job.transform = cases.one_in(2) ? Transform{job.transform, cases.any_of(steps)}
                                  : Transform{cases.any_of(steps), job.transform};
}

void derail_grid(Cases& cases, Job& job) {
  const int rank = job.rank();
  switch (cases.integer(0, 6)) {
    case 0:
      derail(cases, job.grid);
      break;
    case 1:
      job.transform.append(Projective{wild_matrix(cases, rank, rank + 1)});
      break;
    case 2:
      add_field(cases, job);
      break;
    case 3:
      job.transform.append(SlicePositions{{-std::abs(wild_number(cases)), 1, 2.5,
                                           cases.one_in(2) ? 9 : wild_number_or_none(cases)}});
      break;
    default:
      job.transform = Affine(wild_matrix(cases, rank, rank));
      job.fields.clear();
  }
}

}  // namespace

double wild_number(Cases& cases) {
  constexpr std::array sizes{0.0,          Limits::denorm_min(),
                             1e-300,       1e-40,
                             1e-7,         0x1p15,
                             0x1p16,       0x1p23,
                             0x1p31,       0x1p32,
                             0x1p53,       0x1p63,
                             1e30,         0x1p128,
                             1e160,        1e300,
                             Limits::max()};
  const double size = cases.any_of(sizes) - cases.any_of(std::array{0.0, 0.0, 0.5, 1.0});
  return cases.one_in(2) ? size : -size;
}

double wild_number_or_none(Cases& cases) {
  constexpr std::array others{Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity()};
  return cases.one_in(5) ? cases.any_of(others) : wild_number(cases);
}

void stir_options(Cases& cases, Options& options) {
  options.outside = cases.one_in(2) ? Outside::extend : cases.any_of(all_outside_rules);
  options.clip = cases.one_in(6);
  options.antialias = cases.one_in(6);
  options.prefilter = !cases.one_in(8);
  options.threads = cases.any_of(std::array{0, 0, 1, 3});
  // Under antialiasing a wild matrix can ask for gigabytes of weights.
  const bool tight = options.antialias || cases.one_in(3);
  options.memory_budget = tight ? cases.any_of(std::array{1, 9000, 40000, 200000}) : 0;
}

void derail(Cases& cases, Job& job) {
  for (Index count = cases.integer(1, 2); count > 0; --count) {
    if (cases.one_in(6)) {
      derail(cases, job.image.view.geometry);
    } else if (job.points) {
      spoil(cases, *job.points);
    } else {
      derail_grid(cases, job);
    }
  }
}

}  // namespace texwarp::test
