// One job that is being done in parts, and the ways to size and run them.
#pragma once

#include <cmath>
#include <optional>
#include <span>

#include "plan/tiling/footprint.hpp"
#include "plan/tiling/window.hpp"

namespace texwarp::detail {

/// A job with its image, or with the coefficients of the whole image.
struct Work {
  const Spec& spec;
  const Job& job;
  /// One of the two is null.
  const Array* image;
  const Store* store;
};

struct Tally {
  Index tiles = 0;
  Index bricks = 0;
  /// What the last of them ran.
  std::string ran;
};

/// What work on a window and a part of the output takes, and whether the device can do it.
class Sizing {
 public:
  Sizing(const Work& work, const Place& place);

  /// The largest window for positions that are `span` apart.
  [[nodiscard]] Triple<Index> window(const Triple<double>& span) const;
  [[nodiscard]] bool fits(const Triple<Index>& window, const Triple<Index>& outputs,
                          double field_bytes, double limit) const;
  /// The time to move a window and its outputs, as so many bytes.
  [[nodiscard]] double cost(const Triple<Index>& window, const Triple<Index>& outputs) const;

  /// The bytes for a single output.
  [[nodiscard]] double least() const;
  /// Whether there is room for tiles that are not mostly halo.
  [[nodiscard]] bool is_roomy(double limit) const;

  struct Choice {
    Triple<Index> size{{1, 1, 1}};
    /// Of the whole job.
    double cost = HUGE_VAL;
  };
  /// The tiles that fit and move the least data. `readable` is the job, for the host.
  [[nodiscard]] Choice best_tile(const Job& readable, double limit) const;
  /// Likewise the bricks that so many scattered points are sorted into.
  [[nodiscard]] Choice best_brick(Index points, double limit) const;

 private:
  const Work& work_;
  const Place& place_;
  Footprint footprint_;
  Triple<Index> halo_;
  /// What could be loaded in the time that it takes to start on a part.
  double bytes_a_part_;
};

/// Does the outputs that can be done as tiles, and returns the others.
std::vector<Box> run_tiles(const Work& work, const Job& readable, double limit, const Place& place,
                           Tally& tally);

/// Does any outputs, wherever their positions lie, by sorting them into bricks of the image.
void run_scattered(const Work& work, const Job& readable, std::span<const Box> boxes, double limit,
                   const Place& place, Tally& tally);

}  // namespace texwarp::detail
