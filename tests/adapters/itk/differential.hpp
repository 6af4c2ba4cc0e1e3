// The seeded comparison with ITK's own filter: geometries x transforms x extrapolation, for one
// pair of image types and one interpolator.
#pragma once

#include <itkNearestNeighborExtrapolateImageFunction.h>
#include <itkNearestNeighborInterpolateImageFunction.h>

#include <algorithm>
#include <functional>
#include <string>
#include <type_traits>
#include <vector>

#include "adapters/itk/peers.hpp"

namespace texwarp::test {

/// The library's bound for data computed in double.
constexpr double double_tolerance = 1e-11;
/// ITK cuts off the start of its B-spline recursion at 1e-10, once for each pole and axis (up to
/// 4 in 2-D), and later passes amplify that by up to 7.5, the quintic's gain at Nyquist.
constexpr double itk_prefilter_tolerance = 4 * 7.5 * 1e-10;
/// In float, positions through a deformation are right to 1e-4 sample, and white noise changes by
/// up to its range in a sample.
constexpr double deformation_tolerance = 1e-4;
/// ITK decides a position this close to a tie or an edge by its rounding noise.
constexpr double tie_margin = 1e-6;

enum class Sampling { discrete, local, prefiltered };

/// Where the outputs lie in the input, according to ITK.
struct Landing {
  /// For each output, whether it is on a voxel face.
  std::vector<bool> ties;
  std::size_t inside = 0;
};

template <unsigned Rank>
Landing find_landing(const itk::ImageBase<Rank>& input, const itk::ImageBase<Rank>& output,
                     const itk::Transform<double, Rank, Rank>& transform) {
  Landing landing{std::vector<bool>(output.GetBufferedRegion().GetNumberOfPixels())};
  for (std::size_t i = 0; i < landing.ties.size(); ++i) {
    const auto index = input.template TransformPhysicalPointToContinuousIndex<double>(
        transform.TransformPoint(output.template TransformIndexToPhysicalPoint<double>(
            output.ComputeIndex(static_cast<itk::OffsetValueType>(i)))));
    landing.ties[i] = std::any_of(index.begin(), index.end(), [](double x) {
      return std::abs(x - std::floor(x) - 0.5) < tie_margin;
    });
    landing.inside += input.GetBufferedRegion().IsInside(index) ? 1 : 0;
  }
  return landing;
}

template <class Out>
double tolerance_for(Sampling sampling, Warp warp, double range) {
  if (sampling == Sampling::discrete) {
    return 0;
  }
  if (std::is_integral_v<Element<Out>>) {
    return 1;
  }
  if (std::is_same_v<Element<Out>, double>) {
    return range * (sampling == Sampling::prefiltered ? itk_prefilter_tolerance : double_tolerance);
  }
  const bool affine = warp == Warp::identity || warp == Warp::affine;
  return range * (float_tolerance + (affine ? 0 : deformation_tolerance));
}

template <class In, class Out = In>
class Differential {
 public:
  using Interpolator = itk::InterpolateImageFunction<In, double>;

  Differential(const Device& device, const Noise& noise) : device_(device), noise_(noise) {}

  template <class Chosen>
  void check(Sampling sampling = Sampling::local) {
    SCOPED_TRACE(testing::internal::GetTypeName<Chosen>());
    check_all([] { return Chosen::New(); }, sampling);
  }

  void check_nearest_and_linear() {
    check<itk::NearestNeighborInterpolateImageFunction<In>>(Sampling::discrete);
    check<itk::LinearInterpolateImageFunction<In>>();
  }

  template <class Coefficient = double>
  void check_bsplines(std::initializer_list<unsigned> orders) {
    for (const unsigned order : orders) {
      SCOPED_TRACE("B-spline of order " + std::to_string(order));
      const auto make = [order] {
        auto spline = itk::BSplineInterpolateImageFunction<In, double, Coefficient>::New();
        spline->SetSplineOrder(order);
        return spline;
      };
      check_all(make, order == 0   ? Sampling::discrete
                      : order == 1 ? Sampling::local
                                   : Sampling::prefiltered);
    }
  }

