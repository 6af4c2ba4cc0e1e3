#pragma once

#include <array>
#include <texwarp/element_type.hpp>
#include <texwarp/geometry.hpp>
#include <type_traits>
#include <vector>

namespace texwarp {

/// A view of an array that you own, in host or device memory; the library detects which.
///
/// Element (x, y, z, c) is
/// `data[x * strides[0] + y * strides[1] + z * strides[2] + c * channel_stride]`. The constructors
/// describe a dense array with interleaved channels.
struct ImageView {
  void* data = nullptr;
  ElementType type = ElementType::float32;
  Geometry geometry;
  Index channels = 1;
  /// Strides are counted in elements, not bytes, and may be negative.
  std::array<Index, max_rank> strides{};
  Index channel_stride = 1;
  /// False for a view of const data, which cannot be an output.
  bool writable = true;
  /// The number of images in a batch. They share this layout and geometry, and lie `item_stride`
  /// elements apart. Only `resample`, `adjoint` and `Plan` take batches.
  Index items = 1;
  Index item_stride = 0;

  ImageView() = default;
  TEXWARP_API ImageView(void* first, ElementType element, const Size& size,
                        Index channel_count = 1);
  ImageView(const void* first, ElementType element, const Size& size, Index channel_count = 1)
      : ImageView(const_cast<void*>(first), element, size, channel_count) {
    writable = false;
  }
  template <class T>
  ImageView(T* first, const Size& size, Index channel_count = 1)
      : ImageView(first, element_type_of<T>(), size, channel_count) {}

  /// The constructors from a vector throw unless it holds exactly `size.count() * channel_count`
  /// elements.
  template <class T>
  ImageView(std::vector<T>& elements, const Size& size, Index channel_count = 1)
      : ImageView(elements.data(), size, channel_count) {
    expect_elements(elements.size());
  }
  template <class T>
  ImageView(const std::vector<T>& elements, const Size& size, Index channel_count = 1)
      : ImageView(elements.data(), size, channel_count) {
    expect_elements(elements.size());
  }
  /// Without a size, a vector is viewed as a 1-D array, such as the values at a list of points.
  template <class T>
  ImageView(std::vector<T>& elements) : ImageView(elements, Size{elements.size()}) {}
  template <class T>
  ImageView(const std::vector<T>& elements) : ImageView(elements, Size{elements.size()}) {}

  [[nodiscard]] const Size& size() const { return geometry.size; }
  [[nodiscard]] int rank() const { return geometry.size.rank(); }

  /// Returns a view of the same elements with another geometry, whose size must equal this view's.
  [[nodiscard]] TEXWARP_API ImageView with_geometry(const Geometry& placement) const;
  /// Returns a view of the same memory with planar channels: each channel is a dense image, and
  /// they follow one another.
  [[nodiscard]] TEXWARP_API ImageView planar() const;
  /// Returns a view of the same memory with other strides, in elements.
  [[nodiscard]] ImageView with_strides(const std::array<Index, max_rank>& axes,
                                       Index channel = 1) const {
    ImageView view = *this;
    view.strides = axes;
    view.channel_stride = channel;
    return view;
  }
  /// Returns a batch of `count` consecutive images that starts with this one, which must be dense.
  [[nodiscard]] ImageView batch(Index count) const {
    return batch(count, size().count() * channels);
  }
  /// Returns a batch of `count` images that starts with this one, `stride` elements apart.
  [[nodiscard]] ImageView batch(Index count, Index stride) const {
    ImageView view = *this;
    view.items = count;
    view.item_stride = stride;
    return view;
  }

 private:
  TEXWARP_API void expect_elements(std::size_t count) const;
};

}  // namespace texwarp
