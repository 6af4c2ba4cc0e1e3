#include "api/one_call.hpp"
#include "api/scipy_modes.hpp"

namespace texwarp::detail::compat {

void resample_repeating(const ImageView& image, const Transform& transform, const ImageView& output,
                        const Options& options) {
  const Frame frame{image, transform, output};
  resample_frames({&frame, 1}, options, {.repeats = true});
}

void sample_repeating(const ImageView& image, const Points& points, const ImageView& values,
                      const Options& options) {
  sample_points(image, points, values, options, {.repeats = true});
}

}  // namespace texwarp::detail::compat
