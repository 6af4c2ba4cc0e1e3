// How an affine grid is cut into blocks whose inputs fit in shared memory.
#pragma once

#include "cuda/paths.hpp"

namespace texwarp::detail::cuda {

struct TilePlan {
  /// Outputs of a block.
  Triple<int> block;
  /// Texels of its tile, and the pitches of their rows and planes.
  Triple<int> extent;
  int row;
  int plane;
  /// Rows start on an even element, and are copied two floats at a time.
  bool in_pairs;

  [[nodiscard]] std::size_t shared_bytes() const { return sizeof(float) * plane * extent[2]; }
};

/// The least and greatest position in a block, relative to that of its middle output. `row` is that
/// of the affine map.
TEXWARP_INLINE Range reach_in_block(const double* row, const Triple<int>& block) {
  // In samples: more than the fixed-point positions of a block can be off by.
  constexpr double slack = 1e-5;
  Range reach{-slack, slack};
  TEXWARP_UNROLL
  for (int c = 0; c < max_rank; ++c) {
    const int middle = block[c] / 2;
    const double before = row[c] * -middle;
    const double after = row[c] * (block[c] - 1 - middle);
    reach = {reach.low + min_of(before, after), reach.high + max_of(before, after)};
  }
  return reach;
}

/// Bounds positions in a tile, so that they fit 8.24 fixed point.
constexpr int most_tile_extent = 112;
std::size_t most_tile_bytes(const Gpu& gpu);

/// One plan for all items; nothing if tiles cannot do the job. With `pairs`, what they load from
/// has floats in aligned pairs.
std::optional<TilePlan> plan_tiles(const Request& request, bool pairs, const Gpu& gpu);

/// For the request's images.
bool has_aligned_pairs(const Request& request);

/// A tile pays if it has fewer texels than its outputs have taps.
bool tiles_pay(const Request& request, const TilePlan& plan);

}  // namespace texwarp::detail::cuda
