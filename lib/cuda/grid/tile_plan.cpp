// Sizes the blocks and tiles of tiles.cu.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

#include "cuda/kernels.hpp"

namespace texwarp::detail::cuda {
namespace {

constexpr Triple<int> volume_blocks[] = {{{16, 16, 16}}, {{16, 16, 8}}, {{16, 8, 8}}, {{8, 8, 8}}};
constexpr Triple<int> image_blocks[] = {{{64, 64, 1}}, {{32, 32, 1}}, {{32, 16, 1}}};

/// In samples: more than the fixed-point positions of a block can be off by.
constexpr double slack = 1e-5;

/// A thread reads its rows in the order of their numbers modulo the width, so the rows that a
/// warp reads at once are `width` apart. These pitches put them 8 banks apart, and planes 16.
int pitch_for(int least, int width, int banks) {
  int pitch = least;
  while (pitch * width % (2 * banks) != banks) {
    ++pitch;
  }
  return pitch;
}

bool has_aligned_pairs(const Array& source) {
  return source.data != nullptr && source.type == ElementType::float32 && source.stride[0] == 1 &&
         reinterpret_cast<std::uintptr_t>(source.data) % (2 * sizeof(float)) == 0 &&
         (source.stride[1] | source.stride[2] | (source.channels > 1 ? source.channel_stride : 0)) %
                 2 ==
             0;
}

std::optional<TilePlan> plan_block(const SplineTask<float>& task, const Triple<int>& block,
                                   bool in_pairs) {
  TilePlan plan{.block = block, .extent = {{1, 1, 1}}, .in_pairs = in_pairs};
  for (int a = 0; a < task.domain.rank; ++a) {
    plan.low[a] = -slack;
    plan.high[a] = slack;
    for (int c = 0; c < max_rank; ++c) {
      const int middle = block[c] / 2;
      const double before = task.mapping.affine.m[a][c] * -middle;
      const double after = task.mapping.affine.m[a][c] * (block[c] - 1 - middle);
      plan.low[a] += std::min(before, after);
      plan.high[a] += std::max(before, after);
    }
    const double extent =
        std::floor(plan.high[a] - plan.low[a]) + 1 + task.width + (a == 0 && in_pairs ? 1 : 0);
    if (extent > most_tile_extent) {
      return std::nullopt;
    }
    // Gathers fill x and y in pairs.
    plan.extent[a] = static_cast<int>(round_up(static_cast<Index>(extent), a < 2 ? 2 : 1));
  }
  plan.row = pitch_for(plan.extent[0], task.width, 8);
  plan.plane = pitch_for(plan.row * plan.extent[1], task.width, 16);
  return plan;
}

}  // namespace

std::optional<TilePlan> plan_tiles(const SplineTask<float>& task, const Array& source,
                                   const Gpu& gpu) {
  const int rank = task.domain.rank;
  if (rank == 1 || task.writer.argmax) {
    return std::nullopt;
  }
  for (int a = 0; a < rank; ++a) {
    double reach = std::abs(task.mapping.affine.m[a][3]);
    for (int c = 0; c < max_rank; ++c) {
      reach +=
          std::abs(task.mapping.affine.m[a][c]) * static_cast<double>(task.writer.array.size[c]);
    }
    // Nearest needs its ties decided in double.
    if (task.kernel[a].is_nearest() || reach > farthest_block_position) {
      return std::nullopt;
    }
  }
  using Blocks = std::span<const Triple<int>>;
  for (const Triple<int>& block : rank == 3 ? Blocks(volume_blocks) : Blocks(image_blocks)) {
    // A width of 8 has odd pitches.
    for (const bool in_pairs : {task.width != 8 && has_aligned_pairs(source), false}) {
      const auto plan = plan_block(task, block, in_pairs);
      if (plan && plan->shared_bytes() <= most_tile_bytes(gpu)) {
        return plan;
      }
    }
  }
  return std::nullopt;
}

}  // namespace texwarp::detail::cuda
