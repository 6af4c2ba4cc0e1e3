#include <texwarp/detail/region.hpp>
#include <texwarp/detail/scipy_modes.hpp>

#include "api/call.hpp"
#include "api/jobs.hpp"
#include "core/affine_map.hpp"
#include "plan/placement.hpp"
#include "plan/tiling/window.hpp"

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
  const Spec spec = make_spec({image.size, 1, type, {}}, type, options, Use::one_grid);
  Job job = grid_plan(spec, point_to_index(image, "image"), transform, output);
  check_reachable(Device::cpu(), arrays_of(job));
  if (ends == Ends::repeat) {
    make_repeat(job, spec.domain);
  }
  const int threads = make_context(options).threads;
  return region_of(spec, job, reach_of(job, spec.domain, {{}, job.output.size}, threads).positions);
}

}  // namespace

Region compat::input_region_repeating(const Geometry& image, const Transform& transform,
                                      const Geometry& output, const Options& options,
                                      ElementType computed_in) {
  return guarded(
      [&] { return plan_region(image, transform, output, options, computed_in, Ends::repeat); });
}

Region input_region(const Geometry& image, const Transform& transform, const Geometry& output,
                    const Options& options, ElementType computed_in) {
  return guarded([&] {
    return plan_region(image, transform, output, options, computed_in, Ends::continue_on);
  });
}

}  // namespace texwarp::detail
