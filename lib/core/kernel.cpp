// Making and naming kernels.
#include <array>
#include <charconv>
#include <cmath>
#include <texwarp/kernel.hpp>
#include <texwarp/math/gaussian_sampler.hpp>
#include <utility>
#include <vector>

#include "core/fail.hpp"

namespace texwarp {
namespace {

using detail::reject;

constexpr std::array<std::string_view, 5> window_names = {"lanczos", "hamming", "cosine", "welch",
                                                          "blackman"};
constexpr std::string_view unnormalised = "-unnormalised";
constexpr std::string_view multi_label_smallest = "multi-label-smallest";
constexpr int max_order = 5;
constexpr int min_radius = 2;
constexpr int max_radius = 5;

using NamedKernels = std::vector<std::pair<std::string, Kernel>>;

/// A kernel may have several names. `Kernel::name` returns the first one in this list.
NamedKernels list_named_kernels() {
  NamedKernels list = {{"nearest", Kernel::nearest()},   {"linear", Kernel::linear()},
                       {"keys", Kernel::keys()},         {"catmull-rom", Kernel::catmull_rom()},
                       {"mitchell", Kernel::mitchell()}, {"label", Kernel::label()}};
  for (int order = 0; order <= max_order; ++order) {
    list.emplace_back("bspline" + std::to_string(order), Kernel::bspline(order));
  }
  for (std::size_t w = 0; w < window_names.size(); ++w) {
    const auto add = [&](const std::string& name, int radius) {
      const auto window = static_cast<Window>(w);
      list.emplace_back(name, Kernel::sinc(window, radius));
      list.emplace_back(name + std::string(unnormalised),
                        Kernel::sinc(window, radius, Normalisation::none));
    };
    for (int radius = min_radius; radius <= max_radius; ++radius) {
      add(std::string(window_names[w]) + std::to_string(radius), radius);
    }
    add(std::string(window_names[w]), 3);
  }
  list.emplace_back("gaussian", Kernel::gaussian());
  list.emplace_back("multi-label", Kernel::multi_label());
  list.emplace_back("label-smallest", Kernel::label().with_ties(LabelTies::smallest));
  list.emplace_back(multi_label_smallest, Kernel::multi_label().with_ties(LabelTies::smallest));
  list.emplace_back("cubic", Kernel::bspline(3));
  list.emplace_back("bicubic", Kernel::keys());
  return list;
}

const NamedKernels& named_kernels() {
  static const NamedKernels list = list_named_kernels();
  return list;
}

/// Parses the numbers in a name such as `family(A:B)`. Empty if `name` is not of that form.
std::vector<double> parameters_of(std::string_view name, std::string_view family) {
  if (!name.starts_with(family) || !name.ends_with(')')) {
    return {};
  }
  std::vector<double> numbers;
  for (const char* at = &name[family.size()]; at != &name.back();) {
    const bool parted = *at == (numbers.empty() ? '(' : ':');
    const auto [end, error] = std::from_chars(at + 1, &name.back(), numbers.emplace_back());
    if (!parted || error != std::errc{}) {
      return {};
    }
    at = end;
  }
  return numbers;
}

std::string shortest(double number) {
  std::array<char, 32> digits{};
  return {digits.begin(), std::to_chars(digits.begin(), digits.end(), number).ptr};
}

}  // namespace

Kernel Kernel::bspline(int order) {
  if (order < 0 || order > max_order) {
    reject("B-spline order is ", order, "; it must be 0 to ", max_order);
  }
  return {Family::bspline, order + 1};
}

Kernel Kernel::keys(double a) {
  if (!std::isfinite(a)) {
    reject("Keys parameter a is ", a, "; it must be finite");
  }
  Kernel kernel{Family::keys, 4};
  kernel.a_ = a;
  return kernel;
}

Kernel Kernel::mitchell() { return {Family::mitchell, 4}; }

Kernel Kernel::label() { return {Family::label, 2}; }

Kernel Kernel::gaussian(double sigma, double alpha) {
  return smoothing(Family::gaussian, sigma, alpha);
}

Kernel Kernel::multi_label(double sigma, double alpha) {
  return smoothing(Family::multi_label, sigma, alpha);
}

Kernel Kernel::with_ties(LabelTies ties) const {
  if (family_ != Family::label && family_ != Family::multi_label) {
    reject("kernel ", name(), " has no ties of labels; only label and multi-label do");
  }
  if (ties != LabelTies::nearest && ties != LabelTies::smallest) {
    reject("unknown rule for ties number ", static_cast<int>(ties));
  }
  Kernel kernel = *this;
  kernel.ties_ = ties;
  return kernel;
}

Kernel Kernel::smoothing(Family family, double sigma, double alpha) {
  constexpr int longest_reach = detail::most_gaussian_taps / 2 - 1;
  if (!(sigma >= 1e-6 && alpha >= 1e-6 && sigma * alpha <= longest_reach)) {
    reject("Gaussian has sigma ", sigma, " (in samples) and alpha ", alpha,
           "; both must be at least 1e-6, and their product at most ", longest_reach);
  }
  Kernel kernel{family, static_cast<int>(std::ceil(2 * sigma * alpha)) + 1};
  kernel.sigma_ = sigma;
  kernel.a_ = alpha;
  return kernel;
}

Kernel Kernel::sinc(Window window, int radius, Normalisation normalisation) {
  if (static_cast<std::size_t>(window) >= window_names.size()) {
    reject("unknown window number ", static_cast<int>(window));
  }
  if (normalisation != Normalisation::unit_sum && normalisation != Normalisation::none) {
    reject("unknown normalisation number ", static_cast<int>(normalisation));
  }
  if (radius < min_radius || radius > max_radius) {
    reject("windowed sinc radius is ", radius, "; it must be ", min_radius, " to ", max_radius);
  }
  Kernel kernel{Family::sinc, 2 * radius};
  kernel.window_ = window;
  kernel.normalisation_ = normalisation;
  return kernel;
}

Kernel Kernel::named(std::string_view name) {
  for (const auto& [known, kernel] : named_kernels()) {
    if (known == name) {
      return kernel;
    }
  }
  if (const auto a = parameters_of(name, "keys"); a.size() == 1) {
    return keys(a[0]);
  }
  if (const auto p = parameters_of(name, "gaussian"); p.size() == 2) {
    return gaussian(p[0], p[1]);
  }
  if (const auto p = parameters_of(name, "multi-label"); p.size() == 2) {
    return multi_label(p[0], p[1]);
  }
  if (const auto p = parameters_of(name, multi_label_smallest); p.size() == 2) {
    return multi_label(p[0], p[1]).with_ties(LabelTies::smallest);
  }
  reject(
      "unknown kernel '", name,
      "'; choose from nearest, linear, bspline2 to bspline5 (cubic), keys (bicubic), keys(A), "
      "catmull-rom, mitchell, label, label-smallest, gaussian, multi-label, multi-label-smallest, "
      "and lanczos, hamming, cosine, welch or blackman with a radius of 2 to 5");
}

std::string Kernel::name() const {
  for (const auto& [known, kernel] : named_kernels()) {
    if (kernel == *this) {
      return known;
    }
  }
  if (family_ == Family::keys) {
    return std::string("keys(").append(shortest(a_)).append(")");
  }
  const std::string_view vote = ties_ == LabelTies::smallest ? multi_label_smallest : "multi-label";
  std::string text(family_ == Family::gaussian ? "gaussian" : vote);
  return text.append("(").append(shortest(sigma_)).append(":").append(shortest(a_)).append(")");
}

}  // namespace texwarp
