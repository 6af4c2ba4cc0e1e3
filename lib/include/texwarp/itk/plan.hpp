// What the filter decides from its settings alone: who does the work, and how much input it needs.
#pragma once

#include <itkImageRegion.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <texwarp/error.hpp>
#include <texwarp/itk/interpolator.hpp>
#include <texwarp/itk/transform.hpp>
#include <utility>
#include <variant>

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
  Interpolation interpolation;
  Outside outside = Outside::fill;
  Transform transform;
};

inline Plan leave_to_itk(std::string reason) {
  Plan plan;
  plan.reason = std::move(reason);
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

/// The first and last index on each axis.
using IndexBox = std::array<std::array<Index, 2>, max_rank>;

inline IndexBox whole_of(const Size& size) {
  return {{{0, size[0] - 1}, {0, size[1] - 1}, {0, size[2] - 1}}};
}

/// The samples of `input` that `output` reads: all of them, unless the transform is affine and the
/// kernel local. Never empty, since the nearest extrapolator reads the edge from any distance.
inline IndexBox needed_samples(const Plan& plan, const Geometry& input, const Geometry& output) {
  IndexBox box = whole_of(input.size);
  const auto& steps = detail::steps_of(plan.transform);
  const auto is_affine = [](const detail::Step& s) { return std::holds_alternative<Affine>(s); };
  if (plan.route != itk::TexwarpRoute::Texwarp || plan.interpolation.prefiltered() ||
      plan.interpolation.boundary == Boundary::wrap || input.size.count() == 0 ||
      !std::all_of(steps.begin(), steps.end(), is_affine)) {
    return box;
  }
  constexpr double infinity = std::numeric_limits<double>::infinity();
  Vector low{infinity, infinity, infinity};
  Vector high{-infinity, -infinity, -infinity};
  const auto rank = static_cast<unsigned>(input.size.rank());
  for (unsigned corner = 0; corner < 1U << rank; ++corner) {
    Vector point{};
    for (unsigned axis = 0; axis < rank; ++axis) {
      point[axis] = (corner >> axis & 1U) != 0 ? static_cast<double>(output.size[axis] - 1) : 0;
    }
    point = output.point_at(point);
    for (const detail::Step& step : steps) {
      point = std::get<Affine>(step)(point);
    }
    const Vector index = input.index_at(point);
    for (unsigned axis = 0; axis < rank; ++axis) {
      if (!std::isfinite(index[axis])) {
        return box;
      }
      low[axis] = std::min(low[axis], index[axis]);
      high[axis] = std::max(high[axis], index[axis]);
    }
  }
  // Half of the taps, and one more for rounding.
  const double reach = plan.interpolation.kernel.taps() / 2.0 + 1;
  for (unsigned axis = 0; axis < rank; ++axis) {
    const auto last = static_cast<double>(input.size[axis] - 1);
    const double first_read = std::max(std::min(low[axis], last) - reach, 0.0);
    const double last_read = std::min(std::max(high[axis], 0.0) + reach, last);
    box[axis] = {static_cast<Index>(first_read), static_cast<Index>(std::ceil(last_read))};
  }
  return box;
}

/// The region of `input` that the requested region of `output` reads.
template <unsigned Rank>
itk::ImageRegion<Rank> needed_region(const Plan& plan, const itk::ImageBase<Rank>& input,
                                     const itk::ImageBase<Rank>& output) {
  itk::ImageRegion<Rank> region = input.GetLargestPossibleRegion();
  try {
    const IndexBox box = needed_samples(plan, geometry_of(input, region),
                                        geometry_of(output, output.GetRequestedRegion()));
    for (unsigned axis = 0; axis < Rank; ++axis) {
      region.SetIndex(axis, region.GetIndex(axis) + box[axis][0]);
      region.SetSize(axis, box[axis][1] - box[axis][0] + 1);
    }
    return region;
  } catch (const Error&) {
    return region;  // the job itself meets the same fault, and deals with it
  }
}

}  // namespace texwarp::detail::itk_bridge
