// The largest error that Precision::hardware may make, as a share of the range of the data.
#pragma once

#include <array>
#include <string_view>

namespace texwarp::test {

/// The texture unit rounds each weight to 8 fractional bits, which moves a fetch by up to 1/512 of
/// the difference between two coefficients. Each bound covers 2-D and 3-D, in float and in
/// half-float storage; the `HardwareError` tests print the figures that it rests on.
struct HardwareBound {
  std::string_view kernel;
  double noise;
  double smooth;
};

inline constexpr std::array<HardwareBound, 15> hardware_bounds{{
    {"linear", 5e-2, 5e-2},
    {"bspline2", 5e-2, 5e-2},
    {"bspline3", 5e-2, 5e-2},
    {"bspline4", 2e-1, 2e-1},
    {"bspline5", 2e-1, 2e-1},
    {"keys", 5e-2, 5e-2},
    {"catmull-rom", 5e-2, 5e-2},
    {"lanczos2", 5e-2, 5e-2},
    {"lanczos3", 5e-2, 5e-2},
    {"lanczos4", 5e-2, 5e-2},
    {"lanczos5", 5e-2, 5e-2},
    {"hamming3", 5e-2, 5e-2},
    {"cosine3", 5e-2, 5e-2},
    {"welch3", 5e-2, 5e-2},
    {"blackman3", 5e-2, 5e-2},
}};

}  // namespace texwarp::test
