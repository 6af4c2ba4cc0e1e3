// Finds the box of the input that an output reads, and makes views of such boxes.
#pragma once

#include <itkImageRegion.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <texwarp/detail/region.hpp>
#include <texwarp/error.hpp>
#include <texwarp/itk/decision.hpp>
#include <variant>

namespace texwarp::detail::itk_bridge {

/// The first and last index on each axis.
using IndexBox = std::array<std::array<Index, 2>, max_rank>;

inline IndexBox whole_of(const Size& size) {
  return {{{0, size[0] - 1}, {0, size[1] - 1}, {0, size[2] - 1}}};
}

/// The box of `input` that `output` reads. It is the whole input unless the transform is affine,
/// the kernel has no prefilter and the boundary does not wrap. It is never empty, since the nearest
/// extrapolator reads the edge from any distance.
inline IndexBox needed_samples(const Decision& decision, const Geometry& input,
                               const Geometry& output) {
  IndexBox box = whole_of(input.size);
  const auto& steps = detail::steps_of(decision.transform);
  const auto is_affine = [](const detail::Step& s) { return std::holds_alternative<Affine>(s); };
  if (decision.route != itk::TexwarpRoute::Texwarp || decision.interpolation.prefiltered() ||
      decision.interpolation.boundary == Boundary::wrap || input.size.count() == 0 ||
      !std::all_of(steps.begin(), steps.end(), is_affine)) {
    return box;
  }
  Options options;
  options.kernel = decision.interpolation.kernel;
  options.outside = decision.outside;
  // For positions inside the image, the other boundaries need the same samples as `clamp`, which
  // returns them as a single run.
  options.boundary = Boundary::clamp;
  const Region region = input_region(input, decision.transform, output, options);
  for (int axis = 0; axis < input.size.rank(); ++axis) {
    const SampleRun& run = region[axis].runs.front();
    box[axis] = {run.first, run.first + run.count - 1};
  }
  return box;
}

/// The region of `input` that the requested region of `output` reads.
template <unsigned Rank>
itk::ImageRegion<Rank> needed_region(const Decision& decision, const itk::ImageBase<Rank>& input,
                                     const itk::ImageBase<Rank>& output) {
  itk::ImageRegion<Rank> region = input.GetLargestPossibleRegion();
  try {
    const IndexBox box = needed_samples(decision, geometry_of(input, region),
                                        geometry_of(output, output.GetRequestedRegion()));
    for (unsigned axis = 0; axis < Rank; ++axis) {
      region.SetIndex(axis, region.GetIndex(axis) + box[axis][0]);
      region.SetSize(axis, box[axis][1] - box[axis][0] + 1);
    }
    return region;
  } catch (const Error&) {
    return region;  // The update will hit the same error, and handle it.
  }
}

inline ImageView part_of(const ImageView& image, const IndexBox& box) {
  std::array<Index, max_rank> lengths{1, 1, 1};
  Vector start{};
  Index offset = 0;
  for (int axis = 0; axis < image.rank(); ++axis) {
    lengths[axis] = box[axis][1] - box[axis][0] + 1;
    start[axis] = static_cast<double>(box[axis][0]);
    offset += box[axis][0] * image.strides[axis];
  }
  ImageView part = image;
  part.data =
      static_cast<std::byte*>(image.data) + offset * static_cast<Index>(size_of(image.type));
  part.geometry.size = Size::of_rank(image.rank(), lengths);
  part.geometry.origin = image.geometry.point_at(start);
  return part;
}

inline ImageView slab_of(const ImageView& image, Index first, Index thickness) {
  IndexBox box = whole_of(image.size());
  box[image.rank() - 1] = {first, first + thickness - 1};
  return part_of(image, box);
}

}  // namespace texwarp::detail::itk_bridge
