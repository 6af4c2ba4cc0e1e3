#include "adapters/itk/differential.hpp"

#include <itkConstantBoundaryCondition.h>
#include <itkWindowedSincInterpolateImageFunction.h>

#include <cstdint>

namespace texwarp::test {
namespace {

namespace window = itk::Function;

template <class Image, unsigned Radius, template <unsigned, class, class> class Window,
          class Boundary = itk::ZeroFluxNeumannBoundaryCondition<Image>>
using Sinc = itk::WindowedSincInterpolateImageFunction<Image, Radius,
                                                       Window<Radius, double, double>, Boundary>;

using AgreesWithItk = OnEachDevice;
TEXWARP_ON_EACH_DEVICE(AgreesWithItk);

TEST_P(AgreesWithItk, FloatVolumes) {
  using Image = itk::Image<float, 3>;
  Differential<Image> differential(device(), {.low = -50, .high = 100});
  differential.check_nearest_and_linear();
  differential.check_bsplines({0, 1, 2, 3, 4, 5});
  differential.check<Sinc<Image, 5, window::HammingWindowFunction>>();
  differential.check<
      Sinc<Image, 3, window::LanczosWindowFunction, itk::ConstantBoundaryCondition<Image>>>();
}

TEST_P(AgreesWithItk, FloatVolumesOfSeveralTiles) {
  Differential<itk::Image<float, 3>> differential(device(), {.length = 36});
  differential.check_nearest_and_linear();
  differential.check_bsplines({3});
}

TEST_P(AgreesWithItk, ShortVolumesOfHounsfieldUnits) {
  Differential<itk::Image<short, 3>> differential(device(), {.low = -1024, .high = 3072});
  differential.check_nearest_and_linear();
  differential.check_bsplines<float>({2, 3, 5});
}

TEST_P(AgreesWithItk, DoubleImages) {
  using Image = itk::Image<double, 2>;
  Differential<Image> differential(device(), {.low = -50, .high = 100, .length = 20});
  differential.check_nearest_and_linear();
  differential.check_bsplines({0, 1, 2, 3, 4, 5});
  differential.check<Sinc<Image, 2, window::CosineWindowFunction>>();
  differential.check<Sinc<Image, 3, window::HammingWindowFunction>>();
  differential.check<Sinc<Image, 4, window::WelchWindowFunction>>();
  differential.check<Sinc<Image, 5, window::LanczosWindowFunction>>();
  differential.check<
      Sinc<Image, 3, window::BlackmanWindowFunction, itk::ConstantBoundaryCondition<Image>>>();
}

TEST_P(AgreesWithItk, BytesThatOvershootTheirType) {
  using Image = itk::Image<std::uint8_t, 2>;
  Differential<Image> differential(device(), {.high = 256, .length = 20});
  differential.check_nearest_and_linear();
  differential.check_bsplines({3, 4});
  differential.check<Sinc<Image, 4, window::LanczosWindowFunction>>();
}

TEST_P(AgreesWithItk, BytesToDoublesInDoublePrecision) {
  Differential<itk::Image<std::uint8_t, 2>, itk::Image<double, 2>> differential(
      device(), {.high = 256, .length = 20});
  differential.check_nearest_and_linear();
  differential.check_bsplines({3});
}

TEST_P(AgreesWithItk, FloatsToShortsTruncatedAndSaturated) {
  Differential<itk::Image<float, 3>, itk::Image<short, 3>> differential(
      device(), {.low = -40000, .high = 5000});
  differential.check_nearest_and_linear();
}

TEST_P(AgreesWithItk, LargeFloatsToInts) {
  Differential<itk::Image<float, 3>, itk::Image<std::int32_t, 3>> differential(
      device(), {.low = -3e9, .high = 3e9});
  differential.check_nearest_and_linear();
}

TEST_P(AgreesWithItk, RgbImages) {
  Differential<itk::Image<itk::RGBPixel<std::uint8_t>, 2>> differential(
      device(), {.high = 256, .length = 20});
  differential.check_nearest_and_linear();
}

TEST_P(AgreesWithItk, RgbaImagesOf16Bits) {
  Differential<itk::Image<itk::RGBAPixel<std::uint16_t>, 2>> differential(
      device(), {.high = 65536, .length = 20});
  differential.check_nearest_and_linear();
}

TEST_P(AgreesWithItk, VolumesOfVectors) {
  Differential<itk::Image<itk::Vector<double, 3>, 3>> differential(device(), {.low = -100});
  differential.check_nearest_and_linear();
}

TEST_P(AgreesWithItk, VectorImages) {
  Differential<itk::VectorImage<float, 3>> differential(device(), {});
  differential.check_nearest_and_linear();
}

}  // namespace
}  // namespace texwarp::test
