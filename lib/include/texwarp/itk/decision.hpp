// What the filter decides from its settings alone: who does the work, and how.
#pragma once

#include <cstdint>
#include <string>
#include <texwarp/error.hpp>
#include <texwarp/itk/interpolator.hpp>
#include <texwarp/itk/transform.hpp>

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
  std::string reason{};
  /// The library knows the transform's type, but refuses its numbers.
  bool refused = false;
  Interpolation interpolation{};
  Outside outside = Outside::fill;
  Transform transform{};
};

/// `filter` is a `ResampleImageFilter` with an input, a transform and an interpolator.
template <class Filter>
Decision decide(const Filter& filter) try {
  Decision decision{itk::TexwarpRoute::Texwarp};
  const itk::Object* extrapolator = filter.GetExtrapolator();
  decision.outside = extrapolator != nullptr ? Outside::nearest : Outside::fill;
  // Every point is outside an empty image, whatever the transform and the interpolator.
  if (filter.GetInput()->GetLargestPossibleRegion().GetNumberOfPixels() == 0) {
    return decision;
  }
  decision.interpolation = convert_interpolator(*filter.GetInterpolator());
  if (extrapolator != nullptr) {
    const std::string name = type_name(typeid(*extrapolator)).name;
    if (name != "itk::NearestNeighborExtrapolateImageFunction") {
      throw NoCounterpart("texwarp has no counterpart of the extrapolator " + name);
    }
  }
  try {
    decision.transform = convert_transform(*filter.GetTransform());
  } catch (const NoCounterpart& why) {
    // ITK evaluates a transform that calls itself linear only at the ends of each row, so a map
    // would not give ITK's result for a subclass that is not.
    const bool linear = filter.GetTransform()->GetTransformCategory() ==
                        itk::TransformBaseTemplateEnums::TransformCategory::Linear;
    decision.route = linear ? itk::TexwarpRoute::ITK : itk::TexwarpRoute::CoordinateMap;
    decision.reason = why.what();
  }
  return decision;
} catch (const NoCounterpart& why) {
  return {itk::TexwarpRoute::ITK, why.what()};
} catch (const Error& error) {
  return {itk::TexwarpRoute::ITK, error.what(), true};
}

}  // namespace texwarp::detail::itk_bridge