 private:
  using Make = std::function<typename Interpolator::Pointer()>;

  void check_all(const Make& make, Sampling sampling) {
    for (const Warp warp :
         {Warp::identity, Warp::affine, Warp::field, Warp::bspline, Warp::chain, Warp::quadratic}) {
      for (const bool extrapolate : {false, true}) {
        SCOPED_TRACE(testing::Message() << "seed " << ++seed_ << ", warp " << static_cast<int>(warp)
                                        << (extrapolate ? ", extrapolated" : ""));
        Random random(seed_);
        const auto input = random_image<In>(random, noise_);
        Peers<In, Out> peers(device_, input);
        peers.randomise(warp, random, noise_.length + 1);
        if (warp == Warp::identity) {
          zoom_about_the_centre(peers, *input, random);
        }
        peers.set_default(random_pixel(random, input->GetNumberOfComponentsPerPixel()));
        for (auto* filter : peers.both()) {
          filter->SetInterpolator(make());
          if (extrapolate) {
            filter->SetExtrapolator(
                itk::NearestNeighborExtrapolateImageFunction<In, double>::New());
          }
        }
        compare(peers, sampling, warp);
      }
    }
  }

  /// An output grid with the input's axes, for which the library has paths of its own.
  static void zoom_about_the_centre(Peers<In, Out>& peers, const In& input, Random& random) {
    auto spacing = input.GetSpacing();
    auto half = spacing;
    for (unsigned axis = 0; axis < In::ImageDimension; ++axis) {
      spacing[axis] *= uniform(random, 0.6, 1.4);
      half[axis] = spacing[axis] * (static_cast<double>(peers.itks->GetOutputStartIndex()[axis]) +
                                    static_cast<double>(peers.itks->GetSize()[axis]) / 2);
    }
    for (auto* filter : peers.both()) {
      filter->SetOutputDirection(input.GetDirection());
      filter->SetOutputSpacing(spacing);
      filter->SetOutputOrigin(typename In::PointType(scene_centre) - input.GetDirection() * half);
    }
  }

  static typename Out::PixelType random_pixel(Random& random, unsigned components) {
    using Pixel = typename Out::PixelType;
    Pixel pixel{};
    itk::NumericTraits<Pixel>::SetLength(pixel, components);
    for (unsigned c = 0; c < components; ++c) {
      itk::DefaultConvertPixelTraits<Pixel>::SetNthComponent(
          static_cast<int>(c), pixel, static_cast<Element<Out>>(uniform(random, 1, 100)));
    }
    return pixel;
  }

  void compare(Peers<In, Out>& peers, Sampling sampling, Warp warp) const {
    peers.update();
    const Out& ours = *peers.ours->GetOutput();
    const Out& itks = *peers.itks->GetOutput();
    EXPECT_EQ(peers.ours->GetRoute(), warp == Warp::quadratic ? itk::TexwarpRoute::CoordinateMap
                                                              : itk::TexwarpRoute::Texwarp)
        << peers.ours->GetRouteReason();
    EXPECT_TRUE(peers.ours->GetPath().starts_with(device_.name())) << peers.ours->GetPath();
    EXPECT_TRUE(ours.GetBufferedRegion() == itks.GetBufferedRegion() &&
                ours.GetOrigin() == itks.GetOrigin() && ours.GetSpacing() == itks.GetSpacing() &&
                ours.GetDirection() == itks.GetDirection());
    const Landing landing =
        find_landing(*peers.itks->GetInput(), itks, *peers.itks->GetTransform());
    EXPECT_GT(landing.inside, landing.ties.size() / 10) << "the scene tests too little";
    const double range = std::max(noise_.high - noise_.low, noise_.high);
    EXPECT_TRUE(agree(elements_of(ours), elements_of(itks),
                      tolerance_for<Out>(sampling, warp, range), landing.ties))
        << peers.ours->GetPath();
  }

  Device device_;
  Noise noise_;
  unsigned seed_ = 0;
};

}  // namespace texwarp::test
