// The filter as a member of ITK's pipeline: regions, caching, progress, aborts and the factory.
#include <itkAbsImageFilter.h>
#include <itkNearestNeighborExtrapolateImageFunction.h>
#include <itkNearestNeighborInterpolateImageFunction.h>
#include <itkStreamingImageFilter.h>
#include <itkWindowedSincInterpolateImageFunction.h>

#include <algorithm>

#include "adapters/itk/peers.hpp"

namespace texwarp::test {
namespace {

using Volume = itk::Image<float, 3>;
using Cubic = itk::BSplineInterpolateImageFunction<Volume>;
using Linear = itk::LinearInterpolateImageFunction<Volume>;
using Nearest = itk::NearestNeighborInterpolateImageFunction<Volume>;
using Upstream = itk::AbsImageFilter<Volume, Volume>;

/// The noise has a range of 100.
constexpr double tolerance = 100 * float_tolerance;

class Pipeline : public OnEachDevice {
 protected:
  Pipeline() { peers.randomise(Warp::affine, random); }

  /// Whether the next update, through a new transform, is right and samples the old coefficients.
  bool reuses_coefficients() {
    peers.randomise(Warp::affine, random);
    EXPECT_TRUE(peers.agree_within(tolerance));
    return peers.ours->GetPath().ends_with("kept coefficients");
  }

  /// A source of the input that computes only what is asked of it.
  Upstream::Pointer add_upstream() {
    auto upstream = Upstream::New();
    upstream->SetInput(input);
    peers.ours->SetInput(upstream->GetOutput());
    return upstream;
  }

  void expect_agreement_when_streamed() {
    const auto streamer = itk::StreamingImageFilter<Volume, Volume>::New();
    streamer->SetInput(peers.ours->GetOutput());
    streamer->SetNumberOfStreamDivisions(5);
    streamer->Update();
    peers.itks->UpdateLargestPossibleRegion();
    EXPECT_EQ(peers.ours->GetRoute(), itk::TexwarpRoute::Texwarp);
    EXPECT_TRUE(agree(elements_of(*streamer->GetOutput()), elements_of(*peers.itks->GetOutput()),
                      tolerance));
  }

  Random random{7};
  Volume::Pointer input = random_image<Volume>(random, {.length = 16});
  Peers<Volume> peers{device(), input};
};
TEXWARP_ON_EACH_DEVICE(Pipeline);

/// While it is registered, counts the runs of the prefilter in each B-spline interpolator that is
/// made.
class PrefilterCounter : public itk::ObjectFactoryBase {
 public:
  using Prefilter = itk::BSplineDecompositionImageFilter<Volume, itk::Image<double, 3>>;
  static inline int runs = 0;

  struct Counted : Prefilter {
    using Pointer = itk::SmartPointer<Counted>;
    itkFactorylessNewMacro(Counted);
    void GenerateData() override {
      ++runs;
      Prefilter::GenerateData();
    }
  };
  using Pointer = itk::SmartPointer<PrefilterCounter>;
  itkFactorylessNewMacro(PrefilterCounter);
  const char* GetITKSourceVersion() const override { return ITK_SOURCE_VERSION; }
  const char* GetDescription() const override { return "counts"; }

