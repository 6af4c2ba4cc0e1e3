// Seeded updates with wild grids and transforms, and the limits of memory: the right image or an
// itk::ExceptionObject, and then a filter that still works.
#include <itkAffineTransform.h>
#include <itkDisplacementFieldTransform.h>
#include <itkNearestNeighborExtrapolateImageFunction.h>

#include "adapters/itk/differential.hpp"
#include "adapters/stress.hpp"

namespace texwarp::test {
namespace {

template <class Scan>
class WildUpdate {
 public:
  static constexpr unsigned rank = Scan::ImageDimension;
  using Filter = itk::TexwarpResampleImageFilter<Scan, Scan>;
  using Interpolator = itk::InterpolateImageFunction<Scan, double>;

  /// The filter is used again and again, with whatever the last update left in it.
  WildUpdate(Filter& filter, int seed) : filter_(filter), random_(seed) {}

  void run() {
    const auto input = Scan::New();
    const auto grid = Scan::New();
    try {
      place_anyhow(*input, 20);
      place_anyhow(*grid, 22);
    } catch (const itk::ExceptionObject&) {
      return;  // ITK's images refuse it themselves
    }
    input->Allocate();
    fill_with_noise(*input, random_);
    const bool extrapolates = random_() % 3 == 0;
    const auto kernel = random_() % 7;
    filter_.SetInput(input);
    filter_.SetOutputParametersFromImage(grid);
    filter_.SetTransform(any_transform());
    filter_.SetInterpolator(interpolator(kernel));
    filter_.SetDefaultPixelValue(-7);
    filter_.SetExtrapolator(
        extrapolates ? itk::NearestNeighborExtrapolateImageFunction<Scan, double>::New() : nullptr);
    const bool empty = input->GetBufferedRegion().GetNumberOfPixels() == 0;
    try {
      filter_.UpdateLargestPossibleRegion();
    } catch (const itk::ExceptionObject& error) {
      EXPECT_TRUE(wild_ || empty) << error.what();
      return;
    }
    if (filter_.GetRoute() == itk::TexwarpRoute::ITK) {
      EXPECT_TRUE(wild_ || empty) << filter_.GetRouteReason();
    } else if (const auto& size = input->GetBufferedRegion().GetSize();
               *std::min_element(size.begin(), size.end()) > (kernel > 4 ? 0 : kernel)) {
      // On an axis no longer than its order, ITK's B-spline may read outside its buffer.
      compare(*input, *interpolator(kernel), extrapolates);
    }
  }

 private:
  double maybe_wild(double tame, unsigned odds = 25) {
    const bool wild = random_() % odds == 0;
    wild_ = wild_ || wild;
    return wild ? wild_number(random_) : tame;
  }

  void place_anyhow(Scan& image, double extent) {
    place(image, random_, 1 + random_() % 8, extent);
    auto region = image.GetBufferedRegion();
    auto origin = image.GetOrigin();
    auto spacing = image.GetSpacing();
    for (unsigned axis = 0; axis < rank; ++axis) {
      region.SetSize(axis, random_() % 40 == 0 ? 0 : region.GetSize(axis));
      origin[axis] = maybe_wild(origin[axis]);
      const double size = std::abs(maybe_wild(spacing[axis]));
      // ITK inverts the grid's matrix, and complains on standard error of an extreme one.
      spacing[axis] = size > 1e-100 && size < 1e100 ? size : 1;
    }
    image.SetRegions(region);
    image.SetOrigin(origin);
    image.SetSpacing(spacing);
  }

