#include "plan/tiling/sizing.hpp"

#include <algorithm>
#include <cmath>

namespace texwarp::detail {
namespace {

/// Candidate tile lengths. Each cuts the axis into nearly equal parts, and is some 15% shorter than
/// the one before.
std::vector<Index> lengths_for(Index size) {
  std::vector<Index> lengths{size};
  while (lengths.back() > 1) {
    const Index shorter = lengths.back() - 1 - lengths.back() / 8;
    lengths.push_back(divide_up(size, divide_up(size, shorter)));
  }
  return lengths;
}

/// How far the position moves per output sample along each axis. For a transform that is not
/// affine, this is the mean slope over the middle half of the output.
AffineMap slopes_of(const Request& request) {
  Mapping mapping = request.mapping;
  mapping.steps = request.steps.data();
  mapping.step_count -= repeats(request) ? 1 : 0;
  if (mapping.step_count == 0) {
    return mapping.affine;
  }
  const Triple<Index>& size = request.output.size;
  AffineMap slopes{};
  for (int c = 0; c < max_rank; ++c) {
    Triple<Index> from{{size[0] / 2, size[1] / 2, size[2] / 2}};
    Triple<Index> to = from;
    from[c] = size[c] / 4;
    to[c] = size[c] - 1 - from[c];
    for (int r = 0; r < max_rank; ++r) {
      const double slope =
          (mapping(to)[r] - mapping(from)[r]) / static_cast<double>(to[c] - from[c]);
      // An outlier in a coordinate map must not make every tile tiny.
      const bool sane = std::abs(slope) <= 64;
      slopes.m[r][c] = sane ? slope : (r == c ? 1 : 0);
    }
  }
  return slopes;
}

/// The cost of copying a box of `size` from the array: its bytes, plus an overhead for each row.
double cost_to_copy(const Array& array, const Triple<Index>& size) {
  constexpr double bytes_a_row = 1024;
  int along = 0;
  for (int a = 1; a < max_rank; ++a) {
    const bool inner = std::abs(array.stride[a]) < std::abs(array.stride[along]);
    along = array.size[a] > 1 && (inner || array.size[along] == 1) ? a : along;
  }
  const auto channels = static_cast<double>(array.channels);
  const bool planar = std::abs(array.channel_stride) > std::abs(array.stride[along]);
  const double row = static_cast<double>(size[along] * size_of(array.type)) * channels +
                     bytes_a_row * (planar ? channels : 1);
  return row * static_cast<double>(size[(along + 1) % max_rank]) *
         static_cast<double>(size[(along + 2) % max_rank]);
}

double overhead_of(const Request& request, const Queue& queue) {
  if (!queue.backend.is_gpu()) {
    return 1e5 * queue.threads.count;
  }
  return request.image().residence.on_gpu ? 5e7 : 2e6;
}

Triple<Index> size_of(const Domain& domain) {
  return {{domain.axis[0].size, domain.axis[1].size, domain.axis[2].size}};
}

}  // namespace

Sizing::Sizing(const Request& request, const Queue& queue)
    : model_(request),
      queue_(queue),
      halo_(halo_of(request)),
      bytes_a_part_(overhead_of(request, queue)) {
  for (MapStep& step : model_.steps) {
    for (Array& array : step.arrays.at) {
      if (array.elements() > 0 && step.kind != MapStep::Kind::slices) {
        field_bytes_ += queue.backend.stages(array) ? static_cast<double>(bytes_of(array)) : 0;
        array = crop(array, {{}, {{1, 1, 1}}});
      }
    }
  }
}

Triple<Index> Sizing::window(const Triple<double>& span) const {
  Triple<Index> size = size_of(model_.spec.domain);
  for (int a = 0; model_.store == nullptr && a < max_rank; ++a) {
    size[a] = longest_region(model_.spec, halo_, a, span[a]);
  }
  return size;
}

double Sizing::bytes(const Triple<Index>& window, const Triple<Index>& outputs) const {
  Request part =
      cut_request(model_, {{}, outputs}, std::vector<Box>(model_.steps.size(), {{}, {{1, 1, 1}}}));
  if (part.store == nullptr) {
    part.spec = resized(std::move(part.spec), window);
    part.source.array.size = window;
    for (int a = 0; a < max_rank; ++a) {
      // A window that wraps around an edge is assembled in a dense array on the host.
      const Axis& axis = model_.spec.domain.axis[a];
      if (window[a] < axis.size && (axis.boundary == Boundary::wrap || repeats(part))) {
        part.source.array = packed_like(part.image());
      }
    }
  }
  aim(part, {});
  for (int a = 0; part.separable && a < max_rank; ++a) {
    // Assume that the pass reads its whole axis, as it may at an edge, where the taps fold.
    Pass& pass = part.separable->pass[a];
    pass.begin = 0;
    pass.count = pass.axis.count;
  }
  const std::optional<Route> route = choose_path(part, queue_);
  return route ? route->total_bytes() : HUGE_VAL;
}

double Sizing::cost(const Triple<Index>& window, const Triple<Index>& outputs) const {
  return bytes_a_part_ + cost_to_copy(model_.output, outputs) +
         (model_.store == nullptr ? cost_to_copy(model_.image(), window) : 0);
}

bool Sizing::is_roomy(double limit) const {
  Triple<Index> outputs{};
  for (int a = 0; a < max_rank; ++a) {
    outputs[a] = min_of(6 * halo_[a] + 1, model_.output.size[a]);
  }
  return bytes(window(to_double({{6 * halo_[0], 6 * halo_[1], 6 * halo_[2]}})), outputs) <= limit;
}

Sizing::Choice Sizing::best_tile(const Request& readable, double limit) const {
  const Array& output = readable.output;
  const AffineMap slopes = slopes_of(readable);
  const double fields = field_bytes_ / static_cast<double>(output.pixels());
  // Leave a margin if the transform is not affine. The slopes are then estimates, and a tile that
  // turns out too large must be halved and its fields scanned again.
  limit *= readable.steps.empty() ? 1 : 0.6;
  Choice best;
  // Keeps the tile if it is the best so far. Returns false if it would be, but does not fit.
  const auto offer = [&](const Triple<Index>& tile) {
    Triple<double> span{};
    for (int r = 0; r < max_rank; ++r) {
      for (int c = 0; c < max_rank; ++c) {
        span[r] += std::abs(slopes.m[r][c]) * static_cast<double>(tile[c] - 1);
      }
    }
    const Triple<Index> size = readable.has_points() ? size_of(model_.spec.domain) : window(span);
    const double total =
        static_cast<double>(Boxes{{{}, output.size}, tile}.count()) * cost(size, tile);
    if (total >= best.cost) {
      return true;
    }
    const bool fits = std::isinf(limit) ||
                      bytes(size, tile) + fields * static_cast<double>(product(tile)) <= limit;
    best = fits ? Choice{tile, size, total} : best;
    return fits;
  };
  if (offer(output.size)) {
    // The whole job fits, so tiles can only help by skipping unread corners of its window. Trying
    // cubes is enough for that.
    for (Index side = std::ranges::max(output.size.at) / 2; side > 0; side /= 2) {
      const auto on = [&](int a) { return min_of(side, output.size[a]); };
      offer({{on(0), on(1), on(2)}});
    }
    return best;
  }
  const std::vector<Index> across = lengths_for(output.size[0]);
  const std::vector<Index> down = lengths_for(output.size[1]);
  for (const Index z : lengths_for(output.size[2])) {
    for (const Index y : down) {
      // Start from the shortest: once a length does not fit, no longer one will.
      for (auto x = across.rbegin(); x != across.rend() && offer({{*x, y, z}});) {
        ++x;
      }
    }
  }
  return best;
}

Sizing::Choice Sizing::best_brick(Index points, double limit) const {
  const Triple<Index> image = size_of(model_.spec.domain);
  constexpr double bytes_a_point = 1000;
  Choice best;
  for (const Index side : lengths_for(std::ranges::max(image.at))) {
    // A folded position may be up to a sample past the end.
    const Triple<Index> size = window(to_double({{side + 1, side + 1, side + 1}}));
    const Index bricks = min_of(points, Boxes{{{}, image}, {{side, side, side}}}.count());
    const double total = static_cast<double>(bricks) * cost(size, {{1, 1, 1}}) +
                         static_cast<double>(points) * bytes_a_point;
    if (total < best.cost && (std::isinf(limit) || bytes(size, {{1, 1, 1}}) <= limit)) {
      best = {{{side, side, side}}, size, total};
    }
  }
  return best;
}

}  // namespace texwarp::detail
