#include "core/kernel_data.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>
#include <tuple>

namespace texwarp::detail {
namespace {

using Real = long double;
constexpr Real pi = std::numbers::pi_v<Real>;

/// The centred B-spline of order 1 or more, by the Cox-de Boor recursion.
Real bspline(int order, Real x) {  // NOLINT(misc-no-recursion): at most 5 deep
  if (order == 1) {
    return std::max<Real>(0, 1 - std::abs(x));
  }
  const Real radius = (order + 1) / 2.0L;
  return ((radius + x) * bspline(order - 1, x + 0.5L) +
          (radius - x) * bspline(order - 1, x - 0.5L)) /
         order;
}

/// Mitchell and Netravali's family. Keys' kernel is b = 0, c = -a.
Real bc_cubic(Real b, Real c, Real x) {
  x = std::abs(x);
  if (x < 1) {
    return (((12 - 9 * b - 6 * c) * x + (12 * b + 6 * c - 18)) * x * x + (6 - 2 * b)) / 6;
  }
  return x < 2 ? (2 - x) * (2 - x) * (b * (2 - x) / 6 + c * (1 - x)) : 0;
}

Real sinc(Real x) {
  if (x == std::round(x)) {
    return x == 0 ? 1 : 0;
  }
  return std::sin(pi * x) / (pi * x);
}

Real window(Window shape, Real u) {
  switch (shape) {
    case Window::hamming:
      return 0.54L + 0.46L * std::cos(pi * u);
    case Window::cosine:
      return std::cos(pi * u / 2);
    case Window::welch:
      return 1 - u * u;
    case Window::blackman:
      return 0.42L + 0.5L * std::cos(pi * u) + 0.08L * std::cos(2 * pi * u);
    default:
      return sinc(u);
  }
}

/// `x` is within the kernel's support.
Real evaluate(const Kernel& kernel, Real x) {
  switch (kernel.family()) {
    case Kernel::Family::keys:
      return bc_cubic(0, -kernel.a(), x);
    case Kernel::Family::mitchell:
      return bc_cubic(1 / 3.0L, 1 / 3.0L, x);
    case Kernel::Family::sinc:
      return sinc(x) * window(kernel.window(), 2 * x / kernel.taps());
    default:
      return kernel.taps() == 1 ? 1 : bspline(kernel.taps() - 1, x);
  }
}

using Powers = std::array<Real, max_degree<double> + 1>;

/// The polynomial through (nodes[i], values[i]), by Newton's divided differences.
Powers interpolate(const Powers& nodes, Powers values, int degree) {
  for (int level = 1; level <= degree; ++level) {
    for (int i = degree; i >= level; --i) {
      values[i] = (values[i] - values[i - 1]) / (nodes[i] - nodes[i - level]);
    }
  }
  Powers powers{};
  for (int i = degree; i >= 0; --i) {
    for (int d = degree; d > 0; --d) {
      powers[d] = powers[d - 1] - nodes[i] * powers[d];
    }
    powers[0] = values[i] - nodes[i] * powers[0];
  }
  return powers;
}

/// Fits one polynomial to each tap's weight, by interpolation at Chebyshev's extreme points. The
/// first of those is t = 0, so the weights are exact at a position on a knot.
template <class T>
AxisKernel<T> fit(const Kernel& kernel, int width) {
  const bool is_sinc = kernel.family() == Kernel::Family::sinc;
  AxisKernel<T> data{};
  data.shift = kernel.taps() % 2 == 1 ? 0.5 : 0;
  data.degree = is_sinc ? max_degree<T> : kernel.taps() - 1;
  data.begin = lead_of(width) - (kernel.taps() - 1) / 2;
  data.end = data.begin + kernel.taps();

  Powers nodes{};
  std::array<Powers, max_width> values{};
  for (int i = 0; i <= data.degree; ++i) {
    nodes[i] = i == 0 ? 0 : (1 - std::cos(pi * i / data.degree)) / 2;
    Real sum = 0;
    for (int k = data.begin; k < data.end; ++k) {
      values[k][i] = evaluate(kernel, k - lead_of(width) + data.shift - nodes[i]);
      sum += values[k][i];
    }
    for (int k = data.begin; k < data.end; ++k) {
      values[k][i] /= is_sinc && kernel.normalisation() == Normalisation::unit_sum ? sum : 1;
    }
  }
  for (int k = data.begin; k < data.end; ++k) {
    const Powers powers = interpolate(nodes, values[k], data.degree);
    for (int d = 0; d <= data.degree; ++d) {
      // Flushes rounding noise to 0, because a derivative on a knot needs exact zeros.
      data.power[d][k] = std::abs(powers[d]) < 1e-15L ? 0 : static_cast<T>(powers[d]);
    }
  }
  return data;
}

}  // namespace

template <class T>
AxisKernel<T> polynomials_of(const Kernel& kernel, int width) {
  // Fits are cached, because one takes up to 0.1 ms, which is longer than a small job.
  constexpr std::size_t most_kept = 32;
  using Key = std::tuple<Kernel::Family, int, double, Window, Normalisation, int>;
  thread_local std::map<Key, AxisKernel<T>> fitted;
  const Key key{kernel.family(), kernel.taps(),          kernel.a(),
                kernel.window(), kernel.normalisation(), width};
  if (const auto found = fitted.find(key); found != fitted.end()) {
    return found->second;
  }
  if (fitted.size() == most_kept) {
    fitted.clear();
  }
  return fitted[key] = fit<T>(kernel, width);
}

template AxisKernel<float> polynomials_of(const Kernel&, int);
template AxisKernel<double> polynomials_of(const Kernel&, int);

Poles poles_of(const Kernel& kernel, ElementType type) {
  if (kernel.family() != Kernel::Family::bspline || kernel.taps() < 3) {
    return {};
  }
  // The poles are the roots inside the unit circle of the sampled B-spline's z-transform. Over the
  // horizon, the powers of the larger pole decay to about 1e-7 for float and 1e-13 for double.
  const bool wide = type == ElementType::float64;
  switch (kernel.taps() - 1) {
    case 2:
      return {1, {-0.171572875253809902397, 0}, wide ? 17 : 10};
    case 3:
      return {1, {-0.267949192431122706473, 0}, wide ? 23 : 12};
    case 4:
      return {2, {-0.361341225900220177092, -0.013725429297339121360}, wide ? 30 : 16};
    default:
      return {2, {-0.430575347099973791851, -0.043096288203264653823}, wide ? 36 : 20};
  }
}

}  // namespace texwarp::detail
