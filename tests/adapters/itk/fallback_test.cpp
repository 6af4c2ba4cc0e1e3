// What goes to ITK, and what is an error.
#include <itkAffineTransform.h>
#include <itkDisplacementFieldTransform.h>
#include <itkGaussianInterpolateImageFunction.h>
#include <itkNearestNeighborExtrapolateImageFunction.h>
#include <itkSymmetricSecondRankTensor.h>
#include <itkWindowedSincInterpolateImageFunction.h>

#include <cstdlib>
#include <sstream>

#include "adapters/itk/peers.hpp"

namespace texwarp::test {
namespace {

using testing::HasSubstr;
using Image = itk::Image<float, 2>;

/// Like many subclasses in the wild, these keep the class name of their base.
template <class Base>
struct Doubled : Base {
  using Pointer = itk::SmartPointer<Doubled>;
  itkFactorylessNewMacro(Doubled);
  double EvaluateAtContinuousIndex(const itk::ContinuousIndex<double, 2>& index) const override {
    return 2 * Base::EvaluateAtContinuousIndex(index);
  }
};

template <class Base>
struct Bent : Base {
  using Pointer = itk::SmartPointer<Bent>;
  itkFactorylessNewMacro(Bent);
  itk::Point<double, 2> TransformPoint(const itk::Point<double, 2>& point) const override {
    auto moved = point;
    moved[0] += std::sin(point[1]);
    return moved;
  }
};

class Fallback : public testing::Test {
 protected:
  Fallback() { peers.randomise(Warp::affine, random, 20); }

  void expect_itks_own_result(const std::string& cause) {
    EXPECT_TRUE(peers.agree_within(0));
    EXPECT_EQ(peers.ours->GetRoute(), itk::TexwarpRoute::ITK);
    EXPECT_THAT(peers.ours->GetRouteReason(), HasSubstr(cause));
    EXPECT_EQ(peers.ours->GetPath(), "");
  }

  void expect_exception(const std::string& cause) {
    EXPECT_THAT([&] { peers.ours->Update(); },
                testing::ThrowsMessage<itk::ExceptionObject>(HasSubstr(cause)));
    EXPECT_EQ(peers.ours->GetRoute(), itk::TexwarpRoute::NotRun);
  }

