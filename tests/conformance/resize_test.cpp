// Resizes of frames with no low-pass, whose outputs all lie inside.
#include <cmath>

#include "conformance/harness/batch.hpp"

namespace texwarp::test {
namespace {

Job resize_of(Cases& cases, int number, const Size& from, const Size& to) {
  const std::array types{ElementType::uint8, ElementType::float32, ElementType::int16};
  const std::array kernels{Kernel::linear(), Kernel::keys(), Kernel::lanczos(2), Kernel::lanczos(3),
                           Kernel::lanczos(4)};
  const std::array boundaries{Boundary::clamp, Boundary::mirror, Boundary::reflect, Boundary::wrap};
  const ElementType type = types[number % 3];
  Job job = cases.draw({.size = from,
                        .type = type,
                        .kernel = kernels[cases.integer(0, type == ElementType::uint8 ? 4 : 2)],
                        .boundary = cases.any_of(boundaries),
                        .channels = cases.integer(1, 4),
                        .pattern = Pattern::aligned});
  job.options.kernel[1] = cases.one_in(5) ? Kernel::linear() : job.options.kernel[1];
  Vector scale{1, 1, 1};
  Vector offset{};
  for (int a = 0; a < 2; ++a) {
    const double step = static_cast<double>(from[a]) / static_cast<double>(to[a]);
    const bool flipped = cases.one_in(5);
    scale[a] = flipped ? -step : step;
    offset[a] = flipped ? static_cast<double>(from[a] - 1) - (step - 1) / 2 : (step - 1) / 2;
  }
  cases.through(job, Affine::scaling(scale, offset), to);
  job.entry = Entry::one_call;
  job.options.outside = Outside::fill;
  job.output_type = cases.one_in(3) ? ElementType::float32 : type;
  return job;
}

TEST_P(EveryDevice, ResizesOfFrames) {
  for (int i = 0; i < repeats(150); ++i) {
    // At a third of the step, every third output lies on a sample, beside a NaN that must not
    // spread.
    const Size from = cases.size(2, i % 7 == 0 ? 1 : 20, i % 7 == 0 ? 4 : 90);
    const Size to = i % 4 == 1 ? Size{3 * from[0], 3 * from[1]} : cases.size(2, 2, 150);
    Job job = resize_of(cases, i, from, to);
    if (job.image.view.type == ElementType::float32) {
      job.image.set({cases.integer(0, from[0] - 1), cases.integer(0, from[1] - 1), 0},
                    std::nan(""));
    }
    check(job);
    ASSERT_EQ(mentions(path(), "resized"), route().is_gpu()) << path() << '\n' << describe(job);
  }
}

// A thread takes several rows only if there are many.
TEST_P(Gpu, ResizesToLargeFrames) {
  for (int i = 0; i < repeats(3); ++i) {
    const Size to = effort() == Effort::quick ? Size{300, 200} : Size{1100, 1030};
    check(resize_of(cases, i, {cases.integer(300, 400), i == 2 ? 1500 : 410}, to));
  }
}

TEST_P(BatchesOnEveryDevice, ResizesOfFrames) {
  for (int i = 0; i < repeats(20); ++i) {
    check_batch(items_like(resize_of(cases, i, cases.size(2, 5, 40), cases.size(2, 5, 70))));
  }
}

}  // namespace
}  // namespace texwarp::test
