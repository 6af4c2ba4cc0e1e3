// Jobs under a memory budget that is a small part of what they would take whole.
#include <algorithm>
#include <cmath>
#include <texwarp/detail/region.hpp>
#include <texwarp/texwarp.hpp>
#include <utility>

#include "api/one_call.hpp"
#include "api/scipy_modes.hpp"
#include "conformance/harness/fixtures.hpp"
#include "conformance/harness/staging_cpu.hpp"
#include "support/large_volumes.hpp"

namespace texwarp::test {
namespace {

using enum ElementType;

class Tiling : public Conformance {
 protected:
  /// One call, on an image that is about three times as long as the window of a single output.
  Job draw_large(Recipe recipe) {
    recipe.kernel = recipe.kernel.value_or(cases.any_of(all_kernels()));
    recipe.type = recipe.type.value_or(cases.any_of(all_types()));
    const int rank = recipe.rank.value_or(cases.integer(1, 2));
    const int taps = recipe.kernel->taps();
    const bool prefiltered = recipe.kernel->family() == Kernel::Family::bspline && taps > 2;
    const Index horizon = prefiltered ? taps * (is_computed_in_double(*recipe.type) ? 6 : 3) : 0;
    const Index length = (2 * horizon + taps + 8) * (rank == 1 ? 12 : 3);
    recipe.size = recipe.size.value_or(cases.size(rank, length, length + 9));
    Job job = draw(recipe);
    job.entry = Entry::one_call;
    spread(job, 1.3, recipe.pattern.value_or(cases.any_of(route().patterns())));
    return job;
  }

  /// Positions over `times` the image's length, about its middle.
  void spread(Job& job, double times, Pattern pattern) {
    const Size& size = job.image.size();
    const Size output = cases.size(job.rank(), std::array{150, 17, 7}.at(job.rank() - 1),
                                   std::array{199, 23, 9}.at(job.rank() - 1));
    if (pattern == Pattern::points) {
      cases.cover(job, pattern, output, (times - 1) / 2 * static_cast<double>(size[0]));
      return;
    }
    std::array<Vector, max_rank> linear{};
    Vector offset = middle_of(size);
    for (int row = 0; row < job.rank(); ++row) {
      // Quarters, so that many positions are ties or lie on edges.
      const double step =
          std::ceil(4 * times * static_cast<double>(size[row]) / static_cast<double>(output[row]));
      for (int column = 0; column < job.rank(); ++column) {
        const double drift = pattern == Pattern::oblique ? cases.uniform(-0.1, 0.1) : 0;
        linear[row][column] = column == row ? (cases.one_in(4) ? -step : step) / 4 : step * drift;
        offset[row] -= linear[row][column] * std::floor(middle_of(output)[column]);
      }
    }
    cases.through(job, affine_of(job.rank(), linear, offset), output);
  }

  /// To the end of the test, the CPU counts host arrays against a budget, and so cuts jobs as a GPU
  /// does.
  void stage_as_a_gpu() {
    if (!staging_) {
      staging_.emplace();
    }
  }

  /// A kernel that needs no prefilter could otherwise read the image where it lies.
  void make_it_take_memory(Options& options) {
    stage_as_a_gpu();
    options.paths = paths_of({.storage = Storage::linear});
  }

  /// From the least, where tiles are far smaller than their halos, to twice that.
  void tighten(Job& job) {
    make_it_take_memory(job.options);
    if (reference::is_discrete(job.options, job.rank())) {
      job.placement.image = Memory::host;
    }
    const std::size_t least = least_budget(job);
    job.options.memory_budget = least + static_cast<std::size_t>(cases.integer(0, least));
  }

  std::vector<Exact> check_cut(const Job& job, std::string_view word = "cut into") {
    std::vector<Exact> values = check(job);
    EXPECT_NE(path().find(word), std::string::npos) << path() << '\n' << describe(job);
    return values;
  }

  void check_tight(Job job) {
    tighten(job);
    check_cut(job);
  }

