// Values that must come out exactly: truncation, default pixels, ties and edges.
#include <itkNearestNeighborExtrapolateImageFunction.h>
#include <itkNearestNeighborInterpolateImageFunction.h>
#include <itkPeriodicBoundaryCondition.h>
#include <itkWindowedSincInterpolateImageFunction.h>

#include <cstdint>
#include <limits>

#include "adapters/itk/peers.hpp"

namespace texwarp::test {
namespace {

using testing::AnyOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using Shorts = itk::Image<short, 2>;
using Floats = itk::Image<float, 2>;

using Values = OnEachDevice;
TEXWARP_ON_EACH_DEVICE(Values);

/// One row, with unit spacing and its first sample at 0.
template <class Image>
typename Image::Pointer row_of(const std::vector<typename Image::PixelType>& samples) {
  auto image = Image::New();
  image->SetRegions(itk::Size<2>{{samples.size(), 1}});
  image->Allocate();
  std::copy(samples.begin(), samples.end(), image->GetBufferPointer());
  return image;
}

template <class Pair>
void sample_row(Pair& peers, double first, double step, unsigned count) {
  for (auto* filter : peers.both()) {
    filter->SetOutputOrigin(std::array<double, 2>{first, 0}.data());
    filter->SetOutputSpacing(std::array<double, 2>{step, 1}.data());
    filter->SetSize({{count, 1}});
  }
}

template <class Image>
void set_spline_order(Peers<Image>& peers, unsigned order) {
  for (auto* filter : peers.both()) {
    const auto spline = itk::BSplineInterpolateImageFunction<Image>::New();
    spline->SetSplineOrder(order);
    filter->SetInterpolator(spline);
  }
}

template <class Pair>
std::vector<double> our_output(Pair& peers) {
  peers.ours->UpdateLargestPossibleRegion();
  EXPECT_EQ(peers.ours->GetRoute(), itk::TexwarpRoute::Texwarp) << peers.ours->GetRouteReason();
  return elements_of(*peers.ours->GetOutput());
}

TEST_P(Values, IntegersAreTruncatedTowardZero) {
  Peers<Shorts> peers(device(), row_of<Shorts>({-3, 0, 3}));
  sample_row(peers, 0, 0.25, 9);
  EXPECT_THAT(our_output(peers), ElementsAre(-3, -2, -1, 0, 0, 0, 1, 2, 3));
  EXPECT_TRUE(peers.agree_within(0));
}

TEST_P(Values, ConstantRegionsComeBackExactly) {
  Random random(1);
  for (const int level : {1, 100, -1000, 32767}) {
    const auto input = random_image<Shorts>(random, {.length = 30});
    input->FillBuffer(static_cast<short>(level));
    for (unsigned order = 1; order <= 5; ++order) {
      Peers<Shorts> peers(device(), input);
      set_spline_order(peers, order);
      peers.randomise(order % 2 == 0 ? Warp::chain : Warp::affine, random, 40);
      peers.set_default(-7);
      EXPECT_THAT(our_output(peers), testing::AllOf(Each(AnyOf(level, -7)), Contains(level)))
          << "order " << order;
    }
  }
}

TEST_P(Values, MasksAndScansComeBackExactlyOnTheirOwnGrid) {
  Random random(2);
  for (const double high : {2, 32768}) {
    const auto input = random_image<Shorts>(random, {.high = high, .length = 30});
    for (unsigned order = 0; order <= 5; ++order) {
      Peers<Shorts> peers(device(), input);
      set_spline_order(peers, order);
      EXPECT_TRUE(agree(our_output(peers), elements_of(*input), 0)) << "order " << order;
    }
  }
}

TEST_P(Values, NearestTruncatesFloatsWithoutSnappingThem) {
  Peers<Floats, Shorts> peers(device(),
                              row_of<Floats>({std::nextafter(3.0F, 0.0F), -2.75F, 1e6F, -1e6F}));
  peers.set_interpolator<itk::NearestNeighborInterpolateImageFunction<Floats>>();
  EXPECT_THAT(our_output(peers), ElementsAre(2, -2, 32767, -32768));
  EXPECT_TRUE(peers.agree_within(0));
}

// The range of what is read sets how near an integer a value is snapped to it.
TEST_P(Values, SamplesOutOfReachAreNotRead) {
  std::vector<float> samples(20, 2.75F);
  samples.front() = samples.back() = 1e9F;
  Peers<Floats, Shorts> peers(device(), row_of<Floats>(samples));
  sample_row(peers, 9, 0.5, 3);
  EXPECT_THAT(our_output(peers), ElementsAre(2, 2, 2));
}

TEST_P(Values, TheLowerFaceIsInsideTheUpperIsNotAndTiesGoUp) {
  Peers<Floats> peers(device(), row_of<Floats>({10, 20, 40}));
  peers.set_default(-1);
  sample_row(peers, -1, 0.5, 8);
  EXPECT_THAT(our_output(peers), ElementsAre(-1, 10, 10, 15, 20, 30, 40, -1));
  EXPECT_TRUE(peers.agree_within(0));

  set_spline_order(peers, 1);  // mirrored, where the linear interpolator repeats the edge
  EXPECT_THAT(our_output(peers), ElementsAre(-1, 15, 10, 15, 20, 30, 40, -1));
  EXPECT_TRUE(peers.agree_within(0));

  peers.set_interpolator<itk::NearestNeighborInterpolateImageFunction<Floats>>();
  EXPECT_THAT(our_output(peers), ElementsAre(-1, 10, 10, 20, 20, 40, 40, -1));
  EXPECT_TRUE(peers.agree_within(0));
}

TEST_P(Values, AnAxisOfOneSampleIsNotFiltered) {
  Peers<Floats> peers(device(), row_of<Floats>({10, 20, 40, 0, 100, 30}));
  set_spline_order(peers, 3);
  sample_row(peers, -0.4, 0.3, 22);
  EXPECT_TRUE(peers.agree_within(100 * float_tolerance));
}

// Below 0, ITK's periodic boundary reads outside its buffer, so the comparison starts there.
TEST_P(Values, APeriodicSincWraps) {
  Random random(3);
  const auto input = Floats::New();
  input->SetRegions(itk::Size<2>{{9, 8}});
  input->Allocate();
  fill_with_noise(*input, random);
  Peers<Floats> peers(device(), input);
  peers.set_interpolator<itk::WindowedSincInterpolateImageFunction<
      Floats, 3, itk::Function::WelchWindowFunction<3>, itk::PeriodicBoundaryCondition<Floats>>>();
  for (auto* filter : peers.both()) {
    filter->SetOutputOrigin(std::array<double, 2>{0.3, 0.4}.data());
  }
  EXPECT_TRUE(peers.agree_within(100 * float_tolerance));
  EXPECT_EQ(peers.ours->GetRoute(), itk::TexwarpRoute::Texwarp);
}

TEST_P(Values, ANanSampleSpoilsOnlyItsNeighbours) {
  std::vector<float> samples(20, 1);
  samples[10] = std::nanf("");
  Peers<Floats> peers(device(), row_of<Floats>(samples));
  set_spline_order(peers, 3);
  sample_row(peers, 0.5, 1, 19);
  EXPECT_THAT(our_output(peers), Contains(testing::IsNan()).Times(4));
}

TEST_P(Values, SixtyFourBitIdsAndDefaultsKeepEveryBit) {
  using Ids = itk::Image<std::uint64_t, 2>;
  constexpr std::uint64_t id = (std::uint64_t{1} << 63U) + 1;
  for (const std::uint64_t background : {std::uint64_t{5}, (std::uint64_t{1} << 53U) + 1,
                                         std::numeric_limits<std::uint64_t>::max()}) {
    Peers<Ids> peers(device(), row_of<Ids>({id, 614454277}));
    peers.set_interpolator<itk::NearestNeighborInterpolateImageFunction<Ids>>();
    peers.set_default(background);
    sample_row(peers, -1, 1, 5);
    our_output(peers);
    const std::uint64_t* output = peers.ours->GetOutput()->GetBufferPointer();
    EXPECT_THAT(std::vector(output, output + 5),
                ElementsAre(background, id, 614454277, background, background));
  }
}

TEST_P(Values, TheDefaultNeedNotFitTheInputsTypeOrAFloat) {
  using Doubles = itk::Image<double, 2>;
  for (const double background : {-1.5, 0.1, 1e300}) {
    Peers<Shorts, Doubles> peers(device(), row_of<Shorts>({1, 2}));
    peers.set_default(background);
    sample_row(peers, -1, 1, 4);
    EXPECT_THAT(our_output(peers), ElementsAre(background, 1, 2, background));
    peers.set_interpolator<itk::NearestNeighborInterpolateImageFunction<Shorts>>();
    EXPECT_THAT(our_output(peers), ElementsAre(background, 1, 2, background));
  }
}

TEST_P(Values, TheDefaultOfAVectorImageIsZerosOrMustBeLongEnough) {
  using Vectors = itk::VectorImage<float, 2>;
  Random random(4);
  const auto input = random_image<Vectors>(random, {.low = 1});
  Peers<Vectors> peers(device(), input);
  peers.randomise(Warp::affine, random);
  EXPECT_TRUE(peers.agree_within(100 * float_tolerance));
  EXPECT_THAT(our_output(peers), Contains(0));

  Vectors::PixelType two(2);
  two.Fill(1);
  peers.ours->SetDefaultPixelValue(two);
  EXPECT_THAT([&] { peers.ours->Update(); },
              testing::ThrowsMessage<itk::ExceptionObject>(testing::HasSubstr("2 components")));
}

}  // namespace
}  // namespace texwarp::test
