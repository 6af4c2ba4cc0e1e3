// ITK's filter and ours on the same job, from and to ordinary host memory, with the same threads.
//
// A row's time, and `ratio`, are for a new filter: prefilter, transfers and a newly allocated
// output included. `same_filter_ms` is the same filter on a modified input, and `new_transform_ms`
// on an unmodified one. All three are medians. `first_ms` is the row's first call; in the first row
// that uses a device, it is cold and includes the start of that device. `error` is a share of the
// range.
#include <benchmark/benchmark.h>
#include <itkAffineTransform.h>
#include <itkCompositeTransform.h>
#include <itkDisplacementFieldTransform.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>
#include <texwarp/itk.hpp>
#include <vector>

namespace {

using Volume = itk::Image<float, 3>;
using Stock = itk::ResampleImageFilter<Volume, Volume>;
using Ours = itk::TexwarpResampleImageFilter<Volume, Volume>;
using Transform = itk::Transform<double, 3, 3>;

enum class Warp : std::uint8_t { oblique, oblique_and_field };

struct Workload {
  unsigned length;
  Warp warp;
  texwarp::Device device;
  /// The quickest counts.
  int itk_runs;
};

/// The library's bound in float; through a field, positions may also be off by 1e-4 sample, in
/// which white noise changes by up to 1e-4 of its range.
constexpr double affine_tolerance = 1e-5;
constexpr double field_tolerance = affine_tolerance + 1e-4;
constexpr int repeats = 7;

Volume::Pointer white_noise(unsigned length) {
  auto volume = Volume::New();
  volume->SetRegions(itk::Size<3>::Filled(length));
  volume->Allocate();
  std::mt19937 random(1);
  std::generate_n(volume->GetBufferPointer(), volume->GetBufferedRegion().GetNumberOfPixels(),
                  [&] { return static_cast<float>(random() >> 8U) * 0x1p-24F; });
  return volume;
}

/// Half a radian about (1, 2, 3), through the centre.
Transform::Pointer oblique(unsigned length) {
  auto affine = itk::AffineTransform<double, 3>::New();
  affine->SetCenter(itk::Point<double, 3>((length - 1) / 2.0));
  affine->Rotate3D(itk::Vector<double, 3>(std::array<double, 3>{1, 2, 3}.data()), 0.5, true);
  affine->SetTranslation(itk::Vector<double, 3>(0.0));
  return affine;
}

/// As a registration leaves it: doubles, one vector a voxel, smooth, and up to 4 voxels long.
Transform::Pointer oblique_and_field(unsigned length) {
  using Deformation = itk::DisplacementFieldTransform<double, 3>;
  auto field = Deformation::DisplacementFieldType::New();
  field->SetRegions(itk::Size<3>::Filled(length));
  field->Allocate();
  std::vector<double> wave(length);
  for (unsigned i = 0; i < length; ++i) {
    wave[i] = 2.3 * std::sin(6 * std::numbers::pi * i / length);
  }
  auto* vector = field->GetBufferPointer();
  for (const double z : wave) {
    for (const double y : wave) {
      for (const double x : wave) {
        *vector++ = std::array<double, 3>{y, z, x}.data();
      }
    }
  }
  auto deformation = Deformation::New();
  deformation->SetDisplacementField(field);
  auto chain = itk::CompositeTransform<double, 3>::New();
  chain->AddTransform(oblique(length));
  chain->AddTransform(deformation);
  return chain;
}

template <class Filter>
typename Filter::Pointer cubic_filter(const Volume* input, const Transform* transform) {
  auto filter = Filter::New();
  filter->SetInput(input);
  filter->SetOutputParametersFromImage(input);
  filter->SetTransform(transform);
  filter->SetInterpolator(itk::BSplineInterpolateImageFunction<Volume>::New());
  return filter;
}

double seconds_to_update(Stock& filter) {
  const auto start = std::chrono::steady_clock::now();
  filter.Update();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

double median_seconds_after_modifying(const itk::Object& changed, Stock& filter) {
  std::vector<double> seconds(repeats);
  for (double& time : seconds) {
    changed.Modified();
    time = seconds_to_update(filter);
  }
  return median(seconds);
}

/// NaN if either holds one.
double largest_difference(const Volume& a, const Volume& b) {
  double largest = 0;
  const std::size_t count = a.GetBufferedRegion().GetNumberOfPixels();
  for (std::size_t i = 0; i < count && !std::isnan(largest); ++i) {
    const double difference = std::abs(a.GetBufferPointer()[i] - b.GetBufferPointer()[i]);
    largest = std::max(difference, largest);
  }
  return largest;
}

void beside_itk(benchmark::State& state, const Workload& workload) {
  if (workload.device != texwarp::Device::cpu() && !texwarp::why_no_gpu().empty()) {
    state.SkipWithError(("skipped: " + texwarp::why_no_gpu()).c_str());
    return;
  }
  const Volume::Pointer input = white_noise(workload.length);
  const bool affine = workload.warp == Warp::oblique;
  const auto transform = affine ? oblique(workload.length) : oblique_and_field(workload.length);

  Ours::Pointer ours;
  const auto time_a_new_filter = [&] {
    input->Modified();
    ours = cubic_filter<Ours>(input, transform);
    ours->SetDevice(workload.device);
    return seconds_to_update(*ours);
  };
  state.counters["first_ms"] = 1e3 * time_a_new_filter();
  std::vector<double> seconds(repeats);
  std::generate(seconds.begin(), seconds.end(), time_a_new_filter);
  for ([[maybe_unused]] auto iteration : state) {
    state.SetIterationTime(median(seconds));
  }
  state.counters["same_filter_ms"] = 1e3 * median_seconds_after_modifying(*input, *ours);
  state.counters["new_transform_ms"] = 1e3 * median_seconds_after_modifying(*transform, *ours);

  Stock::Pointer stock;
  double itk_seconds = HUGE_VAL;
  for (int run = 0; run < workload.itk_runs; ++run) {
    stock = cubic_filter<Stock>(input, transform);
    itk_seconds = std::min(itk_seconds, seconds_to_update(*stock));
  }
  const double error = largest_difference(*ours->GetOutput(), *stock->GetOutput());
  state.counters["peer_ms"] = 1e3 * itk_seconds;
  state.counters["ratio"] = itk_seconds / median(seconds);
  state.counters["error"] = error;
  state.counters["spread"] =
      (std::ranges::max(seconds) - std::ranges::min(seconds)) / median(seconds);
  state.SetLabel("ITK " ITK_VERSION_STRING ", " +
                 std::to_string(stock->GetMultiThreader()->GetMaximumNumberOfThreads()) +
                 " threads | " + ours->GetPath());
  if (ours->GetRoute() != itk::TexwarpRoute::Texwarp ||
      dynamic_cast<Ours*>(stock.GetPointer()) != nullptr) {
    state.SkipWithError(("not texwarp beside ITK: " + ours->GetRouteReason()).c_str());
  } else if (!(error <= (affine ? affine_tolerance : field_tolerance))) {
    state.SkipWithError(("the outputs differ by " + std::to_string(error)).c_str());
  }
}

void once(benchmark::internal::Benchmark* row) {
  row->Iterations(1)->UseManualTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(beside_itk, C1, Workload{256, Warp::oblique, texwarp::Device::cpu(), 2})
    ->Apply(once);
BENCHMARK_CAPTURE(beside_itk, C1_small, Workload{100, Warp::oblique, texwarp::Device::cpu(), 2})
    ->Apply(once);
BENCHMARK_CAPTURE(beside_itk, G10, Workload{512, Warp::oblique, texwarp::Device::cuda(), 1})
    ->Apply(once);
BENCHMARK_CAPTURE(beside_itk, affine_and_field,
                  Workload{256, Warp::oblique_and_field, texwarp::Device::cuda(), 2})
    ->Apply(once);

}  // namespace