  Random random{11};
  Image::Pointer input = random_image<Image>(random, {.length = 20});
  Peers<Image> peers{Device::cpu(), input};
};

TEST_F(Fallback, AnotherInterpolator) {
  peers.set_interpolator<itk::GaussianInterpolateImageFunction<Image>>();
  expect_itks_own_result("GaussianInterpolateImageFunction");
  std::ostringstream text;
  peers.ours->Print(text);
  EXPECT_THAT(text.str(), HasSubstr("left to ITK: " + peers.ours->GetRouteReason()));

  peers.set_interpolator<itk::LinearInterpolateImageFunction<Image>>();
  peers.update();
  EXPECT_EQ(peers.ours->GetRoute(), itk::TexwarpRoute::Texwarp);
  EXPECT_EQ(peers.ours->GetRouteReason(), "");
}

TEST_F(Fallback, SubclassesOfInterpolators) {
  peers.set_interpolator<Doubled<itk::LinearInterpolateImageFunction<Image>>>();
  expect_itks_own_result("Doubled");
  peers.set_interpolator<Doubled<itk::BSplineInterpolateImageFunction<Image>>>();
  expect_itks_own_result("Doubled");
}

TEST_F(Fallback, ASubclassOfTheExtrapolator) {
  for (auto* filter : peers.both()) {
    filter->SetExtrapolator(
        Doubled<itk::NearestNeighborExtrapolateImageFunction<Image, double>>::New());
  }
  expect_itks_own_result("extrapolator");
}

TEST_F(Fallback, SincsOfOtherRadii) {
  peers.set_interpolator<itk::WindowedSincInterpolateImageFunction<Image, 6>>();
  expect_itks_own_result("radius 6");
  peers.set_interpolator<itk::WindowedSincInterpolateImageFunction<
      Image, 3, itk::Function::HammingWindowFunction<4>>>();
  expect_itks_own_result("same radius");
}

TEST_F(Fallback, ASubclassOfALinearTransform) {
  peers.set_transform(Bent<itk::AffineTransform<double, 2>>::New());
  expect_itks_own_result("Bent");
}

TEST_F(Fallback, ASubclassOfADeformationIsEvaluatedByItk) {
  peers.set_transform(Bent<itk::DisplacementFieldTransform<double, 2>>::New());
  EXPECT_TRUE(peers.agree_within(100 * float_tolerance));
  EXPECT_EQ(peers.ours->GetRoute(), itk::TexwarpRoute::CoordinateMap);
  EXPECT_THAT(peers.ours->GetRouteReason(), HasSubstr("Bent"));
}

TEST_F(Fallback, ATransformThatIsNotFinite) {
  const auto transform = itk::AffineTransform<double, 2>::New();
  transform->SetTranslation(itk::Vector<double, 2>(std::nan("")));
  peers.ours->SetTransform(transform);
  peers.ours->SetDefaultPixelValue(7);
  peers.ours->Update();
  EXPECT_THAT(elements_of(*peers.ours->GetOutput()), testing::Each(7));
}

TEST_F(Fallback, AFieldThatTheLibraryRefusesButItkDoesNot) {
  const auto transform = random_transform<2>(Warp::field, random);
  dynamic_cast<itk::DisplacementFieldTransform<double, 2>&>(*transform)
      .GetModifiableDisplacementField()
      ->SetOrigin(itk::Point<double, 2>(HUGE_VAL));
  peers.set_transform(transform);
  expect_itks_own_result("finite");
}

TEST_F(Fallback, AnEmptyInputGivesTheDefaultPixel) {
  peers.set_transform(random_transform<2>(Warp::field, random));
  peers.set_default(7);
  for (auto* filter : peers.both()) {
    filter->SetInput(Image::New());
  }
  EXPECT_TRUE(peers.agree_within(0));
  // ITK's own filter crashes from here on.
  peers.set_interpolator<itk::BSplineInterpolateImageFunction<Image>>();
  peers.ours->Update();
  EXPECT_THAT(elements_of(*peers.ours->GetOutput()), testing::Each(7));
  peers.ours->SetExtrapolator(itk::NearestNeighborExtrapolateImageFunction<Image, double>::New());
  expect_exception("nothing to extrapolate");
}

TEST_F(Fallback, AnEmptyOutputIsNoError) {
  peers.ours->SetSize({{0, 5}});
  peers.ours->Update();
  EXPECT_EQ(peers.ours->GetOutput()->GetBufferedRegion().GetNumberOfPixels(), 0U);
}

TEST_F(Fallback, TensorPixels) {
  using Tensors = itk::Image<itk::SymmetricSecondRankTensor<float, 2>, 2>;
  const auto image = random_image<Tensors>(random);
  Peers<Tensors> tensors(Device::cpu(), image);
  tensors.randomise(Warp::affine, random);
  EXPECT_TRUE(tensors.agree_within(0));
  EXPECT_THAT(tensors.ours->GetRouteReason(), HasSubstr("pixels"));
}

TEST_F(Fallback, FourDimensions) {
  using Series = itk::Image<float, 4>;
  const auto image = random_image<Series>(random, {.length = 3});
  Peers<Series> series(Device::cpu(), image);
  EXPECT_TRUE(series.agree_within(0));
  EXPECT_THAT(series.ours->GetRouteReason(), HasSubstr("3-D"));
}

using Errors = Fallback;

TEST_F(Errors, AMissingDevice) {
  peers.ours->SetDevice(Device::cuda(99));
  expect_exception("texwarp: ");
  peers.ours->SetDevice(Device::cpu());
  EXPECT_TRUE(peers.agree_within(100 * float_tolerance));
}

TEST_F(Errors, AMisspeltDeviceVariable) {
  const char* outer = std::getenv("TEXWARP_DEVICE");
  const std::string saved = outer != nullptr ? outer : "auto";
  setenv("TEXWARP_DEVICE", "cdua", 1);
  peers.ours->SetDevice({});
  expect_exception("cdua");
  setenv("TEXWARP_DEVICE", saved.c_str(), 1);
}

TEST_F(Errors, HardwarePrecisionOnTheCpu) {
  peers.ours->SetPrecision(Precision::hardware);
  expect_exception("hardware");
}

TEST_F(Errors, AGridThatIsNotFinite) {
  peers.ours->SetOutputOrigin(itk::Point<double, 2>(HUGE_VAL));
  expect_exception("output's geometry: origin on axis x is");
}

TEST_F(Errors, AMissingTransform) {
  peers.ours->SetTransform(nullptr);
  expect_exception("Transform not set");
}

TEST_F(Errors, AMissingInterpolator) {
  peers.ours->SetInterpolator(nullptr);
  expect_exception("Interpolator not set");
}

TEST_F(Errors, ItksOwnFromInsideATransform) {
  peers.set_transform(itk::DisplacementFieldTransform<double, 2>::New());
  expect_exception("No displacement field");
}

}  // namespace
}  // namespace texwarp::test
