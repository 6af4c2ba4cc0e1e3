// ITK's images as texwarp's views. Nothing is copied.
#pragma once

#include <itkImageBase.h>

#include <array>
#include <texwarp/image_view.hpp>

namespace texwarp::detail::itk_bridge {

/// The grid of `region` of `image`: its sample 0 is the region's start index.
template <unsigned Rank>
Geometry geometry_of(const itk::ImageBase<Rank>& image, const itk::ImageRegion<Rank>& region) {
  static_assert(Rank <= max_rank);
  Geometry geometry;
  std::array<Index, max_rank> lengths{1, 1, 1};
  for (unsigned row = 0; row < Rank; ++row) {
    lengths[row] = static_cast<Index>(region.GetSize(row));
    geometry.spacing[row] = image.GetSpacing()[row];
    geometry.origin[row] = image.GetOrigin()[row];
    for (unsigned axis = 0; axis < Rank; ++axis) {
      geometry.direction[row][axis] = image.GetDirection()(row, axis);
      geometry.origin[row] += geometry.direction[row][axis] * image.GetSpacing()[axis] *
                              static_cast<double>(region.GetIndex(axis));
    }
  }
  geometry.size = Size::of_rank(Rank, lengths);
  return geometry;
}

/// The buffered region of `image`, whose interleaved components start at `first`.
template <class Component, unsigned Rank>
ImageView view_of(const itk::ImageBase<Rank>& image, Component* first, Index channels) {
  const Geometry geometry = geometry_of(image, image.GetBufferedRegion());
  ImageView view(first, geometry.size, channels);
  view.geometry = geometry;
  return view;
}

}  // namespace texwarp::detail::itk_bridge
