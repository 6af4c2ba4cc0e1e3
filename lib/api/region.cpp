#include <texwarp/detail/region.hpp>

#include "api/inquiries.hpp"
#include "api/scipy_modes.hpp"
#include "core/affine_map.hpp"
#include "core/guarded.hpp"
#include "core/shrink.hpp"
#include "plan/arguments.hpp"
#include "plan/placement.hpp"
#include "plan/tiling/region.hpp"

namespace texwarp::detail {
namespace {

enum class Ends { continue_on, repeat };

Region plan_region(const Geometry& image, const Transform& transform, const Geometry& output,
                   Options options, ElementType type, Ends ends) {
  if (type != ElementType::float32 && type != ElementType::float64) {
    reject("computed_in is ", name(type), "; it must be float32 or float64");
  }
  if (image.size.rank() == 0 || output.size.rank() == 0 || output.size.count() == 0) {
    reject("a region needs an image and an output, not the sizes ", image.size, " and ",
           output.size);
  }
  options.fill = 0;
  Request request{.spec = make_spec({image.size, 1, type, {}}, type, options)};
  const ChainEnds chain = ends_of(output, point_to_index(image, "image"), image.size.rank());
  differs_by_item(transform, 1);
  // The two arrays have no channels and so no data; only their sizes are used.
  request.source.array.size = {{image.size[0], image.size[1], image.size[2]}};
  add_item(request, request.image(), {.size = chain.grid}, transform, 0, chain);
  close_batch(request);
  for (const Array& array : arrays_of(request)) {
    check_reachable(Device::cpu(), array);
  }
  if (ends == Ends::repeat) {
    make_repeat(request);
  }
  Bounds positions = reach_of(request, {{}, chain.grid}, threads_of(options)).positions;
  if (!request.pyramid.empty()) {
    // A local low-pass may read an area of any size around a position.
    std::ranges::fill(positions.at, Interval{-HUGE_VAL, HUGE_VAL});
  }
  return region_of(request, positions);
}

}  // namespace

Region compat::input_region_repeating(const Geometry& image, const Transform& transform,
                                      const Geometry& output, const Options& options,
                                      ElementType computed_in) {
  return guarded(
      [&] { return plan_region(image, transform, output, options, computed_in, Ends::repeat); });
}

double shrink_factor(const Geometry& image, const Transform& transform, const Geometry& output) {
  const int rank = image.size.rank();
  const ChainEnds ends = ends_of(output, point_to_index(image, "image"), rank);
  std::vector<MapStep> steps;
  const AffineMap first = lower_chain(transform, 0, ends, steps);
  const std::optional<AffineMap> affine = affine_part(first, steps);
  const std::optional<AffineMap> inverse = affine ? invert(restrict_to(*affine, rank)) : affine;
  Domain domain{rank};
  for (int a = 0; a < max_rank; ++a) {
    domain.inside[a] = inside_of(a < rank ? image.size[a] : 1, Outside::fill);
  }
  double factor = uneven_shrink(first, steps, ends.grid, domain);
  for (int a = 0; inverse && a < rank; ++a) {
    factor = std::max(factor, image.size[a] > 1 ? samples_a_step(*inverse, a) : 1);
  }
  return factor;
}

Region input_region(const Geometry& image, const Transform& transform, const Geometry& output,
                    const Options& options, ElementType computed_in) {
  return guarded([&] {
    return plan_region(image, transform, output, options, computed_in, Ends::continue_on);
  });
}

}  // namespace texwarp::detail
