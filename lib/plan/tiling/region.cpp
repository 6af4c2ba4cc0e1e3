#include "plan/tiling/region.hpp"

#include <algorithm>
#include <cmath>

#include "plan/planner.hpp"
#include "plan/tiling/copies.hpp"

namespace texwarp::detail {
namespace {

/// Beyond this, a double is too coarse to shift a position by whole periods, so the window is the
/// whole axis.
constexpr double farthest_shift = 0x1p36;

AxisRegion samples(Index first, Index count) { return {{{first, count}}, first}; }

AxisRegion clamped_region(Index size, const Interval& x, Index halo) {
  const auto last = static_cast<double>(size - 1);
  const Index low = static_cast<Index>(std::floor(clamp_to(x.low, 0.0, last))) - halo;
  const Index high = static_cast<Index>(std::ceil(clamp_to(x.high, 0.0, last))) + halo;
  return samples(max_of<Index>(low, 0), min_of(high, size - 1) - max_of<Index>(low, 0) + 1);
}

/// The window under a periodic boundary, which extends the axis with copies of the image, `turn`
/// samples apart. With `flips` every other copy is reversed. A seam is where two copies meet.
AxisRegion periodic_region(Index size, Index turn, bool flips, const Interval& x, Index halo) {
  if (turn == 0 || x.low < -farthest_shift || x.high > farthest_shift) {
    return samples(0, size);
  }
  const Index low = static_cast<Index>(std::floor(x.low)) - halo;
  const Index high = static_cast<Index>(std::ceil(x.high)) + halo;
  const Index copy = low / turn - (low % turn < 0 ? 1 : 0);
  const Index first = low - copy * turn;
  const bool backward = flips && copy % 2 != 0;
  if (high - copy * turn < size) {
    return {{{backward ? size - 1 - first : first, high - low + 1, backward}}, low};
  }
  const Index seam = (copy + 1) * turn;
  const Index below = size - first;
  const Index above = high - seam + 1;
  const Index count = flips ? max_of(below, above) : below + above;
  if (count >= size) {
    return samples(0, size);
  }
  if (!flips) {
    // The window is the image without its middle. Its origin is chosen so that, when it wraps with
    // its shorter period, the same seam falls at the same position.
    return {{{0, above}, {first, below}}, (copy + 1) * (size - count)};
  }
  return backward ? AxisRegion{{{0, count}}, seam}
                  : AxisRegion{{{size - count, count}}, copy * turn + size - count};
}

/// Whether all positions are outside, so that no output reads the image.
bool misses(const Domain& domain, const Bounds& positions) {
  constexpr double slack = 1e-3;
  bool missed = false;
  for (int a = 0; a < domain.rank; ++a) {
    missed = missed || positions[a].high < domain.inside[a].low - slack ||
             positions[a].low > domain.inside[a].high + slack;
  }
  return missed && domain.outside != Outside::nearest;
}

/// The range on axis `a` that is actually sampled, once the outside rule is applied to `x`.
Interval after_outside_rule(const Domain& domain, int a, Interval x) {
  const auto last = static_cast<double>(domain.axis[a].size - 1);
  const Interval kept{min_of(domain.inside[a].low, 0.0), max_of(domain.inside[a].high, last)};
  x = {clamp_to(x.low, kept.low, kept.high), clamp_to(x.high, kept.low, kept.high)};
  return domain.outside == Outside::nearest ? Interval{min_of(x.low, last), max_of(x.high, 0.0)}
                                            : x;
}

Triple<Index> size_of(const Region& region) {
  return {{region[0].size(), region[1].size(), region[2].size()}};
}

Spec spec_of(const Request& request, const Region& region) {
  Spec spec = request.spec;
  for (int a = 0; a < spec.domain.rank; ++a) {
    Axis& axis = spec.domain.axis[a];
    const SampleRun& run = region[a].runs[0];
    // No tap reaches the ends of an interior window, so use the boundary with the smallest halo.
    if (!is_periodic(axis.boundary) && run.first > 0 && run.first + run.count < axis.size) {
      axis.boundary = Boundary::mirror;
    }
    Interval& inside = spec.domain.inside[a];
    const auto origin = static_cast<double>(region[a].origin);
    inside = repeats(request) ? inside_of(region[a].size(), spec.domain.outside)
                              : Interval{inside.low - origin, inside.high - origin};
  }
  spec.given_inside = true;
  return resized(std::move(spec), size_of(region));
}

Array view_of(Array image, const Triple<SampleRun>& runs) {
  Box box{};
  for (int a = 0; a < max_rank; ++a) {
    box.begin[a] = runs[a].first;
    box.size[a] = runs[a].count;
  }
  image = crop(image, box);
  for (int a = 0; a < max_rank; ++a) {
    image.stride[a] *= runs[a].backward ? -1 : 1;
  }
  return image;
}

/// Copies a window that crosses a seam, and so has two runs on some axis, into one array.
void gather(const Array& image, const Region& region, const Array& gathered, const Queue& queue) {
  const auto runs_on = [&](int a) { return std::ssize(region[a].runs); };
  const Boxes parts{{{}, {{runs_on(0), runs_on(1), runs_on(2)}}}, {{1, 1, 1}}};
  for (Index part = 0; part < parts.count(); ++part) {
    Triple<SampleRun> runs{};
    Box to{};
    for (int a = 0; a < max_rank; ++a) {
      const Index number = parts[part].begin[a];
      runs[a] = region[a].runs[number];
      to.begin[a] = number * region[a].runs[0].count;
      to.size[a] = runs[a].count;
    }
    copy_array(view_of(image, runs), crop(gathered, to), queue);
  }
}

bool is_gaussian(const Spec& spec) {
  return spec.method == Method::gaussian || spec.method == Method::multi_label;
}

}  // namespace

Triple<Index> halo_of(const Request& request) {
  const Spec& spec = request.spec;
  Triple<Index> halo{};
  for (int a = 0; a < spec.domain.rank; ++a) {
    const Kernel& kernel = spec.kernel[a];
    const int taps = request.must_be_separable() ? request.separable->pass[a].taps : kernel.taps();
    halo[a] = is_gaussian(spec) ? static_cast<Index>(kernel.sigma() * kernel.alpha()) + 2
                                : max_of(taps + 1, 2) / 2 + spec.poles[a].horizon;
    halo[a] += request.smoothing ? request.smoothing->passes.pass[a].taps / 2 : 0;
  }
  return halo;
}

Region region_of(const Request& request, const Bounds& positions) {
  const Spec& spec = request.spec;
  const Domain& domain = spec.domain;
  const Triple<Index> halo = halo_of(request);
  Region region;
  for (int a = 0; a < domain.rank; ++a) {
    const Axis& axis = domain.axis[a];
    const Interval x = after_outside_rule(domain, a, positions[a]);
    if (repeats(request)) {
      region[a] = periodic_region(axis.size, axis.size - 1, false, positions[a], halo[a]);
    } else if (misses(domain, positions)) {
      region[a] = samples(clamped_region(axis.size, x, 0).origin, 1);
    } else if (!is_periodic(axis.boundary) || is_gaussian(spec)) {
      region[a] = clamped_region(axis.size, x, halo[a]);
    } else {
      region[a] =
          periodic_region(axis.size, axis.size - (axis.boundary == Boundary::mirror ? 1 : 0),
                          axis.boundary != Boundary::wrap, x, halo[a]);
    }
  }
  return region;
}

Index longest_region(const Spec& spec, const Triple<Index>& halo, int a, double span) {
  // The 3 extra samples allow for rounding both ends outward, and for a seam under `repeats`, where
  // two samples share one position.
  const double length = std::ceil(span) + static_cast<double>(2 * halo[a] + 3);
  const Index size = spec.domain.axis[a].size;
  return length < static_cast<double>(size) ? static_cast<Index>(length) : size;
}

bool run_on_window(Request tile, const Bounds& positions, const Queue& queue, std::string& ran) {
  const Array image = tile.image();
  const Region region = tile.store == nullptr ? region_of(tile, positions) : Region{};
  const bool split = std::ranges::any_of(region, [](const auto& on) { return on.runs.size() > 1; });
  if (tile.store == nullptr) {
    tile.spec = spec_of(tile, region);
    tile.source.array = view_of(image, {{region[0].runs[0], region[1].runs[0], region[2].runs[0]}});
  }
  if (split) {
    tile.source.array = image;
    tile.source.array.size = size_of(region);
    tile.source.array = packed_like(tile.image());
  }
  aim(tile, {{region[0].origin, region[1].origin, region[2].origin}});
  const std::optional<Route> route =
      choose_path(tile, queue, {static_cast<double>(queue.scratch->capacity())});
  if (!route) {
    return false;
  }
  const HostArray gathered = split ? HostArray(tile.image()) : HostArray();
  if (split) {
    gather(image, region, gathered.array(), queue);
    tile.source.array = gathered.array();
  }
  ran.clear();
  run_route(*route, tile, queue, &ran);
  return true;
}

}  // namespace texwarp::detail
