// Warper and batches.
#include <opencv2/calib3d.hpp>

#include "oracle.hpp"
#include "stage.hpp"

namespace texwarp::test {
namespace {

using opencv::Warper;

TEXWARP_ON_EVERY_STAGE(Video);

const cv::Size frame_size{61, 43};
const cv::Matx33d shake{0.99, 0.03, -1.2, -0.03, 1.01, 2.1, 1e-4, -2e-4, 1};

opencv::Camera camera_with(opencv::LensModel model) {
  cv::Mat rotation;
  cv::Rodrigues(cv::Vec3d(0.02, -0.05, 0.1), rotation);
  return {cv::Mat(cv::Matx33d(58, 0, 30.4, 0, 56, 20.7, 0, 0, 1)),
          cv::Mat(cv::Vec4d(-0.25, 0.08, 0.01, -0.02)), model, rotation,
          cv::Mat(cv::Matx34d(47, 0, 29, 5, 0, 48, 22, 0, 0, 0, 1, 0))};
}

/// By OpenCV's own projections.
Position position_in(const opencv::Camera& camera) {
  const cv::Matx33d projection = cv::Mat(camera.new_matrix.colRange(0, 3) * camera.rotation);
  return [camera, to_ray = through(projection.inv())](cv::Point2d p) {
    const std::vector ray{cv::Point3d(to_ray(p).x, to_ray(p).y, 1)};
    std::vector<cv::Point2d> seen;
    if (camera.model == opencv::LensModel::fisheye) {
      cv::fisheye::projectPoints(ray, seen, cv::Vec3d(), cv::Vec3d(), camera.matrix,
                                 camera.distortion);
    } else {
      cv::projectPoints(ray, cv::Vec3d(), cv::Vec3d(), camera.matrix, camera.distortion, seen);
    }
    return seen[0];
  };
}

Position after_undoing(const cv::Matx33d& motion, const Position& position) {
  return [position, undo = through(motion.inv())](cv::Point2d p) { return position(undo(p)); };
}

std::array<cv::Mat, 2> maps_of(const opencv::Camera& camera, int type) {
  std::array<cv::Mat, 2> maps;
  const auto make =
      camera.model == opencv::LensModel::fisheye
          ? cv::fisheye::initUndistortRectifyMap
          : [](cv::InputArray k, cv::InputArray d, cv::InputArray r, cv::InputArray p,
               const cv::Size& size, int format, cv::OutputArray x,
               cv::OutputArray y) { cv::initUndistortRectifyMap(k, d, r, p, size, format, x, y); };
  make(camera.matrix, camera.distortion, camera.rotation, camera.new_matrix, frame_size, type,
       maps[0], maps[1]);
  return maps;
}

TEST_P(Video, ALensAgreesWithOpenCVsMapsAndTakesAMatrixAFrame) {
  for (const auto model : {opencv::LensModel::pinhole, opencv::LensModel::fisheye}) {
    const opencv::Camera camera = camera_with(model);
    const auto maps = maps_of(camera, CV_32FC1);
    for (const int type : {CV_8UC3, CV_32FC1}) {
      for (const int kernel : {cv::INTER_NEAREST, cv::INTER_LINEAR, cv::INTER_CUBIC}) {
        Warp warp{noise(frame_size, type), position_in(camera), kernel};
        const cv::Mat before = flat(frame_size, type, 7);
        const Warper warper =
            Warper::fromCamera(camera, {}, kernel, warp.border, warp.value, extras());
        cv::Mat peer;
        cv::remap(warp.src, peer, maps[0], maps[1], kernel, warp.border, warp.value);
        judge(warp, before,
              result_of(warp.src, before, [&](auto src, auto dst) { warper.apply(src, dst); }),
              peer);
        warp.position = after_undoing(shake, warp.position);
        judge(
            warp, before,
            result_of(warp.src, before, [&](auto src, auto dst) { warper.apply(src, dst, shake); }),
            {});
      }
    }
  }
}

TEST_P(Video, AMatrixComposesWithEachFramesOwn) {
  const cv::Matx33d base{1.1, 0.1, -3, -0.1, 0.9, 2, 0, 0, 1};
  const cv::Mat before = flat({50, 40}, CV_8UC3, 7);
  for (const int direction : {0, int{cv::WARP_INVERSE_MAP}}) {
    const Warp warp{noise(frame_size, CV_8UC3),
                    through(direction == 0 ? (shake * base).inv() : base * shake), cv::INTER_CUBIC,
                    cv::BORDER_REFLECT};
    const Warper warper =
        Warper::fromMatrix(base.get_minor<2, 3>(0, 0), before.size(), cv::INTER_CUBIC | direction,
                           warp.border, {}, extras());
    judge(warp, before,
          result_of(warp.src, before, [&](auto src, auto dst) { warper.apply(src, dst, shake); }),
          {});
  }
}

TEST_P(Video, MapsAreCopiedAndActAsInRemap) {
  const cv::Mat image = noise(frame_size, CV_8UC3);
  for (const int format : {CV_32FC1, CV_32FC2, CV_16SC2}) {
    auto maps = maps_of(camera_with(opencv::LensModel::pinhole), format);
    const cv::Mat wanted = result_of(image, image, [&](auto src, auto dst) {
      opencv::remap(src, dst, maps[0], maps[1], cv::INTER_CUBIC, cv::BORDER_WRAP, {}, extras());
    });
    const auto first = put(maps[0]);
    const Warper warper =
        Warper::fromMaps(first, put(maps[1]), cv::INTER_CUBIC, cv::BORDER_WRAP, {}, extras());
    if (first.isMat()) {
      first.setTo(0);
    }
    const cv::Mat ours =
        result_of(image, image, [&](auto src, auto dst) { warper.apply(src, dst); });
    EXPECT_LE(largest_difference(ours, wanted), 1) << format;
  }
}

TEST_P(Video, MapsAreInterpolatedUnderAFramesMatrix) {
  // A map that is linear in x and y, and exact in float, is its own interpolant.
  const cv::Matx33d base{0.875, 0.125, 1, -0.125, 1.0625, 2, 0, 0, 1};
  cv::Mat_<cv::Point2f> map(frame_size);
  for (int i = 0; i < frame_size.area(); ++i) {
    map(i) = through(base)(cv::Point(i % frame_size.width, i / frame_size.width));
  }
  const cv::Matx33d zoom{1.3, 0.02, -9, -0.02, 1.3, -6, 0, 0, 1};
  const Warp warp{noise(frame_size, CV_8UC3), through(base * zoom.inv())};
  const Warper warper =
      Warper::fromMaps(map, {}, warp.interpolation, warp.border, warp.value, extras());
  judge(warp, warp.src,
        result_of(warp.src, warp.src, [&](auto src, auto dst) { warper.apply(src, dst, zoom); }),
        {});
}

TEST_P(Video, SubmittedFramesEqualAppliedOnes) {
  const auto maps = maps_of(camera_with(opencv::LensModel::pinhole), CV_16SC2);
  Warper warper = Warper::fromMaps(maps[0], maps[1], cv::INTER_CUBIC, 0, {}, extras());
  const auto motion = [](int i) { return i % 3 == 0 ? cv::Mat() : cv::Mat(shake * i); };
  const auto frame = [](int i) { return noise(frame_size, CV_8UC3, i + 1); };
  std::vector<cv::_InputOutputArray> results;
  constexpr int frames = 20;
  for (int i = 0; i < frames; ++i) {
    results.push_back(put(flat(frame_size, CV_8UC3, 7)));
    warper.submit(put(frame(i)), results.back(), motion(i));
    if (warper.pending() == Warper::depth) {
      EXPECT_TRUE(warper.wait().starts_with(GetParam() == Place::cpu ? "cpu" : "cuda"));
    }
  }
  EXPECT_EQ(warper.pending(), Warper::depth - 1);
  // The frames that are left finish before their Warper goes.
  warper = Warper::fromMaps(maps[0], maps[1], cv::INTER_CUBIC, 0, {}, extras());
  for (int i = 0; i < frames; ++i) {
    const cv::Mat wanted = result_of(
        frame(i), frame(i), [&](auto src, auto dst) { warper.apply(src, dst, motion(i)); });
    EXPECT_EQ(largest_difference(get(results[i]), wanted), 0) << "frame " << i;
  }
}

TEST_P(Video, AutoFollowsAnOutputThatIsOnTheGpu) {
  const Warp warp{noise(frame_size, CV_8UC3), through(shake.inv())};
  opencv::Extras automatic = extras();
  automatic.device = GetParam() == Place::cuda_gpumat ? Device{} : automatic.device;
  const auto dst = put(warp.src);
  Warper::fromMatrix(shake, {}, warp.interpolation, warp.border, warp.value, automatic)
      .apply(warp.src, dst);
  judge(warp, warp.src, get(dst), {});
}

TEST_P(Video, AFramesErrorSparesTheOthers) {
  opencv::Extras smooth = extras();
  smooth.antialias = true;
  Warper warper = Warper::fromMatrix(cv::Matx23d::eye(), {}, cv::INTER_LINEAR, 0, {}, smooth);
  const cv::Mat image = noise(frame_size, CV_8UC3);
  cv::Mat refused;
  cv::Mat copied;
  // Its filter would have too many weights.
  const cv::Matx23d crush(1e-8, 0, 0, 0, 1, 0);
  EXPECT_THROW((warper.submit(image, refused, crush), warper.wait()), cv::Exception);
  EXPECT_EQ(warper.pending(), 0);
  // The caller's header may go at once.
  warper.submit(image.clone(), copied);
  warper.wait();
  EXPECT_EQ(largest_difference(copied, image), 0);
  warper.apply(image, copied);
}

template <class AnyMat>
std::vector<AnyMat> mats_of(const std::vector<cv::_InputOutputArray>& arrays) {
  std::vector<AnyMat> mats;
  mats.reserve(arrays.size());
  for (const auto& array : arrays) {
    mats.push_back(*static_cast<const AnyMat*>(array.getObj()));
  }
  return mats;
}

TEST_P(Video, EachFrameOfABatchHasItsOwnMatrix) {
  const cv::Mat before = flat({24, 20}, CV_8UC3, 7);
  const opencv::Camera camera = camera_with(opencv::LensModel::fisheye);
  enum class Kind { frames, crops, lens };
  for (const Kind kind : {Kind::frames, Kind::crops, Kind::lens}) {
    for (const int border : {cv::BORDER_CONSTANT, cv::BORDER_REFLECT, cv::BORDER_TRANSPARENT}) {
      std::vector<Warp> warps;
      std::vector<cv::Mat> matrices;
      std::vector<cv::_InputOutputArray> sources;
      std::vector<cv::_InputOutputArray> results;
      for (int i = 0; i < 7; ++i) {
        const cv::Matx33d matrix{0.8,      0.11 * i,         -3.1 * i, -0.1, 0.7,
                                 -i * 1.3, i < 5 ? 0 : 1e-3, 0,        1};
        matrices.push_back(cv::Mat(matrix).rowRange(0, i < 4 ? 2 : 3));
        const int j = kind == Kind::crops ? 0 : i;
        warps.push_back({noise({61 - j / 3 * 9, 43}, CV_8UC3, j + 1),
                         kind == Kind::lens ? after_undoing(matrix, position_in(camera))
                                            : through(matrix.inv()),
                         cv::INTER_CUBIC, border});
        if (i == j) {
          sources.push_back(put(warps.back().src));
        }
        results.push_back(put(before));
      }
      const auto run = [&](const auto& src, auto dst) {
        if (kind == Kind::lens) {
          Warper::fromCamera(camera, before.size(), cv::INTER_CUBIC, border, border_value, extras())
              .applyBatch(src, dst, matrices);
        } else {
          opencv::warpBatch(src, dst, matrices, before.size(), cv::INTER_CUBIC, border,
                            border_value, extras());
        }
      };
      if (GetParam() == Place::cuda_gpumat) {
        run(mats_of<cv::cuda::GpuMat>(sources), mats_of<cv::cuda::GpuMat>(results));
      } else {
        run(mats_of<cv::Mat>(sources), mats_of<cv::Mat>(results));
      }
      if (GetParam() != Place::cpu && (kind == Kind::crops || border != cv::BORDER_TRANSPARENT)) {
        EXPECT_TRUE(path().ends_with("7 items in one launch")) << path();
      }
      for (std::size_t i = 0; i < warps.size(); ++i) {
        SCOPED_TRACE(
            cv::format("kind %d, border %d, frame %zu", static_cast<int>(kind), border, i));
        judge(warps[i], before, get(results[i]), {});
      }
    }
  }
}

TEST(Batches, RefuseToLeaveBorrowedPixelsUnwritten) {
  const std::vector frames{noise(frame_size, CV_8UC1)};
  const std::vector matrices{cv::Matx23d(1, 0, 0, 0, 1, 0)};
  std::vector<float> buffer(48);
  const cv::Mat sheet(20, 20, CV_8UC1);
  for (const cv::Mat& borrowed : {cv::Mat(6, 8, CV_32FC1, buffer.data()), sheet.rowRange(0, 6)}) {
    std::vector results{borrowed};
    EXPECT_THROW(opencv::warpBatch(frames, results, matrices, {8, 6}), cv::Exception);
    EXPECT_EQ(results[0].data, borrowed.data);
  }
  std::vector owned{cv::Mat(6, 8, CV_32FC1)};
  opencv::warpBatch(frames, owned, matrices, {8, 6});
  EXPECT_EQ(largest_difference(owned[0], frames[0]({0, 0, 8, 6})), 0);
}

TEST(Batches, MayReplaceTheirSourcesOrBeEmpty) {
  const cv::Mat image = noise(frame_size, CV_8UC1);
  const std::vector matrices{cv::Matx23d(1, 0, 2, 0, 1, 0), cv::Matx23d(1, 0, 0, 0, 1, 3)};
  std::vector<cv::Mat> frames;
  // One frame, and two headers on the same pixels.
  for (const int count : {1, 2}) {
    frames.assign(count, image.clone());
    opencv::warpBatch(frames, frames, matrices, {});
    ASSERT_EQ(frames.size(), 2);
    for (int i = 0; i < 2; ++i) {
      cv::Mat peer;
      cv::warpAffine(image, peer, matrices[i], {});
      EXPECT_EQ(largest_difference(frames[i], peer), 0) << count;
    }
  }
  opencv::warpBatch(std::vector{image}, frames, std::vector<cv::Mat>{}, {});
  EXPECT_TRUE(frames.empty());
}

}  // namespace
}  // namespace texwarp::test
