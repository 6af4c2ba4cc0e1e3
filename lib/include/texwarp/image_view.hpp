#pragma once

#include <array>
#include <texwarp/element_type.hpp>
#include <texwarp/geometry.hpp>
#include <type_traits>
#include <vector>

namespace texwarp {

/// Borrows an array in host or device memory; the library finds out which.
/// Element (x, y, z, c) is `data[x * strides[0] + y * strides[1] + z * strides[2] +
/// c * channel_stride]`. The constructors describe a dense array with interleaved channels.
struct ImageView {
  void* data = nullptr;
  ElementType type = ElementType::float32;
  Geometry geometry;
  Index channels = 1;
  /// In elements, of either sign.
  std::array<Index, max_rank> strides{};
  Index channel_stride = 1;
  /// False for a view of const data, which cannot be an output.
  bool writable = true;
  /// A batch is so many images of this layout and geometry, `item_stride` elements apart. Only
  /// `resample`, `adjoint` and `Plan` take batches.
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

  /// These two also check that the vector holds exactly that many elements.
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
  /// A vector alone is a 1-D array, such as the values at some points.
  template <class T>
  ImageView(std::vector<T>& elements) : ImageView(elements, Size{elements.size()}) {}
  template <class T>
  ImageView(const std::vector<T>& elements) : ImageView(elements, Size{elements.size()}) {}

  [[nodiscard]] const Size& size() const { return geometry.size; }
  [[nodiscard]] int rank() const { return geometry.size.rank(); }

  /// The same elements, placed in space. `placement` must have the size of this view.
  [[nodiscard]] TEXWARP_API ImageView with_geometry(const Geometry& placement) const;
  /// The same memory, read as one dense image after another, a channel each.
  [[nodiscard]] TEXWARP_API ImageView planar() const;
  [[nodiscard]] ImageView with_strides(const std::array<Index, max_rank>& axes,
                                       Index channel = 1) const {
    ImageView view = *this;
    view.strides = axes;
    view.channel_stride = channel;
    return view;
  }
  /// A batch that starts with this image, which must be dense; the others follow it in memory.
  [[nodiscard]] ImageView batch(Index count) const {
    return batch(count, size().count() * channels);
  }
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
