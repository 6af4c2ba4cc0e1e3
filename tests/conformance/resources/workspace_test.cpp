// Scratch memory from the caller: a plan's workspace, and the allocator of the options.
#include <algorithm>
#include <cstdint>
#include <texwarp/texwarp.hpp>

#include "conformance/harness/batch.hpp"
#include "conformance/harness/gpu.hpp"
#include "conformance/harness/steps.hpp"
#include "support/refusal.hpp"

namespace texwarp::test {
namespace {

/// Full of poison, with more on both sides.
class GuardedWorkspace {
 public:
  GuardedWorkspace(std::size_t bytes, const Device& device)
      : host_(static_cast<Index>(bytes + 3 * alignment), ElementType::uint8) {
    void* first = host_.view.data;
    if (device.kind == Device::Kind::cuda) {
      first = device_.emplace(host_, nullptr).view().data;
      synchronize(nullptr);
    }
    offset_ = 2 * alignment - reinterpret_cast<std::uintptr_t>(first) % alignment;
    lent = {static_cast<char*>(first) + offset_, bytes};
  }

  struct Written {
    bool inside;
    bool outside;
  };
  [[nodiscard]] Written written(Stream stream) const {
    if (device_) {
      device_->download(stream);
    }
    const auto any_in = [](std::span<const unsigned char> bytes) {
      return std::ranges::count(bytes, poison_of(ElementType::uint8)) != std::ssize(bytes);
    };
    const std::span<const unsigned char> all = host_.bytes();
    return {any_in(all.subspan(offset_, lent.bytes)),
            any_in(all.first(offset_)) || any_in(all.subspan(offset_ + lent.bytes))};
  }

  Workspace lent;

 private:
  static constexpr std::size_t alignment = 256;

  Array host_;
  std::optional<DeviceArray> device_;
  std::size_t offset_;
};

/// The plan is made for `planned`, and runs in a workspace of just the size that it asks for.
void lend_a_workspace(Job& job, const std::optional<Transform>& planned = {}) {
  job.call = [=](const ImageView& image, const Transform& transform, const ImageView& output,
                 const Options& options) {
    const Plan plan(image, planned.value_or(transform), output, options);
    const GuardedWorkspace workspace(plan.workspace_bytes(), plan.device());
    plan.run(image, transform, output, options.stream, workspace.lent);
    const auto written = workspace.written(options.stream);
    EXPECT_FALSE(written.outside) << path();
    // The coefficients have no other place.
    EXPECT_TRUE(written.inside || options.kernel[0] != Kernel::bspline(3)) << path();
  };
}

TEST_P(Plans, StayWithinTheWorkspaceThatTheyAskFor) {
  for (int i = 0; i < repeats(12); ++i) {
    Job job = draw_grid({.kernel = i % 2 == 0 ? Kernel::bspline(3) : std::optional<Kernel>()});
    job.options.clip = i % 4 == 0;
    if (i % 3 == 1) {
      append(cases, job, cases.any_of(all_steps));
    }
    const std::vector<Job> items = items_like(job);
    Job batch = batch_of(cases, items);
    lend_a_workspace(batch);
    check_items(batch, items);
    lend_a_workspace(job);
    check(job);
  }
}

TEST_P(Plans, AskForAWorkspaceThatSuitsAnyNumbers) {
  for (int i = 0; i < repeats(9); ++i) {
    Job job = draw_grid({.pattern = i % 3 == 0 ? Pattern::oblique : Pattern::aligned});
    Job other = job;
    cases.cover(other, i % 3 == 1 ? Pattern::oblique : Pattern::aligned, job.grid.size, 5);
    lend_a_workspace(job, i % 3 == 2 ? Affine::scaling({0.01, 0.01, 0.01}) : other.transform);
    check(job);
  }
}

TEST_P(BatchesOnEveryDevice, AWorkspaceThatIsTooSmallOrMisalignedIsRefused) {
  Job job = draw_grid({.kernel = Kernel::bspline(3)});
  job.call = [](const ImageView& image, const Transform& transform, const ImageView& output,
                const Options& options) {
    const Plan plan(image, transform, output, options);
    const std::size_t bytes = plan.workspace_bytes();
    const GuardedWorkspace workspace(bytes + 8, plan.device());
    const auto refused = [&](std::size_t offset, std::size_t length, const std::string& word) {
      const Workspace part{static_cast<char*>(workspace.lent.data) + offset, length};
      return refuses([&] { plan.run(image, transform, output, {}, part); }, invalid,
                     {"workspace", word});
    };
    EXPECT_TRUE(refused(0, bytes - 1, std::to_string(bytes)));
    EXPECT_TRUE(refused(8, bytes, "256"));
    EXPECT_FALSE(workspace.written(options.stream).inside);
    plan.run(image, transform, output, {}, workspace.lent);
    std::ignore = workspace.written(options.stream);
  };
  check(job);
}

/// It has no room past `most` bytes in all. What it gives is full of NaN.
Allocator allocator_within(std::size_t most,
                           const std::shared_ptr<std::atomic<std::size_t>>& held) {
  return [=](std::size_t bytes, Device, Stream stream) -> std::shared_ptr<void> {
    if (bytes > most - *held) {
      return nullptr;
    }
    *held += bytes;
    const auto memory = allocate_on_device(bytes);
    set_bytes(memory.get(), 0xff, bytes, stream);
    return {memory.get(), [=](void*) {
              synchronize(stream);
              *held -= bytes;
              std::ignore = memory;
            }};
  };
}

TEST_P(Gpu, ScratchFromAnAllocator) {
  const auto held = std::make_shared<std::atomic<std::size_t>>();
  for (int i = 0; i < repeats(30); ++i) {
    Job job = draw();
    job.entry = Entry::one_call;
    job.options.allocator = allocator_within(1 << 30, held);
    check(job);
    EXPECT_EQ(*held, 0) << describe(job);
  }
  Job job = draw({.size = Size{1100, 900},
                  .type = ElementType::float32,
                  .kernel = Kernel::bspline(3),
                  .channels = 1});
  job.entry = Entry::one_call;
  job.options.allocator = allocator_within(2'500'000, held);
  cases.through(job, Affine::scaling({30, 27}).then(Affine::rotation(0.01)), {37, 33});
  check(job);
  EXPECT_TRUE(mentions(path(), "cut into")) << path();
  EXPECT_EQ(*held, 0);
}

}  // namespace
}  // namespace texwarp::test
