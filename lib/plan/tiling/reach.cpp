#include "plan/tiling/reach.hpp"

#include <algorithm>
#include <cmath>

#include "core/affine_map.hpp"

namespace texwarp::detail {
namespace {

using Kind = MapStep::Kind;

constexpr Interval endless{-HUGE_VAL, HUGE_VAL};
constexpr Bounds anywhere{{endless, endless, endless}};

bool has_field(const MapStep& step) {
  return step.kind == Kind::displacement || step.kind == Kind::bspline ||
         step.kind == Kind::coordinates || step.kind == Kind::pixel_map;
}

bool is_bounded(const Bounds& bounds) {
  return std::ranges::all_of(bounds.at,
                             [](const Interval& x) { return std::isfinite(x.high - x.low); });
}

/// The range of one row of an affine map over the box `bounds`.
Interval image_of(const double* row, const Bounds& bounds) {
  Interval sum{row[3], row[3]};
  for (int c = 0; c < max_rank; ++c) {
    sum.low += row[c] * (row[c] < 0 ? bounds[c].high : bounds[c].low);
    sum.high += row[c] * (row[c] < 0 ? bounds[c].low : bounds[c].high);
  }
  return sum;
}

/// A set that contains a tile's positions: the points `linear(i) + s`, for i in `tile` and s in
/// `spread`. A plain bounding box would grow with each rotation in a chain.
struct Cloud {
  Bounds tile;
  AffineMap linear;
  Bounds spread;

  [[nodiscard]] Cloud through(const AffineMap& map) const {
    Cloud moved{tile, compose(linear, map), {}};
    for (int r = 0; r < max_rank; ++r) {
      const double row[] = {map.m[r][0], map.m[r][1], map.m[r][2], 0};
      moved.spread[r] = image_of(row, spread);
    }
    return moved;
  }

  [[nodiscard]] Bounds bounds() const {
    Bounds sum{};
    for (int r = 0; r < max_rank; ++r) {
      const Interval moved = image_of(linear.m[r], tile);
      sum[r] = {moved.low + spread[r].low, moved.high + spread[r].high};
    }
    return is_bounded(sum) ? sum : anywhere;
  }

