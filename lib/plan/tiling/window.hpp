// The window of the image that a tile reads. It is an image of its own with the same boundary:
// wherever a position or its halo passes an edge, the window has that edge too, and the edges that
// were cut are out of reach. So back ends need to know nothing about tiles.
#pragma once

#include <texwarp/detail/region.hpp>

#include "plan/tiling/copies.hpp"
#include "plan/tiling/reach.hpp"

namespace texwarp::detail {

/// The samples on each side of a position that can change its result.
Triple<Index> halo_of(const Spec& spec, const Job& job);

Region region_of(const Spec& spec, const Job& job, const Bounds& positions);

/// The most samples that a region has on axis `a`, for positions that are `span` apart.
Index longest_region(const Spec& spec, const Triple<Index>& halo, int a, double span);

inline Triple<Index> size_of(const Region& region) {
  return {{region[0].size(), region[1].size(), region[2].size()}};
}

/// The spec of an image of another size.
Spec resized(Spec spec, const Triple<Index>& size);

/// The coefficients of a region.
class Window {
 public:
  Window(const Spec& spec, const Job& job, const Array& image, const Region& region,
         const Place& place);

  /// `job` is in the indices of the whole image. Returns what ran.
  [[nodiscard]] std::string run(Job job) const;

 private:
  Context context_;
  Spec spec_;
  Triple<Index> origin_;
  /// The samples, if they lie on both sides of a seam.
  cpu::HostArray gathered_;
  std::shared_ptr<Store> store_;
};

}  // namespace texwarp::detail
