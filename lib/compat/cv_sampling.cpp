#include "compat/cv_sampling.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "api/one_call.hpp"
#include "core/arrays.hpp"
#include "core/fail.hpp"
#include "cuda/backend.hpp"

namespace texwarp::detail::compat {
namespace {

/// OpenCV decides what is inside after rounding coordinates to 1/32 pixel.
constexpr double half_a_step = 1.0 / 64;

/// Past this a coordinate is taken for "no pixel", as it overflows OpenCV's ints.
constexpr double farthest = 0x1p31;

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

template <class T>
double saturated_to(double value) {
  using Limits = std::numeric_limits<T>;
  return std::isnan(value)
             ? 0
             : std::clamp<double>(std::nearbyint(value), Limits::min(), Limits::max());
}

/// OpenCV makes a pixel of the border value before it blends it.
double as_pixel(double value, ElementType type) {
  switch (type) {
    case ElementType::uint8:
      return saturated_to<std::uint8_t>(value);
    case ElementType::int8:
      return saturated_to<std::int8_t>(value);
    case ElementType::uint16:
      return saturated_to<std::uint16_t>(value);
    case ElementType::int16:
      return saturated_to<std::int16_t>(value);
    case ElementType::int32:
      return saturated_to<std::int32_t>(value);
    default:
      return value;
  }
}

void fill_border(Plan& plan, const std::array<double, 4>& value) {
  plan.options.boundary = Boundary::constant;
  std::vector<double>& fill = plan.options.fill.values;
  fill.resize(std::max<Index>(plan.image.channels, 1));
  for (std::size_t c = 0; c < fill.size(); ++c) {
    fill[c] = as_pixel(value[c % value.size()], plan.image.type);
  }
}

void keep_border(Plan& plan, int release) {
  plan.options.outside = Outside::keep;
  const Kernel& kernel = plan.options.kernel[0];
  if (kernel == Kernel::nearest() || kernel == Kernel::label()) {
    return;
  }
  // The cell's first corner must be a pixel; for linear before 4.8, its last corner too. Repeating
  // the edge equals OpenCV's renormalising of the linear weights that are left.
  const bool linear = kernel == Kernel::linear();
  plan.options.boundary = linear ? Boundary::clamp : Boundary::mirror;
  const double margin = half_a_step + (linear && release < 408 ? 1 : 0);
  plan.inside = {-half_a_step, static_cast<double>(plan.image.size()[0]) - margin, -half_a_step,
                 static_cast<double>(plan.image.size()[1]) - margin};
}

/// For a transform that can send a pixel anywhere, or nowhere.
void bound_positions(Plan& plan) {
  plan.options.outside = Outside::nearest;
  plan.inside = {-farthest, farthest, -farthest, farthest};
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

Conventions conventions_of(const Plan& plan) {
  Conventions conventions{.area = plan.area};
  if (const auto& box = plan.inside) {
    conventions.inside = {
        {{(*box)[0], (*box)[1]}, {(*box)[2], (*box)[3]}, inside_of(1, Outside::extend)}};
  }
  conventions.always_a_sample = plan.options.outside == Outside::nearest;
  return conventions;
}

Frame frame_of(const Plan& plan, const ImageView& output) {
  if (output.size() != plan.size || output.type != plan.image.type) {
    reject("dst is ", output.size(), ' ', name(output.type), " but must be ", plan.size, ' ',
           name(plan.image.type));
  }
  return {plan.image, plan.transform, output};
}

bool share_options(const Plan& a, const Plan& b) {
  const auto same = [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); };
  return a.inside == b.inside && a.area == b.area && a.options.outside == b.options.outside &&
         a.options.device == b.options.device &&
         std::ranges::equal(a.options.fill.values, b.options.fill.values, same);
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

Plan plan_with_kernel(const ImageView& image, Extent size, const Sampling& sampling) {
  const opencv::Extras& extras = sampling.extras;
  const Extent own = extent_of(image);
  size = size.empty() ? own : size;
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
    keep_border(plan, sampling.release);
  } else {
    continue_border(plan, sampling.border);
  }
  return plan;
}

void run(const Plan& plan, const ImageView& output) {
  Frame frame = frame_of(plan, output);
  // Like OpenCV, a call in place reads a copy. That keeps it on the library's quickest path.
  std::optional<ResidentCopy> copy;
  if (overlap(input_array(frame.image, "src"), input_array(output, "dst")) &&
      cuda::memory_of(output.data).device < 0) {
    frame.image = copy.emplace(frame.image, Device::cpu()).view();
  }
  resample_frames({&frame, 1}, plan.options, conventions_of(plan));
}

void run(const std::vector<Plan>& plans, const std::vector<ImageView>& outputs) {
  if (plans.size() != outputs.size()) {
    reject("a batch of ", plans.size(), " frames has ", outputs.size(), " outputs");
  }
  // Affine frames can share a launch with perspective ones only under the same outside rule.
  std::vector<Plan> alike = plans;
  const auto rule = [](const Plan& plan) { return plan.options.outside; };
  if (std::ranges::count(alike, Outside::nearest, rule) > 0) {
    std::ranges::for_each(alike, bound_positions);
  }
  std::vector<Frame> frames;
  frames.reserve(alike.size());
  for (std::size_t i = 0; i < alike.size(); ++i) {
    frames.push_back(frame_of(alike[i], outputs[i]));
  }
  for (std::size_t first = 0, end = 0; first < alike.size(); first = end) {
    do {
      ++end;
    } while (end < alike.size() && share_options(alike[first], alike[end]));
    resample_frames(std::span(frames).subspan(first, end - first), alike[first].options,
                    conventions_of(alike[first]));
  }
}

}  // namespace texwarp::detail::compat
