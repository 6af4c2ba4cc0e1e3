// Batches that are empty or huge, that overwrite their images, that do not fit, or that take a
// path of their own.
#include <algorithm>
#include <memory>
#include <texwarp/texwarp.hpp>

#include "conformance/hardware_bounds.hpp"
#include "conformance/harness/batch.hpp"
#include "conformance/harness/steps.hpp"

namespace texwarp::test {
namespace {

TEST_P(BatchesOnEveryDevice, NoItemsAndOne) {
  const std::vector<float> image{1, 2, 3, 4, 5, 6};
  const ImageView one(image, {3, 2});
  std::vector<float> output(6, -1);
  const ImageView first(output, {3, 2});
  const Options options{.kernel = Kernel::linear(), .device = route().device};
  resample(one.batch(0), PerItem<Affine>{}, first.batch(0), options);
  resample(one, {}, first.batch(0), options);
  EXPECT_EQ(output, std::vector<float>(6, -1));
  const PerItem<Affine> shift{{Affine::translation({1, 0})}};
  resample(one.batch(1), shift, first.batch(1), options);
  EXPECT_EQ(output, (std::vector<float>{2, 3, 0, 5, 6, 0}));
}

// A CUDA grid has at most 65535 blocks in y and z.
TEST_P(BatchesOnEveryDevice, SeventyThousandItems) {
  constexpr Index count = 70'000;
  for (const int rank : some_of(std::array{1, 2, 3})) {
    for (const Kernel& kernel :
         some_of(std::array{Kernel::nearest(), Kernel::linear(), Kernel::bspline(3)})) {
      const Size size = Size::of_rank(rank, {5, 2, 2});
      std::vector<float> images(count * size.count());
      std::ranges::generate(images, [&] { return cases.uniform(0, 1); });
      PerItem<Affine> shifts;
      for (Index item = 0; item < count; ++item) {
        shifts.each.push_back(Affine::translation({static_cast<double>(item % 7), 0, 0}));
      }
      std::vector<float> outputs(images.size(), -1);
      resample(ImageView(images.data(), size).batch(count), shifts,
               ImageView(outputs.data(), size).batch(count),
               {.kernel = kernel, .boundary = Boundary::wrap, .device = route().device});
      EXPECT_TRUE(mentions(path(), route().is_gpu() ? "70000 items in one launch" : "70000 items"))
          << path();
      // Each of these kernels gives back the samples.
      for (Index i = 0; i < std::ssize(outputs); ++i) {
        const Index from = i - i % 5 + (i + i / size.count() % 7) % 5;
        ASSERT_NEAR(outputs[i], images[from], float_tolerance) << i << " by " << path();
      }
    }
  }
}

// Only the pages of the two images are ever touched.
TEST_P(BatchesOnEveryDevice, ItemsMoreThan2To31ElementsApart) {
  constexpr Index apart = (Index{1} << 31U) + 64;
  const std::vector<unsigned char> both{1, 2, 3, 4, 5, 6, 7, 8};
  const auto host = std::make_unique_for_overwrite<unsigned char[]>(apart + 4);
  std::copy_n(both.begin(), 4, host.get());
  std::copy_n(both.begin() + 4, 4, host.get() + apart);
  for (const Kernel& kernel : {Kernel::nearest(), Kernel::linear(), Kernel::bspline(3)}) {
    std::vector<unsigned char> outputs(8);
    resample(ImageView(host.get(), {2, 2}).batch(2, apart), {},
             ImageView(outputs.data(), {2, 2}).batch(2),
             {.kernel = kernel, .device = route().device});
    EXPECT_EQ(outputs, both) << path();
  }
}

TEST_P(BatchesOnEveryDevice, ManySmallViewsOfOneLargeImage) {
  Job job = draw_grid({.size = Size{90, 80, 70},
                       .type = ElementType::float32,
                       .kernel = Kernel::bspline(3),
                       .channels = 1});
  std::vector<Job> items;
  for (int i = 0; i < 12; ++i) {
    cases.through(job, Affine::scaling({20, 18, 15}, {0.3 * i, 1.5, 2.5}), {5, 5, 5});
    items.push_back(job);
  }
  check_batch(items);
}

TEST_P(BatchesOnEveryDevice, ItemsThatOverwriteEachOthersImages) {
  for (int i = 0; i < repeats(24); ++i) {
    Job job = draw_grid({.kernel = cases.any_of(
                             std::array{Kernel::nearest(), Kernel::linear(), Kernel::bspline(3)})});
    job.output_type = job.image.view.type;
    cases.cover(job, Pattern::oblique, job.image.size(), 1);
    const std::vector<Job> items = items_like(job);
    // Item n is read from where the nth from the end is written.
    Job batch = batch_of(cases, items);
    batch.image = batch_of(cases, {items.rbegin(), items.rend()}).image;
    batch.entry = Entry::in_place;
    batch.call = [](const ImageView& image, const Transform& transform, const ImageView& output,
                    const Options& options) {
      ImageView backward = image.batch(image.items, -image.item_stride);
      backward.data = static_cast<char*>(image.data) +
                      (image.items - 1) * image.item_stride * reference::bytes_of(image.type);
      resample(backward, transform, output, options);
    };
    batch.options.memory_budget = i % 2 == 0 ? 0 : least_budget(batch) * 3 / 2;
    check_items(batch, items);
  }
}

TEST_P(BatchesOnEveryDevice, UnderABudgetTheyGoInGroupsAndThenInTiles) {
  Job job = draw_grid({.size = Size{120, 100},
                       .type = ElementType::float32,
                       .kernel = Kernel::bspline(3),
                       .channels = 1,
                       .layout = Layout::interleaved});
  job.options.clip = true;
  cases.through(job, Affine{{4, 0.5, -9}, {-0.4, 4, 3}}, {31, 27});
  constexpr std::size_t one_image = sizeof(float) * 120 * 100;
  for (const bool deformed : {false, true}) {
    if (deformed) {
      append(cases, job, Step::displacement);
    }
    std::vector<Job> items(9, job);
    for (Job& item : items) {
      item = with_new_numbers(cases, with_new_image(cases, item));
    }
    Job batch = batch_of(cases, items);
    batch.options.memory_budget = 6 * one_image;
    std::string ran = check_items(batch, items);
    // The CPU may hold the coefficients of only a few items at a time in any case.
    EXPECT_TRUE(mentions(ran, "9 items") && (mentions(ran, "group(s)") || !route().is_gpu()))
        << ran;
    batch.options.memory_budget = one_image;
    ran = check_items(batch, items);
    EXPECT_TRUE(mentions(ran, "9 items") && mentions(ran, "cut into")) << ran;
  }
}

TEST_P(BatchesOnEveryDevice, ByteFramesAreReadWhereTheyLie) {
  const std::array kernels{Kernel::nearest(), Kernel::linear(), Kernel::keys(), Kernel::lanczos(4)};
  for (int i = 0; i < repeats(24); ++i) {
    Job job = draw_grid({.size = cases.size(2, 20, 70),
                         .type = ElementType::uint8,
                         .kernel = kernels[i % 4],
                         .channels = std::array{1, 3, 4}[i % 3],
                         .layout = Layout::interleaved});
    job.output_type = ElementType::uint8;
    if (i % 5 < 2) {
      append(cases, job, i % 5 == 0 ? Step::projective : cases.any_of(all_steps));
    }
    const std::vector<Job> items = items_like(job);
    const Job batch = batch_of(cases, items, i % 2 == 0 ? ItemOrder::outermost : ItemOrder::padded);
    const std::string ran = check_items(batch, items);
    EXPECT_TRUE(i % 5 == 1 || mentions(ran, "in place")) << ran << '\n' << describe(batch);
  }
}

// The bound is a share of each item's own range.
TEST_P(BatchesOnEveryDevice, HardwareWithinItsBounds) {
  if (!route().is_gpu()) {
    GTEST_SKIP() << "only a GPU has a texture unit";
  }
  for (const HardwareBound& bound : some_of(hardware_bounds, 3)) {
    for (const ElementType type : {ElementType::uint8, ElementType::float32}) {
      Job job = draw_grid({.rank = static_cast<int>(cases.integer(2, 3)),
                           .type = type,
                           .kernel = Kernel::named(bound.kernel),
                           .channels = cases.one_in(2) ? 3 : 1});
      job.options.precision = Precision::hardware;
      job.options.fill = 9;
      job.tolerance = bound.any();
      std::vector<Job> items = items_like(job);
      cases.fill_with_noise(items[1], 0, 20);
      items[1].options.fill = 9;
      check_batch(items);
    }
  }
}

}  // namespace
}  // namespace texwarp::test
