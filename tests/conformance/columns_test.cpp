// The paths in which a thread walks a column of outputs without double, on outputs of several
// blocks.
#include <gmock/gmock.h>

#include <cmath>

#include "conformance/hardware_bounds.hpp"
#include "conformance/harness/batch.hpp"
#include "conformance/harness/steps.hpp"

namespace texwarp::test {
namespace {

using testing::HasSubstr;

/// Where a field's entries lie: on the outputs, on a grid with their axes, or on a tilted one.
enum class Entries { own, aligned, tilted };

constexpr std::array field_steps{Step::displacement, Step::deformation, Step::map};

/// Its entries are multiples of `unit`, if that is not 0. Those of a map are always the outputs'.
void append_field(Cases& cases, Job& job, Step step, Entries entries, double unit = 0) {
  if (entries == Entries::tilted && step != Step::map) {
    append(cases, job, step);
    return;
  }
  const int rank = job.rank();
  const bool own = step == Step::map || (entries == Entries::own && step != Step::deformation);
  Array field(own ? job.grid.size : cases.size(rank, 5, 9),
              cases.one_in(3) ? ElementType::float64 : ElementType::float32, rank,
              cases.any_of(all_layouts));
  Geometry& geometry = field.view.geometry;
  for (int a = 0; !own && a < rank; ++a) {
    geometry.spacing[a] = std::ceil(static_cast<double>(job.grid.size[a]) /
                                    static_cast<double>(field.size()[a] - 2)) *
                          (cases.one_in(2) ? 1 : 1.1);
    geometry.origin[a] = -geometry.spacing[a] * (cases.one_in(2) ? 1 : 0.4);
  }
  field.generate([&](const Vector& index, Index a) {
    const double shift =
        unit == 0 ? cases.uniform(-5, 5) : unit * static_cast<double>(cases.integer(-6, 6));
    return shift + (step == Step::map ? geometry.origin[a] + geometry.spacing[a] * index[a] : 0);
  });
  const ImageView view = job.fields.emplace_back(field).view;
  job.transform.append(step == Step::displacement ? Transform(DisplacementField{view})
                       : step == Step::map        ? Transform(CoordinateMap{view})
                                                  : Transform(BSplineDeformation{view}));
}

/// With the identity, onto an output that is not a whole number of blocks.
Job large_job(Cases& cases, Recipe recipe) {
  const int rank = recipe.rank.value_or(static_cast<int>(cases.integer(2, 3)));
  recipe.rank = rank;
  recipe.size = rank == 2 ? cases.size(2, 40, 80) : cases.size(3, 14, 22);
  recipe.pattern = Pattern::aligned;
  Job job = cases.draw(recipe);
  job.grid = {rank == 2 ? cases.size(2, 65, 75) : cases.size(3, 17, 21)};
  job.transform = {};
  job.options.outside = cases.any_of(all_outside_rules);
  return job;
}

TEST_P(Gpu, ColumnsFollowEveryKindOfField) {
  const std::array kernels{Kernel::nearest(),  Kernel::label(),    Kernel::linear(),
                           Kernel::bspline(2), Kernel::bspline(3), Kernel::keys(),
                           Kernel::lanczos(3)};
  const std::array types{ElementType::float32, ElementType::uint8, ElementType::int16,
                         ElementType::float16};
  for (const Kernel& kernel : some_of(kernels, 4)) {
    for (int i = 0; i < repeats(18); ++i) {
      Job job = large_job(cases, {.type = cases.any_of(types), .kernel = kernel});
      if (kernel == Kernel::nearest() || kernel == Kernel::label()) {
        job.output_type = job.image.view.type;
      }
      if (field_steps[i % 3] != Step::map && cases.one_in(4)) {
        append(cases, job, Step::affine);
      }
      append_field(cases, job, field_steps[i % 3], static_cast<Entries>(i / 3 % 3));
      if (cases.one_in(2)) {
        append(cases, job, Step::affine);
      }
      job.options.paths = paths_of({.storage = cases.any_of(std::array{
                                        Storage::automatic, Storage::texture, Storage::linear})});
      check(job);
      ASSERT_THAT(path(), HasSubstr("by columns")) << describe(job);
    }
  }
}

TEST_P(Gpu, ColumnsInDouble) {
  for (int i = 0; i < repeats(18); ++i) {
    Job job = large_job(cases, {.type = ElementType::float64,
                                .kernel = i % 2 == 0 ? Kernel::bspline(3) : Kernel::linear()});
    append_field(cases, job, field_steps[i % 3], cases.one_in(2) ? Entries::own : Entries::aligned);
    append(cases, job, Step::affine);
    check(job);
    ASSERT_THAT(path(), HasSubstr("by columns")) << describe(job);
  }
}

TEST_P(Gpu, ColumnsThroughTheFilter) {
  for (const HardwareBound& bound : std::span(hardware_bounds).first(3)) {
    for (int i = 0; i < repeats(6); ++i) {
      Job job =
          large_job(cases, {.type = ElementType::float32, .kernel = Kernel::named(bound.kernel)});
      append_field(cases, job, field_steps[i % 3], i < 3 ? Entries::own : Entries::aligned);
      job.options.precision = Precision::hardware;
      job.tolerance = bound.any();
      check(job);
      ASSERT_THAT(path(), HasSubstr("by columns")) << describe(job);
    }
  }
}

// Most positions are on a tie, an edge or a sample, and some entries are past what a float offset
// holds.
TEST_P(EveryDevice, FieldsOfHalvesAndWildEntries) {
  const std::array kernels{Kernel::nearest(), Kernel::label(), Kernel::linear(),
                           Kernel::bspline(3)};
  const std::array wild{std::nan(""), HUGE_VAL, 1e30, -1e6, 700.5, 0.5 - 1e-6, 0.5 + 1e-6};
  for (int i = 0; i < repeats(24); ++i) {
    Job job = large_job(cases, {.type = i % 3 == 0 ? ElementType::int16 : ElementType::float32,
                                .kernel = kernels[i % 4]});
    job.output_type = job.image.view.type;
    append_field(cases, job, cases.one_in(2) ? Step::displacement : Step::map, Entries::own, 0.5);
    for (const double entry : wild) {
      job.fields[0].set({cases.integer(0, 1) * 16, cases.integer(0, 1) * 16, 0}, entry);
      job.fields[0].set({cases.integer(0, 16), cases.integer(0, 16), 0}, entry);
    }
    check(job);
  }
}

TEST_P(EveryDevice, AFieldOverManyPeriodsOfATinyImage) {
  const std::array kernels{Kernel::nearest(), Kernel::label(), Kernel::linear(), Kernel::bspline(2),
                           Kernel::bspline(3)};
  for (int i = 0; i < repeats(60); ++i) {
    const int rank = 2 + i % 2;
    Job job = cases.draw({.size = cases.size(rank, 1, i % 3 == 0 ? 2 : 7),
                          .type = ElementType::float32,
                          .kernel = kernels[i % 5],
                          .pattern = Pattern::aligned});
    job.grid = {cases.size(rank, 9, 20)};
    job.transform = {};
    job.output_type = ElementType::float32;
    job.options.outside = Outside::extend;
    append_field(cases, job, Step::displacement, Entries::own, i % 4 == 0 ? 3.25 : 0);
    check(job);
  }
}

TEST_P(EveryDevice, ManyChannelsThroughOneField) {
  const std::array kernels{Kernel::nearest(), Kernel::label(), Kernel::linear(),
                           Kernel::bspline(3)};
  for (int i = 0; i < repeats(8); ++i) {
    Job job = large_job(cases, {.rank = 2,
                                .type = ElementType::float32,
                                .kernel = kernels[i % 4],
                                .channels = cases.integer(16, 70),
                                .layout = Layout::planar});
    job.output_type = ElementType::float32;
    job.output_layout = Layout::planar;
    append_field(cases, job, Step::displacement, i < 4 ? Entries::own : Entries::aligned,
                 i % 2 * 0.5);
    check(job);
  }
}

// Long columns and several slabs come only with a large output. The other paths use double.
TEST_P(Gpu, ALargeWarpEqualsOneInDouble) {
  const Size size = effort() == Effort::quick ? Size{70, 50, 40} : Size{250, 230, 210};
  std::vector<float> image(size.count());
  std::ranges::generate(image, [&] { return static_cast<float>(cases.uniform(0, 1)); });
  std::vector<float> controls(Index{3} * 12 * 12 * 12);
  std::ranges::generate(controls, [&] { return static_cast<float>(cases.uniform(-9, 9)); });
  const ImageView field = ImageView(controls, {12, 12, 12}, 3)
                              .with_geometry({{12, 12, 12}, {27, 25, 23}, {-27, -25, -23}});
  const Affine turn = Affine::rotation({1, 2, 3}, 0.1, {120, 110, 100});
  const auto chain_of = [](const Transform& first, const Transform& second) {
    return Transform(first).append(second);
  };
  for (const Transform& chain : {chain_of(BSplineDeformation{field}, turn),
                                 chain_of(turn, DisplacementField{field}), Transform(turn)}) {
    for (const Kernel& kernel : {Kernel::nearest(), Kernel::linear(), Kernel::bspline(3)}) {
      Options options{.kernel = kernel, .device = route().device};
      std::vector<float> walked(size.count());
      std::vector<float> plain(size.count());
      resample({image, size}, chain, {walked, size}, options);
      options.paths = [](std::string_view row) {
        return mentions(row, "by columns") ? Favour::avoid : Favour::by_cost;
      };
      resample({image, size}, chain, {plain, size}, options);
      // White noise changes by about its range in a sample, so the error of a position counts in
      // full.
      const float bound = kernel == Kernel::nearest() ? 0 : 1e-4F;
      EXPECT_TRUE(std::ranges::equal(walked, plain, [&](float a, float b) {
        return std::abs(a - b) <= bound;
      })) << path();
    }
  }
}

TEST_P(EveryDevice, LabelMixesWithNearestByAxis) {
  for (int i = 0; i < repeats(24); ++i) {
    Job job = large_job(cases, {.kernel = Kernel::label()});
    job.options.kernel = i % 2 == 0 ? Kernel::label() : Kernel::named("label-smallest");
    job.options.kernel[static_cast<int>(cases.integer(0, job.rank() - 1))] = Kernel::nearest();
    job.output_type = job.image.view.type;
    if (i % 3 == 0) {
      job.transform = Affine::scaling({0.5, 0.75, 0.25}, {-2, -1, 0});
    } else if (i % 3 == 1) {
      append_field(cases, job, Step::displacement, Entries::own, i % 4 < 2 ? 0.25 : 0);
    } else {
      cases.cover(job, Pattern::points, job.grid.size, 3);
    }
    check(job);
  }
}

TEST_P(BatchesOnEveryDevice, LargeItemsWithAFieldEach) {
  const std::array kernels{Kernel::nearest(), Kernel::linear(), Kernel::bspline(3)};
  for (int i = 0; i < repeats(9); ++i) {
    Job job = large_job(cases, {.type = ElementType::float32, .kernel = kernels[i % 3]});
    job.entry = Entry::one_call;
    append_field(cases, job, field_steps[i / 3 % 3],
                 cases.one_in(2) ? Entries::own : Entries::aligned);
    append(cases, job, Step::affine);
    const std::vector<Job> items = items_like(job);
    const std::string ran = check_items(batch_of(cases, items), items);
    EXPECT_EQ(mentions(ran, "by columns"), route().is_gpu()) << ran;
  }
}

}  // namespace
}  // namespace texwarp::test
