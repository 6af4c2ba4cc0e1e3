#include "compat/opencv/settings.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <texwarp/detail/environment.hpp>
#include <texwarp/math/convert.hpp>

#include "core/fail.hpp"

namespace texwarp::detail::compat {
namespace {

/// OpenCV decides what is inside after rounding coordinates to 1/32 pixel. This is half of that.
constexpr double half_a_step = 1.0 / 64;

/// A coordinate past this overflows OpenCV's ints, and is treated as invalid.
constexpr double farthest = 0x1p31;

/// The limit on an output's size. No machine addresses more, and `cv::Mat` does not check its byte
/// count for overflow.
constexpr double most_bytes = 0x1p48;

Kernel kernel_of(const Settings& settings) {
  if (settings.extras.kernel) {
    return *settings.extras.kernel;
  }
  switch (settings.flags & inter_mask) {
    case inter_nearest:
    case inter_nearest_exact:
      return Kernel::nearest();
    case inter_cubic:
      return Kernel::keys(-0.75);
    case inter_lanczos4:
      return Kernel::lanczos(4);
    default:
      return Kernel::linear();
  }
}

/// OpenCV rounds and saturates the border value to the pixel type before it interpolates with it.
double as_pixel(double value, ElementType type) {
  return with_element(type, [value]<class Traits>(Traits) {
    if constexpr (Traits::is_integer) {
      using Limits = std::numeric_limits<typename Traits::Type>;
      return std::isnan(value)
                 ? 0
                 : std::clamp<double>(std::nearbyint(value), Limits::min(), Limits::max());
    } else {
      return value;
    }
  });
}

void fill_border(Call& call, const std::array<double, 4>& value) {
  call.options.boundary = Boundary::constant;
  std::vector<double>& fill = call.options.fill.values;
  fill.resize(std::max<Index>(call.image.channels, 1));
  for (std::size_t c = 0; c < fill.size(); ++c) {
    fill[c] = as_pixel(value[c % value.size()], call.image.type);
  }
}

/// Under BORDER_TRANSPARENT, OpenCV 5 uses the output pixel's old value for the taps outside the
/// image. It does so for the cubic kernel, and for the linear one with the types of pixel and map
/// below, for which it has its own code.
bool blends_rim(const Call& call, const Settings& settings) {
  using enum ElementType;
  const ImageView& image = call.image;
  const Kernel& kernel = call.options.kernel[0];
  const bool has_new_linear =
      (image.type == uint8 || image.type == uint16 || image.type == float32) &&
      (image.channels == 1 || image.channels == 3 || image.channels == 4) && !settings.fixed_point;
  return settings.release >= 500 && !call.options.antialias &&
         (kernel == Kernel::keys() || (kernel == Kernel::linear() && has_new_linear));
}

void keep_border(Call& call, const Settings& settings) {
  call.options.outside = Outside::keep;
  const Kernel& kernel = call.options.kernel[0];
  if (kernel == Kernel::nearest() || kernel.family() == Kernel::Family::label) {
    return;
  }
  if (blends_rim(call, settings)) {
    const double radius = kernel.taps() / 2.0;
    call.blends_rim = true;
    call.options.boundary = Boundary::constant;
    call.inside = {radius - 1, static_cast<double>(call.image.size()[0]) - radius, radius - 1,
                   static_cast<double>(call.image.size()[1]) - radius};
    return;
  }
  // OpenCV writes an output only if the top left corner of its cell is a pixel of the image. For
  // linear before 4.8, the bottom right corner must be one too. OpenCV renormalises the linear
  // weights of the taps that are inside, which equals repeating the edge.
  const bool linear = kernel == Kernel::linear();
  call.options.boundary = linear ? Boundary::clamp : Boundary::mirror;
  const double margin = half_a_step + (linear && settings.release < 408 ? 1 : 0);
  call.inside = {-half_a_step, static_cast<double>(call.image.size()[0]) - margin, -half_a_step,
                 static_cast<double>(call.image.size()[1]) - margin};
}

void continue_border(Call& call, int border) {
  constexpr Boundary boundaries[] = {Boundary::constant, Boundary::clamp, Boundary::reflect,
                                     Boundary::wrap, Boundary::mirror};
  call.options.boundary = boundaries[border];
  const auto is_affine = [](const Step& step) { return std::holds_alternative<Affine>(step); };
  if (!std::ranges::all_of(steps_of(call.transform), is_affine)) {
    bound_positions(call);
  }
}

}  // namespace

Extent extent_of(const ImageView& image) {
  if (image.rank() != 2 || image.size().count() == 0) {
    reject("src has size ", image.size(), "; it must be 2-D and not empty");
  }
  return {image.size()[0], image.size()[1]};
}

Index rounded_length(double length, const char* what) {
  const double whole = std::nearbyint(length);
  if (!(whole >= 1 && whole <= std::numeric_limits<int>::max())) {
    reject(what, " gives an output of ", length, " pixels on one axis; it must be 1 to 2^31 - 1");
  }
  return static_cast<Index>(whole);
}

void bound_positions(Call& call) {
  call.options.outside = Outside::nearest;
  call.inside = {-farthest, farthest, -farthest, farthest};
}

void check_warp_flags(const Settings& settings) {
  if ((settings.flags & inter_mask) > inter_lanczos4) {
    reject("interpolation ", settings.flags & inter_mask, " is not one of INTER_NEAREST, ",
           "INTER_LINEAR, INTER_CUBIC, INTER_AREA and INTER_LANCZOS4");
  }
  if (settings.border < border_constant || settings.border > border_transparent) {
    reject("borderMode ", settings.border, " is not one of BORDER_CONSTANT, BORDER_REPLICATE, ",
           "BORDER_REFLECT, BORDER_WRAP, BORDER_REFLECT_101 and BORDER_TRANSPARENT");
  }
}

double bytes_of_output(const ImageView& image, Extent size) {
  return static_cast<double>(size.width) * static_cast<double>(size.height) *
         static_cast<double>(image.channels) * static_cast<double>(size_of(image.type));
}

void refuse_output(const ImageView& image, Extent size) {
  fail(ErrorCode::out_of_memory, "no room for a dst of ", size.width, " x ", size.height,
       " pixels, which needs ", bytes_of_output(image, size), " bytes");
}

void check_room_for(const Call& call) {
  const Extent size{call.size[0], call.size[1]};
  if (bytes_of_output(call.image, size) > static_cast<double>(host_memory_limit())) {
    refuse_output(call.image, size);
  }
}

Call call_with_kernel(const ImageView& image, Extent size, const Settings& settings) {
  const opencv::Extras& extras = settings.extras;
  const Extent own = extent_of(image);
  size = size.empty() ? own : size;
  if (bytes_of_output(image, size) > most_bytes) {
    refuse_output(image, size);
  }
  return {.image = image,
          .size = {size.width, size.height},
          .options = {.kernel = kernel_of(settings),
                      .boundary = Boundary::clamp,
                      .precision = extras.precision,
                      .device = extras.device,
                      .antialias = extras.antialias,
                      .threads = extras.threads,
                      .stream = extras.stream}};
}

Call call_at_points(const ImageView& image, Transform transform, Extent size,
                    const Settings& settings, Ties ties) {
  check_warp_flags(settings);
  Call call = call_with_kernel(image, size, settings);
  call.transform = std::move(transform);
  if (ties == Ties::to_even && call.options.kernel[0] == Kernel::nearest()) {
    call.transform.append(RoundToEven{});
  }
  if (settings.border == border_constant) {
    fill_border(call, settings.border_value);
  } else if (settings.border == border_transparent) {
    keep_border(call, settings);
  } else {
    continue_border(call, settings.border);
  }
  return call;
}

}  // namespace texwarp::detail::compat
