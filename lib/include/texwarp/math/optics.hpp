// The closed-form 2-D steps of a chain: lenses and polar coordinates.
#pragma once

#include <texwarp/math/array.hpp>

namespace texwarp::detail {

/// Brown-Conrady with a rational radial term and thin-prism terms:
/// k = k1 k2 p1 p2 k3 k4 k5 k6 s1 s2 s3 s4.
TEXWARP_INLINE Triple<double> through_pinhole(const double* k, double x, double y) {
  const double r2 = x * x + y * y;
  const double radial =
      (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
  return {{x * radial + 2 * k[2] * x * y + k[3] * (r2 + 2 * x * x) + r2 * (k[8] + r2 * k[9]),
           y * radial + 2 * k[3] * x * y + k[2] * (r2 + 2 * y * y) + r2 * (k[10] + r2 * k[11]), 0}};
}

/// Kannala-Brandt: the distorted radius is an odd polynomial in the angle from the axis.
TEXWARP_INLINE Triple<double> through_fisheye(const double* k, double x, double y) {
  const double r = TEXWARP_LIBM(sqrt)(x * x + y * y);
  const double angle = TEXWARP_LIBM(atan)(r);
  const double a2 = angle * angle;
  const double scale =
      r > 0 ? angle / r * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3])))) : 1;
  const double seen = k[4] * x + k[5] * y + k[6] < 0 ? not_a_number<double>() : scale;
  return {{x * seen, y * seen, 0}};
}

constexpr double full_turn = 6.283185307179586477;

TEXWARP_INLINE Triple<double> to_cartesian(double radius, double angle, bool logarithmic) {
  radius = logarithmic ? exp_of(radius) - 1 : radius;
#if defined(__CUDA_ARCH__)
  // sincospi compiles to far less code than sincos, which includes a range reduction for huge
  // angles.
  double sine = 0;
  double cosine = 0;
  sincospi(angle * (2 / full_turn), &sine, &cosine);
  return {{radius * cosine, radius * sine, 0}};
#else
  return {{radius * __builtin_cos(angle), radius * __builtin_sin(angle), 0}};
#endif
}

TEXWARP_INLINE Triple<double> to_polar(double x, double y, bool logarithmic) {
  const double radius = TEXWARP_LIBM(sqrt)(x * x + y * y);
  const double angle = TEXWARP_LIBM(atan2)(y, x);
  return {{logarithmic ? TEXWARP_LIBM(log)(1 + radius) : radius,
           angle < 0 ? angle + full_turn : angle, 0}};
}

}  // namespace texwarp::detail
