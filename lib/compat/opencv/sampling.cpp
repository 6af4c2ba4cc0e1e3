#include "compat/opencv/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <texwarp/detail/environment.hpp>
#include <texwarp/math/convert.hpp>

#include "core/fail.hpp"

namespace texwarp::detail::compat {
namespace {

/// OpenCV decides what is inside after rounding coordinates to 1/32 pixel.
constexpr double half_a_step = 1.0 / 64;

/// Past this a coordinate is taken for "no pixel", as it overflows OpenCV's ints.
constexpr double farthest = 0x1p31;

/// No machine addresses more, and `cv::Mat` lets a count of bytes wrap around.
constexpr double most_bytes = 0x1p48;

Kernel kernel_of(const Sampling& sampling) {
  if (sampling.extras.kernel) {
    return *sampling.extras.kernel;
  }
  switch (sampling.flags & inter_mask) {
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

/// OpenCV makes a pixel of the border value before it blends it.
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

void fill_border(Plan& plan, const std::array<double, 4>& value) {
  plan.options.boundary = Boundary::constant;
  std::vector<double>& fill = plan.options.fill.values;
  fill.resize(std::max<Index>(plan.image.channels, 1));
  for (std::size_t c = 0; c < fill.size(); ++c) {
    fill[c] = as_pixel(value[c % value.size()], plan.image.type);
  }
}

/// OpenCV 5 takes the output pixel for the border value in its cubic kernel, and in its linear one
/// for the types of pixel and map that it has new code for.
bool blends_rim(const Plan& plan, const Sampling& sampling) {
  using enum ElementType;
  const ImageView& image = plan.image;
  const Kernel& kernel = plan.options.kernel[0];
  const bool has_new_linear =
      (image.type == uint8 || image.type == uint16 || image.type == float32) &&
      (image.channels == 1 || image.channels == 3 || image.channels == 4) && !sampling.fixed_point;
  return sampling.release >= 500 && !plan.options.antialias &&
         (kernel == Kernel::keys() || (kernel == Kernel::linear() && has_new_linear));
}

void keep_border(Plan& plan, const Sampling& sampling) {
  plan.options.outside = Outside::keep;
  const Kernel& kernel = plan.options.kernel[0];
  if (kernel == Kernel::nearest() || kernel.family() == Kernel::Family::label) {
    return;
  }
  if (blends_rim(plan, sampling)) {
    const double radius = kernel.taps() / 2.0;
    plan.blends_rim = true;
    plan.options.boundary = Boundary::constant;
    plan.inside = {radius - 1, static_cast<double>(plan.image.size()[0]) - radius, radius - 1,
                   static_cast<double>(plan.image.size()[1]) - radius};
    return;
  }
  // The cell's first corner must be a pixel; for linear before 4.8, its last corner too. Repeating
  // the edge equals OpenCV's renormalising of the linear weights that are left.
  const bool linear = kernel == Kernel::linear();
  plan.options.boundary = linear ? Boundary::clamp : Boundary::mirror;
  const double margin = half_a_step + (linear && sampling.release < 408 ? 1 : 0);
  plan.inside = {-half_a_step, static_cast<double>(plan.image.size()[0]) - margin, -half_a_step,
                 static_cast<double>(plan.image.size()[1]) - margin};
}

void continue_border(Plan& plan, int border) {
  constexpr Boundary boundaries[] = {Boundary::constant, Boundary::clamp, Boundary::reflect,
                                     Boundary::wrap, Boundary::mirror};
  plan.options.boundary = boundaries[border];
  const auto is_affine = [](const Step& step) { return std::holds_alternative<Affine>(step); };
  if (!std::ranges::all_of(steps_of(plan.transform), is_affine)) {
    bound_positions(plan);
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

void bound_positions(Plan& plan) {
  plan.options.outside = Outside::nearest;
  plan.inside = {-farthest, farthest, -farthest, farthest};
}

void check_warp_flags(const Sampling& sampling) {
  if ((sampling.flags & inter_mask) > inter_lanczos4) {
    reject("interpolation ", sampling.flags & inter_mask, " is not one of INTER_NEAREST, ",
           "INTER_LINEAR, INTER_CUBIC, INTER_AREA and INTER_LANCZOS4");
  }
  if (sampling.border < border_constant || sampling.border > border_transparent) {
    reject("borderMode ", sampling.border, " is not one of BORDER_CONSTANT, BORDER_REPLICATE, ",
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

void check_room_for(const Plan& plan) {
  const Extent size{plan.size[0], plan.size[1]};
  if (bytes_of_output(plan.image, size) > static_cast<double>(host_memory_limit())) {
    refuse_output(plan.image, size);
  }
}

Plan plan_with_kernel(const ImageView& image, Extent size, const Sampling& sampling) {
  const opencv::Extras& extras = sampling.extras;
  const Extent own = extent_of(image);
  size = size.empty() ? own : size;
  if (bytes_of_output(image, size) > most_bytes) {
    refuse_output(image, size);
  }
  return {.image = image,
          .size = {size.width, size.height},
          .options = {.kernel = kernel_of(sampling),
                      .boundary = Boundary::clamp,
                      .precision = extras.precision,
                      .device = extras.device,
                      .antialias = extras.antialias,
                      .threads = extras.threads,
                      .stream = extras.stream}};
}

Plan plan_sampling(const ImageView& image, Transform transform, Extent size,
                   const Sampling& sampling, Ties ties) {
  check_warp_flags(sampling);
  Plan plan = plan_with_kernel(image, size, sampling);
  plan.transform = std::move(transform);
  if (ties == Ties::to_even && plan.options.kernel[0] == Kernel::nearest()) {
    plan.transform.append(RoundToEven{});
  }
  if (sampling.border == border_constant) {
    fill_border(plan, sampling.border_value);
  } else if (sampling.border == border_transparent) {
    keep_border(plan, sampling);
  } else {
    continue_border(plan, sampling.border);
  }
  return plan;
}

}  // namespace texwarp::detail::compat
