#include "io/transforms/itk_steps.hpp"

#include <itkTransformFactoryBase.h>

#include <algorithm>
#include <cmath>
#include <texwarp/itk/transform.hpp>

#include "io/base/errors.hpp"
#include "io/base/grid.hpp"
#include "io/base/words.hpp"

namespace texwarp::io {
namespace {

itk::TransformBase::Pointer create_itk_transform(const std::string& type) {
  itk::TransformFactoryBase::RegisterDefaultTransforms();
  const itk::LightObject::Pointer object =
      itk::ObjectFactoryBase::CreateInstance(registered_type(type).c_str());
  itk::TransformBase::Pointer transform = dynamic_cast<itk::TransformBase*>(object.GetPointer());
  if (!transform) {
    throw unknown_type(type);
  }
  // The factory hands an object over with one reference too many.
  transform->UnRegister();
  return transform;
}

// The counts are checked first, because ITK reads as many numbers as it expects, even past the end.
void set_parameters(const TransformRecord& record, itk::TransformBase& transform) {
  const auto to_itk = [](const std::vector<double>& numbers) {
    itk::TransformBase::ParametersType parameters(numbers.size());
    std::ranges::copy(numbers, parameters.begin());
    return parameters;
  };
  // Older files lack the fourth fixed parameter, which gives the order of the rotations.
  const bool old_euler = holds(record.kind(), "Euler3D") && record.fixed_parameters.size() == 3;
  expect_counts(record, old_euler ? 3 : transform.GetFixedParameters().size(),
                static_cast<double>(transform.GetNumberOfParameters()));
  transform.SetFixedParameters(to_itk(record.fixed_parameters));
  transform.SetParametersByValue(to_itk(record.parameters));
  // ITK 5.2 turns this kind about the origin, unless it gets its centre after its rotation.
  if (record.kind() == "VersorTransform") {
    transform.SetFixedParameters(to_itk(record.fixed_parameters));
  }
}

template <unsigned Rank>
TransformStep step_of_itk(const itk::TransformBase& base) {
  namespace bridge = detail::itk_bridge;
  using Typed = itk::Transform<double, Rank, Rank>;
  const typename Typed::ConstPointer transform = &dynamic_cast<const Typed&>(base);
  if (!bridge::is_linear(bridge::type_name(typeid(base)).name)) {
    return point_by_point([transform](const Vector& point) {
      const auto moved = transform->TransformPoint(itk::Point<double, Rank>(point.data()));
      Vector result{};
      std::copy(moved.Begin(), moved.End(), result.begin());
      return result;
    });
  }
  const Affine affine = bridge::convert_linear(*transform);
  // A singular matrix would smear one plane of the input through the whole output.
  if (is_singular(affine)) {
    throw Flaw("the matrix is singular");
  }
  return {affine};
}

/// ITK writes these three types in 2-D, but its factory has them only in 3-D. So they are replaced
/// by equivalent types.
void use_registered_kind_in_2d(TransformRecord& record) {
  const std::string kind = record.kind();
  std::vector<double>& parameters = record.parameters;
  if (kind == "ScaleLogarithmicTransform") {
    record.type = "ScaleTransform_double_2_2";
    std::ranges::transform(parameters, parameters.begin(), [](double x) { return std::exp(x); });
  } else if (kind == "ScalableAffineTransform") {
    record.type = "AffineTransform_double_2_2";
  } else if (kind == "FixedCenterOfRotationAffineTransform" && parameters.size() == 8) {
    // The last two are unused.
    record.type = "AffineTransform_double_2_2";
    parameters.resize(6);
  }
}

/// For the types with few parameters, such as rigid and affine, which ITK itself interprets.
TransformStep parametric_step(const TransformRecord& record, int rank) {
  const itk::TransformBase::Pointer transform = create_itk_transform(record.type);
  try {
    set_parameters(record, *transform);
    return rank == 2 ? step_of_itk<2>(*transform) : step_of_itk<3>(*transform);
  } catch (const itk::ExceptionObject& error) {
    // Keep only the cause from a message of the form "ITK ERROR: Class(0x5f3a): cause".
    const std::string_view line = split(error.GetDescription(), '\n').front();
    const std::size_t end = line.find("): ");
    throw Flaw("ITK refuses the parameters (",
               end == std::string_view::npos ? line : line.substr(end + 3), ")");
  }
}

/// A type's name has the form Kind_precision_rank_rank. A B-spline that is not cubic adds _order.
void expect_rank(const std::string& type, int rank) {
  const std::vector<std::string_view> parts = split(type, '_');
  if (parts.size() < 4 || (parts[1] != "double" && parts[1] != "float")) {
    throw unknown_type(type);
  }
  if (parts[2] != parts[3]) {
    throw Flaw(type.substr(0, 80), " changes the number of axes");
  }
  if (parts[2] != std::to_string(rank) || rank < 2) {
    throw Flaw(rank_mismatch(parts[2], rank));
  }
}

TransformStep step_of_record(TransformRecord record, int rank) {
  expect_rank(record.type, rank);
  if (!all_finite(record.parameters) || !all_finite(record.fixed_parameters)) {
    throw Flaw("a parameter is not finite");
  }
  if (rank == 2) {
    use_registered_kind_in_2d(record);
  }
  const std::string kind = record.kind();
  if (kind.ends_with("VelocityFieldTransform") || kind.ends_with("DiffeomorphicTransform")) {
    throw Flaw(kind.substr(0, 80), " holds velocities without the times to integrate them over, ",
               "so ITK cannot apply it either; save its displacement field");
  }
  if (is_one_of(kind, "BSplineTransform BSplineDeformableTransform")) {
    return spline_step(std::move(record), rank);
  }
  if (is_one_of(kind,
                "DisplacementFieldTransform GaussianSmoothingOnUpdateDisplacementFieldTransform "
                "BSplineSmoothingOnUpdateDisplacementFieldTransform")) {
    return field_step(std::move(record), rank);
  }
  return kind.ends_with("KernelTransform") ? landmark_step(record, rank)
                                           : parametric_step(record, rank);
}

}  // namespace

Flaw unknown_type(const std::string& type) {
  return Flaw("ITK has no transform of type '", type.substr(0, 80), "'");
}

std::string registered_type(const std::string& type) {
  // ANTs writes affines under the name of their base class, which ITK does not register.
  return replaced(replaced(type, "_float_", "_double_"), "MatrixOffsetTransformBase",
                  "AffineTransform");
}

std::vector<TransformStep> itk_steps(const fs::path& path, TransformRecords members, int rank) {
  std::vector<TransformStep> steps;
  for (TransformRecord& record : members) {
    steps.push_back(naming(path, [&] { return step_of_record(std::move(record), rank); }));
  }
  return steps;
}

}  // namespace texwarp::io
