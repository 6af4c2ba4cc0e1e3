// Chooses the sizes of tiles and bricks, by rehearsing the job on windows of various sizes.
#pragma once

#include "plan/planner.hpp"
#include "plan/tiling/region.hpp"

namespace texwarp::detail {

class Sizing {
 public:
  Sizing(const Request& request, const Queue& queue);

  /// The largest window for positions that are `span` apart.
  [[nodiscard]] Triple<Index> window(const Triple<double>& span) const;
  /// What so many outputs from such a window take, without their fields. Infinite if no path can.
  [[nodiscard]] double bytes(const Triple<Index>& window, const Triple<Index>& outputs) const;
  /// The time to move a window and its outputs, as so many bytes.
  [[nodiscard]] double cost(const Triple<Index>& window, const Triple<Index>& outputs) const;

  /// Whether there is room for tiles that are not mostly halo.
  [[nodiscard]] bool is_roomy(double limit) const;
  /// Of the fields that the back end must be given copies of.
  [[nodiscard]] double field_bytes() const { return field_bytes_; }

  struct Choice {
    Triple<Index> size{{1, 1, 1}};
    Triple<Index> window{{1, 1, 1}};
    /// Of the whole job.
    double cost = HUGE_VAL;
  };
  /// The tiles that fit and move the least data. `readable` is the request, for the host.
  [[nodiscard]] Choice best_tile(const Request& readable, double limit) const;
  /// Likewise the bricks that so many scattered points are sorted into.
  [[nodiscard]] Choice best_brick(Index points, double limit) const;

 private:
  /// The request, with a single entry of each field.
  Request model_;
  const Queue& queue_;
  Triple<Index> halo_;
  double field_bytes_ = 0;
  /// What could be loaded in the time that it takes to start on a part.
  double bytes_a_part_;
};

}  // namespace texwarp::detail
