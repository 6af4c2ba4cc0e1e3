// Precision::hardware: its measured error, the options under it, and what it refuses.
#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "conformance/hardware_bounds.hpp"
#include "conformance/harness/fixtures.hpp"
#include "support/refusal.hpp"

namespace texwarp::test {
namespace {

using enum ElementType;

const HardwareBound& bound_of(std::string_view kernel) {
  return *std::ranges::find(hardware_bounds, kernel, &HardwareBound::kernel);
}

/// What `recipe` leaves out is drawn from all that the texture unit can do.
Job draw_hardware(Cases& cases, const HardwareBound& bound, Recipe recipe = {}) {
  recipe.kernel = Kernel::named(bound.kernel);
  recipe.rank = recipe.rank.value_or(cases.integer(2, 3));
  recipe.type =
      recipe.type.value_or(cases.any_of(std::array{uint8, int8, uint16, int16, float16, float32}));
  Job job = cases.draw(recipe);
  job.options.precision = Precision::hardware;
  job.tolerance = bound.any();
  return job;
}

Job draw_hardware(Cases& cases, const Recipe& recipe = {}) {
  return draw_hardware(cases, cases.any_of(hardware_bounds), recipe);
}

class HardwareError : public Conformance {
 protected:
  void measure(const HardwareBound& bound, int rank, ElementType type, std::string_view data) {
    const Size size = rank == 2 ? Size{150, 140} : Size{33, 31, 30};
    Job job = draw_hardware(
        cases, bound, {.size = size, .type = type, .boundary = Boundary::mirror, .channels = 1});
    cases.fill_with_noise(job, 0, 255);
    job.tolerance = bound.noise;
    if (data == "plateaus") {
      // A mask. The edge under `clamp` or `constant` is flat in the same way.
      job.image.generate([](const Vector& p, Index) {
        return 255 *
               std::fmod(std::floor(p[0] / 11) + std::floor(p[1] / 9) + std::floor(p[2] / 10), 2);
      });
      job.tolerance = bound.plateaus;
    } else if (data == "smooth") {
      // Waves of 13 to 21 samples, about the finest detail of a scan.
      job.image.generate([](const Vector& p, Index) {
        return 127.5 * (1 + std::sin(0.48 * p[0]) * std::cos(0.37 * p[1]) * std::cos(0.3 * p[2]));
      });
      job.tolerance = bound.smooth;
    }
    job.output_type = float32;
    const Size output = rank == 2 ? Size{140, 130} : Size{27, 25, 24};
    cases.cover(job, Pattern::oblique, effort() == Effort::quick ? cube(rank, 9) : output, 0);
    // Every line is printed, even after a bound is broken.
    const Result result = run(job);
    const Verdict verdict = judge(job, result);
    std::ostringstream line;
    line << std::scientific << std::setprecision(2) << "hardware-error " << bound.kernel << ' '
         << rank << ' ' << name(type) << ' ' << data << ' ' << verdict.largest_error << ' '
         << verdict.rms_error << '\n';
    std::cout << line.str() << std::flush;
    EXPECT_TRUE(verdict.faults.empty()) << result.path << '\n' << describe(job) << verdict.faults;
    EXPECT_NE(result.path.find("hardware"), std::string::npos) << result.path;
  }

