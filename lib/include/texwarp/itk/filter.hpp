#pragma once

#include <itkResampleImageFilter.h>

#include <ostream>
#include <string>
#include <texwarp/itk/coordinate_map.hpp>
#include <texwarp/itk/engine.hpp>
#include <texwarp/itk/pixel_layout.hpp>
#include <utility>

namespace itk {

/// A `ResampleImageFilter` that hands its work to texwarp, on a GPU or the CPU. It takes the same
/// settings and gives the same image. What texwarp cannot do runs through ITK's own code.
template <class TInputImage, class TOutputImage, class TInterpolatorPrecisionType = double,
          class TTransformPrecisionType = TInterpolatorPrecisionType>
class TexwarpResampleImageFilter
    : public ResampleImageFilter<TInputImage, TOutputImage, TInterpolatorPrecisionType,
                                 TTransformPrecisionType> {
 public:
  ITK_DISALLOW_COPY_AND_MOVE(TexwarpResampleImageFilter);

  using Self = TexwarpResampleImageFilter;
  using Superclass = ResampleImageFilter<TInputImage, TOutputImage, TInterpolatorPrecisionType,
                                         TTransformPrecisionType>;
  using Pointer = SmartPointer<Self>;
  using ConstPointer = SmartPointer<const Self>;

  itkNewMacro(Self);
  const char* GetNameOfClass() const override { return "TexwarpResampleImageFilter"; }

  /// The default, `auto`, follows `TEXWARP_DEVICE`. If the device is absent, the update throws.
  void SetDevice(const texwarp::Device& device) {
    if (std::exchange(engine_.device, device) != device) {
      this->Modified();
    }
  }
  texwarp::Device GetDevice() const { return engine_.device; }

  /// The default is `exact`.
  void SetPrecision(texwarp::Precision precision) {
    if (std::exchange(engine_.precision, precision) != precision) {
      this->Modified();
    }
  }
  texwarp::Precision GetPrecision() const { return engine_.precision; }

  /// Which code computed the latest output.
  TexwarpRoute GetRoute() const { return engine_.record().route; }
  /// Why the route was `CoordinateMap` or `ITK`; otherwise empty.
  const std::string& GetRouteReason() const { return engine_.record().reason; }
  /// Names the device and the path (the implementation) that texwarp used, as text for display.
  const std::string& GetPath() const { return engine_.record().path; }

  /// Frees the coefficients that are kept between updates.
  void ReleaseCoefficients() { engine_.release(); }

 protected:
  TexwarpResampleImageFilter() = default;
  ~TexwarpResampleImageFilter() override = default;

  // Overridden because the base class passes the input to the interpolator, which would run ITK's
  // prefilter.
  void GenerateInputRequestedRegion() override {
    auto* input = const_cast<TInputImage*>(this->GetInput());
    // A transform that is another filter's output has not been computed yet, so request the whole
    // input. A missing transform or interpolator is reported later, by `DescribeUpdate`.
    if (!this->GetInterpolator() || !this->GetTransform() ||
        this->GetTransformInput()->GetSource()) {
      input->SetRequestedRegionToLargestPossibleRegion();
      return;
    }
    if constexpr (accelerable) {
      const auto decision = Decide();
      if (decision.route != TexwarpRoute::ITK) {
        input->SetRequestedRegion(
            texwarp::detail::itk_bridge::needed_region(decision, *input, *this->GetOutput()));
        return;
      }
      // ITK's arithmetic on regions overflows with numbers that are not finite.
      if (decision.refused) {
        input->SetRequestedRegionToLargestPossibleRegion();
        return;
      }
    }
    Superclass::GenerateInputRequestedRegion();
  }

  void AllocateOutputs() override {
    texwarp::detail::itk_bridge::allocate_output(*this->GetOutput(),
                                                 [this] { Superclass::AllocateOutputs(); });
  }

  void GenerateData() override {
    engine_.run(*this, [this] { return DescribeUpdate(); }, [this] { Superclass::GenerateData(); });
  }

  void PrintSelf(std::ostream& os, Indent indent) const override {
    Superclass::PrintSelf(os, indent);
    os << indent << "Device: " << engine_.device.name() << '\n'
       << indent << "Precision: " << texwarp::name(engine_.precision) << '\n'
       << indent << "Texwarp: " << engine_.summary() << '\n';
  }

 private:
  static constexpr unsigned rank = TInputImage::ImageDimension;
  static constexpr bool has_rank = (rank == 2 || rank == 3) && TOutputImage::ImageDimension == rank;
  static constexpr bool accelerable = has_rank &&
                                      texwarp::detail::itk_bridge::is_dense<TInputImage> &&
                                      texwarp::detail::itk_bridge::is_dense<TOutputImage>;

  texwarp::detail::itk_bridge::Decision Decide() const {
    if constexpr (accelerable) {
      return texwarp::detail::itk_bridge::decide(*this);
    } else {
      return {TexwarpRoute::ITK,
              has_rank
                  ? "texwarp takes an Image or VectorImage of scalar, RGB, RGBA or vector pixels"
                  : "texwarp takes an input and an output that are both 2-D or both 3-D"};
    }
  }

  /// Collects what the update needs. It also allocates the output, unless ITK's code will run.
  texwarp::detail::itk_bridge::Update DescribeUpdate() {
    namespace bridge = texwarp::detail::itk_bridge;
    if (!this->GetTransform() || !this->GetInterpolator()) {
      throw texwarp::Error(texwarp::ErrorCode::invalid_argument,
                           this->GetTransform() ? "Interpolator not set" : "Transform not set");
    }
    bridge::Update update;
    update.decision = Decide();
    if constexpr (accelerable) {
      bridge::check_allocated(*this->GetInput());
      if (update.decision.route != TexwarpRoute::ITK) {
        this->AllocateOutputs();
        update.input = bridge::view_of(*this->GetInput());
        update.output = bridge::view_of(*this->GetOutput());
        update.default_pixel =
            bridge::components_of<bridge::Component<TOutputImage>>(this->GetDefaultPixelValue());
        update.versions = {this->GetInput()->GetMTime(), this->GetInterpolator()->GetMTime()};
        update.evaluate = [this](const texwarp::Geometry& grid, std::vector<double>& storage) {
          return bridge::evaluate_on_grid(*this->GetTransform(), grid, storage, *this);
        };
      }
    }
    return update;
  }

  texwarp::detail::itk_bridge::Engine engine_;
};

}  // namespace itk
