// The same calls on each of the CPU's instruction sets, and through the GPU's texture unit.
#include <algorithm>

#include "api/one_call.hpp"
#include "conformance/hardware_bounds.hpp"
#include "oracle.hpp"
#include "stage.hpp"
#include "support/cpu_targets.hpp"
#include "support/environment.hpp"
#include "support/overrides.hpp"

#define TEXWARP_RESAMPLE_FRAMES                                                           \
  "_ZN7texwarp6detail15resample_framesESt4spanIKNS0_5FrameELm18446744073709551615EERKNS_" \
  "7OptionsERKNS0_11ConventionsE"

namespace texwarp::test {

// OpenCV's signatures have no room for a filter of paths, so the linker sends the adapter's calls
// of `resample_frames` through here.
decltype(detail::resample_frames) real_frames asm("__real_" TEXWARP_RESAMPLE_FRAMES);
decltype(detail::resample_frames) wrapped_frames asm("__wrap_" TEXWARP_RESAMPLE_FRAMES);

namespace {

bool forces_general = false;
std::size_t general_calls = 0;

}  // namespace

void wrapped_frames(std::span<const detail::Frame> frames, const Options& options,
                    const detail::Conventions& conventions) {
  if (!forces_general) {
    real_frames(frames, options, conventions);
    return;
  }
  Options forced = options;
  forced.paths = paths_of({Sampler::general});
  real_frames(frames, forced, conventions);
  general_calls += mentions(path(), "general") || mentions(path(), "discrete") ? 1 : 0;
}

namespace {

/// One call of each kind whose positions have code of their own.
std::vector<cv::Mat> pictures_of(const cv::Mat& src, int kernel, const opencv::Extras& extras) {
  const cv::Matx33d matrix{0.61, 0.13, 9.3, -0.11, 0.57, 17.1, 1e-3, -1e-3, 1};
  const cv::Matx33d camera{71, 0, 44.3, 0, 69, 33.6, 0, 0, 1};
  const cv::Mat points = noise({70, 9}, CV_32FC2, 2) / 15 + cv::Scalar(40, 30);
  cv::Mat whole;
  cv::Mat fractions;
  cv::convertMaps(points, {}, whole, fractions, CV_16SC2);
  std::vector<cv::Mat> results;
  for (const int border : {cv::BORDER_CONSTANT, cv::BORDER_REPLICATE, cv::BORDER_REFLECT}) {
    opencv::warpPerspective(src, results.emplace_back(), matrix, {}, kernel, border, {}, extras);
  }
  opencv::remap(src, results.emplace_back(), points, {}, kernel, cv::BORDER_WRAP, {}, extras);
  opencv::remap(src, results.emplace_back(), whole, fractions, kernel, 0, {}, extras);
  constexpr int logarithmic = cv::WARP_POLAR_LOG;
  for (const int mode : {0, logarithmic, logarithmic | cv::WARP_INVERSE_MAP}) {
    opencv::warpPolar(src, results.emplace_back(), {70, 23}, {40.3F, 30.6F}, 45,
                      kernel | mode | cv::WARP_FILL_OUTLIERS, extras);
  }
  for (const auto model : {opencv::LensModel::pinhole, opencv::LensModel::fisheye}) {
    opencv::Warper::fromCamera({cv::Mat(camera), cv::Mat(cv::Vec4d(0.2, 0.03, 0.01, -0.02)), model},
                               {}, kernel, 0, {}, extras)
        .apply(src, results.emplace_back());
  }
  for (const double factor : {0.5, 0.83, 1.7}) {
    opencv::resize(src, results.emplace_back(), {}, factor, factor, kernel, extras);
  }
  return results;
}

void expect_alike(const std::vector<cv::Mat>& found, const std::vector<cv::Mat>& wanted,
                  double bound) {
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    EXPECT_LE(largest_difference(found[i], wanted[i]), bound) << "call " << i << "; " << path();
  }
}

const cv::Size input_size{140, 120};

TEST(InstructionSets, GiveThePicturesOfTheGeneralSampler) {
  for (const int type : {CV_8UC1, CV_8UC3, CV_16SC2, CV_32FC4}) {
    const cv::Mat src = noise(input_size, type);
    for (const int kernel : {cv::INTER_NEAREST, cv::INTER_LINEAR, cv::INTER_CUBIC}) {
      SCOPED_TRACE(cv::format("%s, interpolation %d", cv::typeToString(type).c_str(), kernel));
      const auto pictures = [&] { return pictures_of(src, kernel, {.device = Device::cpu()}); };
      general_calls = 0;
      forces_general = true;
      const std::vector<cv::Mat> wanted = pictures();
      forces_general = false;
      EXPECT_GE(general_calls, wanted.size());
      // The best comes last, and so stays.
      for (std::size_t rank = cpu_targets().size(); rank-- > 0;) {
        select_cpu_target(rank);
        expect_alike(pictures(), wanted,
                     kernel == cv::INTER_NEAREST ? 0 : same_position_bound(type));
      }
    }
  }
}

TEST(HardwarePrecision, StaysWithinItsBoundOfExact) {
  TEXWARP_NEED_GPU();
  const std::pair<int, std::string_view> kernels[] = {
      {cv::INTER_LINEAR, "linear"}, {cv::INTER_CUBIC, "keys"}, {cv::INTER_LANCZOS4, "lanczos4"}};
  for (const int type : {CV_8UC3, CV_32FC1}) {
    const cv::Mat src = noise(input_size, type);
    for (const auto& [flag, name] : kernels) {
      SCOPED_TRACE(cv::typeToString(type) + ", " + std::string(name));
      const HardwareBound& bound =
          *std::ranges::find(hardware_bounds, name, &HardwareBound::kernel);
      const std::vector<cv::Mat> exact = pictures_of(src, flag, {.device = Device::cpu()});
      // Beside a constant border, noise meets a flat region.
      expect_alike(pictures_of(src, flag, {.precision = Precision::hardware}), exact,
                   level_of(type) + std::max(bound.noise, bound.smooth) * range_of_noise(type));
      EXPECT_NE(path().find("hardware"), std::string::npos) << path();
    }
  }
}

}  // namespace
}  // namespace texwarp::test
