// Seeded calls with wild arguments and arrays that overlap: the right picture, or a cv::Exception
// that has changed nothing.
#include <cstring>

#include "adapters/stress.hpp"
#include "oracle.hpp"
#include "stage.hpp"

namespace texwarp::test {
namespace {

using Call = std::function<void(cv::InputArray, cv::OutputArray)>;

bool same_bits(const cv::Mat& a, const cv::Mat& b) {
  return a.size() == b.size() && a.type() == b.type() &&
         (a.empty() || std::memcmp(a.clone().data, b.clone().data, a.total() * a.elemSize()) == 0);
}

class Trial {
 public:
  explicit Trial(int seed) : random_(seed), canvas_(noise({72, 72}, any_type(), seed + 1)) {
    src_ = canvas_(any_place(any_size()));
    warp_ = {src_.clone(), {}, pick(5), pick(6)};
    size_ = any_size();
  }

  void run() {
    const int kind = pick(6);
    const Call call = kind < 2    ? by_matrix(2 + kind)
                      : kind == 2 ? by_map()
                      : kind == 3 ? by_resize()
                      : kind == 4 ? by_polar()
                                  : by_camera();
    SCOPED_TRACE(testing::Message()
                 << "kind " << kind << ", " << cv::typeToString(canvas_.type()) << src_.size()
                 << " to " << size_ << ", interpolation " << warp_.interpolation << ", border "
                 << warp_.border << ", " << numbers_);
    cv::Mat apart;
    try {
      call(warp_.src, apart);
    } catch (const cv::Exception& error) {
      EXPECT_TRUE(wild_ || src_.empty()) << error.what();
      EXPECT_EQ(error.code, cv::Error::StsBadArg) << error.what();
      return expect_refusal_in_place(call);
    }
    // dst is src, or another part of the same canvas.
    const bool same = apart.size() == src_.size() && pick(2) == 0;
    const cv::Rect place = any_place(apart.size());
    cv::Mat dst = same ? src_ : canvas_(place);
    const cv::Mat before = dst.clone();
    const cv::Mat old_canvas = canvas_.clone();
    before.copyTo(apart);
    call(warp_.src, apart);
    call(src_, dst);
    EXPECT_TRUE(same_bits(dst, apart)) << largest_difference(dst, apart) << "; " << path();
    before.copyTo(dst);
    EXPECT_TRUE(same_bits(canvas_, old_canvas)) << "a pixel outside dst was written";
    if (warp_.position) {
      warp_.least_compared = 0;
      judge(warp_, before, apart, {});
    }
  }

 private:
  int pick(int count) { return static_cast<int>(random_() % count); }
  double around(double middle, double most) {
    return middle + std::uniform_real_distribution(-most, most)(random_);
  }
  /// `tame`, but for one time in `odds`.
  double maybe_wild(double tame, int odds = 12) {
    const bool wild = pick(odds) == 0;
    wild_ = wild_ || wild;
    return wild ? wild_number(random_) : tame;
  }
  int any_type() {
    const int depth = pick(8);
    return CV_MAKETYPE(depth, 1 + pick(5));
  }
  cv::Size any_size() {
    constexpr int lengths[] = {1, 1, 2, 3, 5, 8, 17, 33};
    return {pick(40) == 0 ? 0 : lengths[pick(8)], lengths[pick(8)]};
  }
  cv::Rect any_place(cv::Size size) {
    return {cv::Point{pick(std::min(8, 73 - size.width)), pick(std::min(8, 73 - size.height))},
            size};
  }

  void expect_refusal_in_place(const Call& call) {
    const cv::Mat old_canvas = canvas_.clone();
    cv::Mat both = src_;
    EXPECT_THROW(call(both, both), cv::Exception);
    EXPECT_TRUE(both.data == src_.data && both.size() == src_.size());
    EXPECT_TRUE(same_bits(canvas_, old_canvas));
  }

  /// Far positions all give the border's pixel, if it has one; otherwise they are not judged.
  [[nodiscard]] cv::Point2d judged(cv::Point2d p) const {
    if (std::abs(p.x) < 1e6 && std::abs(p.y) < 1e6) {
      return p;
    }
    const bool plain =
        warp_.border == cv::BORDER_CONSTANT || warp_.border == cv::BORDER_TRANSPARENT;
    return plain ? cv::Point2d(-50.25, -50.25) : cv::Point2d(NAN, NAN);
  }

  Call by_matrix(int rows) {
    cv::Matx33d m = cv::Matx33d::eye();
    for (int i = 0; i < 3 * rows; ++i) {
      m.val[i] = maybe_wild(around(m.val[i], i >= 6 ? 0.1 : (i % 3 == 2 ? 4 : 0.6)));
    }
    if (pick(10) == 0) {
      m = {m(0, 0), m(0, 0), 1, m(1, 0), m(1, 0), 2, m(2, 0), m(2, 0), 1};  // singular
    }
    numbers_ = cv::Mat(m).rowRange(0, rows).clone();
    const bool backward = pick(3) > 0;
    if (backward) {
      warp_.position = [this, position = through(m)](cv::Point2d p) { return judged(position(p)); };
    }
    const int flags = warp_.interpolation | (backward ? cv::WARP_INVERSE_MAP : 0);
    return [=, this, standing = pick(3) == 0](cv::InputArray src, cv::OutputArray dst) {
      if (standing) {
        opencv::Warper::fromMatrix(numbers_, size_, flags, warp_.border, warp_.value)
            .apply(src, dst);
      } else if (rows == 2) {
        opencv::warpAffine(src, dst, numbers_, size_, flags, warp_.border, warp_.value);
      } else {
        opencv::warpPerspective(src, dst, numbers_, size_, flags, warp_.border, warp_.value);
      }
    };
  }

