// ITK's transforms as texwarp's. For those that have no counterpart, see coordinate_map.hpp.
#pragma once

#include <itkBSplineBaseTransform.h>
#include <itkCompositeTransform.h>
#include <itkDisplacementFieldTransform.h>

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <texwarp/itk/image.hpp>
#include <texwarp/itk/type_name.hpp>
#include <texwarp/transform.hpp>
#include <vector>

namespace texwarp::detail::itk_bridge {

struct ConvertedTransform {
  /// Borrows the fields and control points of ITK's transform, which must outlive it.
  std::optional<Transform> transform;
  /// Why there is none.
  std::string why_not;
};

enum class TransformKind { linear, displacement_field, bspline, composite, other };

/// The list is of names because neither the base class nor `IsLinear()` can be trusted:
/// `AzimuthElevationToCartesianTransform` is an `AffineTransform` that is not affine.
inline TransformKind transform_kind(const std::string& name) {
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
  constexpr std::string_view fields =
      " itk::DisplacementFieldTransform itk::BSplineExponentialDiffeomorphicTransform"
      " itk::BSplineSmoothingOnUpdateDisplacementFieldTransform"
      " itk::ConstantVelocityFieldTransform itk::GaussianExponentialDiffeomorphicTransform"
      " itk::GaussianSmoothingOnUpdateDisplacementFieldTransform"
      " itk::GaussianSmoothingOnUpdateTimeVaryingVelocityFieldTransform"
      " itk::TimeVaryingBSplineVelocityFieldTransform itk::TimeVaryingVelocityFieldTransform"
      " itk::VelocityFieldTransform ";
  const std::string word = ' ' + name + ' ';
  if (linear.find(word) != std::string_view::npos) {
    return TransformKind::linear;
  }
  if (fields.find(word) != std::string_view::npos) {
    return TransformKind::displacement_field;
  }
  if (name == "itk::BSplineTransform") {
    return TransformKind::bspline;
  }
  return name == "itk::CompositeTransform" ? TransformKind::composite : TransformKind::other;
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
ConvertedTransform convert_field(const itk::DisplacementFieldTransform<Real, Rank>& transform) {
  const auto* field = transform.GetDisplacementField();
  const auto* interpolator = transform.GetInterpolator();
  if (field == nullptr || interpolator == nullptr || field->GetBufferPointer() == nullptr) {
    return {{}, "the displacement field transform has no field, or no interpolator"};
  }
  const std::string name = type_name(typeid(*interpolator)).name;
  if (name != "itk::VectorLinearInterpolateImageFunction") {
    return {{}, "the displacement field is interpolated by " + name};
  }
  // The interpolator notes the field's extent when it is set, and does not look again.
  const auto& region = field->GetBufferedRegion();
  if (interpolator->GetInputImage() != field ||
      interpolator->GetStartIndex() != region.GetIndex() ||
      interpolator->GetEndIndex() != region.GetUpperIndex()) {
    return {{}, "the displacement field has changed its extent since it was set"};
  }
  return {DisplacementField{view_of(*field, field->GetBufferPointer()->GetDataPointer(), Rank)},
          {}};
}

template <class Real, unsigned Rank>
ConvertedTransform convert_bspline(const itk::Transform<Real, Rank, Rank>& transform) {
  const auto* cubic = dynamic_cast<const itk::BSplineBaseTransform<Real, Rank, 3>*>(&transform);
  if (cubic == nullptr) {
    return {{}, "the B-spline transform is not cubic"};
  }
  const auto images = cubic->GetCoefficientImages();
  const auto& region = images[0]->GetBufferedRegion();
  const Real* first = images[0]->GetBufferPointer();
  for (unsigned axis = 0; axis < Rank; ++axis) {
    if (first == nullptr || region.GetIndex(axis) != 0 ||
        images[axis]->GetBufferPointer() != first + axis * region.GetNumberOfPixels()) {
      return {{}, "the B-spline's control points are not one block that starts at index 0"};
    }
  }
  return {BSplineDeformation{view_of(*images[0], first, Rank).planar()}, {}};
}

/// Takes ITK's own linear, displacement-field, cubic B-spline and composite transforms, by exact
/// type. `Real` is float or double.
template <class Real, unsigned Rank>
ConvertedTransform convert_transform(const itk::Transform<Real, Rank, Rank>& transform) {
  Transform chain;
  // A stack, since a composite applies its last member first.
  std::vector<const itk::Transform<Real, Rank, Rank>*> pending{&transform};
  while (!pending.empty()) {
    const auto& next = *pending.back();
    pending.pop_back();
    const std::string name = type_name(typeid(next)).name;
    ConvertedTransform step{Transform{}, {}};
    switch (transform_kind(name)) {
      case TransformKind::linear:
        step.transform = convert_linear(next);
        break;
      case TransformKind::displacement_field:
        step = convert_field(static_cast<const itk::DisplacementFieldTransform<Real, Rank>&>(next));
        break;
      case TransformKind::bspline:
        step = convert_bspline(next);
        break;
      case TransformKind::composite:
        for (const auto& member :
             static_cast<const itk::CompositeTransform<Real, Rank>&>(next).GetTransformQueue()) {
          pending.push_back(member.GetPointer());
        }
        break;
      case TransformKind::other:
        return {{}, "texwarp has no counterpart of the transform " + name};
    }
    if (!step.transform) {
      return step;
    }
    chain.append(*step.transform);
  }
  return {chain, {}};
}

}  // namespace texwarp::detail::itk_bridge
