#include <cstdio>
#include <texwarp/texwarp.hpp>
#include <vector>

namespace tw = texwarp;

int main() {
  std::vector<short> voxels(64 * 64 * 32);
  for (std::size_t i = 0; i < voxels.size(); ++i) {
    voxels[i] = static_cast<short>(i % 64);  // a ramp along x
  }
  const tw::ImageView volume{voxels, {64, 64, 32}};  // or a pointer to host or device memory

  // One job: an oblique slice.
  std::vector<float> slice(64 * 64);
  const tw::Affine tilt = tw::Affine::rotation({1, 0, 0}, 0.3, {32, 32, 16});
  tw::resample(volume, tilt, {slice, {64, 64}}, {.kernel = tw::Kernel::lanczos(3)});

  // Prefilter once, then sample anywhere.
  const tw::Interpolant f{volume, {.kernel = tw::Kernel::bspline(3)}};
  const std::vector<std::array<float, 3>> points{{20.5F, 9, 3}, {31.25F, 40.1F, 7.7F}};
  std::vector<float> values(points.size());
  f.sample(points, values);
  std::printf("%.2f %.2f on %s\n", values[0], values[1], f.path().c_str());
}