  void add(int a, const Range& range) {
    spread[a] = {spread[a].low + range.low, spread[a].high + range.high};
  }
  void forget(int a) {
    std::ranges::fill(linear.m[a], 0);
    spread[a] = {};
  }
};

/// The entries of the step's field that have weight when it is interpolated anywhere in `bounds`.
Box entries_under(const MapStep& step, const Bounds& bounds) {
  const bool cubic = step.kind == Kind::bspline;
  const double margin = cubic ? 2 : 0;
  Box box{};
  for (int a = 0; a < max_rank; ++a) {
    const auto last = static_cast<double>(step.arrays[0].size[a] - 1);
    const double rim = cubic && last > 0 ? 1 : 0;
    // The tolerance makes a field on the output's own grid give exactly the tile, despite rounding.
    const double low = std::floor(clamp_to(bounds[a].low + tie_tolerance / 2, rim, last - rim));
    const double high = std::ceil(clamp_to(bounds[a].high - tie_tolerance / 2, rim, last - rim));
    box.begin[a] = static_cast<Index>(std::max(low - margin, 0.0));
    box.size[a] = static_cast<Index>(std::min(high + margin, last)) - box.begin[a] + 1;
  }
  return box;
}

/// The range of the finite elements. If there are none, any range will do.
Range values_in(const Array& array, const Threads& threads) {
  const Range range = cpu::range_of(array, Range::empty(), threads);
  return range.low <= range.high ? range : Range{};
}

/// Moves the cloud through a field. An interpolated value is a weighted mean of entries, so it lies
/// within their range.
void pass_field(Cloud& cloud, const MapStep& step, const Bounds& at, const Box& box,
                const Threads& threads) {
  const Array field = crop(step.arrays[0], box);
  const double rim = step.kind == Kind::bspline ? 1 : 0;
  bool leaves = false;
  for (int a = 0; a < field.channels; ++a) {
    leaves = leaves || at[a].low < rim - tie_tolerance / 2 ||
             at[a].high > static_cast<double>(step.arrays[0].size[a] - 1) - rim + tie_tolerance / 2;
  }
  for (int a = 0; a < field.channels; ++a) {
    Range range = values_in(crop_channels(field, a, 1), threads);
    if (step.kind == Kind::coordinates) {
      cloud.forget(a);
    } else if (leaves) {
      range.include(0);
    }
    cloud.add(a, range);
  }
}

void pass_pixel_map(Cloud& cloud, const MapStep& step, const Box& box, const Threads& threads) {
  for (int a = 0; a < 2; ++a) {
    if (!step.variant) {
      cloud.forget(a);
    }
    cloud.add(a, values_in(crop(step.arrays[a], box), threads));
    cloud.add(a, {0, step.arrays[2].data != nullptr ? 1.0 : 0.0});
  }
}

/// Moves the cloud through a homography, which maps a box into the hull of its corners. Returns
/// false if the box is unbounded, or if the divisor can be 0 in it (at the horizon).
bool pass_divide(Cloud& cloud, const MapStep& step) {
  const Bounds box = cloud.bounds();
  const Interval divisor = image_of(step.numbers, box);
  if (!(divisor.low > 0 || divisor.high < 0) || !is_bounded(box)) {
    return false;
  }
  Triple<Range> hull{{Range::empty(), Range::empty(), Range::empty()}};
  for (int corner = 0; corner < 8; ++corner) {
    const auto end = [&](int a) { return (corner >> a & 1) != 0 ? box[a].high : box[a].low; };
    const Triple<double> p = apply_step(step, {{end(0), end(1), end(2)}});
    for (int a = 0; a < max_rank; ++a) {
      hull[a].merge({p[a], p[a]});
    }
  }
  for (int a = 0; a < max_rank; ++a) {
    cloud.forget(a);
    cloud.add(a, hull[a]);
  }
  return true;
}

/// Moves the cloud through a step that has no field. Returns false if it has no simple bounds.
bool pass_formula(Cloud& cloud, const MapStep& step) {
  switch (step.kind) {
    case Kind::divide:
      return pass_divide(cloud, step);
    case Kind::slices: {
      const Interval z = cloud.bounds()[2];
      cloud.forget(2);
      cloud.add(2, {slice_at(step.arrays[0], z.low), slice_at(step.arrays[0], z.high)});
      return true;
    }
    case Kind::round:
      cloud.add(0, {-1, 1});
      cloud.add(1, {-1, 1});
      return true;
    default:
      return step.kind == Kind::repeat;
  }
}

AffineMap translation(const Triple<Index>& by) {
  AffineMap map = identity_map;
  for (int a = 0; a < max_rank; ++a) {
    map.m[a][3] = static_cast<double>(by[a]);
  }
  return map;
}

void count_from(const Triple<Index>& origin, AffineMap& map) {
  for (int a = 0; a < max_rank; ++a) {
    map.m[a][3] -= static_cast<double>(origin[a]);
  }
}

void cut_points(Request& request, const Box& tile) {
  for (int a = 0; a < request.mapping.point_rank; ++a) {
    request.mapping.points[a] = crop(request.mapping.points[a], tile);
  }
  Array* const derivatives[] = {&request.derivatives.gradients, &request.derivatives.hessians};
  for (int order = 1; order <= request.derivatives.order; ++order) {
    Array& array = *derivatives[order - 1];
    Box box{{}, array.size};
    box.begin[order] = tile.begin[0];
    box.size[order] = tile.size[0];
    array = crop(array, box);
  }
}

}  // namespace

void make_repeat(Request& request) {
  if (!repeats(request)) {
    request.steps.push_back({.kind = Kind::repeat, .after = identity_map});
    ++request.mapping.step_count;
    request.separable.reset();
  }
  for (int a = 0; a < max_rank; ++a) {
    request.steps.back().numbers[a] = static_cast<double>(request.spec.domain.axis[a].size - 1);
  }
}

Reach reach_of(const Request& request, const Box& tile, const Threads& threads) {
  Cloud cloud{{}, request.mapping.affine, {}};
  for (int a = 0; a < max_rank; ++a) {
    cloud.tile[a] = {static_cast<double>(tile.begin[a]),
                     static_cast<double>(tile.begin[a] + tile.size[a] - 1)};
  }
  Reach reach{};
  bool known = !request.has_points();
  for (const MapStep& step : request.steps) {
    Box& box = reach.fields.emplace_back();
    if (step.kind == Kind::pixel_map) {
      box = tile;
      pass_pixel_map(cloud, step, box, threads);
    } else if (has_field(step)) {
      const Bounds at = known ? cloud.through(step.before).bounds() : anywhere;
      box = entries_under(step, at);
      known = is_bounded(at);
      if (known) {
        pass_field(cloud, step, at, box, threads);
      }
    } else {
      known = known && pass_formula(cloud, step);
    }
    cloud = cloud.through(step.after);
  }
  // With `always_a_sample`, a field entry that is not finite reads a far corner of the image.
  const bool strays =
      request.spec.domain.always_a_sample && std::ranges::any_of(request.steps, has_field);
  reach.positions = known && !strays ? cloud.bounds() : anywhere;
  return reach;
}

Request cut_request(const Request& request, const Box& tile, const std::vector<Box>& fields) {
  Request part = request;
  part.output = crop(request.output, tile);
  if (request.has_points()) {
    cut_points(part, tile);
    return part;
  }
  part.mapping.affine = compose(translation(tile.begin), request.mapping.affine);
  for (std::size_t s = 0; s < part.steps.size(); ++s) {
    MapStep& step = part.steps[s];
    for (Array& array : step.arrays.at) {
      array = has_field(step) && array.data != nullptr ? crop(array, fields[s]) : array;
    }
    if (step.kind == Kind::pixel_map) {
      part.mapping.affine = request.mapping.affine;
      step.after = step.variant ? compose(translation(tile.begin), step.after) : step.after;
    } else if (has_field(step)) {
      count_from(fields[s].begin, step.before);
    }
  }
  return part;
}

void aim(Request& request, const Triple<Index>& origin) {
  const std::size_t before_repeat = request.steps.size() - (repeats(request) ? 1 : 0);
  count_from(origin,
             before_repeat > 0 ? request.steps[before_repeat - 1].after : request.mapping.affine);
  if (repeats(request)) {
    make_repeat(request);
  }
  // A small tile may look axis-aligned when the whole grid is not. It must get the same filter as
  // the whole, so only the kinds of plan that the whole has are remade.
  if (request.separable) {
    request.separable = plan_separable(request.spec, request.mapping.affine, request.output.size);
  }
  if (request.smoothing) {
    request.smoothing = plan_smoothing(request.spec, request.smoothing->affine);
  }
}

}  // namespace texwarp::detail
