#include "conformance/harness/cases.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "reference/positions.hpp"

namespace texwarp::test {
namespace {

/// Floats get an interval about the size of a CT's, which a half holds with room to overshoot.
reference::Interval noise_interval(ElementType type) {
  return reference::is_integer(type) ? reference::limits_of(type)
                                     : reference::Interval{-1000, 3000};
}

}  // namespace

Cases::Cases(Route route, std::string_view seed) : route_(std::move(route)) {
  for (const char letter : seed) {
    state_ = next() + static_cast<unsigned char>(letter);
  }
}

// SplitMix64. The standard's distributions differ between its implementations.
std::uint64_t Cases::next() {
  std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27U)) * 0x94d049bb133111eb;
  return z ^ (z >> 31U);
}

double Cases::uniform(double low, double high) {
  return low + (high - low) * 0x1p-53 * static_cast<double>(next() >> 11U);
}

Index Cases::integer(Index low, Index high) {
  return low + static_cast<Index>(next() % static_cast<std::uint64_t>(high - low + 1));
}

Size Cases::size(int rank, Index low, Index high) {
  return Size::of_rank(rank, {integer(low, high), integer(low, high), integer(low, high)});
}

void Cases::fill_with_noise(Job& job, Exact low, Exact high) {
  job.image.generate([&](const Vector&, Index) { return low + (high - low) * 0x1p-64L * next(); });
  // A value of the image's type, which a float holds too.
  const auto fill = static_cast<float>(low + (high - low) * uniform(0.1, 0.9));
  job.options.fill = static_cast<double>(reference::convert(fill, job.image.view.type));
}

void Cases::fill_with_ids(const Job& job) {
  const std::vector<Exact> noise = job.image.elements();
  const std::array ids{any_of(noise), any_of(noise), any_of(noise),
                       Exact{job.options.fill.values[0]}};
  job.image.generate([&](const Vector&, Index) { return any_of(ids); });
}

Job Cases::draw(const Recipe& recipe) {
  const int rank = recipe.size ? recipe.size->rank() : recipe.rank.value_or(any_of(route_.ranks()));
  const Size shape = recipe.size.value_or(size(rank, 4, std::array{70, 29, 13}.at(rank - 1)));
  const ElementType type = recipe.type.value_or(any_of(route_.types()));
  const Index channels = recipe.channels.value_or(one_in(5) ? integer(2, 4) : 1);
  const auto layout = [&] { return one_in(3) ? any_of(all_layouts) : Layout::interleaved; };

  Job job;
  job.image = Array(shape, type, channels, recipe.layout.value_or(layout()));
  job.options.device = route_.device;
  job.options.paths = route_.paths();
  if (!route_.is_automatic() && !route_.is_gpu() && route_.overrides.sampler != Sampler::general) {
    // It would take the jobs of a few outputs from the sampler under test.
    job.options.paths = [forced = route_.overrides](std::string_view row) {
      return row == "general, in place" ? Favour::avoid : favour_of(forced, row);
    };
  }
  job.options.kernel = recipe.kernel.value_or(any_of(route_.kernels()));
  for (int axis = 0; axis < rank; ++axis) {
    job.options.boundary[axis] = recipe.boundary.value_or(any_of(all_boundaries));
  }
  fill_with_noise(job, noise_interval(type).low, noise_interval(type).high);
  if (job.options.kernel[0] == Kernel::label()) {
    fill_with_ids(job);
  }

  const ElementType real =
      is_computed_in_double(type) ? ElementType::float64 : ElementType::float32;
  job.output_type = one_in(2) ? type : real;
  job.output_layout = recipe.layout.value_or(layout());
  job.entry = one_in(2) ? Entry::one_call : Entry::interpolant;
  if (route_.is_gpu()) {
    const auto memory = [&] { return one_in(2) ? Memory::host : Memory::device; };
    job.placement = one_in(3) ? Placement{Memory::device, Memory::device, Memory::device}
                              : Placement{memory(), memory(), memory()};
    job.placement.own_stream = one_in(2);
  }

  // Wider than a SIMD vector or a warp, but no multiple of one.
  const std::array outputs{Size{integer(65, 99)}, Size{integer(17, 39), integer(9, 19)},
                           Size{integer(9, 19), integer(5, 9), integer(3, 7)}};
  cover(job, recipe.pattern.value_or(any_of(route_.patterns())), outputs.at(rank - 1), 5);
  return job;
}

void Cases::scatter(Job& job, Index count, double margin) {
  std::vector<Vector> points(count);
  for (Vector& point : points) {
    for (int axis = 0; axis < job.rank(); ++axis) {
      const double reach = one_in(2) ? margin : 0;
      point[axis] = uniform(-reach, static_cast<double>(job.image.size()[axis] - 1) + reach);
      // On samples, ties and faces too.
      point[axis] = one_in(8) ? std::round(2 * point[axis]) / 2 : point[axis];
    }
  }
  at_points(job, points, one_in(2) ? ElementType::float32 : ElementType::float64);
}

