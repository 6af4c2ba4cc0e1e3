// Chooses the sizes of tiles and bricks.
#include <algorithm>
#include <cmath>

#include "plan/tiling/cutting.hpp"

namespace texwarp::detail {
namespace {

/// The lengths that cut an axis into nearly equal parts, each some 15% shorter than the last.
std::vector<Index> lengths_for(Index size) {
  std::vector<Index> lengths{size};
  while (lengths.back() > 1) {
    const Index shorter = lengths.back() - 1 - lengths.back() / 8;
    lengths.push_back(divide_up(size, divide_up(size, shorter)));
  }
  return lengths;
}

/// How far a position moves for each step of the output: for a chain, on the whole.
AffineMap slopes_of(const Job& job) {
  Mapping mapping = job.mapping;
  mapping.steps = job.steps.data();
  mapping.step_count -= repeats(job) ? 1 : 0;
  if (mapping.step_count == 0 || job.is_batch()) {
    return mapping.affine;
  }
  const Triple<Index>& size = job.output.size;
  AffineMap slopes{};
  for (int c = 0; c < max_rank; ++c) {
    Triple<Index> from{{size[0] / 2, size[1] / 2, size[2] / 2}};
    Triple<Index> to = from;
    from[c] = size[c] / 4;
    to[c] = size[c] - 1 - from[c];
    for (int r = 0; r < max_rank; ++r) {
      const double slope =
          (mapping(to)[r] - mapping(from)[r]) / static_cast<double>(to[c] - from[c]);
      // One wild entry of a map must not make every tile tiny.
      const bool sane = std::abs(slope) <= 64;
      slopes.m[r][c] = sane ? slope : (r == c ? 1 : 0);
    }
  }
  return slopes;
}

/// The bytes of a part of an array, and as many more as could be copied in the time that it takes
/// to start on each of its rows.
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

double overhead_of(const Work& work, const Place& place) {
  if (place.backend.device().kind == Device::Kind::cpu) {
    return 1e5 * place.context.threads;
  }
  return work.image != nullptr && place.holds_on_gpu(*work.image) ? 5e7 : 2e6;
}

}  // namespace

Sizing::Sizing(const Work& work, const Place& place)
    : work_(work),
      place_(place),
      footprint_(work.spec, work.image, work.job, place),
      halo_(halo_of(work.spec, work.job)),
      bytes_a_part_(overhead_of(work, place)) {}

Triple<Index> Sizing::window(const Triple<double>& span) const {
  Triple<Index> size = footprint_.whole_image();
  for (int a = 0; work_.image != nullptr && a < max_rank; ++a) {
    size[a] = longest_region(work_.spec, halo_, a, span[a]);
  }
  return size;
}

bool Sizing::fits(const Triple<Index>& window, const Triple<Index>& outputs, double field_bytes,
                  double limit) const {
  return footprint_.peak(window, outputs, field_bytes) <= limit &&
         (work_.image == nullptr || work_.spec.precision != Precision::hardware ||
          place_.backend.can_store(resized(work_.spec, window)));
}

double Sizing::cost(const Triple<Index>& window, const Triple<Index>& outputs) const {
  return bytes_a_part_ + cost_to_copy(work_.job.output, outputs) +
         (work_.image != nullptr ? cost_to_copy(*work_.image, window) : 0);
}

double Sizing::least() const { return footprint_.peak(window({}), {{1, 1, 1}}, 0); }

bool Sizing::is_roomy(double limit) const {
  Triple<Index> outputs{};
  for (int a = 0; a < max_rank; ++a) {
    outputs[a] = min_of(6 * halo_[a] + 1, work_.job.output.size[a]);
  }
  return fits(window(to_double({{6 * halo_[0], 6 * halo_[1], 6 * halo_[2]}})), outputs, 0, limit);
}

Sizing::Choice Sizing::best_tile(const Job& readable, double limit) const {
  const Array& output = readable.output;
  const AffineMap slopes = slopes_of(readable);
  const double field_bytes =
      staged_field_bytes(work_.job, place_) / static_cast<double>(output.pixels());
  // A chain bends, and a tile that turns out too large is scanned again in halves.
  limit *= readable.steps.empty() ? 1 : 0.6;
  Choice best;
  const auto offer = [&](const Triple<Index>& tile) {
    Triple<double> span{};
    for (int r = 0; r < max_rank; ++r) {
      for (int c = 0; c < max_rank; ++c) {
        span[r] += std::abs(slopes.m[r][c]) * static_cast<double>(tile[c] - 1);
      }
    }
    const Triple<Index> size = window(span);
    const double total =
        static_cast<double>(Boxes{{{}, output.size}, tile}.count()) * cost(size, tile);
    if (total < best.cost &&
        fits(size, tile, field_bytes * static_cast<double>(product(tile)), limit)) {
      best = {tile, total};
    }
  };
  offer(output.size);
  if (best.cost < HUGE_VAL) {
    // Tiles can only save the empty corners of a window, so cubes will do.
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
      for (const Index x : across) {
        offer({{x, y, z}});
      }
    }
  }
  return best;
}

Sizing::Choice Sizing::best_brick(Index points, double limit) const {
  const Triple<Index> image = footprint_.whole_image();
  constexpr double bytes_a_point = 1000;
  Choice best;
  for (const Index side : lengths_for(std::ranges::max(image.at))) {
    // A folded position may be up to a sample past the end.
    const Triple<Index> size = window(to_double({{side + 1, side + 1, side + 1}}));
    const Index bricks = min_of(points, Boxes{{{}, image}, {{side, side, side}}}.count());
    const double total = static_cast<double>(bricks) * cost(size, {{1, 1, 1}}) +
                         static_cast<double>(points) * bytes_a_point;
    if (total < best.cost && fits(size, {{1, 1, 1}}, 0, limit)) {
      best = {{{side, side, side}}, total};
    }
  }
  return best;
}

}  // namespace texwarp::detail