  void measure_all(int rank, ElementType type) {
    for (const HardwareBound& bound : hardware_bounds) {
      measure(bound, rank, type, "noise");
      if (effort() != Effort::quick) {
        measure(bound, rank, type, "smooth");
        measure(bound, rank, type, "plateaus");
      }
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, HardwareError, testing::Values(Route{"cuda", Device::cuda()}),
                         testing::PrintToStringParamName());

TEST_P(HardwareError, OfFloatImages) { measure_all(2, float32); }
TEST_P(HardwareError, OfFloatVolumes) { measure_all(3, float32); }
TEST_P(HardwareError, OfByteImages) { measure_all(2, uint8); }
TEST_P(HardwareError, OfByteVolumes) { measure_all(3, uint8); }

TEST_P(Gpu, HardwareUnderEachBoundary) {
  for (const HardwareBound& bound : some_of(hardware_bounds, 4)) {
    for (const Boundary boundary : some_of(all_boundaries)) {
      for (const int rank : some_of(std::array{2, 3})) {
        check(draw_hardware(cases, bound, {.rank = rank, .boundary = boundary}));
      }
    }
  }
}

TEST_P(Gpu, HardwareWithChannelsAndLayouts) {
  for (const Index channels : {1, 2, 3, 4, 5, 9}) {
    for (const Layout layout : some_of(all_layouts)) {
      Job job = draw_hardware(cases, {.channels = channels, .layout = layout});
      job.options.fill.values.resize(channels, 100);
      check(job);
    }
  }
}

TEST_P(Gpu, HardwareWithOtherOptions) {
  for (int i = 0; i < repeats(60); ++i) {
    const Pattern pattern = cases.any_of(route().patterns());
    Job job = draw_hardware(cases, {.pattern = pattern});
    job.options.outside = all_outside_rules[i % all_outside_rules.size()];
    job.options.clip = cases.one_in(4);
    job.options.prefilter = !cases.one_in(6);
    job.entry = cases.one_in(4) ? Entry::updated : job.entry;
    if (cases.one_in(2)) {
      cases.place_in_space(job, pattern);
    }
    job.options.paths = paths_of({.binning = cases.one_in(2) ? Binning::always : Binning::never});
    check(job);
  }
}

TEST_P(Gpu, HardwareOnTinyImagesAndFarOutside) {
  for (int i = 0; i < repeats(30); ++i) {
    Job job = draw_hardware(
        cases, {.size = cases.size(2 + i % 2, 1, 3), .pattern = static_cast<Pattern>(i % 3)});
    job.options.fill = 100;
    for (Index k = 0; k < 30 && job.points; ++k) {
      job.points->set({k % 2, k, 0}, cases.any_of(std::array{1e6 + 0.25, -1e30, std::nan("")}));
    }
    check(job);
  }
}

TEST_P(Gpu, HardwareWithAKernelAnAxisAndThroughAProjective) {
  Job job = draw_hardware(cases, bound_of("bspline3"), {.rank = 2, .pattern = Pattern::oblique});
  job.transform.append(Projective{{{1, 0.1, 0}, {0, 0.9, 1}, {0.003, -0.002, 1}}});
  check(job);
  for (const std::string_view kernel : {"linear", "keys", "lanczos3"}) {
    job.options.kernel[1] = Kernel::named(kernel);
    job.tolerance = std::max(bound_of("bspline3").noise, bound_of(kernel).noise);
    check(job);
  }
}

// Midway between samples, no weight is small enough for the texture unit to round it to zero.
TEST_P(Gpu, HardwareKeepsNaNLocal) {
  for (const std::string_view kernel : {"linear", "bspline3", "keys", "lanczos3"}) {
    for (const int rank : some_of(std::array{2, 3})) {
      for (const double shift : some_of(std::array{0.5, 0.0})) {
        Job job = draw_hardware(
            cases, bound_of(kernel),
            {.size = cube(rank, 14), .type = float32, .boundary = Boundary::mirror, .channels = 1});
        job.image.generate([](const Vector& p, Index) { return 1000 + p[0] + p[1] - p[2]; });
        job.image.set({6, 7, rank == 3 ? 6 : 0}, std::nan(""));
        cases.through(job, Affine::translation({shift, shift, shift}), job.image.size());
        check(job);
      }
    }
  }
}

TEST_P(Gpu, HardwareWithAFillOfNaN) {
  for (const Boundary boundary : {Boundary::mirror, Boundary::constant}) {
    Job job = draw_hardware(cases, bound_of("keys"), {.size = Size{14, 13}, .boundary = boundary});
    job.options.outside = Outside::fill;
    job.options.fill = std::nan("");
    job.output_type = float32;
    cases.through(job, Affine::translation({-2.5, -1.5}), {19, 17});
    check(job);
  }
}

TEST_P(Gpu, HardwareSaysWhyNot) {
  const auto refused = [&](const Recipe& recipe, void (*change)(Job&), std::string_view cause) {
    Job job = draw_hardware(cases, bound_of("bspline3"), recipe);
    job.output_type = float32;
    change(job);
    return refuses([&] { run(job); }, ErrorCode::unsupported, {"hardware", cause});
  };
  const auto as_drawn = [](Job&) {};
  EXPECT_TRUE(refused({.rank = 1}, as_drawn, "1"));
  EXPECT_TRUE(refused({.type = float64}, as_drawn, "double"));
  EXPECT_TRUE(refused({.type = int32}, as_drawn, "double"));
  EXPECT_TRUE(refused({}, [](Job& job) { job.options.kernel = Kernel::nearest(); }, "nearest"));
  EXPECT_TRUE(refused({}, [](Job& job) { job.options.kernel = Kernel::label(); }, "label"));
  EXPECT_TRUE(refused({}, [](Job& job) { job.options.kernel = Kernel::mitchell(); }, "mitchell"));
  EXPECT_TRUE(refused({}, [](Job& job) { job.options.kernel = Kernel::keys(0.5); }, "keys"));
  EXPECT_TRUE(refused(
      {.rank = 3, .pattern = Pattern::aligned},
      [](Job& job) {
        job.options.antialias = true;
        job.transform = Affine::scaling({2, 2, 2});
      },
      "2-D"));
  EXPECT_TRUE(
      refused({.pattern = Pattern::points}, [](Job& job) { job.derivatives = 1; }, "deriv"));
}

// It is exact on the CPU, and wherever the texture unit cannot do the job.
TEST_P(EveryDevice, FastNeverFailsAndIsNoWorseThanHardware) {
  for (int i = 0; i < repeats(60); ++i) {
    const HardwareBound& bound = cases.any_of(hardware_bounds);
    const std::array declined{Kernel::nearest(), Kernel::label(), Kernel::mitchell()};
    const bool offered = !cases.one_in(4);
    Job job = draw({.kernel = offered ? Kernel::named(bound.kernel) : cases.any_of(declined)});
    job.options.precision = Precision::fast;
    job.options.antialias = offered && !job.points && cases.one_in(4);
    if (route().is_gpu() && offered && job.rank() > 1 && !job.computes_in_double()) {
      job.tolerance = bound.any();
    }
    check(job);
  }
}

}  // namespace
}  // namespace texwarp::test
