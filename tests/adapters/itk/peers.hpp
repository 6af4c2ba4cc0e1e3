// ITK's filter and ours side by side, on each back end.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <string>
#include <texwarp/itk.hpp>
#include <vector>

#include "adapters/itk/scene.hpp"
#include "support/environment.hpp"

namespace texwarp::test {

/// The library's bound for data computed in float, as a share of the range.
constexpr double float_tolerance = 1e-5;

/// The parameter is the name of the device.
class OnEachDevice : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    if (device() != Device::cpu()) {
      TEXWARP_NEED_GPU();
    }
  }
  static Device device() { return Device::named(GetParam()); }
};

#define TEXWARP_ON_EACH_DEVICE(suite)                                  \
  INSTANTIATE_TEST_SUITE_P(Itk, suite, testing::Values("cpu", "cuda"), \
                           [](const auto& test) { return std::string(test.param); })

/// Compares element by element, except where `skip` is set for the pixel. NaN equals NaN.
inline testing::AssertionResult agree(const std::vector<double>& ours,
                                      const std::vector<double>& itks, double tolerance,
                                      const std::vector<bool>& skip = {}) {
  if (ours.size() != itks.size() || ours.empty()) {
    return testing::AssertionFailure() << ours.size() << " elements against " << itks.size();
  }
  for (std::size_t i = 0; i < ours.size(); ++i) {
    const bool skipped = !skip.empty() && skip[i / (ours.size() / skip.size())];
    const bool both_nan = std::isnan(ours[i]) && std::isnan(itks[i]);
    if (!skipped && !both_nan && !(std::abs(ours[i] - itks[i]) <= tolerance)) {
      return testing::AssertionFailure()
             << "element " << i << " is " << ours[i] << ", ITK's is " << itks[i] << ": off by "
             << ours[i] - itks[i] << ", beyond " << tolerance;
    }
  }
  return testing::AssertionSuccess();
}

template <class In, class Out = In>
struct Peers {
  using Stock = itk::ResampleImageFilter<In, Out>;
  using Ours = itk::TexwarpResampleImageFilter<In, Out>;
  static constexpr unsigned rank = Out::ImageDimension;

  typename Stock::Pointer itks = Stock::New();
  typename Ours::Pointer ours = Ours::New();

  /// The output grid is the input's until `set_grid` is called.
  Peers(const Device& device, const In* input) {
    ours->SetDevice(device);
    for (Stock* filter : both()) {
      filter->SetInput(input);
    }
    set_grid(*input);
  }

  std::array<Stock*, 2> both() { return {itks.GetPointer(), ours.GetPointer()}; }

  void set_grid(const itk::ImageBase<rank>& grid) {
    for (Stock* filter : both()) {
      filter->SetOutputParametersFromImage(&grid);
    }
  }
  void set_transform(const typename Stock::TransformType* transform) {
    for (Stock* filter : both()) {
      filter->SetTransform(transform);
    }
  }
  void set_default(const typename Out::PixelType& pixel) {
    for (Stock* filter : both()) {
      filter->SetDefaultPixelValue(pixel);
    }
  }
  /// Gives each filter an object of its own.
  template <class Interpolator>
  void set_interpolator() {
    for (Stock* filter : both()) {
      filter->SetInterpolator(Interpolator::New());
    }
  }

  /// A new output grid that overhangs the input, and a transform.
  void randomise(Warp warp, Random& random, unsigned length = 9) {
    const auto grid = itk::ImageBase<rank>::New();
    place(*grid, random, length, 22);
    set_grid(*grid);
    set_transform(random_transform<rank>(warp, random));
  }

  void update() {
    // Ours goes first, so that it gains nothing from what ITK's asked of the pipeline.
    ours->UpdateLargestPossibleRegion();
    itks->UpdateLargestPossibleRegion();
  }

  testing::AssertionResult agree_within(double tolerance) {
    update();
    return agree(elements_of(*ours->GetOutput()), elements_of(*itks->GetOutput()), tolerance);
  }
};

}  // namespace texwarp::test