  Call by_map() {
    cv::Mat_<cv::Point2f> whole(40, 40);
    const cv::Mat_<cv::Point2f> map = whole(cv::Rect({3, 2}, size_));
    for (cv::Point2f& p : cv::Mat_<cv::Point2f>(map)) {
      p = {static_cast<float>(maybe_wild(around(src_.cols / 2.0, src_.cols + 3))),
           static_cast<float>(maybe_wild(around(src_.rows / 2.0, src_.rows + 3)))};
    }
    wild_ = map.empty();
    warp_.position = [this, map](cv::Point p) { return judged(map(p)); };
    return [=, this, standing = pick(3) == 0](cv::InputArray src, cv::OutputArray dst) {
      if (standing) {
        opencv::Warper::fromMaps(map, {}, warp_.interpolation, warp_.border, warp_.value)
            .apply(src, dst);
      } else {
        opencv::remap(src, dst, map, {}, warp_.interpolation, warp_.border, warp_.value);
      }
    };
  }

  Call by_resize() {
    // A wild factor that gives a valid length would only take long.
    const auto factor = [&] {
      const double f = maybe_wild(around(1.3, 0.7));
      return f > 2 && f < 0x1p31 ? -f : f;
    };
    const cv::Vec2d f{factor(), factor()};
    numbers_ = cv::Mat(f, true);
    size_ = pick(2) == 0 ? cv::Size() : size_;
    warp_.interpolation = pick(7);
    return [=, this](cv::InputArray src, cv::OutputArray dst) {
      opencv::resize(src, dst, size_, f[0], f[1], warp_.interpolation);
    };
  }

  Call by_polar() {
    const cv::Vec3d v{maybe_wild(around(5, 9), 6), maybe_wild(around(5, 9), 6),
                      maybe_wild(around(12, 10), 4)};
    numbers_ = cv::Mat(v, true);
    wild_ = wild_ || size_.empty();
    const int flags = warp_.interpolation | (pick(512) & (8 | 16 | 256));
    return [=, this](cv::InputArray src, cv::OutputArray dst) {
      opencv::warpPolar(src, dst, size_, cv::Point2d(v[0], v[1]), v[2], flags);
    };
  }

  Call by_camera() {
    const bool fisheye = pick(2) == 0;
    cv::Mat_<double> values({9 + 14, 1}, 0.0);
    const std::array<double, 9> usual{20, 0, 9, 0, 21, 8, 0, 0, 1};
    for (int i = 0; i < values.cols; ++i) {
      values(i) = maybe_wild(i < 9 ? usual[i] : around(0, 0.2), 20);
    }
    numbers_ = values;
    const opencv::Camera camera{values.colRange(0, 9).reshape(1, 3),
                                values.colRange(9, fisheye ? 13 : 23),
                                fisheye ? opencv::LensModel::fisheye : opencv::LensModel::pinhole};
    return [=, this](cv::InputArray src, cv::OutputArray dst) {
      auto warper = opencv::Warper::fromCamera(camera, size_, warp_.interpolation, warp_.border);
      warper.submit(src, dst);
      warper.wait();
    };
  }

  std::mt19937_64 random_;
  cv::Mat canvas_;
  cv::Mat src_;
  cv::Size size_;
  Warp warp_;
  cv::Mat numbers_;
  /// Whether the call may be refused.
  bool wild_ = false;
};

TEST(Properties, AnyCallIsRightOrIsRefused) {
  for (int seed = 0; seed < rounds(1000) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Trial(seed).run();
  }
}

TEST(Properties, ABatchMayWriteOverAnyOfItsSources) {
  for (int seed = 0; seed < rounds(100) && !HasFailure(); ++seed) {
    cv::RNG random(seed + 1);
    const cv::Mat canvas = noise({48, 40}, CV_8UC3, seed + 1);
    const cv::Size size(12, 10);
    std::vector<cv::Mat> src;
    std::vector<cv::Mat> dst;
    std::vector<cv::Mat> wanted(4);
    std::vector<cv::Matx23d> matrices;
    for (int i = 0; i < 4; ++i) {
      // Corners repeat, so that some headers are equal.
      src.push_back(canvas({{6 * random.uniform(0, 6), 5 * random.uniform(0, 3)}, size}));
      dst.push_back(canvas({{12 * ((i + seed) % 4), 10 * random.uniform(0, 2)}, size}));
      matrices.emplace_back(1, 0, i, 0, 1, -i);
      cv::warpAffine(src[i], wanted[i], matrices[i], size);
    }
    if (seed % 5 == 0) {
      dst.assign(4, cv::Mat(size, canvas.type()));
    }
    opencv::warpBatch(src, dst, matrices, size);
    for (int i = 0; i < 4; ++i) {
      EXPECT_EQ(largest_difference(dst[i], wanted[i]), 0) << "seed " << seed << ", frame " << i;
    }
  }
}

}  // namespace
}  // namespace texwarp::test
