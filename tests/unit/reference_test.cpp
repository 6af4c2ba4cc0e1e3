// Pins the reference to values from SciPy and from the kernels' published formulas.
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <vector>

#include "reference/function.hpp"
#include "reference/positions.hpp"

namespace texwarp::reference {
namespace {

/// The pinned values have 12 decimals.
constexpr double last_digit = 1e-12;

const std::vector<double> digits{3, 1, 4, 1, 5, 9, 2};

double value_at(const Function& function, const Vector& index) {
  return static_cast<double>(function.at(index).values.at(0));
}

// map_coordinates of SciPy 1.17, on the line after numpy.pad by 60.
TEST(Reference, SplinesMatchSciPyUnderEachBoundary) {
  const std::array<std::array<double, 5>, 4> by_order_and_boundary{
      {{1.654519480519, 2.299079497908, 2.954540716515, 3.743195266272, 7.359252890844},
       {1.749042307692, 2.117715561663, 2.914648605375, 3.866951219512, 7.330285174584},
       {1.682194734653, 2.007397179643, 2.857864099320, 3.759952385049, 7.322666935261},
       {1.644997664616, 1.923216603918, 2.819747969416, 3.707218968422, 7.299250281241}}};
  for (int order = 2; order <= 5; ++order) {
    for (int b = 0; b < 5; ++b) {
      const Function spline(
          {digits, 7},
          {.kernel = Kernel::bspline(order), .boundary = static_cast<Boundary>(b), .fill = 7});
      EXPECT_NEAR(value_at(spline, {-1.3}), by_order_and_boundary.at(order - 2).at(b), last_digit);
    }
  }
}

TEST(Reference, AVolumeMatchesSciPy) {
  std::vector<int> squares(24);
  for (int i = 0; i < 24; ++i) {
    squares[i] = i * i % 7;
  }
  EXPECT_NEAR(value_at(Function({squares, {4, 3, 2}}, {}), {2.2, 1.6, 0.3}), 1.3780247552,
              last_digit);
}

// make_interp_spline, periodic.
TEST(Reference, DerivativesMatchSciPy) {
  const Function spline({digits, 7}, {.boundary = Boundary::wrap});
  EXPECT_NEAR(spline.derivative({2.3}, {1}).at(0), -3.436829268293, last_digit);
  EXPECT_NEAR(spline.derivative({2.3}, {2}).at(0), -7.156097560976, last_digit);
}

TEST(Reference, KernelsHaveTheirPublishedValues) {
  using std::numbers::pi;
  const auto weight = [](const Kernel& kernel, double x) { return weight_of(kernel, x).d[0]; };
  EXPECT_NEAR(weight(Kernel::keys(), 0.5), 0.59375, last_digit);
  EXPECT_NEAR(weight(Kernel::catmull_rom(), -1.5), -1.0 / 16, last_digit);
  EXPECT_NEAR(weight(Kernel::mitchell(), 0), 16.0 / 18, last_digit);
  EXPECT_NEAR(weight(Kernel::mitchell(), 1), 1.0 / 18, last_digit);
  EXPECT_NEAR(weight(Kernel::bspline(5), 1), 26.0 / 120, last_digit);
  // Half way to a radius of 3, sinc is -2 / (3 pi).
  const std::array windows{2 / pi, 0.54, std::sqrt(0.5), 0.75, 0.34};
  for (int w = 0; w < 5; ++w) {
    EXPECT_NEAR(weight(Kernel::sinc(static_cast<Window>(w)), 1.5), -2 / (3 * pi) * windows.at(w),
                last_digit);
  }
}

TEST(Reference, HalvesHaveTheBitsOfTheStandard) {
  Half half{};
  const ImageView view(&half, 1);
  for (const auto& [value, bits] : {std::pair{1.0, 0x3c00}, std::pair{-2.5, 0xc100},
                                    std::pair{65504.0, 0x7bff}, std::pair{0x1p-24, 0x0001}}) {
    write(view, {}, 0, value);
    EXPECT_EQ(half.bits, bits);
    EXPECT_EQ(read(view, {}), value);
  }
  EXPECT_EQ(convert(2049, ElementType::float16), 2048);
  EXPECT_EQ(convert(2051, ElementType::float16), 2052);
}

TEST(Reference, AChainAppliesItsStepsInOrderAndAFieldEndsAtItsFaces) {
  const std::vector<float> offsets{2, 4};
  const Chain chain({Affine::scaling({0.5}), DisplacementField{ImageView(offsets, 2)}}, 1);
  EXPECT_EQ(chain({1})[0], 3.5);
  EXPECT_EQ(chain({-1})[0], 1.5);
  EXPECT_EQ(chain({3})[0], 1.5);
}

}  // namespace
}  // namespace texwarp::reference
