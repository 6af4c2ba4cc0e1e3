#include "core/shrink.hpp"

#include <algorithm>
#include <array>
#include <texwarp/math/footprint.hpp>

#include "core/affine_map.hpp"
#include "core/math/inverse.hpp"

namespace texwarp::detail {
namespace {

using Kind = MapStep::Kind;

bool displaces(const MapStep& step) {
  return step.kind == Kind::displacement || step.kind == Kind::bspline;
}

Range gaps_of(const Array& slices) {
  const auto* z = static_cast<const double*>(slices.data);
  Range gaps = Range::empty();
  for (Index i = 1; i < slices.size[0]; ++i) {
    gaps.include(z[i] - z[i - 1]);
  }
  return gaps;
}

std::optional<AffineMap> with_gap(const AffineMap& first, std::span<const MapStep> steps,
                                  double Range::* gap) {
  AffineMap product = first;
  for (const MapStep& step : steps) {
    if (step.kind == Kind::slices) {
      AffineMap to_slices = identity_map;
      to_slices.m[2][2] = 1 / (gaps_of(step.arrays[0]).*gap);
      product = compose(product, to_slices);
    } else if (!displaces(step)) {
      return std::nullopt;
    }
    product = compose(product, step.after);
  }
  return product;
}

/// A chain with homographies, without its displacements, as one homography.
MapStep as_one_homography(const AffineMap& first, std::span<const MapStep> steps) {
  MapStep whole{.kind = Kind::divide, .before = first, .numbers = {0, 0, 0, 1}};
  // A row of four numbers times the matrix so far.
  const auto times = [&](const double* row) {
    std::array<double, 4> product{};
    for (int c = 0; c <= max_rank; ++c) {
      product[c] = row[0] * whole.before.m[0][c] + row[1] * whole.before.m[1][c] +
                   row[2] * whole.before.m[2][c] + row[3] * whole.numbers[c];
    }
    return product;
  };
  const auto append = [&](AffineMap map) {
    for (double* row : map.m) {
      std::ranges::copy(times(row), row);
    }
    whole.before = map;
  };
  for (const MapStep& step : steps) {
    if (step.kind == Kind::divide) {
      const std::array<double, 4> denominator = times(step.numbers);
      append(step.before);
      std::ranges::copy(denominator, whole.numbers);
    }
    append(step.after);
  }
  return whole;
}

/// An output near `at` that falls inside the image: its position is moved into the image, and then
/// back into the output, a few times over.
std::optional<Triple<double>> output_within(const Domain& image, const MapStep& homography,
                                            Triple<double> at, const Triple<Index>& outputs) {
  constexpr int most_rounds = 4;
  for (int n = 0; n < most_rounds; ++n) {
    Triple<double> position = apply_step(homography, at);
    if (image.holds(position)) {
      return at;
    }
    for (int a = 0; a < image.rank; ++a) {
      position[a] = clamp_to(position[a], image.inside[a].low + 0.5, image.inside[a].high - 0.5);
    }
    const std::optional<AffineMap> solved =
        invert(projective_equations(homography, position, image.rank));
    for (int b = 0; solved && b < image.rank; ++b) {
      at[b] = std::clamp(solved->m[b][max_rank], 0.0, static_cast<double>(outputs[b] - 1));
    }
  }
  return std::nullopt;
}

Jacobian jacobian_of(const MapStep& homography, const Triple<double>& at, int rank) {
  const Triple<double> here = apply_step(homography, at);
  Jacobian moves{};
  for (int b = 0; b < rank; ++b) {
    Triple<double> sides[] = {at, at};
    sides[0][b] -= 1;
    sides[1][b] += 1;
    move_between<double, max_rank>(apply_step(homography, sides[0]).at, here.at,
                                   apply_step(homography, sides[1]).at, moves[b].at);
  }
  return moves;
}

/// The largest shrink factor, estimated on a coarse grid of outputs. A place that misses the image
/// is moved onto it, since a strongly shrunk image may fit between the places.
double projective_shrink(const MapStep& homography, const Triple<Index>& outputs,
                         const Domain& image) {
  constexpr int places = 17;
  double most = 1;
  for (int n = 0; n < (image.rank == 3 ? places : 1) * places * places; ++n) {
    Triple<double> at{};
    for (int a = 0, rest = n; a < max_rank; ++a, rest /= places) {
      at[a] = static_cast<double>(outputs[a] - 1) * (rest % places) / (places - 1);
    }
    if (const std::optional<Triple<double>> inside =
            output_within(image, homography, at, outputs)) {
      const Ellipsoid shape(jacobian_of(homography, *inside, image.rank), image.rank);
      most = std::max(most, std::ranges::max(shape.squared.at));
    }
  }
  return std::sqrt(most);
}

}  // namespace

std::optional<AffineMap> affine_part(const AffineMap& first, std::span<const MapStep> steps) {
  return with_gap(first, steps, &Range::high);
}

double uneven_shrink(const AffineMap& first, std::span<const MapStep> steps,
                     const Triple<Index>& outputs, const Domain& image) {
  constexpr double clearly = 1.25;
  const auto is_known = [](const MapStep& step) {
    return step.kind == Kind::divide || displaces(step);
  };
  if (std::ranges::count(steps, Kind::divide, &MapStep::kind) > 0) {
    return std::ranges::all_of(steps, is_known)
               ? projective_shrink(as_one_homography(first, steps), outputs, image)
               : 1;
  }
  const auto across = [&](double Range::* gap) {
    const std::optional<AffineMap> affine = with_gap(first, steps, gap);
    const std::optional<AffineMap> inverse = affine ? invert(*affine) : affine;
    return inverse ? samples_a_step(*inverse, 2) : 1;
  };
  if (std::ranges::count(steps, Kind::slices, &MapStep::kind) == 0) {
    return 1;
  }
  return across(&Range::low) > clearly * across(&Range::high) ? std::max(across(&Range::low), 1.0)
                                                              : 1;
}

}  // namespace texwarp::detail
