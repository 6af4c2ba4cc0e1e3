// Seeded images, grids and transforms, all about one point in space so that they overlap.
// Only ITK is used here.
#pragma once

#include <itkImage.h>
#include <itkTransform.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

namespace texwarp::test {

using Random = std::mt19937_64;

inline double uniform(Random& random, double low, double high) {
  return low + (high - low) * std::ldexp(static_cast<double>(random() >> 11U), -53);
}

/// Every coordinate of the point that the scenes surround, in millimetres.
constexpr double scene_centre = 40;

/// Makes `image` oblique, anisotropic, left-handed half of the time, and start at an index that is
/// not 0. Each side measures about `extent` millimetres and has `length` to 1.5 `length` samples.
template <unsigned Rank>
void place(itk::ImageBase<Rank>& image, Random& random, unsigned length, double extent) {
  typename itk::ImageBase<Rank>::DirectionType direction;
  direction.SetIdentity();
  for (unsigned a = 0; a < Rank; ++a) {
    auto turn = direction;
    turn.SetIdentity();
    const unsigned b = (a + 1) % Rank;
    const double angle = uniform(random, -3, 3);
    turn(a, a) = turn(b, b) = std::cos(angle);
    turn(b, a) = std::sin(angle);
    turn(a, b) = -std::sin(angle);
    direction *= turn;
  }
  const double hand = random() % 2 == 0 ? 1 : -1;
  itk::ImageRegion<Rank> region;
  typename itk::ImageBase<Rank>::SpacingType spacing;
  auto middle = spacing;
  for (unsigned axis = 0; axis < Rank; ++axis) {
    direction(axis, 0) *= hand;
    const auto count = length + random() % (length / 2 + 1);
    region.SetSize(axis, count);
    region.SetIndex(axis, static_cast<long>(random() % 15) - 7);
    spacing[axis] = extent * uniform(random, 0.7, 1.3) / static_cast<double>(count);
    middle[axis] = spacing[axis] * (static_cast<double>(region.GetIndex(axis)) +
                                    static_cast<double>(count) * uniform(random, 0.45, 0.55));
  }
  typename itk::ImageBase<Rank>::PointType origin;
  origin.Fill(scene_centre);
  image.SetOrigin(origin - direction * middle);
  image.SetSpacing(spacing);
  image.SetDirection(direction);
  image.SetRegions(region);
}

/// The number that the buffer of `Image` repeats.
template <class Image>
using Element = typename itk::NumericTraits<typename Image::PixelType>::ValueType;

template <class Image>
std::size_t element_count(const Image& image) {
  return image.GetBufferedRegion().GetNumberOfPixels() * image.GetNumberOfComponentsPerPixel();
}

template <class Image>
std::vector<double> elements_of(const Image& image) {
  const auto* first = reinterpret_cast<const Element<Image>*>(image.GetBufferPointer());
  return {first, first + element_count(image)};
}

struct Noise {
  double low = 0;
  double high = 100;
  unsigned length = 8;
  double extent = 20;
};

template <class Image>
void fill_with_noise(Image& image, Random& random, const Noise& noise = {}) {
  std::generate_n(
      reinterpret_cast<Element<Image>*>(image.GetBufferPointer()), element_count(image),
      [&] { return static_cast<Element<Image>>(uniform(random, noise.low, noise.high)); });
}

/// A `VectorImage` gets five components.
template <class Image>
typename Image::Pointer random_image(Random& random, const Noise& noise = {}) {
  auto image = Image::New();
  place(*image, random, noise.length, noise.extent);
  image->SetNumberOfComponentsPerPixel(5);
  image->Allocate();
  fill_with_noise(*image, random, noise);
  return image;
}

template <unsigned Rank>
using TransformPointer = typename itk::Transform<double, Rank, Rank>::Pointer;

enum class Warp {
  identity,
  affine,
  field,
  bspline,
  chain,      ///< affine, field, and a nested composite of a B-spline and an affine
  quadratic,  ///< a B-spline of order 2, which needs a coordinate map
};

/// For ranks 2 and 3. Fields and B-splines cover only part of the scene, so their rims are in it.
template <unsigned Rank>
TransformPointer<Rank> random_transform(Warp warp, Random& random);

}  // namespace texwarp::test
