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

struct Decision {
  itk::TexwarpRoute route = itk::TexwarpRoute::ITK;
  /// Why the route is not `Texwarp`.
  std::string reason;
  /// The library knows the transform's type, but refuses its numbers.
  bool refused = false;
  Interpolation interpolation;
  Outside outside = Outside::fill;
  Transform transform;
};

inline Decision leave_to_itk(std::string reason) {
  Decision decision;
  decision.reason = std::move(reason);
  return decision;
}

/// Every point is outside an empty image, whatever the transform and the interpolator.
inline Decision decide_without_input(const itk::Object* extrapolator) {
  Decision decision;
  decision.route = itk::TexwarpRoute::Texwarp;
  decision.outside = extrapolator != nullptr ? Outside::nearest : Outside::fill;
  return decision;
}

/// `extrapolator` may be null.
template <class Real, unsigned Rank>
Decision decide(const ConvertedInterpolator& interpolator, const itk::Object* extrapolator,
                const itk::Transform<Real, Rank, Rank>& transform) {
  if (!interpolator.interpolation) {
    return leave_to_itk(interpolator.why_not);
  }
  Decision decision;
  decision.interpolation = *interpolator.interpolation;
  if (extrapolator != nullptr) {
    const std::string name = type_name(typeid(*extrapolator)).name;
    if (name != "itk::NearestNeighborExtrapolateImageFunction") {
      return leave_to_itk("texwarp has no counterpart of the extrapolator " + name);
    }
    decision.outside = Outside::nearest;
  }
  const ConvertedTransform converted = convert_transform(transform);
  decision.reason = converted.why_not;
  if (converted.transform) {
    decision.route = itk::TexwarpRoute::Texwarp;
    decision.transform = *converted.transform;
  } else if (transform.GetTransformCategory() !=
             itk::TransformBaseTemplateEnums::TransformCategory::Linear) {
    // ITK evaluates a transform that calls itself linear only at the ends of each row, so a map
    // would not give ITK's result for a subclass that is not.
    decision.route = itk::TexwarpRoute::CoordinateMap;
  }
  return decision;
}

}  // namespace texwarp::detail::itk_bridge