  PrefilterCounter() {
    runs = 0;
    RegisterOverride(typeid(Prefilter).name(), "Counted", "counts", true,
                     itk::CreateObjectFunction<Counted>::New());
  }
};

TEST_P(Pipeline, ItksPrefilterNeverRuns) {
  const auto counter = PrefilterCounter::New();
  itk::ObjectFactoryBase::RegisterFactory(counter);
  peers.set_interpolator<Cubic>();
  itk::ObjectFactoryBase::UnRegisterFactory(counter);
  for (const Warp warp : {Warp::affine, Warp::chain, Warp::quadratic}) {
    peers.randomise(warp, random);
    peers.ours->UpdateLargestPossibleRegion();
  }
  EXPECT_EQ(PrefilterCounter::runs, 0);
  peers.itks->Update();
  EXPECT_EQ(PrefilterCounter::runs, 1) << "the counter must see ITK's own filter run it";
}

TEST_P(Pipeline, KeepsCoefficientsUntilTheInputChanges) {
  peers.set_interpolator<Cubic>();
  peers.set_default(std::nanf(""));
  EXPECT_FALSE(reuses_coefficients());
  EXPECT_TRUE(reuses_coefficients());

  fill_with_noise(*input, random);
  input->Modified();
  EXPECT_FALSE(reuses_coefficients());
  EXPECT_TRUE(reuses_coefficients());

  input->SetOrigin(input->GetOrigin() + itk::Vector<double, 3>(1.0));
  EXPECT_FALSE(reuses_coefficients());

  input = random_image<Volume>(random);
  for (auto* filter : peers.both()) {
    filter->SetInput(input);
  }
  EXPECT_FALSE(reuses_coefficients());
}

TEST_P(Pipeline, KeepsCoefficientsUntilTheSettingsChange) {
  peers.set_interpolator<Cubic>();
  EXPECT_FALSE(reuses_coefficients());
  for (auto* filter : peers.both()) {
    dynamic_cast<Cubic&>(*filter->GetModifiableInterpolator()).SetSplineOrder(2);
  }
  EXPECT_FALSE(reuses_coefficients());
  peers.set_default(5);
  EXPECT_FALSE(reuses_coefficients());
  for (auto* filter : peers.both()) {
    filter->SetExtrapolator(itk::NearestNeighborExtrapolateImageFunction<Volume, double>::New());
  }
  EXPECT_FALSE(reuses_coefficients());
  peers.ours->ReleaseCoefficients();
  EXPECT_FALSE(reuses_coefficients());
  EXPECT_TRUE(reuses_coefficients());
}

TEST_P(Pipeline, SeesANewResultFromUpstream) {
  peers.set_interpolator<Cubic>();
  const auto upstream = add_upstream();
  EXPECT_FALSE(reuses_coefficients());
  EXPECT_TRUE(reuses_coefficients());
  fill_with_noise(*input, random);
  input->Modified();
  EXPECT_FALSE(reuses_coefficients());
}

TEST_P(Pipeline, SeesUnannouncedEditsWhereItkDoes) {
  EXPECT_FALSE(reuses_coefficients());
  fill_with_noise(*input, random);
  EXPECT_FALSE(reuses_coefficients());

  peers.set_interpolator<Cubic>();
  EXPECT_FALSE(reuses_coefficients());
  fill_with_noise(*input, random);
  peers.set_interpolator<Cubic>();
  EXPECT_FALSE(reuses_coefficients());
}

TEST_P(Pipeline, StreamsALocalKernelFromPartsOfTheInput) {
  const auto upstream = add_upstream();
  peers.set_grid(*input);
  expect_agreement_when_streamed();
  peers.set_interpolator<Nearest>();
  expect_agreement_when_streamed();

  peers.set_transform(random_transform<3>(Warp::identity, random));
  upstream->Modified();
  expect_agreement_when_streamed();
  EXPECT_LT(upstream->GetOutput()->GetBufferedRegion().GetNumberOfPixels(),
            input->GetBufferedRegion().GetNumberOfPixels() / 2);
}

TEST_P(Pipeline, StreamsAnOutputThatIsExtrapolatedFromAfar) {
  const auto upstream = add_upstream();
  for (auto* filter : peers.both()) {
    filter->SetExtrapolator(itk::NearestNeighborExtrapolateImageFunction<Volume, double>::New());
    filter->SetOutputOrigin(filter->GetOutputOrigin() + itk::Vector<double, 3>(30.0));
  }
  expect_agreement_when_streamed();
}

TEST_P(Pipeline, StreamsABSplineFromOnePrefiltering) {
  const auto upstream = add_upstream();
  peers.set_interpolator<Cubic>();
  expect_agreement_when_streamed();
  EXPECT_TRUE(peers.ours->GetPath().ends_with("kept coefficients"));
}

/// Like a registration, it has the identity as its output until it has run.
class TransformSource : public itk::ProcessObject {
 public:
  using Output = itk::DataObjectDecorator<itk::Transform<double, 3, 3>>;
  using Pointer = itk::SmartPointer<TransformSource>;
  itkFactorylessNewMacro(TransformSource);

  TransformSource() { SetPrimaryOutput(output); }
  void GenerateData() override { output->Set(result); }

