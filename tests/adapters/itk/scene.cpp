#include "adapters/itk/scene.hpp"

#include <itkAffineTransform.h>
#include <itkBSplineTransform.h>
#include <itkCompositeTransform.h>
#include <itkDisplacementFieldTransform.h>
#include <itkIdentityTransform.h>

namespace texwarp::test {
namespace {

template <unsigned Rank>
TransformPointer<Rank> random_affine(Random& random) {
  auto affine = itk::AffineTransform<double, Rank>::New();
  itk::Point<double, Rank> centre;
  centre.Fill(scene_centre);
  affine->SetCenter(centre);
  auto parameters = affine->GetParameters();
  for (unsigned i = 0; i < parameters.size(); ++i) {
    parameters[i] += i < Rank * Rank ? uniform(random, -0.25, 0.25) : uniform(random, -2, 2);
  }
  affine->SetParameters(parameters);
  return affine;
}

template <unsigned Rank>
TransformPointer<Rank> random_field(Random& random) {
  using Transform = itk::DisplacementFieldTransform<double, Rank>;
  auto transform = Transform::New();
  transform->SetDisplacementField(random_image<typename Transform::DisplacementFieldType>(
      random, {.low = -1.5, .high = 1.5, .length = 5, .extent = 16}));
  return transform;
}

template <unsigned Rank, unsigned Order>
TransformPointer<Rank> random_bspline(Random& random) {
  using Transform = itk::BSplineTransform<double, Rank, Order>;
  const auto grid = itk::Image<double, Rank>::New();
  place(*grid, random, 6, 26);
  typename Transform::CoefficientImageArray images;
  for (auto& image : images) {
    image = itk::Image<double, Rank>::New();
    image->CopyInformation(grid);
    image->SetOrigin(
        grid->template TransformIndexToPhysicalPoint<double>(grid->GetBufferedRegion().GetIndex()));
    image->SetRegions(grid->GetBufferedRegion().GetSize());
    image->Allocate();
    fill_with_noise(*image, random, {.low = -3, .high = 3});
  }
  auto transform = Transform::New();
  transform->SetCoefficientImages(images);
  return transform;
}

template <unsigned Rank>
TransformPointer<Rank> random_chain(Random& random) {
  auto inner = itk::CompositeTransform<double, Rank>::New();
  inner->AddTransform(random_bspline<Rank, 3>(random));
  inner->AddTransform(random_affine<Rank>(random));
  auto outer = itk::CompositeTransform<double, Rank>::New();
  outer->AddTransform(random_affine<Rank>(random));
  outer->AddTransform(random_field<Rank>(random));
  outer->AddTransform(inner);
  return outer;
}

}  // namespace

template <unsigned Rank>
TransformPointer<Rank> random_transform(Warp warp, Random& random) {
  switch (warp) {
    case Warp::affine:
      return random_affine<Rank>(random);
    case Warp::field:
      return random_field<Rank>(random);
    case Warp::bspline:
      return random_bspline<Rank, 3>(random);
    case Warp::chain:
      return random_chain<Rank>(random);
    case Warp::quadratic:
      return random_bspline<Rank, 2>(random);
    case Warp::identity:
      break;
  }
  return itk::IdentityTransform<double, Rank>::New();
}

template TransformPointer<2> random_transform<2>(Warp, Random&);
template TransformPointer<3> random_transform<3>(Warp, Random&);

}  // namespace texwarp::test
