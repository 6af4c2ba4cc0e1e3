// From OpenCV's interpolation flags and border modes to options.
#pragma once

#include <texwarp/detail/cv_call.hpp>

namespace texwarp::detail::compat {

/// Where `nearest` takes a coordinate that lies halfway between two pixels.
enum class Ties { up, to_even };

/// The size of `image`, which must be 2-D and not empty.
Extent extent_of(const ImageView& image);

/// Rounds as `cvRound` does. Throws, naming `what`, unless the result is the length of an axis.
Index rounded_length(double length, const char* what);

/// Throws unless the warps know the interpolation and the border of `settings`.
void check_warp_flags(const Settings& settings);

/// For a transform that can send a pixel anywhere, or nowhere.
void bound_positions(Call& call);

/// In double, which cannot overflow.
double bytes_of_output(const ImageView& image, Extent size);

[[noreturn]] void refuse_output(const ImageView& image, Extent size);

/// A call without a transform, that continues the image by its edge.
Call call_with_kernel(const ImageView& image, Extent size, const Settings& settings);

/// As `cv::remap` would sample `image` at the points of `transform`.
Call call_at_points(const ImageView& image, Transform transform, Extent size,
                    const Settings& settings, Ties ties);

}  // namespace texwarp::detail::compat
