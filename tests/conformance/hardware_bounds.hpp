// The largest error that Precision::hardware may make, as a share of the range of the data.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace texwarp::test {

/// The texture unit rounds each weight to 8 fractional bits, which moves a fetch by up to 1/512 of
/// the difference between two coefficients. Each bound covers 2-D and 3-D, in float and in
/// half-float storage; it is about a third more than what the `HardwareError` tests print on an
/// H100.
struct HardwareBound {
  std::string_view kernel;
  double noise;
  double smooth;
  double plateaus;

  [[nodiscard]] constexpr double any() const { return std::max({noise, smooth, plateaus}); }
};

inline constexpr std::array<HardwareBound, 15> hardware_bounds{{
    {"linear", 8e-3, 2e-3, 1.1e-2},
    {"bspline2", 2.6e-2, 2e-3, 2e-2},
    {"bspline3", 3e-2, 2e-3, 2e-2},
    {"bspline4", 1.1e-1, 2.5e-3, 3.6e-2},
    {"bspline5", 3.5e-1, 3.5e-3, 1.15e-1},
    {"keys", 1e-2, 1.5e-2, 2.5e-2},
    {"catmull-rom", 9e-3, 1.2e-2, 1.6e-2},
    {"lanczos2", 8e-3, 1.1e-2, 1.8e-2},
    {"lanczos3", 1e-3, 1.1e-3, 2.7e-3},
    {"lanczos4", 9e-3, 1.8e-2, 2.5e-2},
    {"lanczos5", 1.5e-3, 2.1e-3, 3.7e-3},
    {"hamming3", 8e-4, 1.1e-3, 1.8e-3},
    {"cosine3", 1.1e-3, 1.3e-3, 2.5e-3},
    {"welch3", 1e-3, 1.3e-3, 2.7e-3},
    {"blackman3", 5e-4, 6e-4, 1.1e-3},
}};

}  // namespace texwarp::test
