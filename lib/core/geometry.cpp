// Sizes, geometries and views.
#include <algorithm>
#include <cmath>
#include <texwarp/image_view.hpp>

#include "core/affine_map.hpp"
#include "core/fail.hpp"

namespace texwarp {
namespace {

using detail::reject;

/// Small enough that byte counts and sums of offsets fit in an `Index`.
constexpr Index most_elements = Index{1} << 56;

Index checked_product(Index a, Index b, const Size& size) {
  if (b != 0 && a > most_elements / b) {
    reject("size ", size, " overflows: an array has at most 2^56 elements");
  }
  return a * b;
}

}  // namespace

Size Size::of_rank(int rank, const std::array<Index, max_rank>& lengths) {
  if (rank < 1 || rank > max_rank) {
    reject("rank is ", rank, "; it must be 1 to ", max_rank);
  }
  Size size;
  size.rank_ = rank;
  std::copy_n(lengths.begin(), rank, size.lengths_.begin());
  return size;
}

Index Size::count() const {
  Index bound = 1;
  bool empty = rank_ == 0;
  for (const Index length : lengths_) {
    if (length < 0) {
      reject("size ", *this, " has a negative length");
    }
    bound = checked_product(bound, std::max<Index>(length, 1), *this);
    empty = empty || length == 0;
  }
  return empty ? 0 : bound;
}

Geometry Geometry::from_extent(const Size& size, const Vector& first, const Vector& last) {
  Geometry geometry{size};
  for (int a = 0; a < size.rank(); ++a) {
    if (!std::isfinite(last[a] - first[a]) || (size[a] > 1 && first[a] == last[a])) {
      reject("extent on axis ", detail::axis_name(a), " runs from ", first[a], " to ", last[a],
             "; its ends must be finite and differ");
    }
    geometry.origin[a] = first[a];
    if (size[a] > 1) {
      geometry.spacing[a] = std::abs(last[a] - first[a]) / static_cast<double>(size[a] - 1);
      geometry.direction[a][a] = last[a] < first[a] ? -1 : 1;
    }
  }
  return geometry;
}

Vector Geometry::point_at(const Vector& index) const {
  return detail::apply(detail::index_to_point(*this, size.rank(), "geometry"), index);
}

Vector Geometry::index_at(const Vector& point) const {
  return detail::apply(detail::point_to_index(*this, "geometry"), point);
}

ImageView::ImageView(void* first, ElementType element, const Size& size, Index channel_count)
    : data(first), type(element), geometry{size}, channels(channel_count) {
  if (channels < 1) {
    reject("channels is ", channels, "; it must be at least 1");
  }
  checked_product(size.count(), channels, size);
  Index stride = channels;
  for (int a = 0; a < max_rank; ++a) {
    strides[a] = stride;
    stride = checked_product(stride, size[a], size);
  }
}

ImageView ImageView::with_geometry(const Geometry& placement) const {
  if (placement.size != size()) {
    reject("geometry has size ", placement.size, " but the view has size ", size());
  }
  ImageView view = *this;
  view.geometry = placement;
  return view;
}

ImageView ImageView::planar() const {
  const Index pixels = size().count();
  return with_strides({1, size()[0], size()[0] * size()[1]}, pixels);
}

void ImageView::expect_elements(std::size_t count) const {
  if (static_cast<Index>(count) != size().count() * channels) {
    reject("the vector has ", count, " elements, but size ", size(), " with ", channels,
           " channel(s) needs ", size().count() * channels);
  }
}

}  // namespace texwarp
