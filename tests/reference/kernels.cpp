#include "reference/kernels.hpp"

#include <cmath>
#include <numbers>

namespace texwarp::reference {
namespace {

using std::numbers::pi;

/// f(x), from f and its derivatives at the value of x.
Jet chain(const Jet& x, double f, double first, double second) {
  return {f, first * x.d[1], second * x.d[1] * x.d[1] + first * x.d[2]};
}

Jet cosine(const Jet& x) {
  const double c = std::cos(x.d[0]);
  return chain(x, c, -std::sin(x.d[0]), -c);
}

/// sin(pi x) / (pi x)
Jet sinc(const Jet& x) {
  const Jet angle = pi * x;
  if (angle.d[0] < 0.1) {
    // The quotient's derivatives cancel near 0. Taylor's series is within 0.1^12 / 13! here.
    Jet sum = 1;
    for (int k = 10; k > 0; k -= 2) {
      sum = 1 - angle * angle * sum / (k * (k + 1));
    }
    return sum;
  }
  const double s = x.d[0] == std::floor(x.d[0]) ? 0 : std::sin(angle.d[0]);
  return chain(angle, s, std::cos(angle.d[0]), -s) / angle;
}

Jet window(Window shape, const Jet& u) {
  switch (shape) {
    case Window::lanczos:
      return sinc(u);
    case Window::hamming:
      return 0.54 + 0.46 * cosine(pi * u);
    case Window::cosine:
      return cosine(pi / 2 * u);
    case Window::welch:
      return 1 - u * u;
    default:
      return 0.42 + 0.5 * cosine(pi * u) + 0.08 * cosine(2 * pi * u);
  }
}

/// Schoenberg: the sum over k of (-1)^k C(n + 1, k) max(0, (n + 1) / 2 - k - x)^n / n!
Jet bspline(int n, const Jet& x) {
  Jet sum;
  double binomial = 1;
  for (int k = 0; k <= n; ++k) {
    Jet base = (n + 1) / 2.0 - k - x;
    if (base.d[0] < 0 || (base.d[0] == 0 && base.d[1] < 0)) {
      break;
    }
    Jet term = binomial;
    for (int factor = 1; factor <= n; ++factor) {
      term = term * base * (1.0 / factor);
    }
    sum = sum + term;
    binomial *= -(n + 1.0 - k) / (k + 1);
  }
  return sum;
}

/// Keys (1981), in factors, so that it is exactly zero at 1 and 2.
Jet keys(double a, const Jet& x) {
  return x.d[0] < 1 ? (x - 1) * ((a + 2) * x * x - x - 1) : a * (x - 1) * (x - 2) * (x - 2);
}

/// Mitchell and Netravali (1988).
Jet mitchell(const Jet& x) {
  constexpr double b = 1.0 / 3;
  constexpr double c = 1.0 / 3;
  if (x.d[0] < 1) {
    return ((12 - 9 * b - 6 * c) * x * x * x + (-18 + 12 * b + 6 * c) * x * x + (6 - 2 * b)) / 6;
  }
  return ((-b - 6 * c) * x * x * x + (6 * b + 30 * c) * x * x + (-12 * b - 48 * c) * x +
          (8 * b + 24 * c)) /
         6;
}

}  // namespace

double support_of(const Kernel& kernel) {
  return kernel.family() == Kernel::Family::label ? 1 : kernel.taps() / 2.0;
}

Jet weight_of(const Kernel& kernel, double distance) {
  const double support = support_of(kernel);
  // At a corner of the kernel, derivatives are those toward larger positions.
  if (distance >= support || distance < -support) {
    return {};
  }
  const Jet x{std::abs(distance), distance < 0 ? -1.0 : 1.0};
  switch (kernel.family()) {
    case Kernel::Family::bspline:
      return bspline(kernel.taps() - 1, x);
    case Kernel::Family::keys:
      return keys(kernel.a(), x);
    case Kernel::Family::mitchell:
      return x.d[0] < support ? mitchell(x) : Jet{};
    case Kernel::Family::sinc:
      return sinc(x) * window(kernel.window(), x / support);
    default:
      return bspline(1, x);
  }
}

}  // namespace texwarp::reference