  /// For what the reference does not know. `call` writes float32 to the view that it is given.
  void expect_as_whole(const Size& size, Options options, double range,
                       const std::function<void(const ImageView&, const Options&)>& call) {
    options.device = route().device;
    make_it_take_memory(options);
    std::vector<float> whole(size.count(), -7);
    std::vector<float> cut = whole;
    const std::size_t budget = std::exchange(options.memory_budget, 0);
    call({whole, size}, options);
    options.memory_budget = budget;
    call({cut, size}, options);
    EXPECT_NE(path().find("cut into"), std::string::npos) << path();
    for (Index i = 0; i < size.count(); ++i) {
      ASSERT_TRUE(std::isnan(whole[i]) ? std::isnan(cut[i])
                                       : std::abs(cut[i] - whole[i]) <= float_tolerance * range)
          << "output " << i << " is " << cut[i] << " for " << whole[i] << " by " << path();
    }
  }

  /// A smooth field of `size` over the image, with entries of up to `most` samples.
  ImageView add_field(Job& job, const Size& size, double most) {
    Array& field = job.fields.emplace_back(size, cases.one_in(2) ? float32 : float64, job.rank(),
                                           cases.any_of(all_layouts));
    for (int a = 0; a < job.rank(); ++a) {
      field.view.geometry.spacing[a] =
          static_cast<double>(job.image.size()[a]) / static_cast<double>(size[a]);
    }
    field.generate([&](const Vector& p, Index a) {
      return most * std::sin(0.2 * p[0] + 0.3 * p[1] + static_cast<double>(a));
    });
    return field.view;
  }

