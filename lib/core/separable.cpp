#include "core/separable.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/affine_map.hpp"
#include "core/fail.hpp"

namespace texwarp::detail {
namespace {

/// How far, in samples over the whole output, a grid may drift from an axis and count as aligned.
/// It is far below the tolerance for ties and that of results in double.
constexpr double negligible_drift = 1e-12;

/// Table entries are counted in an int; this also bounds a table at 3 GiB.
constexpr double most_table_entries = 0x1p28;

bool low_passes(const Spec& spec, int axis, double factor) {
  return spec.kernel[axis].taps() > 1 && factor > spec.antialias_above;
}

/// Sets the taps, and the stored entries that they touch. False if the table would be too large.
bool size_pass(Pass& pass, double taps) {
  if (taps * static_cast<double>(pass.outputs) > most_table_entries ||
      pass.axis.count > std::numeric_limits<int>::max()) {
    return false;
  }
  pass.taps = static_cast<int>(taps);
  find_touched(pass);
  return std::isfinite(pass.position(pass.outputs - 1));
}

[[noreturn]] void refuse_table(int axis, double factor) {
  refuse("antialias on axis ", axis_name(axis), ", which shrinks by ", factor,
         ", needs a table of more than 2^28 weights");
}

/// For each input axis, the one output axis that moves along it. Nothing if there is none.
std::optional<Triple<int>> match_axes(const AffineMap& affine, const Triple<Index>& size,
                                      double most_drift) {
  Triple<int> order{{0, 1, 2}};
  do {
    bool aligned = true;
    for (int r = 0; r < max_rank; ++r) {
      for (int c = 0; c < max_rank; ++c) {
        const double drift = std::abs(affine.m[r][c]) * static_cast<double>(size[c]);
        aligned = aligned && (c == order[r] || drift <= most_drift);
      }
    }
    if (aligned) {
      return order;
    }
  } while (std::ranges::next_permutation(order.at).found);
  return std::nullopt;
}

}  // namespace

void find_touched(Pass& pass) {
  const double first = pass.position(0);
  const double last = pass.position(pass.outputs - 1);
  const double margin = std::ceil(pass.taps / 2.0) + 1;
  const auto stored = [&](double x) {
    return std::floor(x) - static_cast<double>(pass.axis.first);
  };
  const double low = stored(std::min(first, last)) - margin;
  const double high = stored(std::max(first, last)) + margin;
  const bool folds = !(low >= 0 && high < static_cast<double>(pass.axis.count));
  pass.begin = folds ? 0 : static_cast<Index>(low);
  pass.count = folds ? pass.axis.count : static_cast<Index>(high - low) + 1;
}

void Separable::align(Task& task) const {
  const Array output = task.writer.array;
  task.mapping.affine = {};
  for (int a = 0; a < max_rank; ++a) {
    task.writer.array.size[a] = output.size[output_axis[a]];
    task.writer.array.stride[a] = output.stride[output_axis[a]];
    task.mapping.affine.m[a][a] = pass[a].scale;
    task.mapping.affine.m[a][3] = pass[a].offset;
  }
}

std::optional<Separable> plan_separable(const Spec& spec, const AffineMap& affine,
                                        const Triple<Index>& output_size) {
  // A job that filters gives a different result without the passes, so it gets a looser tolerance:
  // rounding in the matrix must not rule the passes out.
  const bool filters = spec.may_low_pass() || spec.area;
  const auto order = match_axes(affine, output_size, filters ? tie_tolerance : negligible_drift);
  if (!order) {
    return std::nullopt;
  }
  Separable plan{.output_axis = *order};
  const auto stretches = [&](int a) {
    return (spec.cuts && a < spec.domain.rank) ||
           low_passes(spec, a, std::abs(affine.m[a][(*order)[a]]));
  };
  plan.required = spec.area || stretches(0) || stretches(1) || stretches(2);
  for (int a = 0; a < max_rank; ++a) {
    const double scale = affine.m[a][(*order)[a]];
    const double taps = spec.kernel[a].taps();
    Pass& pass = plan.pass[a];
    pass = {.shape = stretches(a) ? Pass::Shape::stretched : Pass::Shape::kernel,
            .axis = spec.domain.axis[a],
            .outputs = output_size[(*order)[a]],
            .scale = scale,
            .offset = affine.m[a][3],
            .spread = stretches(a) ? std::max(std::abs(scale), 1.0) : 1,
            .cuts = spec.cuts};
    double rows = stretches(a) ? 2 * std::ceil(taps / 2 * pass.spread) : taps;
    if (spec.area && a < spec.domain.rank) {
      pass.shape = Pass::Shape::area;
      pass.cuts = true;
      pass.spread = std::abs(scale);
      rows = 2 * std::ceil((pass.spread + 1) / 2);
    }
    if (!size_pass(pass, rows)) {
      if (plan.required) {
        refuse_table(a, pass.spread);
      }
      return std::nullopt;
    }
  }
  return plan;
}

bool prefers_pyramid(const Spec& spec, const AffineMap& affine) {
  constexpr double always_cheap = 64;
  constexpr double most_uneven = 8;
  bool outgrows = false;
  Range factors = Range::empty();
  for (int a = 0; a < spec.domain.rank; ++a) {
    const double factor = std::hypot(affine.m[a][0], affine.m[a][1], affine.m[a][2]);
    const auto size = static_cast<double>(spec.domain.axis[a].size);
    if (spec.kernel[a].taps() > 1 && size > 1) {
      factors.include(factor);
      outgrows = outgrows || factor > std::max(always_cheap, size / 4);
    }
  }
  return outgrows && factors.high <= most_uneven * factors.low;
}

std::optional<Smoothing> plan_smoothing(const Spec& spec, const AffineMap& affine) {
  Smoothing plan{{.output_axis = {{0, 1, 2}}}, spec.domain, affine};
  // Unless `antialias` was asked for, an axis is smoothed only as far as the output cannot resolve
  // it: the factor is how many of its samples fit in one output step along it. The norm of its
  // matrix row would also count the tilt of thick output slices, and so would blur them within
  // their plane after a rotation of a few degrees.
  const std::optional<AffineMap> inverse =
      spec.antialias ? std::nullopt : invert(restrict_to(affine, spec.domain.rank));
  for (int a = 0; a < max_rank; ++a) {
    const double factor = inverse ? samples_a_step(*inverse, a)
                                  : std::hypot(affine.m[a][0], affine.m[a][1], affine.m[a][2]);
    const bool smooths = low_passes(spec, a, factor);
    const double sigma = smooths ? std::sqrt(factor * factor - 1) / 2 : 1;
    const double radius = smooths ? std::ceil(4 * sigma) : 0;
    if (radius > most_table_entries) {
      refuse_table(a, factor);
    }
    Axis& axis = plan.domain.axis[a];
    if (!is_periodic(axis.boundary)) {
      axis.first -= static_cast<Index>(radius);
      axis.count += 2 * static_cast<Index>(radius);
    }
    plan.passes.pass[a] = {.shape = Pass::Shape::gaussian,
                           .axis = spec.domain.axis[a],
                           .outputs = axis.count,
                           .scale = 1,
                           .offset = static_cast<double>(axis.first),
                           .spread = sigma};
    if (!size_pass(plan.passes.pass[a], 2 * radius + 1)) {
      refuse_table(a, factor);
    }
    plan.passes.required = plan.passes.required || smooths;
  }
  return plan.passes.required ? std::optional(plan) : std::nullopt;
}

}  // namespace texwarp::detail
