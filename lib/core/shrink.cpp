#include "core/shrink.hpp"

#include <algorithm>
#include <texwarp/math/footprint.hpp>

#include "core/affine_map.hpp"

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

/// A chain with a homography, without its displacements.
struct Projection {
  const AffineMap& first;
  std::span<const MapStep> steps;
  int rank;

  [[nodiscard]] Triple<double> position(const Triple<double>& at) const {
    Triple<double> p = first(at);
    for (const MapStep& step : steps) {
      p = step.after(step.kind == Kind::divide ? apply_step(step, p) : p);
    }
    return p;
  }

  [[nodiscard]] Jacobian jacobian(const Triple<double>& at) const {
    Jacobian moves{};
    for (int b = 0; b < rank; ++b) {
      Triple<double> sides[] = {at, at};
      sides[0][b] -= 1;
      sides[1][b] += 1;
      move_between<double, max_rank>(position(sides[0]).at, position(at).at, position(sides[1]).at,
                                     moves[b].at);
    }
    return moves;
  }

  /// An output near `at` that falls inside the image, found by Newton's method.
  [[nodiscard]] std::optional<Triple<double>> onto(const Domain& image, Triple<double> at,
                                                   const Triple<Index>& outputs) const {
    constexpr int most_steps = 8;
    for (int n = 0; n < most_steps; ++n) {
      const Triple<double> here = position(at);
      if (image.holds(here)) {
        return at;
      }
      const Jacobian moves = jacobian(at);
      AffineMap local = identity_map;
      Triple<double> gap{};
      for (int a = 0; a < rank; ++a) {
        // Aim a little inside the edge, so that the search ends.
        const Interval& inside = image.inside[a];
        gap[a] = min_of(max_of(here[a], inside.low + 0.5), inside.high - 0.5) - here[a];
        for (int b = 0; b < rank; ++b) {
          local.m[a][b] = moves[b][a];
        }
      }
      const std::optional<AffineMap> back = invert(local);
      if (!back) {
        break;
      }
      const Triple<double> move = (*back)(gap);
      for (int b = 0; b < rank; ++b) {
        at[b] = std::clamp(at[b] + move[b], 0.0, static_cast<double>(outputs[b] - 1));
      }
    }
    return std::nullopt;
  }
};

/// The largest shrink factor, estimated on a coarse grid of outputs. A place that misses the image
/// is moved onto it, since a strongly shrunk image may fit between the places.
double projective_shrink(const Projection& chain, const Triple<Index>& outputs,
                         const Domain& image) {
  constexpr int places = 17;
  double most = 1;
  for (int n = 0; n < (image.rank == 3 ? places : 1) * places * places; ++n) {
    Triple<double> at{};
    for (int a = 0, rest = n; a < max_rank; ++a, rest /= places) {
      at[a] = static_cast<double>(outputs[a] - 1) * (rest % places) / (places - 1);
    }
    if (const std::optional<Triple<double>> inside = chain.onto(image, at, outputs)) {
      const Ellipsoid shape(chain.jacobian(*inside), image.rank);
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
               ? projective_shrink({first, steps, image.rank}, outputs, image)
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
