// ITK's transforms as texwarp's. For those that have no counterpart, see coordinate_map.hpp.
#pragma once

#include <itkBSplineBaseTransform.h>
#include <itkCompositeTransform.h>
#include <itkDisplacementFieldTransform.h>

#include <array>
#include <string>
#include <string_view>
#include <texwarp/itk/image.hpp>
#include <texwarp/itk/type_name.hpp>
#include <texwarp/transform.hpp>

namespace texwarp::detail::itk_bridge {

/// Linear transforms are recognised by name, because neither the base class nor `IsLinear()` is
/// reliable: `AzimuthElevationToCartesianTransform` is an `AffineTransform` that is not affine.
inline bool is_linear(const std::string& name) {
  constexpr std::string_view linear =
      " itk::AffineTransform itk::CenteredAffineTransform itk::CenteredEuler3DTransform"
      " itk::CenteredRigid2DTransform itk::CenteredSimilarity2DTransform"
      " itk::ComposeScaleSkewVersor3DTransform itk::Euler2DTransform itk::Euler3DTransform"
      " itk::FixedCenterOfRotationAffineTransform itk::IdentityTransform"
      " itk::MatrixOffsetTransformBase itk::QuaternionRigidTransform itk::Rigid2DTransform"
      " itk::Rigid3DTransform itk::v3::Rigid3DTransform itk::ScalableAffineTransform"
      " itk::ScaleLogarithmicTransform itk::ScaleSkewVersor3DTransform itk::ScaleTransform"
      " itk::ScaleVersor3DTransform itk::Similarity2DTransform itk::Similarity3DTransform"
      " itk::TranslationTransform itk::VersorRigid3DTransform itk::VersorTransform ";
  return linear.find(' ' + name + ' ') != std::string_view::npos;
}

inline bool is_displacement_field(const std::string& name) {
  constexpr std::string_view fields =
      " itk::DisplacementFieldTransform itk::BSplineExponentialDiffeomorphicTransform"
      " itk::BSplineSmoothingOnUpdateDisplacementFieldTransform"
      " itk::ConstantVelocityFieldTransform itk::GaussianExponentialDiffeomorphicTransform"
      " itk::GaussianSmoothingOnUpdateDisplacementFieldTransform"
      " itk::GaussianSmoothingOnUpdateTimeVaryingVelocityFieldTransform"
      " itk::TimeVaryingBSplineVelocityFieldTransform itk::TimeVaryingVelocityFieldTransform"
      " itk::VelocityFieldTransform ";
  return fields.find(' ' + name + ' ') != std::string_view::npos;
}

template <class Real, unsigned Rank>
Affine convert_linear(const itk::Transform<Real, Rank, Rank>& linear) {
  std::array<std::array<double, Rank + 1>, Rank> rows{};
  itk::Point<Real, Rank> zero;
  zero.Fill(0);
  const auto offset = linear.TransformPoint(zero);
  for (unsigned axis = 0; axis < Rank; ++axis) {
    itk::Vector<Real, Rank> unit;
    unit.Fill(0);
    unit[axis] = 1;
    const auto column = linear.TransformVector(unit);
    for (unsigned row = 0; row < Rank; ++row) {
      rows[row][axis] = column[row];
    }
    rows[axis][Rank] = offset[axis];
  }
  return Affine(Matrix(rows));
}

template <class Real, unsigned Rank>
DisplacementField convert_field(const itk::DisplacementFieldTransform<Real, Rank>& transform) {
  const auto* field = transform.GetDisplacementField();
  const auto* interpolator = transform.GetInterpolator();
  if (field == nullptr || interpolator == nullptr || field->GetBufferPointer() == nullptr) {
    throw NoCounterpart("the displacement field transform has no field, or no interpolator");
  }
  const std::string name = type_name(typeid(*interpolator)).name;
  if (name != "itk::VectorLinearInterpolateImageFunction") {
    throw NoCounterpart("the displacement field is interpolated by " + name);
  }
  // ITK's interpolator caches the field's extent when the field is set, so it may be out of date.
  const auto& region = field->GetBufferedRegion();
  if (interpolator->GetInputImage() != field ||
      interpolator->GetStartIndex() != region.GetIndex() ||
      interpolator->GetEndIndex() != region.GetUpperIndex()) {
    throw NoCounterpart("the displacement field has changed its extent since it was set");
  }
  return {view_of(*field, field->GetBufferPointer()->GetDataPointer(), Rank)};
}

template <class Real, unsigned Rank>
BSplineDeformation convert_bspline(const itk::Transform<Real, Rank, Rank>& transform) {
  const auto* cubic = dynamic_cast<const itk::BSplineBaseTransform<Real, Rank, 3>*>(&transform);
  if (cubic == nullptr) {
    throw NoCounterpart("the B-spline transform is not cubic");
  }
  const auto images = cubic->GetCoefficientImages();
  const auto& region = images[0]->GetBufferedRegion();
  const Real* first = images[0]->GetBufferPointer();
  for (unsigned axis = 0; axis < Rank; ++axis) {
    if (first == nullptr || region.GetIndex(axis) != 0 ||
        images[axis]->GetBufferPointer() != first + axis * region.GetNumberOfPixels()) {
      throw NoCounterpart("the B-spline's control points are not one block that starts at index 0");
    }
  }
  return {view_of(*images[0], first, Rank).planar()};
}

/// Takes ITK's own linear, displacement-field, cubic B-spline and composite transforms, by exact
/// type, and throws `NoCounterpart` for others. The result borrows their fields and control points.
template <class Real, unsigned Rank>
// NOLINTNEXTLINE(misc-no-recursion): one level a composite
Transform convert_transform(const itk::Transform<Real, Rank, Rank>& transform) {
  const std::string name = type_name(typeid(transform)).name;
  if (is_linear(name)) {
    return convert_linear(transform);
  }
  if (is_displacement_field(name)) {
    return convert_field(
        static_cast<const itk::DisplacementFieldTransform<Real, Rank>&>(transform));
  }
  if (name == "itk::BSplineTransform") {
    return convert_bspline(transform);
  }
  if (name != "itk::CompositeTransform") {
    throw NoCounterpart("texwarp has no counterpart of the transform " + name);
  }
  const auto& members =
      static_cast<const itk::CompositeTransform<Real, Rank>&>(transform).GetTransformQueue();
  Transform chain;
  // A composite applies its last member first.
  for (auto member = members.rbegin(); member != members.rend(); ++member) {
    chain.append(convert_transform(**member));
  }
  return chain;
}

}  // namespace texwarp::detail::itk_bridge
