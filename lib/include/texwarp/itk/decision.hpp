// Decides from the filter's settings alone whether texwarp or ITK does the work, and how.
#pragma once

#include <cstdint>
#include <string>
#include <texwarp/error.hpp>
#include <texwarp/itk/interpolator.hpp>
#include <texwarp/itk/transform.hpp>

namespace itk {

/// Which code computed the output of a `TexwarpResampleImageFilter`.
enum class TexwarpRoute : std::uint8_t {
  NotRun,         ///< There has been no update, or the latest one threw.
  Texwarp,        ///< texwarp evaluated the transform and interpolated.
  CoordinateMap,  ///< ITK evaluated the transform, and texwarp interpolated.
  ITK,            ///< ITK's own code.
};

}  // namespace itk

namespace texwarp::detail::itk_bridge {

struct Decision {
  itk::TexwarpRoute route = itk::TexwarpRoute::ITK;
  /// Why the route is not `Texwarp`.
  std::string reason{};
  /// True if texwarp supports the transform's type, but rejects its parameters.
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
    // If a transform reports that it is linear, ITK evaluates it only at the ends of each row. For
    // a subclass that is not truly linear, a coordinate map would then differ from ITK's result.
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
