// The kernels as functions of a distance, from their textbook formulas.
#pragma once

#include <array>
#include <texwarp/kernel.hpp>

namespace texwarp::reference {

/// A value with its first and second derivatives. Its arithmetic carries them along, so that each
/// formula is written once.
struct Jet {
  std::array<double, 3> d{};

  Jet(double value = 0, double first = 0, double second = 0) : d{value, first, second} {}

  friend Jet operator+(const Jet& a, const Jet& b) {
    return {a.d[0] + b.d[0], a.d[1] + b.d[1], a.d[2] + b.d[2]};
  }
  friend Jet operator-(const Jet& a, const Jet& b) {
    return {a.d[0] - b.d[0], a.d[1] - b.d[1], a.d[2] - b.d[2]};
  }
  friend Jet operator*(const Jet& a, const Jet& b) {
    return {a.d[0] * b.d[0], a.d[1] * b.d[0] + a.d[0] * b.d[1],
            a.d[2] * b.d[0] + 2 * a.d[1] * b.d[1] + a.d[0] * b.d[2]};
  }
  friend Jet operator/(const Jet& a, const Jet& b) {
    const double value = a.d[0] / b.d[0];
    const double first = (a.d[1] - value * b.d[1]) / b.d[0];
    return {value, first, (a.d[2] - 2 * first * b.d[1] - value * b.d[2]) / b.d[0]};
  }
};

inline bool is_nearest(const Kernel& kernel) {
  return kernel.family() == Kernel::Family::bspline && kernel.taps() == 1;
}

inline bool needs_prefilter(const Kernel& kernel) {
  return kernel.family() == Kernel::Family::bspline && kernel.taps() > 2;
}

/// The kernel is zero from this distance on.
double support_of(const Kernel& kernel);

/// The weight, before any normalisation, of a sample that lies `distance` before the position.
/// That of `label` is the linear one. Not for `nearest`.
Jet weight_of(const Kernel& kernel, double distance);

}  // namespace texwarp::reference
