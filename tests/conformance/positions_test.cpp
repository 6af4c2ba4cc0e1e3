// Where the positions come from: matrices of every kind, geometries, extents and points.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "conformance/harness/fixtures.hpp"
#include "reference/space.hpp"

namespace texwarp::test {
namespace {

using reference::Linear;

/// The grid's middle goes to the image's middle plus `shift`.
Affine centred(const Job& job, const Linear& linear, const Size& output, const Vector& shift = {}) {
  Vector offset = middle_of(job.image.size());
  for (int row = 0; row < job.rank(); ++row) {
    offset[row] += shift[row];
    for (int column = 0; column < output.rank(); ++column) {
      offset[row] -= linear[row][column] * middle_of(output)[column];
    }
  }
  return affine_of(job.rank(), linear, offset);
}

Size small_grid(int rank) {
  return std::array{Size{45}, Size{19, 11}, Size{11, 7, 5}}.at(rank - 1);
}

TEST_P(EveryRoute, ShrinkingAndGrowingMatrices) {
  for (const double scale : some_of(std::array{0.0, 0.01, 0.3, 0.5, 2.0, 3.7, 11.0, 60.0}, 2)) {
    for (const Pattern pattern : some_of(std::array{Pattern::aligned, Pattern::oblique})) {
      Job job = draw();
      Linear linear{};
      for (int row = 0; row < job.rank(); ++row) {
        for (int column = 0; column < job.rank(); ++column) {
          const double shear = pattern == Pattern::oblique ? cases.uniform(-0.6, 0.6) : 0;
          linear[row][column] = (cases.one_in(4) ? 1 : scale) * (row == column ? 1 : shear);
        }
      }
      const Size output = small_grid(job.rank());
      cases.through(job, centred(job, linear, output, {0.13, -0.29, 0.41}), output);
      check(job);
    }
  }
}

// Every position is on a sample or on a tie, and many are on an edge.
TEST_P(EveryRoute, ReflectionsAndSwappedAxes) {
  for (int i = 0; i < repeats(10); ++i) {
    Job job = draw();
    std::array order{0, 1, 2};
    for (Index turn = cases.integer(0, 5); turn > 0; --turn) {
      std::next_permutation(order.begin(), order.begin() + job.rank());
    }
    Linear linear{};
    for (int row = 0; row < job.rank(); ++row) {
      linear[row][order[row]] = cases.any_of(std::array{1.0, -1.0, 0.5, -0.5});
    }
    job.options.outside = cases.any_of(all_outside_rules);
    const Size output = cases.size(job.rank(), 7, job.rank() < 3 ? 33 : 12);
    cases.through(job, centred(job, linear, output), output);
    check(job);
  }
}

// The cosine of a right angle is 6e-17, which must not decide a tie or an edge.
TEST_P(EveryRoute, QuarterTurns) {
  for (const int quarters : some_of(std::array{1, 2, 3})) {
    for (const Outside outside : some_of(std::array{Outside::fill, Outside::fill_centres})) {
      const int rank = route().ranks().size() == 1 || cases.one_in(2) ? 3 : 2;
      Job job = draw({.size = Size::of_rank(rank, {9, cases.integer(9, 10), 8})});
      job.options.outside = outside;
      const double angle = quarters * std::numbers::pi / 2;
      const Vector middle = middle_of(job.image.size());
      Vector axis{};
      axis[cases.integer(0, 2)] = 1;
      cases.through(
          job, rank == 2 ? Affine::rotation(angle, middle) : Affine::rotation(axis, angle, middle),
          job.image.size());
      check(job);
    }
  }
}

TEST_P(EveryRoute, WithinRoundingOfTiesAndEdges) {
  for (const double nudge : some_of(std::array{-3e-9, -3e-10, 3e-10, 3e-9})) {
    for (const Outside outside : some_of(all_outside_rules)) {
      // Float, where it does not show whether a position was moved onto a sample.
      Job job = draw({.size = cases.size(cases.any_of(route().ranks()), 3, 4),
                      .type = ElementType::int16,
                      .kernel = cases.any_of(route().smooth_kernels())});
      if (route().overrides.sampler == Sampler::automatic && cases.one_in(2)) {
        job.options.kernel = Kernel::nearest();
      } else if (job.rank() > 1 && cases.one_in(2)) {
        job.options.kernel[0] = Kernel::nearest();
      }
      job.options.outside = outside;
      const double start = nudge - 1;
      cases.through(job, Affine::scaling({0.5, 0.5, 0.5}, {start, start, start}),
                    cube(job.rank(), 11));
      check(job);
    }
  }
}

// The numbers are short in binary, so that a double holds each position exactly.
TEST_P(EveryRoute, FarOutside) {
  for (const Boundary boundary : some_of(all_boundaries)) {
    for (const double far : some_of(std::array{1e6, -1e6, 0x1p40})) {
      Job job = draw({.boundary = boundary});
      Vector shift{0.125, 0.375, -0.25};
      shift[cases.integer(0, job.rank() - 1)] += far;
      Linear linear{{{0.8125, 0, 0}, {0, 0.9375, 0}, {0, 0, 1.0625}}};
      linear[0][1] = route().takes(Pattern::oblique) && cases.one_in(2) ? 0.1875 : 0;
      job.options.outside = cases.one_in(4) ? cases.any_of(all_outside_rules) : Outside::extend;
      const Size output = small_grid(job.rank());
      cases.through(job, centred(job, linear, output, shift), output);
      check(job);
    }
  }
}

TEST_P(EveryRoute, AGridPastTheRangeOfAnyInteger) {
  for (const Boundary boundary : some_of(all_boundaries)) {
    Job job = draw({.boundary = boundary});
    // No step in x, since any would be lost to rounding beside 1e30.
    const Affine affine =
        Affine::scaling({0, 0.75, 0.75}, {cases.one_in(2) ? 1e30 : -1e30, 0.5, 0});
    job.options.outside = cases.one_in(2) ? cases.any_of(all_outside_rules) : Outside::extend;
    cases.through(job, affine, small_grid(job.rank()));
    check(job);
  }
}

TEST_P(AtPoints, PointsFarOutsideOrNotFinite) {
  const std::array wild{1e6 + 0.25, -1e6 - 0.5, 3e9,      -0x1p63,   1e30,
                        -1e30,      3e38,       HUGE_VAL, -HUGE_VAL, std::nan("")};
  for (const Boundary boundary : some_of(all_boundaries)) {
    for (const Outside outside : some_of(all_outside_rules, 2)) {
      Job job = draw({.boundary = boundary, .pattern = Pattern::points});
      job.options.outside = outside;
      for (Index i = 0; i < 60; ++i) {
        job.points->set({cases.integer(0, job.rank() - 1), i, 0}, wild[i % std::ssize(wild)]);
      }
      check(job);
    }
  }
}

TEST_P(AtPoints, PointsOfEveryTypeAndLayout) {
  for (const ElementType type : some_of(std::array{ElementType::float32, ElementType::float64})) {
    for (const Layout layout : some_of(all_layouts)) {
      Job job = draw({.pattern = Pattern::points});
      const Array points(job.points->size(), type, 1, layout);
      reference::for_each_cell(points.size(),
                               [&](const Cell& cell) { points.set(cell, job.points->at(cell)); });
      job.points = points;
      check(job);
    }
  }
}

// In float, the product of such a point and the image's matrix would be off by a hundredth of a
// sample.
TEST_P(AtPoints, FloatPointsFarAlongALongImage) {
  for (int i = 0; i < repeats(4); ++i) {
    Job job = draw({.size = Size{effort() == Effort::quick ? 9000 : 200'000, 5},
                    .type = ElementType::float32,
                    .channels = 1,
                    .pattern = Pattern::points});
    Geometry& geometry = job.image.view.geometry;
    geometry = cases.geometry(job.image.size(), i % 2 == 0 ? Pattern::aligned : Pattern::oblique);
    const Array points({2, 500}, ElementType::float32, 1);
    for (Index n = 0; n < points.size()[1]; ++n) {
      const Vector point = geometry.point_at(
          {cases.uniform(0, static_cast<double>(job.image.size()[0])), cases.uniform(-1, 5), 0});
      points.set({0, n, 0}, point[0]);
      points.set({1, n, 0}, point[1]);
    }
    job.points = points;
    job.points_are_indices = false;
    check(job);
  }
}

TEST_P(AtPoints, PointsAsIndicesIgnoreTheGeometry) {
  for (int i = 0; i < repeats(3); ++i) {
    Job job = draw({.pattern = Pattern::points});
    job.image.view.geometry = cases.geometry(job.image.size(), Pattern::oblique);
    job.points_are_indices = true;
    check(job);
  }
}

TEST_P(EveryRoute, Geometries) {
  for (int i = 0; i < repeats(10); ++i) {
    const Pattern pattern = cases.any_of(route().patterns());
    Job job = draw({.pattern = pattern});
    job.options.outside = cases.any_of(all_outside_rules);
    cases.place_in_space(job, pattern);
    check(job);
  }
}

// Two grids over one extent share their first and last samples, whatever the rounding.
TEST_P(EveryRoute, Extents) {
  for (int i = 0; i < repeats(3); ++i) {
    Job job = draw({.kernel = cases.any_of(route().smooth_kernels()), .channels = 1});
    const Vector first{-0.1, 7.3, 1e-3};
    const Vector last{0.7, -2.9, 3e-3};
    job.image.view.geometry = Geometry::from_extent(job.image.size(), first, last);
    const Geometry grid = Geometry::from_extent(small_grid(job.rank()), first, last);
    cases.through(job, affine_of(grid), grid.size);
    if (!job.points) {
      job.grid = grid;
      job.transform = {};
    }
    job.options.outside = Outside::fill_centres;
    job.options.fill = std::nan("");
    job.options.boundary = Boundary::mirror;
    job.output_type = ElementType::float32;
    EXPECT_EQ(std::ranges::count_if(check(job), [](Exact v) { return std::isnan(v); }), 0);
  }
}

TEST_P(EveryRoute, OutputsOfLowerRank) {
  for (const auto& [rank, output] : some_of(std::array{
           std::pair{3, Size{21, 18}}, std::pair{3, Size{70}}, std::pair{2, Size{70}}})) {
    for (const Pattern pattern : some_of(std::array{Pattern::aligned, Pattern::oblique})) {
      Job job = draw({.rank = rank});
      job.options.outside = cases.any_of(all_outside_rules);
      cases.cover(job, pattern, output, 2);
      check(job);
    }
  }
}

TEST_P(EveryRoute, InPlace) {
  for (int i = 0; i < repeats(8); ++i) {
    Job job = draw();
    job.entry = Entry::in_place;
    job.output_type = job.image.view.type;
    job.options.outside = cases.any_of(all_outside_rules);
    const bool oblique = route().takes(Pattern::oblique) && cases.one_in(2);
    cases.cover(job, oblique ? Pattern::oblique : Pattern::aligned, job.image.size(), 1);
    check(job);
  }
}

}  // namespace
}  // namespace texwarp::test
