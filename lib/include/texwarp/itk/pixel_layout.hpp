// Which of ITK's image types are dense arrays of numbers that texwarp can read and write.
#pragma once

#include <itkCovariantVector.h>
#include <itkImage.h>
#include <itkRGBAPixel.h>
#include <itkRGBPixel.h>
#include <itkVector.h>
#include <itkVectorImage.h>

#include <texwarp/itk/image.hpp>
#include <type_traits>

namespace texwarp::detail::itk_bridge {

/// `Type` is the component type of an RGB, RGBA or vector pixel. For any other, it is `Pixel`.
template <class Pixel>
struct ComponentOf {
  using Type = Pixel;
};
template <class T>
struct ComponentOf<itk::RGBPixel<T>> : ComponentOf<T> {};
template <class T>
struct ComponentOf<itk::RGBAPixel<T>> : ComponentOf<T> {};
template <class T, unsigned Length>
struct ComponentOf<itk::Vector<T, Length>> : ComponentOf<T> {};
template <class T, unsigned Length>
struct ComponentOf<itk::CovariantVector<T, Length>> : ComponentOf<T> {};

template <class Image>
using Component = typename ComponentOf<typename Image::InternalPixelType>::Type;

template <class T>
constexpr bool is_element =
    std::is_arithmetic_v<T> && !std::is_same_v<T, bool> && !std::is_same_v<T, long double>;

/// False for adaptors, images in special coordinates, and complex, tensor or matrix pixels.
template <class Image>
inline constexpr bool is_dense = false;
template <class Pixel, unsigned Rank>
inline constexpr bool is_dense<itk::Image<Pixel, Rank>> =
    is_element<typename ComponentOf<Pixel>::Type>;
template <class T, unsigned Rank>
inline constexpr bool is_dense<itk::VectorImage<T, Rank>> = is_element<T>;

/// The buffered region of a dense image; writable unless `Image` is const.
template <class Image>
ImageView view_of(Image& image) {
  using Element =
      std::conditional_t<std::is_const_v<Image>, const Component<Image>, Component<Image>>;
  return view_of(image, reinterpret_cast<Element*>(image.GetBufferPointer()),
                 image.GetNumberOfComponentsPerPixel());
}

/// The components of one pixel of a dense image, as a 1-D array.
template <class T, class Pixel>
ImageView components_of(const Pixel& pixel) {
  return {reinterpret_cast<const T*>(&pixel), Size{itk::NumericTraits<Pixel>::GetLength(pixel)}};
}
template <class T>
ImageView components_of(const itk::VariableLengthVector<T>& pixel) {
  return {pixel.GetDataPointer(), Size{pixel.GetSize()}};
}

}  // namespace texwarp::detail::itk_bridge