 private:
  std::optional<StagesAsAGpu> staging_;
};

INSTANTIATE_TEST_SUITE_P(, Tiling,
                         testing::Values(Route{"cpu", Device::cpu()},
                                         Route{"cuda", Device::cuda()}),
                         testing::PrintToStringParamName());

TEST_P(Tiling, EveryKernelAndBoundary) {
  for (const Kernel& kernel : some_of(all_kernels(), 3)) {
    for (const Boundary boundary : all_boundaries) {
      for (int i = 0; i < repeats(2); ++i) {
        Job job = draw_large({.kernel = kernel, .boundary = boundary});
        job.options.outside = i % 2 == 0 ? Outside::extend : cases.any_of(all_outside_rules);
        check_tight(job);
      }
    }
  }
}

TEST_P(Tiling, EveryOutsideRuleAndBoundaryOverSeveralPeriods) {
  for (const Outside outside : all_outside_rules) {
    for (const Boundary boundary : some_of(all_boundaries)) {
      for (const Pattern pattern : some_of(route().patterns())) {
        Job job =
            draw_large({.kernel = cases.any_of(std::array{Kernel::nearest(), Kernel::label(),
                                                          Kernel::bspline(2), Kernel::keys()}),
                        .boundary = boundary});
        spread(job, 7, pattern);
        job.options.outside = outside;
        check_tight(job);
      }
    }
  }
}

TEST_P(Tiling, Volumes) {
  for (const Boundary boundary : some_of(all_boundaries)) {
    check_tight(draw_large({.rank = 3, .kernel = Kernel::keys(), .boundary = boundary}));
    Job job = draw_large({.size = Size{61, 57, 63},
                          .type = int16,
                          .kernel = Kernel::bspline(3),
                          .boundary = boundary,
                          .channels = 1});
    spread(job, 1.1, Pattern::oblique);
    job.grid.size = {7, 6, cases.one_in(2) ? 1 : 7};
    check_tight(job);
  }
}

TEST_P(Tiling, PositionsTooFarToShift) {
  for (const Boundary boundary : some_of(all_boundaries)) {
    for (const double far : {0x1p30, -0x1p45, 0x1p70}) {
      Job job = draw_large({.rank = 1, .boundary = boundary});
      cases.through(job, Affine::scaling({3.25}, {far}), {90});
      check_tight(job);
    }
  }
}

// Each tile but one sees a narrower range than the image has.
TEST_P(Tiling, ClipAndTruncationTakeTheWholeRange) {
  for (int i = 0; i < repeats(12); ++i) {
    Job job = draw_large({.type = int16, .kernel = Kernel::lanczos(3), .channels = 1 + i % 3});
    cases.fill_with_noise(job, -100, 100);
    job.image.set({}, 130);
    job.image.set({job.image.size()[0] - 1, 0, 0}, -9000, i % 3);
    job.options.clip = i % 4 != 0;
    job.options.rounding = i % 2 == 0 ? Rounding::truncate : Rounding::nearest;
    check_tight(job);
  }
}

TEST_P(Tiling, ChannelsWithFillsOfTheirOwnAndArgmax) {
  for (int i = 0; i < repeats(10); ++i) {
    Job job = draw_large({.kernel = cases.any_of(route().smooth_kernels()), .channels = 5});
    job.options.outside = cases.any_of(all_outside_rules);
    job.options.argmax = i % 2 == 0;
    job.options.fill = job.options.argmax ? PerChannel(3) : PerChannel{1, 2, 3, 4, 5};
    check_tight(job);
  }
}

TEST_P(Tiling, InPlace) {
  for (const Outside outside : all_outside_rules) {
    Job job =
        draw_large({.rank = 2, .kernel = cases.one_in(3) ? Kernel::nearest() : Kernel::keys()});
    cases.through(job, Affine::rotation(2, middle_of(job.image.size())), job.image.size());
    job.entry = Entry::in_place;
    job.output_type = job.image.view.type;
    job.placement.outputs =
        job.options.kernel[0] == Kernel::keys() ? job.placement.outputs : Memory::host;
    job.options.outside = outside;
    check_tight(job);
  }
}

TEST_P(Tiling, Antialias) {
  for (const Boundary boundary : some_of(all_boundaries)) {
    for (const Pattern pattern : {Pattern::aligned, Pattern::oblique}) {
      Job job = draw_large({.size = Size{181, 163},
                            .type = float32,
                            .kernel = cases.one_in(2) ? Kernel::bspline(2) : Kernel::keys(),
                            .boundary = boundary,
                            .channels = 1});
      const double drift = pattern == Pattern::oblique ? 0.4 : 0;
      const double corner = cases.any_of(std::array{-20.0, 60.5, 140.0});
      cases.through(job, Affine{{3.1, drift, corner}, {-drift, 2.5, corner}}, {19, 17});
      job.options.antialias = true;
      check_tight(job);
    }
  }
}

TEST_P(Tiling, AntialiasBeforeADeformation) {
  Job job = draw_large(
      {.size = Size{181, 163}, .type = float32, .kernel = Kernel::keys(), .channels = 1});
  cases.fill_with_noise(job, 0, 1);
  const ImageView field = add_field(job, {6, 5}, 4);
  expect_as_whole({59, 64},
                  {.kernel = Kernel::keys(), .memory_budget = 30000, .antialias_above = 1.5}, 1,
                  [&](const ImageView& output, const Options& options) {
                    resample(job.image.view, {Affine::scaling({3, 2.5}), DisplacementField{field}},
                             output, options);
                  });
}

TEST_P(Tiling, LabelTiesGoUpInMirroredCopies) {
  for (const Boundary boundary : {Boundary::mirror, Boundary::reflect}) {
    Job job = draw_large({.rank = 2, .kernel = Kernel::label(), .boundary = boundary});
    std::vector<Vector> points(300);
    for (Vector& point : points) {
      point = {static_cast<double>(cases.integer(-200, 200)) / 2,
               static_cast<double>(cases.integer(-200, 200)) / 2};
    }
    cases.at_points(job, points);
    check_tight(job);
  }
}

TEST_P(Tiling, Gaussians) {
  for (const Kernel& kernel : {Kernel::gaussian(1.5, 3), Kernel::multi_label(1, 3)}) {
    const Job job =
        draw_large({.size = Size{70, 60}, .type = uint8, .kernel = Kernel::label(), .channels = 1});
    expect_as_whole({31, 29}, {.kernel = kernel, .memory_budget = 600}, 255,
                    [&](const ImageView& output, const Options& options) {
                      resample(job.image.view, Affine{{2.9, 0.3, -15}, {-0.2, 2.6, -4}}, output,
                               options);
                    });
  }
}

TEST_P(Tiling, SamplesThatAreNotFiniteSpoilTheSameOutputs) {
  const Array image({120, 110}, float32);
  image.generate([&](const Vector& p, Index) {
    return cases.one_in(200) ? std::nan("") : std::sin(0.1 * p[0]) * std::cos(0.2 * p[1]);
  });
  for (const Kernel& kernel : {Kernel::bspline(3), Kernel::lanczos(3)}) {
    expect_as_whole({70, 60}, {.kernel = kernel, .memory_budget = 20000}, 2,
                    [&](const ImageView& output, const Options& options) {
                      resample(image.view, Affine::scaling({2, 1.75}, {-9, -1}), output, options);
                    });
  }
}

TEST_P(Tiling, FieldsAndChains) {
  for (int i = 0; i < repeats(40); ++i) {
    Job job = draw_large({.rank = i % 10 == 0 ? 3 : 2,
                          .kernel = i % 10 == 0 ? Kernel::linear() : Kernel::keys(),
                          .pattern = Pattern::oblique});
    job.options.outside = cases.any_of(all_outside_rules);
    for (int step = i; step <= i + i / 4 % 3; ++step) {
      const ImageView field = add_field(job, cases.size(job.rank(), 9, 15), 4);
      if (step % 4 == 0) {
        job.transform.append(DisplacementField{field});
      } else if (step % 4 == 1) {
        job.transform.append(BSplineDeformation{field});
      } else if (step % 4 == 2) {
        job.transform.append({CoordinateMap{field}, Affine::scaling({5, 5, 5}, {18, 18, 0})});
      } else if (job.rank() == 2) {
        job.transform.append(Projective{{{1, 0.1, 0}, {-0.2, 1, 3}, {0.004, -0.003, 1}}});
      }
    }
    tighten(job);
    job.options.memory_budget += 300;
    check_cut(job);
  }
}

// The tile's corners are where the identity puts them.
TEST_P(Tiling, OneEntryOfAFieldThatPointsFarAway) {
  Job job =
      draw_large({.size = Size{90, 80}, .type = float32, .kernel = Kernel::keys(), .channels = 1});
  const ImageView field = add_field(job, job.image.size(), 0.5);
  job.fields[0].set({21, 13, 0}, 55.5, 1);
  cases.through(job, {}, job.image.size());
  job.transform = DisplacementField{field};
  job.placement = {};
  job.options.memory_budget = 20000;
  stage_as_a_gpu();
  check_cut(job);
}

TEST_P(Tiling, WildMapsAndHorizonsAreSortedIntoBricks) {
  const std::array wild{std::nan(""), HUGE_VAL, 1e30, -1e6};
  for (const Outside outside : some_of(all_outside_rules)) {
    Job job = draw_large({.rank = 2, .kernel = Kernel::keys(), .pattern = Pattern::aligned});
    job.options.outside = outside;
    job.transform = Projective{{{-1.31, 0.13, 2.7}, {-1.23, 0.41, 1.9}, {-0.0625, 0, 1}}};
    job.grid = {{37, 15}};
    check_tight(job);

    job.transform = CoordinateMap{add_field(job, job.grid.size, 0).with_geometry(job.grid)};
    job.fields[0].generate([&](const Vector& at, Index) {
      const bool tame = std::lround(at[0]) % 5 > 1;
      return tame ? 20 : (cases.one_in(9) ? cases.any_of(wild) : cases.uniform(-9, 50));
    });
    tighten(job);
    job.options.memory_budget += 500;
    check_cut(job);
    // A budget may leave tiles of one output, which are never wild.
    EXPECT_TRUE(path().find("brick") != std::string::npos ||
                path().find("555 tile") != std::string::npos)
        << path();
  }
}

TEST_P(Tiling, ASmallImageIsLoadedOnceForALargeOutputAndField) {
  stage_as_a_gpu();
  for (const Entry entry : {Entry::one_call, Entry::interpolant}) {
    for (const Outside outside : some_of(all_outside_rules)) {
      Job job =
          draw({.size = Size{9, 8}, .type = float32, .kernel = Kernel::keys(), .channels = 1});
      job.entry = entry;
      job.placement = {};
      job.options.outside = outside;
      job.options.memory_budget = 6000;
      cases.cover(job, Pattern::aligned, {61, 47}, 2);
      check(job);
      job.transform.append(DisplacementField{add_field(job, {50, 40}, 1)});
      check(job);
      cases.cover(job, Pattern::points, 1500, 2);
      job.derivatives = entry == Entry::interpolant ? 2 : 0;
      job.options.kernel = Kernel::bspline(2);
      job.options.memory_budget = 16000;
      check_cut(job);
    }
  }
}

TEST_P(Tiling, TheStepsOfTheAdapters) {
  using namespace detail;
  const Job job =
      draw({.size = Size{90, 80}, .type = float32, .channels = 1, .layout = Layout::interleaved});
  const Size size{41, 37};
  const Array map(size, float32);
  map.generate([](const Vector& p, Index) { return p[0] + 20 * std::sin(0.1 * p[1]); });
  const Array fractions(size, uint16);
  fractions.generate([&](const Vector&, Index) { return cases.integer(0, 1023); });
  const Affine about_middle = Affine::translation({45, 40});
  const Transform chains[] = {
      PixelMap{map.view, map.view, fractions.view},
      {PixelMap{map.view, map.view, {}, true}, RoundToEven{}},
      {Affine::scaling({0.04, 0.04}, {-0.8, -0.7}), Lens{.coefficients = {0.25, 0.125}},
       Affine::scaling({50, 50}), about_middle},
      {Affine::scaling({1.25, 0.17}), Polar{}, about_middle}};
  const Options tight{.kernel = Kernel::keys(), .outside = Outside::nearest, .memory_budget = 5000};
  for (const Transform& chain : chains) {
    for (const bool always_a_sample : {false, true}) {
      expect_as_whole(size, tight, 4000, [&](const ImageView& output, const Options& options) {
        const Frame frame{job.image.view, chain, output};
        resample_frames({&frame, 1}, options, {.always_a_sample = always_a_sample});
      });
    }
  }
}

TEST_P(Tiling, UnevenSlicesAndRepeatingCoordinates) {
  const Job job = draw({.size = Size{20, 21, 40}, .type = float32, .channels = 1});
  SlicePositions slices;
  for (int z = 0; z < 40; ++z) {
    slices.positions.push_back(z + 0.02 * z * z);
  }
  const Options tight{.kernel = Kernel::keys(), .memory_budget = 20000};
  expect_as_whole({9, 8, 50}, tight, 4000, [&](const ImageView& output, const Options& options) {
    resample(job.image.view, {Affine::scaling({2, 2, 1.7}, {0, 0, -5}), slices}, output, options);
  });
  expect_as_whole({21, 9, 99}, tight, 4000, [&](const ImageView& output, const Options& options) {
    detail::compat::resample_repeating(
        job.image.view, Affine::scaling({4.75, 2.5, 1.625}, {-38, -1, -78}), output, options);
  });
}

TEST_P(Tiling, AJobThatReadsLittleOfALargeImageLoadsOnlyThat) {
  const Size size{300, 280, 260};
  const auto voxels = large_noise<std::uint8_t>(size.count());
  const ImageView image{voxels.get(), size};
  const Options options{.boundary = Boundary::mirror, .device = route().device, .threads = 2};
  const Affine turn = Affine::rotation({1, 2, 3}, 0.5, {}).then(Affine::translation({99, -9, 240}));
  std::vector<float> plane(60 * 50);
  resample(image, turn, {plane, {60, 50}}, options);
  EXPECT_NE(path().find("tile"), std::string::npos) << path();
  const std::vector points{turn({0, 0}), turn({59, 49})};
  std::vector<float> values(2);
  sample(image, points, values, options);
  EXPECT_NE(path().find("brick"), std::string::npos) << path();
  for (const int i : {0, 1}) {
    const double expected = values_near(image, options, points[i])[0];
    EXPECT_NEAR(i == 0 ? plane.front() : plane.back(), expected, 255 * float_tolerance);
    EXPECT_NEAR(values[i], expected, 255 * float_tolerance);
  }
}

TEST(InputRegion, HasTheHaloAndTheEdgesThatThePositionsReach) {
  const auto runs_for = [](double first, Boundary boundary, Kernel kernel = Kernel::keys()) {
    const auto axis = detail::input_region({{100}}, Affine::translation({first}), {{5}},
                                           {.kernel = kernel, .boundary = boundary})[0];
    std::vector<Index> numbers{axis.origin};
    for (const auto& run : axis.runs) {
      numbers.insert(numbers.end(), {run.first, run.backward ? -run.count : run.count});
    }
    return numbers;
  };
  using Numbers = std::vector<Index>;
  EXPECT_EQ(runs_for(40, Boundary::mirror), (Numbers{38, 38, 9}));
  EXPECT_EQ(runs_for(40, Boundary::mirror, Kernel::bspline(3)), (Numbers{26, 26, 33}));
  EXPECT_EQ(runs_for(-10, Boundary::mirror), (Numbers{-12, 12, -9}));
  EXPECT_EQ(runs_for(-3, Boundary::mirror), (Numbers{0, 0, 6}));
  EXPECT_EQ(runs_for(-3, Boundary::wrap), (Numbers{0, 0, 4, 95, 5}));
  EXPECT_EQ(runs_for(97, Boundary::wrap), (Numbers{91, 0, 4, 95, 5}));
  EXPECT_EQ(runs_for(500, Boundary::clamp), (Numbers{97, 97, 3}));
}

}  // namespace
}  // namespace texwarp::test
