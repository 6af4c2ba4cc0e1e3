// Converts ITK's interpolators to a kernel and a boundary. Throws `NoCounterpart` for the others.
#pragma once

#include <itkBSplineInterpolateImageFunction.h>

#include <string>
#include <string_view>
#include <texwarp/itk/type_name.hpp>
#include <texwarp/options.hpp>
#include <type_traits>
#include <utility>

namespace texwarp::detail::itk_bridge {

struct Interpolation {
  Kernel kernel{};
  /// Under `constant` the samples outside are 0, whatever the default pixel value.
  Boundary boundary = Boundary::clamp;

  [[nodiscard]] bool prefiltered() const {
    return kernel.family() == Kernel::Family::bspline && kernel.taps() > 2;
  }
};

template <class T, std::size_t Count>
T find_named(const std::pair<std::string_view, T> (&table)[Count], const std::string& name) {
  for (const auto& [known, value] : table) {
    if (known == name) {
      return value;
    }
  }
  throw NoCounterpart("texwarp has no counterpart of " + name);
}

/// `sinc` has the template arguments `<image, radius, window<radius, ...>, boundary, ...>`.
inline Interpolation convert_sinc(const TypeName& sinc) {
  constexpr std::pair<std::string_view, Window> windows[] = {
      {"itk::Function::LanczosWindowFunction", Window::lanczos},
      {"itk::Function::HammingWindowFunction", Window::hamming},
      {"itk::Function::CosineWindowFunction", Window::cosine},
      {"itk::Function::WelchWindowFunction", Window::welch},
      {"itk::Function::BlackmanWindowFunction", Window::blackman},
  };
  constexpr std::pair<std::string_view, Boundary> boundaries[] = {
      {"itk::ZeroFluxNeumannBoundaryCondition", Boundary::clamp},
      {"itk::ConstantBoundaryCondition", Boundary::constant},
      {"itk::PeriodicBoundaryCondition", Boundary::wrap},
  };
  const TypeName function = parse_type_name(sinc.arguments.at(2));
  const Window window = find_named(windows, function.name);
  const Boundary boundary = find_named(boundaries, parse_type_name(sinc.arguments.at(3)).name);
  const int radius = std::stoi(sinc.arguments.at(1));
  if (radius < 2 || radius > 5 || std::stoi(function.arguments.at(0)) != radius) {
    throw NoCounterpart("the windowed sinc has the radius " + std::to_string(radius) +
                        "; texwarp takes 2 to 5, with a window of the same radius");
  }
  return {Kernel::sinc(window, radius, Normalisation::none), boundary};
}

/// `spline_order` is the order if the interpolator is a B-spline with float or double coefficients,
/// and otherwise -1.
inline Interpolation convert_interpolator(const TypeName& type, int spline_order) {
  if (type.name == "itk::NearestNeighborInterpolateImageFunction") {
    return {Kernel::nearest(), Boundary::clamp};
  }
  if (type.name == "itk::LinearInterpolateImageFunction") {
    return {Kernel::linear(), Boundary::clamp};
  }
  if (type.name == "itk::BSplineInterpolateImageFunction" && spline_order >= 0) {
    return {Kernel::bspline(spline_order), Boundary::mirror};
  }
  if (type.name == "itk::WindowedSincInterpolateImageFunction") {
    return convert_sinc(type);
  }
  throw NoCounterpart("texwarp has no counterpart of the interpolator " + type.name);
}

template <class Image, class Real>
Interpolation convert_interpolator(const itk::InterpolateImageFunction<Image, Real>& interpolator) {
  int order = -1;
  if constexpr (std::is_arithmetic_v<typename Image::PixelType>) {
    using Doubles = itk::BSplineInterpolateImageFunction<Image, Real, double>;
    using Floats = itk::BSplineInterpolateImageFunction<Image, Real, float>;
    if (const auto* doubles = dynamic_cast<const Doubles*>(&interpolator)) {
      order = static_cast<int>(doubles->GetSplineOrder());
    } else if (const auto* floats = dynamic_cast<const Floats*>(&interpolator)) {
      order = static_cast<int>(floats->GetSplineOrder());
    }
  }
  return convert_interpolator(type_name(typeid(interpolator)), order);
}

}  // namespace texwarp::detail::itk_bridge