void Cases::cover(Job& job, Pattern pattern, const Size& output, double margin) {
  if (pattern == Pattern::points) {
    scatter(job, output.count(), margin);
    return;
  }
  std::array<Vector, max_rank> linear{};
  Vector offset = middle_of(job.image.size());
  const Vector middle = middle_of(output);
  for (int row = 0; row < job.rank(); ++row) {
    const double span = static_cast<double>(job.image.size()[row]) + 2 * margin;
    const double step = std::min(span / static_cast<double>(output[row]), 1.2) * uniform(0.8, 1);
    // A grid that is too short for the whole span lies anywhere in it.
    offset[row] += uniform(-0.5, 0.5) * (1 + span - step * static_cast<double>(output[row]));
    for (int column = 0; column < output.rank(); ++column) {
      if (column == row) {
        linear[row][column] = one_in(4) ? -step : step;
      } else if (pattern == Pattern::oblique) {
        const double drift = std::min(0.3, span / static_cast<double>(2 * output[column]));
        linear[row][column] = uniform(-drift, drift);
      }
      offset[row] -= linear[row][column] * middle[column];
    }
  }
  job.points.reset();
  job.grid = {output};
  job.transform = affine_of(job.rank(), linear, offset);
}

void Cases::through(Job& job, const Affine& affine, const Size& output) {
  job.points.reset();
  job.grid = {output};
  job.transform = affine;
  if (!route_.takes(Pattern::aligned)) {
    const reference::Chain chain(affine, job.rank());
    std::vector<Vector> points;
    reference::for_each_cell(
        output, [&](const Cell& cell) { points.push_back(chain(reference::centre_of(cell))); });
    at_points(job, points);
  }
}

void Cases::at_points(Job& job, const std::vector<Vector>& points, ElementType type) {
  const Layout layout = any_of(
      std::array{Layout::interleaved, Layout::interleaved, Layout::transposed, Layout::cropped});
  const Array list({job.rank(), points.size()}, type, 1, layout);
  reference::for_each_cell(list.size(),
                           [&](const Cell& cell) { list.set(cell, points[cell[1]][cell[0]]); });
  job.points = list;
  job.transform = {};
}

Geometry Cases::geometry(const Size& size, Pattern pattern) {
  Geometry geometry{size};
  for (int axis = 0; axis < size.rank(); ++axis) {
    geometry.spacing[axis] = uniform(0.3, 3);
    geometry.origin[axis] = uniform(-40, 40);
    for (int row = 0; row < size.rank() && pattern != Pattern::aligned; ++row) {
      // The diagonal dominates, so the matrix is far from singular.
      geometry.direction[row][axis] = row == axis ? 1 : uniform(-0.4, 0.4);
    }
    geometry.direction[axis][axis] *= one_in(3) ? -1 : 1;
  }
  return geometry;
}

void Cases::place_in_space(Job& job, Pattern pattern) {
  job.image.view.geometry = geometry(job.image.size(), pattern);
  if (!job.points) {
    job.grid = geometry(job.grid.size, pattern);
    job.transform = {affine_of(job.grid).inverse(), job.transform,
                     affine_of(job.image.view.geometry)};
    return;
  }
  const reference::Space space(job.image.view.geometry);
  const Array indices = job.points->clone();
  job.points->generate([&](const Vector& at, Index) {
    Vector index{};
    for (int axis = 0; axis < job.rank(); ++axis) {
      index[axis] = static_cast<double>(indices.at({axis, static_cast<Index>(at[1]), 0}));
    }
    return space.point_at(index)[static_cast<int>(at[0])];
  });
}

Affine affine_of(int rank, const std::array<Vector, max_rank>& linear, const Vector& offset) {
  std::vector<std::vector<double>> rows;
  for (int row = 0; row < rank; ++row) {
    rows.emplace_back(linear[row].begin(), linear[row].begin() + rank).push_back(offset[row]);
  }
  return Affine(Matrix(rows));
}

Affine affine_of(const Geometry& geometry) {
  std::array<Vector, max_rank> linear = geometry.direction;
  for (Vector& row : linear) {
    for (int axis = 0; axis < max_rank; ++axis) {
      row[axis] *= geometry.spacing[axis];
    }
  }
  return affine_of(geometry.size.rank(), linear, geometry.origin);
}

Vector middle_of(const Size& size) {
  Vector middle{};
  for (int axis = 0; axis < size.rank(); ++axis) {
    middle[axis] = static_cast<double>(size[axis] - 1) / 2;
  }
  return middle;
}

Size cube(int rank, Index length) { return Size::of_rank(rank, {length, length, length}); }

}  // namespace texwarp::test
