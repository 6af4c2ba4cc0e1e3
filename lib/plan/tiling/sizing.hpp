// Chooses the sizes of tiles and bricks. It measures the memory for each candidate size with a
// rehearsal (a dry run) of the job on a window of that size.
#pragma once

#include "plan/planner.hpp"
#include "plan/tiling/region.hpp"

namespace texwarp::detail {

class Sizing {
 public:
  Sizing(const Request& request, const Queue& queue);

  /// The largest window for positions that are `span` apart.
  [[nodiscard]] Triple<Index> window(const Triple<double>& span) const;
  /// The memory needed to compute `outputs` from a window of this size, not counting fields.
  /// Infinite if no path can do it.
  [[nodiscard]] double bytes(const Triple<Index>& window, const Triple<Index>& outputs) const;
  /// The time to copy a window and its outputs, expressed as an equivalent number of bytes.
  [[nodiscard]] double cost(const Triple<Index>& window, const Triple<Index>& outputs) const;

  /// Whether there is room for tiles that are not mostly halo.
  [[nodiscard]] bool is_roomy(double limit) const;
  /// The total size of the fields that must be copied to the back end.
  [[nodiscard]] double field_bytes() const { return field_bytes_; }

  struct Choice {
    Triple<Index> size{{1, 1, 1}};
    Triple<Index> window{{1, 1, 1}};
    /// The sum of `Sizing::cost` over all parts of the job.
    double cost = HUGE_VAL;
  };
  /// The tile size that fits in `limit` bytes and copies the least data. `readable` is the request
  /// with its fields on the host.
  [[nodiscard]] Choice best_tile(const Request& readable, double limit) const;
  /// The same for the bricks into which `points` scattered points are sorted.
  [[nodiscard]] Choice best_brick(Index points, double limit) const;

 private:
  /// The request with each field cropped to one entry, for rehearsals.
  Request model_;
  const Queue& queue_;
  Triple<Index> halo_;
  double field_bytes_ = 0;
  /// The fixed cost of starting a tile or brick, as the bytes that could be copied in that time.
  double bytes_a_part_;
};

}  // namespace texwarp::detail