  Output::Pointer output = Output::New();
  TransformPointer<3> result;
};

TEST_P(Pipeline, TakesATransformThatIsYetToBeComputed) {
  const auto upstream = add_upstream();
  const auto source = TransformSource::New();
  source->output->Set(random_transform<3>(Warp::identity, random));
  source->result = random_transform<3>(Warp::affine, random);
  peers.set_grid(*input);
  peers.ours->SetTransformInput(source->output);
  peers.itks->SetTransform(source->result);
  for (auto* filter : peers.both()) {
    filter->SetSize({{16, 16, 3}});
  }
  EXPECT_TRUE(peers.agree_within(tolerance));
}

TEST_P(Pipeline, FillsARequestedRegionOfAReferenceImage) {
  const auto reference = random_image<Volume>(random, {.length = 12});
  auto region = reference->GetBufferedRegion();
  region.ShrinkByRadius(3);
  for (auto* filter : peers.both()) {
    filter->SetReferenceImage(reference);
    filter->UseReferenceImageOn();
    filter->UpdateOutputInformation();
    filter->GetOutput()->SetRequestedRegion(region);
    filter->Update();
  }
  EXPECT_EQ(peers.ours->GetOutput()->GetBufferedRegion(), region);
  EXPECT_EQ(peers.ours->GetOutput()->GetLargestPossibleRegion(), reference->GetBufferedRegion());
  EXPECT_TRUE(agree(elements_of(*peers.ours->GetOutput()), elements_of(*peers.itks->GetOutput()),
                    tolerance));
}

TEST_P(Pipeline, ReportsProgress) {
  std::vector<float> reports;
  peers.ours->AddObserver(itk::ProgressEvent(), [&](const itk::EventObject&) {
    reports.push_back(peers.ours->GetProgress());
  });
  for (const Warp warp : {Warp::affine, Warp::quadratic}) {
    reports.clear();
    peers.set_interpolator<Cubic>();
    peers.randomise(warp, random, 36);
    EXPECT_TRUE(peers.agree_within(tolerance));
    EXPECT_TRUE(std::is_sorted(reports.begin(), reports.end()));
    EXPECT_THAT(reports, testing::Contains(testing::AllOf(testing::Gt(0.1), testing::Lt(0.9))));
    EXPECT_THAT(reports, testing::Contains(1));
  }
}

TEST_P(Pipeline, AbortsAfterThePrefilterAndRunsAgain) {
  peers.set_interpolator<Cubic>();
  peers.randomise(Warp::affine, random, 36);
  float aborted_at = 0;
  const auto observer = peers.ours->AddObserver(itk::ProgressEvent(), [&](const itk::EventObject&) {
    aborted_at = peers.ours->GetProgress();
    peers.ours->SetAbortGenerateData(aborted_at > 0);
  });
  EXPECT_THROW(peers.ours->Update(), itk::ProcessAborted);
  EXPECT_LT(aborted_at, 0.5);
  EXPECT_EQ(peers.ours->GetRoute(), itk::TexwarpRoute::NotRun);
  peers.ours->RemoveObserver(observer);
  EXPECT_TRUE(peers.agree_within(tolerance));
}

// Some seconds of work for one thread, of which the first report spares nearly all.
TEST(LongUpdate, ReportsAndAbortsWhileItSamples) {
  Random random{7};
  const Volume::Pointer input = random_image<Volume>(random, {.length = 16});
  Peers<Volume> peers{Device::cpu(), input};
  peers.set_interpolator<itk::WindowedSincInterpolateImageFunction<Volume, 5>>();
  peers.randomise(Warp::affine, random, 250);
  peers.ours->SetNumberOfWorkUnits(1);
  float aborted_at = 0;
  peers.ours->AddObserver(itk::ProgressEvent(), [&](const itk::EventObject&) {
    aborted_at = peers.ours->GetProgress();
    peers.ours->SetAbortGenerateData(aborted_at > 0);
  });
  EXPECT_THROW(peers.ours->Update(), itk::ProcessAborted);
  EXPECT_GT(aborted_at, 0);
  EXPECT_LT(aborted_at, 1);
}

TEST_P(Pipeline, SettersMarkTheFilterModifiedOnlyOnAChange) {
  const auto modified = [&] { return peers.ours->GetTimeStamp().GetMTime(); };
  const auto before = modified();
  peers.ours->SetDevice(device());
  peers.ours->SetPrecision(Precision::exact);
  EXPECT_EQ(modified(), before);
  peers.ours->SetPrecision(Precision::fast);
  const auto between = modified();
  EXPECT_GT(between, before);
  peers.ours->SetDevice({});
  EXPECT_GT(modified(), between);
  EXPECT_EQ(peers.ours->GetDevice(), Device{});
  EXPECT_EQ(peers.ours->GetPrecision(), Precision::fast);
}

TEST(HardwarePrecision, ReachesTheTextureUnit) {
  TEXWARP_NEED_GPU();
  // The unit's weights have 8 fractional bits: up to 2^-8 of the range for each of three axes.
  constexpr double hardware_tolerance = 100 * 3.0 / 256;
  Random random(1);
  Peers<Volume> peers(Device::cuda(), random_image<Volume>(random));
  peers.randomise(Warp::affine, random);
  peers.ours->SetPrecision(Precision::hardware);
  EXPECT_TRUE(peers.agree_within(hardware_tolerance));
  EXPECT_THAT(peers.ours->GetPath(), testing::HasSubstr("hardware"));
}

TEST(Factory, OneCallReplacesTheNamedFilters) {
  using Stock = itk::ResampleImageFilter<Volume, Volume>;
  EXPECT_STREQ(Stock::New()->GetNameOfClass(), "ResampleImageFilter");
  for (const auto& add : {itk::RegisterTexwarp<Volume>, itk::RegisterTexwarp<Stock>}) {
    const auto factory = add();
    const auto filter = Stock::New();
    itk::ObjectFactoryBase::UnRegisterFactory(factory);
    EXPECT_STREQ(filter->GetNameOfClass(), "TexwarpResampleImageFilter");
    EXPECT_EQ(filter->GetReferenceCount(), 1);
    EXPECT_STREQ(Stock::New()->GetNameOfClass(), "ResampleImageFilter");
  }
}

}  // namespace
}  // namespace texwarp::test
