// Seeded random splines, wild numbers and odd views: the oracle's answer, or an Error.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <random>

#include "splines/oracle.hpp"
#include "splines/stage.hpp"
#include "support/environment.hpp"
#include "support/refusal.hpp"

namespace texwarp::test {
namespace {

constexpr double odd_fill = 12345;

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  template <class T>
  T pick(std::initializer_list<T> values) {
    return values.begin()[random_() % values.size()];
  }
  bool one_in(unsigned count) { return random_() % count == 0; }
  double wild() { return pick({nan, infinity, -infinity, 1e308, -1e308, 1e30, 5e-324, 0.0}); }

 private:
  std::mt19937 random_;
};

/// A list whose entries lie `stride` apart, among others that must stay as they are.
class Spread {
 public:
  Spread(const List& list, Index stride)
      : count_(std::ssize(list)), stride_(stride), memory_(count_ * std::abs(stride) + 2, fence) {
    for (Index i = 0; i < count_; ++i) {
      memory_[at(i)] = list[i];
    }
  }

  ImageView view() { return ImageView(&memory_[at(0)], {count_}).with_strides({stride_}); }
  [[nodiscard]] double operator[](Index i) const { return memory_[at(i)]; }
  [[nodiscard]] bool keeps_its_fences() const {
    return std::ranges::count(memory_, fence) >= std::ssize(memory_) - count_;
  }

 private:
  static constexpr double fence = -777;
  [[nodiscard]] Index at(Index i) const {
    return 1 + (stride_ < 0 && count_ > 0 ? i - count_ + 1 : i) * stride_;
  }

  Index count_;
  Index stride_;
  List memory_;
};

/// False if the call was refused, which only a wild number, a vast unit or a stride of 0 may cause.
bool check_case(unsigned seed) {
  Dice dice(seed);
  const auto stride = [&] { return dice.one_in(40) ? 0 : dice.pick<Index>({1, 1, 3, -1, -2}); };
  const Index count = dice.pick({2, 3, 4, 9, 30});
  const List plain_x = uneven_knots(count, seed);
  List plain_y = random_list(count, -1, 1, seed + 1);
  const auto end = [&] {
    return dice.pick({SplineEnd::natural(), SplineEnd::clamped(), SplineEnd::not_a_knot()});
  };
  const SplineEnds ends = dice.one_in(4) ? SplineEnd::periodic() : SplineEnds{end(), end()};
  plain_y.back() = ends.first.kind == SplineEnd::Kind::periodic ? plain_y[0] : plain_y.back();

  // Powers of two change no digit, so the oracle can work without them.
  const int x_scale = dice.pick({0, 0, 0, 60, -60, 340, 400, 1000, -400, -1000});
  const int y_scale = dice.pick({0, 0, 0, 100, -100, 1020});
  List x = plain_x;
  List y = plain_y;
  List t = random_list(dice.pick({0, 1, 40}), x.front() - 0.1, x.back() + 0.1, seed + 2);
  for (const auto& [list, scale] : {std::pair{&x, x_scale}, {&t, x_scale}, {&y, y_scale}}) {
    std::ranges::transform(*list, list->begin(), [&](double v) { return std::ldexp(v, scale); });
  }
  const bool spoiled = dice.one_in(5);
  if (spoiled) {
    (dice.one_in(2) ? x : y)[seed % count] = dice.wild();
  }
  for (double& query : t) {
    query = dice.one_in(8) ? dice.wild() : query;
  }

  const Index strides[] = {stride(), stride(), stride(), stride()};
  Spread knots(x, strides[0]);
  Spread values(y, strides[1]);
  Spread queries(t, strides[2]);
  Spread apart(List(t.size()), strides[3]);
  Spread& results = dice.one_in(4) ? queries : apart;
  const auto outside = dice.pick({SplineOutside::extrapolate, SplineOutside::clamp,
                                  SplineOutside::fill, SplineOutside::periodic});
  const SplineOptions options{
      .ends = ends, .outside = outside, .fill = odd_fill, .device = Device::cpu()};
  const bool broadcast = std::ranges::count(strides, 0) > 0;
  try {
    if (dice.one_in(2)) {
      CubicSpline(knots.view(), values.view(), options).sample(queries.view(), results.view());
    } else {
      SplineSet({{knots.view(), values.view()}}, {}, options)
          .sample(queries.view(), results.view());
    }
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::invalid_argument);
    EXPECT_TRUE(spoiled || broadcast || std::abs(x_scale) > 100 || y_scale > 100) << error.what();
    return false;
  }
  EXPECT_TRUE(results.keeps_its_fences());

  const SplineOracle oracle(plain_x, plain_y, ends);
  for (Index i = 0; i < std::ssize(t) && !spoiled && !broadcast; ++i) {
    const bool inside = t[i] >= x.front() && t[i] <= x.back();
    const double at = std::ldexp(std::clamp(t[i], x.front(), x.back()), -x_scale);
    if (!std::isfinite(t[i]) || (!inside && outside == SplineOutside::fill)) {
      EXPECT_EQ(results[i], odd_fill) << "at " << t[i];
    } else if (inside || outside == SplineOutside::clamp) {
      EXPECT_TRUE(agree({std::ldexp(results[i], -y_scale)}, {oracle(at)})) << "at " << t[i];
    }
  }
  return true;
}

TEST(SplineProperties, ACallIsRightOrRefused) {
  const unsigned cases = is_set("TEXWARP_TEST_THOROUGH") ? 30000 : 3000;
  unsigned answered = 0;
  for (unsigned seed = 0; seed < cases && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    answered += check_case(seed) ? 1 : 0;
  }
  EXPECT_GT(answered, cases / 3);
}

TEST(SplineProperties, ATableThatCannotFitIsRefusedWithItsSize) {
  const double one = 1;
  const Index length = Index{1} << 28;
  const ImageView knots = ImageView(&one, {length}).with_strides({0});
  const ImageView values = ImageView(&one, {length}, length).with_strides({0}, 0);
  const std::vector<SplineSet::Member> members(100000, {knots, knots});
  EXPECT_TRUE(refuses([&] { CubicSpline(knots, values); }, ErrorCode::out_of_memory,
                      {"268435456 knots", "2.305843", "e+18 bytes"}));
  EXPECT_TRUE(refuses([&] { SplineSet(members, {}); }, ErrorCode::out_of_memory, {"e+15 bytes"}));
}

}  // namespace
}  // namespace texwarp::test
