// Translates OpenCV's interpolation flags and border modes to texwarp's options.
#pragma once

#include <texwarp/detail/cv_call.hpp>

namespace texwarp::detail::compat {

/// How `nearest` rounds a coordinate that lies halfway between two pixels.
enum class Ties { up, to_even };

/// The size of `image`, which must be 2-D and not empty.
Extent extent_of(const ImageView& image);

/// Rounds as `cvRound` does. Throws, naming `what`, unless the result is from 1 to 2^31 - 1.
Index rounded_length(double length, const char* what);

/// Throws unless the interpolation and the border mode of `settings` are valid for a warp.
void check_warp_flags(const Settings& settings);

/// Makes a position that is not finite, or is past 2^31, give a pixel of the image. This is for
/// transforms that are not affine, which can produce such positions.
void bound_positions(Call& call);

/// The output's size in bytes, as a double so that it cannot overflow.
double bytes_of_output(const ImageView& image, Extent size);

[[noreturn]] void refuse_output(const ImageView& image, Extent size);

/// Starts a call with the kernel and options of `settings`, the identity transform and the boundary
/// `clamp`. An empty `size` means that of the image.
Call call_with_kernel(const ImageView& image, Extent size, const Settings& settings);

/// Describes a call that samples `image` at the points of `transform`, as `cv::remap` would.
Call call_at_points(const ImageView& image, Transform transform, Extent size,
                    const Settings& settings, Ties ties);

}  // namespace texwarp::detail::compat
