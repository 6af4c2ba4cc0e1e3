#include "core/sampler_value.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>

#include "core/fail.hpp"

namespace texwarp::detail {
namespace {

SamplerForm form_of(const Spec& spec) {
  if (spec.antialias && spec.method == Method::spline) {
    return {spec.method, spec.domain.rank, 0, false, true};
  }
  const bool sinc = std::ranges::count(spec.kernel, Kernel::Family::sinc, &Kernel::family) > 0;
  return {spec.method, spec.domain.rank, spec.width, sinc};
}

std::string cpp_name(ElementType type) {
  constexpr const char* names[] = {
      "unsigned char",      "signed char", "unsigned short", "short", "unsigned", "int",
      "unsigned long long", "long long",   "texwarp::Half",  "float", "double"};
  return names[static_cast<int>(type)];
}

/// Rounds `x` to a float, in the direction of `toward`.
float rounded_toward(double x, float toward) {
  const auto nearest = static_cast<float>(x);
  return (toward > x ? nearest < x : nearest > x) ? std::nextafter(nearest, toward) : nearest;
}

template <class Object>
void append(std::vector<std::byte>& bytes, std::span<Object> objects) {
  std::ranges::copy(std::as_bytes(objects), std::back_inserter(bytes));
}

template <class T>
std::vector<std::byte> spline_bytes(const Spec& spec, const cuda::Texels& texels,
                                    const void* resident) {
  const Triple<AxisKernel<T>> kernels = polynomials_of<T>(spec);
  const auto used = std::span(spec.kernel).first(spec.domain.rank);
  SplineHead head{.resident = resident,
                  .texels = texels,
                  .shift = static_cast<float>(kernels[0].shift),
                  .clip = spec.clip,
                  .one_kernel = std::ranges::count(used, used[0]) == spec.domain.rank};
  for (int a = 0; a < spec.domain.rank; ++a) {
    const QuickAxis quick = quick_axis(spec.domain, a, kernels[a], spec.width);
    head.low[a] = rounded_toward(quick.range.low, HUGE_VALF);
    head.high[a] = rounded_toward(quick.range.high, -HUGE_VALF);
    head.to_first[a] = quick.to_first;
  }
  std::vector<std::byte> bytes;
  append(bytes, std::span(&head, 1));
  for (int d = 0; d <= carried_degree<T>(spec.width, form_of(spec).sinc); ++d) {
    append(bytes, std::span(kernels[0].power[d]).first(spec.width));
  }
  return bytes;
}

}  // namespace

std::string sampler_type_name(const SamplerForm& form, ElementType value) {
  constexpr const char* families[] = {"Polynomial", "Nearest", "Label", "Gaussian", "MultiLabel"};
  if (form.antialias) {
    return "texwarp::AntialiasSampler<" + std::to_string(form.rank) + ", " + cpp_name(value) + ">";
  }
  std::string name = std::string("texwarp::") +
                     (form.sinc ? "Sinc" : families[static_cast<int>(form.method)]) + "Sampler<" +
                     std::to_string(form.rank) + ", ";
  if (form.method == Method::spline) {
    name += std::to_string(form.sinc ? form.width / 2 : form.width) + ", ";
  }
  return name + cpp_name(value) + ">";
}

std::string sampler_type_for(const Spec& spec) {
  if (spec.argmax) {
    refuse("a sampler gives one channel at one point, so it cannot follow argmax");
  }
  return sampler_type_name(form_of(spec),
                           spec.method == Method::spline ? spec.compute_type : spec.image_type);
}

std::vector<std::byte> sampler_bytes(const Spec& spec, const cuda::Texels& texels,
                                     const void* resident) {
  if (spec.method == Method::spline && !spec.antialias) {
    return spec.is_wide() ? spline_bytes<double>(spec, texels, resident)
                          : spline_bytes<float>(spec, texels, resident);
  }
  const ImageState state{resident, 0};
  std::vector<std::byte> bytes;
  append(bytes, std::span(&state, 1));
  return bytes;
}

}  // namespace texwarp::detail
