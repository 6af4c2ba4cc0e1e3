// What the filter decides from its settings alone: who does the work, and how.
#pragma once

#include <cstdint>
#include <string>
#include <texwarp/itk/interpolator.hpp>
#include <texwarp/itk/transform.hpp>
#include <utility>

namespace itk {

/// Who computed the output of a `TexwarpResampleImageFilter`.
enum class TexwarpRoute : std::uint8_t {
  NotRun,         ///< Nobody yet, or the update ended in an exception.
  Texwarp,        ///< texwarp, transform and all.
  CoordinateMap,  ///< ITK evaluated the transform, and texwarp interpolated.
  ITK,            ///< ITK's own code.
};

}  // namespace itk

namespace texwarp::detail::itk_bridge {

struct Plan {
  itk::TexwarpRoute route = itk::TexwarpRoute::ITK;
  /// Why the route is not `Texwarp`.
  std::string reason;
  /// The library knows the transform's type, but refuses its numbers.
  bool refused = false;
  Interpolation interpolation;
  Outside outside = Outside::fill;
  Transform transform;
};

inline Plan leave_to_itk(std::string reason) {
  Plan plan;
  plan.reason = std::move(reason);
  return plan;
}

/// Every point is outside an empty image, whatever the transform and the interpolator.
inline Plan plan_without_input(const itk::Object* extrapolator) {
  Plan plan;
  plan.route = itk::TexwarpRoute::Texwarp;
  plan.outside = extrapolator != nullptr ? Outside::nearest : Outside::fill;
  return plan;
}

/// `extrapolator` may be null.
template <class Real, unsigned Rank>
Plan make_plan(const ConvertedInterpolator& interpolator, const itk::Object* extrapolator,
               const itk::Transform<Real, Rank, Rank>& transform) {
  if (!interpolator.interpolation) {
    return leave_to_itk(interpolator.why_not);
  }
  Plan plan;
  plan.interpolation = *interpolator.interpolation;
  if (extrapolator != nullptr) {
    const std::string name = type_name(typeid(*extrapolator)).name;
    if (name != "itk::NearestNeighborExtrapolateImageFunction") {
      return leave_to_itk("texwarp has no counterpart of the extrapolator " + name);
    }
    plan.outside = Outside::nearest;
  }
  const ConvertedTransform converted = convert_transform(transform);
  plan.reason = converted.why_not;
  if (converted.transform) {
    plan.route = itk::TexwarpRoute::Texwarp;
    plan.transform = *converted.transform;
  } else if (transform.GetTransformCategory() !=
             itk::TransformBaseTemplateEnums::TransformCategory::Linear) {
    // ITK evaluates a transform that calls itself linear only at the ends of each row, so a map
    // would not give ITK's result for a subclass that is not.
    plan.route = itk::TexwarpRoute::CoordinateMap;
  }
  return plan;
}

}  // namespace texwarp::detail::itk_bridge
