// How an affine grid is cut into blocks whose inputs fit in shared memory.
#pragma once

#include "cuda/paths.hpp"

namespace texwarp::detail::cuda {

struct TilePlan {
  /// The outputs per block, along each axis.
  Triple<int> block;
  /// The size of a block's tile in texels. `row` and `plane` are its pitches in shared memory.
  Triple<int> extent;
  int row;
  int plane;
  /// Rows start on an even element, and are copied two floats at a time.
  bool in_pairs;

  [[nodiscard]] std::size_t shared_bytes() const { return sizeof(float) * plane * extent[2]; }
};

/// The least and greatest position in a block on one axis, relative to that of its middle output.
/// `row` is the affine map's row for that axis.
TEXWARP_INLINE Range reach_in_block(const double* row, const Triple<int>& block) {
  // In samples. It exceeds the rounding error of a block's fixed-point positions.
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

/// Returns one plan for all items, or nothing if tiles cannot do the job. `pairs` says that the
/// source can be read as aligned pairs of floats.
std::optional<TilePlan> plan_tiles(const Request& request, bool pairs, const Gpu& gpu);

/// Whether the request's images can be read as aligned pairs of floats.
bool has_aligned_pairs(const Request& request);

/// Whether tiles beat `gather`. Roughly, a tile must have fewer texels than its outputs have taps.
bool tiles_pay(const Request& request, const TilePlan& plan);

}  // namespace texwarp::detail::cuda