  TransformPointer<rank> any_transform() {
    constexpr Warp warps[] = {Warp::affine, Warp::affine, Warp::field, Warp::bspline,
                              Warp::quadratic};
    const Warp warp = warps[random_() % std::size(warps)];
    const auto transform = random_transform<rank>(warp, random_);
    itk::OptimizerParameters<double> parameters(transform->GetNumberOfParameters());
    for (unsigned i = 0; i < parameters.size(); ++i) {
      parameters[i] = maybe_wild(transform->GetParameters()[i], parameters.size() + 3);
    }
    if (warp == Warp::affine && random_() % 8 == 0) {
      std::fill_n(parameters.begin(), rank, 0);  // singular
    }
    transform->SetParametersByValue(parameters);
    return transform;
  }

  static typename Interpolator::Pointer interpolator(unsigned kernel) {
    if (kernel == 0) {
      return itk::NearestNeighborInterpolateImageFunction<Scan>::New();
    }
    if (kernel > 4) {
      return itk::LinearInterpolateImageFunction<Scan>::New();
    }
    const auto spline = itk::BSplineInterpolateImageFunction<Scan>::New();
    spline->SetSplineOrder(kernel);
    return spline;
  }

  /// Point by point, since ITK's filter steps along rows, and loses them to one huge number.
  void compare(const Scan& input, Interpolator& peer, bool extrapolates) const {
    peer.SetInputImage(&input);
    const Scan& output = *filter_.GetOutput();
    const auto& region = input.GetBufferedRegion();
    const double finest = *std::min_element(input.GetSpacing().Begin(), input.GetSpacing().End());
    double reach = 0;
    for (const Scan* image : {&input, &output}) {
      reach +=
          image->GetOrigin().GetVectorFromOrigin().GetNorm() + 20 * image->GetSpacing().GetNorm();
    }
    for (std::size_t i = 0; i < output.GetBufferedRegion().GetNumberOfPixels(); ++i) {
      const auto from = output.template TransformIndexToPhysicalPoint<double>(
          output.ComputeIndex(static_cast<itk::OffsetValueType>(i)));
      const auto point = filter_.GetTransform()->TransformPoint(from);
      const auto index = input.template TransformPhysicalPointToContinuousIndex<double>(point);
      // How far rounding could move the point, in samples.
      const double doubt = 1e-14 * (reach + point.GetVectorFromOrigin().GetNorm()) / finest;
      bool inside = true;
      bool far = false;
      bool certain = doubt < tie_margin;
      typename Scan::IndexType nearest;
      for (unsigned axis = 0; axis < rank; ++axis) {
        const double x = index[axis];
        const auto first = static_cast<double>(region.GetIndex(axis));
        const double last = first + static_cast<double>(region.GetSize(axis)) - 1;
        inside = inside && x >= first - 0.5 && x < last + 0.5;
        far = far || std::abs(x) > 100 + doubt;
        certain = certain && std::abs(x - std::floor(x) - 0.5) > deformation_tolerance;
        nearest[axis] = certain ? std::lround(std::clamp(x, first, last)) : 0;
      }
      if (certain || (far && !extrapolates)) {
        const double wanted = inside         ? peer.EvaluateAtContinuousIndex(index)
                              : extrapolates ? input.GetPixel(nearest)
                                             : -7;
        ASSERT_NEAR(output.GetBufferPointer()[i], wanted,
                    100 * (float_tolerance + deformation_tolerance))
            << "at " << index << " of " << region.GetSize() << "; " << filter_.GetPath();
      }
    }
  }

  Filter& filter_;
  Random random_;
  /// Whether the update may be refused.
  bool wild_ = false;
};

template <unsigned Rank>
void update_wildly(int count) {
  using Scan = itk::Image<float, Rank>;
  const auto filter = WildUpdate<Scan>::Filter::New();
  filter->SetDevice(Device::cpu());
  for (int seed = 0; seed < count && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    WildUpdate<Scan>(*filter, seed).run();
  }
}

TEST(Properties, AnyImageIsRightOrIsRefused) { update_wildly<2>(rounds(600)); }
TEST(Properties, AnyVolumeIsRightOrIsRefused) { update_wildly<3>(rounds(300)); }

}  // namespace
}  // namespace texwarp::test
