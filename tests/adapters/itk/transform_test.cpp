// The conversion of transforms, checked by pushing points through both.
#include <gmock/gmock.h>
#include <itkAzimuthElevationToCartesianTransform.h>
#include <itkEuler2DTransform.h>
#include <itkEuler3DTransform.h>
#include <itkGaussianSmoothingOnUpdateDisplacementFieldTransform.h>
#include <itkScaleTransform.h>
#include <itkSimilarity3DTransform.h>
#include <itkTranslationTransform.h>
#include <itkVectorNearestNeighborInterpolateImageFunction.h>

#include <limits>
#include <texwarp/itk/transform.hpp>
#include <texwarp/resample.hpp>

#include "adapters/itk/scene.hpp"

namespace texwarp::test {
namespace {

namespace bridge = detail::itk_bridge;

template <class Real, unsigned Rank>
void expect_same_points(const itk::Transform<Real, Rank, Rank>& transform) {
  // ITK's own rounding, in `Real`: some tens of operations on coordinates of up to 100.
  constexpr double tolerance = 50 * 100 * std::numeric_limits<Real>::epsilon();
  constexpr Index count = 200;
  Random random(1);
  std::vector<double> points(count * Rank);
  for (double& coordinate : points) {
    coordinate = static_cast<float>(scene_centre + uniform(random, -12, 12));
  }
  std::vector<double> moved(points.size());
  transform_points(bridge::convert_transform(transform), Points(points.data(), count, Rank),
                   ImageView(moved, {Rank, count}), {.device = Device::cpu()});
  for (std::size_t i = 0; i < points.size(); i += Rank) {
    const auto expected = transform.TransformPoint(itk::Point<Real, Rank>(&points[i]));
    for (unsigned axis = 0; axis < Rank; ++axis) {
      ASSERT_NEAR(moved[i + axis], expected[axis], tolerance) << transform.GetNameOfClass();
    }
  }
}

template <class Linear>
void expect_same_points_when_disturbed() {
  Random random(2);
  const auto transform = Linear::New();
  auto fixed = transform->GetFixedParameters();
  for (unsigned i = 0; i < std::min<std::size_t>(fixed.size(), Linear::InputSpaceDimension); ++i) {
    fixed[i] = uniform(random, 30, 50);  // the centre
  }
  transform->SetFixedParameters(fixed);
  auto parameters = transform->GetParameters();
  for (auto& parameter : parameters) {
    parameter += static_cast<float>(uniform(random, -0.4, 0.4));
  }
  transform->SetParameters(parameters);
  expect_same_points(*transform);
}

TEST(ItkTransform, LinearTransformsOfEachFamily) {
  expect_same_points_when_disturbed<itk::Euler2DTransform<float>>();
  expect_same_points_when_disturbed<itk::Euler3DTransform<double>>();
  expect_same_points_when_disturbed<itk::Similarity3DTransform<double>>();
  expect_same_points_when_disturbed<itk::TranslationTransform<double, 3>>();
  expect_same_points_when_disturbed<itk::ScaleTransform<double, 3>>();
}

TEST(ItkTransform, DeformationsAndNestedComposites) {
  Random random(3);
  for (const Warp warp : {Warp::identity, Warp::affine, Warp::field, Warp::bspline, Warp::chain}) {
    expect_same_points(*random_transform<2>(warp, random));
    expect_same_points(*random_transform<3>(warp, random));
  }
}

using FloatField = itk::GaussianSmoothingOnUpdateDisplacementFieldTransform<float, 2>;

FloatField::Pointer float_field() {
  Random random(4);
  auto transform = FloatField::New();
  transform->SetDisplacementField(
      random_image<FloatField::DisplacementFieldType>(random, {.low = -1, .high = 1}));
  return transform;
}

TEST(ItkTransform, ItksOwnSubclassOfAFieldInFloat) { expect_same_points(*float_field()); }

template <class Real, unsigned Rank>
void expect_refusal(const itk::Transform<Real, Rank, Rank>& transform, const std::string& cause) {
  EXPECT_THAT([&] { bridge::convert_transform(transform); },
              testing::ThrowsMessage<bridge::NoCounterpart>(testing::HasSubstr(cause)));
}

TEST(ItkTransform, RefusesFieldsThatItWouldMisread) {
  expect_refusal(*FloatField::New(), "no field");

  const auto nearest = float_field();
  nearest->SetInterpolator(
      itk::VectorNearestNeighborInterpolateImageFunction<FloatField::DisplacementFieldType,
                                                         float>::New());
  expect_refusal(*nearest, "VectorNearestNeighborInterpolateImageFunction");

  const auto regrown = float_field();
  regrown->GetModifiableDisplacementField()->SetRegions(itk::Size<2>{{3, 3}});
  expect_refusal(*regrown, "extent");
}

TEST(ItkTransform, RefusesAnAffineSubclassThatIsNotAffine) {
  expect_refusal(*itk::AzimuthElevationToCartesianTransform<double, 3>::New(), "AzimuthElevation");
}

TEST(ItkTransform, RefusesBSplinesThatAreNotCubic) {
  Random random(5);
  expect_refusal(*random_transform<3>(Warp::quadratic, random), "not cubic");
}

TEST(ItkTypeName, SplitsOnlyTheOuterArguments) {
  const bridge::TypeName image = bridge::type_name(typeid(itk::Image<itk::Vector<float, 2>, 3>));
  EXPECT_EQ(image.name, "itk::Image");
  EXPECT_EQ(image.arguments, (std::vector<std::string>{"itk::Vector<float,2u>", "3u"}));
  EXPECT_NE(bridge::parse_type_name("itk::AffineTransform<double, 3u>::Inner").name,
            "itk::AffineTransform");
}

}  // namespace
}  // namespace texwarp::test
