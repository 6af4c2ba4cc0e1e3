#include "core/shrink.hpp"

#include <algorithm>
#include <array>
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

/// A chain with homographies, without its displacements, as one matrix.
struct Projection {
  AffineMap numerators;
  std::array<double, 4> denominator{0, 0, 0, 1};
  int rank;

  Projection(const AffineMap& first, std::span<const MapStep> steps, int axes)
      : numerators(first), rank(axes) {
    for (const MapStep& step : steps) {
      if (step.kind == Kind::divide) {
        const std::array<double, 4> next = times(step.numbers);
        append(step.before);
        denominator = next;
      }
      append(step.after);
    }
  }

  /// A row of four numbers times the matrix.
  [[nodiscard]] std::array<double, 4> times(const double* row) const {
    std::array<double, 4> product{};
    for (int c = 0; c <= max_rank; ++c) {
      product[c] = row[0] * numerators.m[0][c] + row[1] * numerators.m[1][c] +
                   row[2] * numerators.m[2][c] + row[3] * denominator[c];
    }
    return product;
  }

  void append(AffineMap map) {
    for (double* row : map.m) {
      std::ranges::copy(times(row), row);
    }
    numerators = map;
  }

  [[nodiscard]] Triple<double> position(const Triple<double>& at) const {
    const Triple<double> p = numerators(at);
    const auto& n = denominator;
    const double w = n[0] * at[0] + n[1] * at[1] + n[2] * at[2] + n[3];
    return {{p[0] / w, p[1] / w, p[2] / w}};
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

  /// An output near `at` that falls inside the image: its position is moved into the image, and
  /// then back into the output, a few times over.
  [[nodiscard]] std::optional<Triple<double>> onto(const Domain& image, Triple<double> at,
                                                   const Triple<Index>& outputs) const {
    constexpr int most_rounds = 4;
    for (int n = 0; n < most_rounds; ++n) {
      const Triple<double> here = position(at);
      if (image.holds(here)) {
        return at;
      }
      // The output that reads `wanted` is where numerators - wanted * denominator is 0.
      AffineMap miss = numerators;
      for (int a = 0; a < rank; ++a) {
        const Interval& inside = image.inside[a];
        const double wanted = min_of(max_of(here[a], inside.low + 0.5), inside.high - 0.5);
        for (int c = 0; c <= max_rank; ++c) {
          miss.m[a][c] -= wanted * denominator[c];
        }
      }
      const std::optional<AffineMap> solved = invert(restrict_to(miss, rank));
      for (int b = 0; solved && b < rank; ++b) {
        at[b] = std::clamp(solved->m[b][max_rank], 0.0, static_cast<double>(outputs[b] - 1));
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
