#include "cuda/grid/tile_plan.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

namespace texwarp::detail::cuda {
namespace {

constexpr Triple<int> volume_blocks[] = {{{16, 16, 16}}, {{16, 16, 8}}, {{16, 8, 8}}, {{8, 8, 8}}};
constexpr Triple<int> image_blocks[] = {{{64, 64, 1}}, {{32, 32, 1}}, {{32, 16, 1}}};

/// The smallest pitch from `least` up at which rows (or planes) that are `width` apart lie `banks`
/// banks apart, modulo twice that. A warp reads such rows at the same time (see `Rotated` in
/// tiles.cu). Callers put rows 8 banks apart, and planes 16.
int pitch_for(int least, int width, int banks) {
  int pitch = least;
  while (pitch * width % (2 * banks) != banks) {
    ++pitch;
  }
  return pitch;
}

/// Calls `holds(affine)` for each distinct affine map, until one fails.
template <class Holds>
bool all_affines(const Request& request, const Holds& holds) {
  return request.one_transform ? holds(request.mapping.affine)
                               : std::ranges::all_of(request.items, holds, &Item::affine);
}

/// The largest distance between two positions of one block, on each axis and over all items.
Triple<double> widest_reach(const Request& request, const Triple<int>& block) {
  Triple<double> widest{};
  all_affines(request, [&](const AffineMap& affine) {
    for (int a = 0; a < max_rank; ++a) {
      const Range reach = reach_in_block(affine.m[a], block);
      widest[a] = std::max(widest[a], reach.high - reach.low);
    }
    return true;
  });
  return widest;
}

std::optional<TilePlan> plan_block(const Spec& spec, const Triple<int>& block,
                                   const Triple<double>& reach, bool in_pairs) {
  TilePlan plan{.block = block, .extent = {{1, 1, 1}}, .in_pairs = in_pairs};
  for (int a = 0; a < spec.domain.rank; ++a) {
    const double extent = std::floor(reach[a]) + 1 + spec.width + (a == 0 && in_pairs ? 1 : 0);
    if (extent > most_tile_extent) {
      return std::nullopt;
    }
    // The x and y extents are even, because a texture gather loads 2 x 2 texels.
    plan.extent[a] = static_cast<int>(round_up(static_cast<Index>(extent), a < 2 ? 2 : 1));
  }
  plan.row = pitch_for(plan.extent[0], spec.width, 8);
  plan.plane = pitch_for(plan.row * plan.extent[1], spec.width, 16);
  return plan;
}

}  // namespace

bool has_aligned_pairs(const Request& request) {
  const Array& image = request.image();
  const auto is_aligned = [](const Array& array) {
    return reinterpret_cast<std::uintptr_t>(array.data) % (2 * sizeof(float)) == 0;
  };
  return image.type == ElementType::float32 && image.stride[0] == 1 && is_aligned(image) &&
         std::ranges::all_of(request.items, is_aligned, &Item::image) &&
         (image.stride[1] | image.stride[2] | (image.channels > 1 ? image.channel_stride : 0)) %
                 2 ==
             0;
}

std::optional<TilePlan> plan_tiles(const Request& request, bool pairs, const Gpu& gpu) {
  const Spec& spec = request.spec;
  const int rank = spec.domain.rank;
  const auto stays_near = [&](const AffineMap& affine) {
    return std::ranges::all_of(affine.m, [&](const auto& row) {
      double reach = std::abs(row[3]);
      for (int c = 0; c < max_rank; ++c) {
        reach += std::abs(row[c]) * static_cast<double>(request.output.size[c]);
      }
      return reach <= farthest_block_position;
    });
  };
  // `nearest` is excluded because its ties must be decided in double.
  if (!request.is_plain_sum() || !request.is_affine_grid() || spec.is_wide() || rank == 1 ||
      spec.argmax || std::ranges::count(std::span(spec.kernel).first(rank), 1, &Kernel::taps) > 0 ||
      !all_affines(request, stays_near)) {
    return std::nullopt;
  }
  using Shapes = std::span<const Triple<int>>;
  for (const Triple<int>& block : rank == 3 ? Shapes(volume_blocks) : Shapes(image_blocks)) {
    const Triple<double> reach = widest_reach(request, block);
    // A kernel width of 8 gives odd pitches, which rule out copying in pairs.
    for (const bool in_pairs : {spec.width != 8 && pairs, false}) {
      const auto plan = plan_block(spec, block, reach, in_pairs);
      if (plan && plan->shared_bytes() <= most_tile_bytes(gpu)) {
        return plan;
      }
    }
  }
  return std::nullopt;
}

bool tiles_pay(const Request& request, const TilePlan& plan) {
  const Array& output = request.output;
  const int rank = request.spec.domain.rank;
  double outputs = 1;
  for (int a = 0; a < max_rank; ++a) {
    outputs *= static_cast<double>(output.size[a]) /
               static_cast<double>(divide_up(output.size[a], plan.block[a]));
  }
  const double texels = plan.extent[0] * plan.extent[1] * plan.extent[2];
  // Frames with several channels are left to `gather`, which writes a pixel's channels together.
  // The choice must not depend on the memory layout, because the two paths round differently.
  return !(output.channels > 1 && rank == 2) &&
         texels < outputs * 0.75 * std::max(std::pow(request.spec.width, rank), 8.0);
}

}  // namespace texwarp::detail::cuda
