// Arrays whose element type is known only at run time.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <limits>
#include <memory>
#include <span>
#include <texwarp/element_type.hpp>
#include <texwarp/error.hpp>
#include <texwarp/image_view.hpp>
#include <texwarp/math/convert.hpp>
#include <texwarp/options.hpp>

namespace texwarp::io {

/// Uninitialised bytes, aligned for any element. A page costs nothing until it is written.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t bytes);

  [[nodiscard]] std::byte* data() const { return data_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::span<std::byte> bytes() const { return {data(), size_}; }
  template <class T>
  [[nodiscard]] T* as() const {
    return reinterpret_cast<T*>(data_.get());
  }

 private:
  struct Free {
    void operator()(std::byte* bytes) const { std::free(bytes); }
  };
  std::unique_ptr<std::byte, Free> data_;
  std::size_t size_ = 0;
};

/// Calls `action` with a zero of the C++ type for `type`. Throws for float16, which no format has.
template <class Action>
auto visit_type(ElementType type, Action&& action) {
  return detail::with_element(type, [&]<class E>(E) -> decltype(action(float{})) {
    if constexpr (std::is_same_v<typename E::Type, Half>) {
      throw Error(ErrorCode::unsupported, "no file format holds float16");
    } else {
      return action(typename E::Type{});
    }
  });
}

/// The number of elements in the image, over all its channels and items.
inline std::size_t elements_of(const ImageView& image) {
  return image.size().count() * image.channels * image.items;
}

/// Calls `action` with a span of all elements of a dense float32 or float64 image.
template <class Action>
auto visit_reals(const ImageView& image, Action&& action) {
  const std::size_t count = elements_of(image);
  return image.type == ElementType::float64
             ? action(std::span(static_cast<double*>(image.data), count))
             : action(std::span(static_cast<float*>(image.data), count));
}

bool is_integer(ElementType type);

/// Whether `value` lies between the least and the greatest value of `T`. False for NaN.
template <class T>
bool in_range(double value) {
  return value >= static_cast<double>(std::numeric_limits<T>::lowest()) &&
         value <= static_cast<double>(std::numeric_limits<T>::max());
}

/// real value = slope * stored value + intercept
struct Scaling {
  double slope = 1;
  double intercept = 0;

  [[nodiscard]] bool is_identity() const { return slope == 1 && intercept == 0; }
};

/// Applies `scaling` to values of `type`. The result has `real_type`: float32 or float64.
Buffer real_values(const Buffer& stored, ElementType type, Scaling scaling, ElementType real_type);

/// Copies values into an image of the same size and another type, saturating to its range.
void convert(ImageView from, ImageView to, Rounding rounding, int threads);

/// Converts dense, interleaved vectors in place from RAS to LPS, or back.
void flip_x_and_y(const ImageView& vectors);

}  // namespace texwarp::io
