// Whatever the arguments are, a call gives the right answer or an Error.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <texwarp/texwarp.hpp>

#include "conformance/harness/fixtures.hpp"
#include "conformance/harness/gpu.hpp"
#include "conformance/harness/wild.hpp"

namespace texwarp::test {
namespace {

/// False if `call` was refused. A fault of the device, or any other exception, fails the test.
template <class Call>
bool is_taken(const Call& call) {
  try {
    call();
    return true;
  } catch (const Error& error) {
    EXPECT_NE(error.code(), ErrorCode::device_failure) << error.what();
    EXPECT_GT(std::strlen(error.what()), 15) << error.what();
    return false;
  }
}

constexpr double level = 97;

/// Far out, rounding decides where a position lands. This job gives `level` wherever that is, so
/// any other value comes from a wrong weight or from memory that is not the image's.
Job draw_level_job(Cases& cases, const Route& route) {
  Job job = cases.draw({.kernel = cases.any_of(route.kernels())});
  if (route.is_automatic() && cases.one_in(8)) {
    job.options.kernel = cases.one_in(2) ? Kernel::gaussian(0.7, 2) : Kernel::multi_label(0.5, 2);
  } else if (job.options.kernel[0].normalisation() == Normalisation::none) {
    job.options.kernel = Kernel::keys();
  }
  job.image.generate([](const Vector&, Index) { return level; });
  job.options.fill = level;
  stir_options(cases, job.options);
  return job;
}

Index count_off_level(const Array& values, const Options& options) {
  return std::ranges::count_if(values.elements(), [&](Exact value) {
    const bool kept = options.outside == Outside::keep && value == poison_of(values.view.type);
    return !kept && !(std::abs(value - level) <= float_tolerance * level);
  });
}

TEST_P(EveryRoute, WildPositionsInAConstantImageGiveTheConstant) {
  const int count = repeats(1000);
  int taken = 0;
  for (int i = 0; i < count; ++i) {
    Job job = draw_level_job(cases, route());
    derail(cases, job);
    Result result;
    if (is_taken([&] { result = run(job); })) {
      ++taken;
      ASSERT_EQ(count_off_level(result.values, job.options), 0) << result.path << describe(job);
      ASSERT_EQ(result.values.damaged_guards(), 0) << result.path << describe(job);
    }
  }
  EXPECT_GT(taken, count / 3);
}

TEST_P(AtPoints, WildPointsGiveWhatTheReferenceGives) {
  for (int i = 0; i < repeats(20); ++i) {
    Job job = draw({.pattern = Pattern::points});
    job.options.outside = cases.any_of(all_outside_rules);
    const Array tame = job.points->clone();
    job.points->generate([&](const Vector& at, Index) -> Exact {
      // From here on a double has no fraction, and only some value of the signal is promised.
      constexpr double farthest = 0x1p52;
      const double wild = wild_number_or_none(cases);
      const bool promised = std::abs(wild) < farthest || !std::isfinite(wild);
      return promised && cases.one_in(3) ? wild
                                         : tame.at({std::lround(at[0]), std::lround(at[1]), 0});
    });
    check(job);
  }
}

/// One stored sample stands for an image of any size, which only its coefficients make large.
TEST_P(EveryDevice, ImagesOfAbsurdSizeGiveTheirValueOrAnError) {
  constexpr Index largest = std::numeric_limits<Index>::max();
  constexpr std::array<Index, 12> lengths{
      -largest - 1,    -1,        0,         1,         7,      1LL << 31, 1LL << 32,
      (1LL << 42) + 1, 1LL << 53, 1LL << 56, 1LL << 62, largest};
  const int count = repeats(1000);
  int taken = 0;
  for (int i = 0; i < count; ++i) {
    Job job = draw_level_job(cases, route());
    std::array<Index, max_rank> size{};
    double samples = 1;
    for (int axis = 0; axis < job.rank(); ++axis) {
      size[axis] = cases.one_in(2) ? cases.any_of(lengths) : 1 << 20;
      samples *= static_cast<double>(size[axis]);
    }
    job.image.view.geometry.size = Size::of_rank(job.rank(), size);
    job.image.view = job.image.view.with_strides({}, 0);
    job.placement = {};
    // What reads all of the image takes as long as that is large, and may fit the memory.
    job.options.clip = false;
    job.options.memory_budget = 1 << 20;
    job.entry = samples > 1e14 && cases.one_in(4) ? Entry::interpolant : Entry::one_call;
    Result result;
    if (is_taken([&] { result = run(job); })) {
      ++taken;
      ASSERT_EQ(count_off_level(result.values, job.options), 0)
          << result.path << ", size " << size[0] << ' ' << size[1] << ' ' << size[2];
    }
  }
  EXPECT_GT(taken, count / 10);
}

/// Views that may share memory with each other and with themselves.
class Arena {
 public:
  static constexpr Index bytes = 1 << 13;

  /// Its elements reach from the start of the arena or to its end, as often as not.
  ImageView view(Cases& cases, ElementType type, const Size& size, Index channels) const {
    ImageView view(static_cast<void*>(nullptr), type, size, channels);
    const Index room = bytes / reference::bytes_of(type);
    Index before = 0;
    Index after = room;
    for (bool dense = cases.one_in(2); before + after >= room; dense = false) {
      before = after = 0;
      for (int axis = 0; axis <= max_rank; ++axis) {
        Index& stride = axis < max_rank ? view.strides[axis] : view.channel_stride;
        stride = dense ? stride : cases.integer(-1, 1) * (1 << cases.integer(0, 7));
        const Index length = axis < max_rank ? size[axis] : channels;
        (stride < 0 ? before : after) += std::abs(stride) * std::max<Index>(length - 1, 0);
      }
    }
    const Index last = room - after - 1;
    const Index first = cases.any_of(std::array{before, last, cases.integer(before, last)});
    view.data = memory.bytes().data() + first * reference::bytes_of(type);
    return view;
  }

  Array memory{Size{bytes}, ElementType::uint8};
};

Array copy_of(const ImageView& view) {
  const Array copy(view.size(), view.type, view.channels);
  copy.generate([&](const Vector& at, Index channel) {
    return reference::read(view, {std::lround(at[0]), std::lround(at[1]), std::lround(at[2])},
                           channel);
  });
  return copy;
}

void copy_into(const ImageView& view, const Array& from) {
  reference::for_each_cell(view.size(), [&](const Cell& cell) {
    for (Index channel = 0; channel < view.channels; ++channel) {
      reference::write(view, cell, channel, from.at(cell, channel));
    }
  });
}

/// Runs `job` from `image` into `output`, which both lie in `arena`.
void run_in(const Arena& arena, const Job& job, ImageView image, ImageView output) {
  std::optional<DeviceArray> on_device;
  if (job.placement.image == Memory::device) {
    auto* base = static_cast<unsigned char*>(on_device.emplace(arena.memory, nullptr).view().data);
    for (ImageView* view : {&image, &output}) {
      view->data = base + (static_cast<unsigned char*>(view->data) - arena.memory.bytes().data());
    }
  }
  if (job.points) {
    sample(image, points_of(job.points->view), output, job.options);
  } else {
    resample(image, job.transform, output, job.options);
  }
  if (on_device) {
    on_device->download(nullptr);
  }
}

TEST_P(EveryRoute, ViewsWithAnyStridesThatMayOverlap) {
  const int count = repeats(500);
  int taken = 0;
  for (int i = 0; i < count; ++i) {
    const int rank = cases.any_of(route().ranks());
    Job job = draw({.size = cases.size(rank, 1, 6)});
    job.entry = Entry::one_call;
    job.options.memory_budget = cases.one_in(4) ? 30000 : 0;
    cases.cover(job, cases.any_of(route().patterns()), cases.size(rank, 1, 6), 3);
    Size size = job.points ? Size{job.points->size()[1]} : job.grid.size;
    size = !job.points && cases.one_in(20) ? cases.size(rank, 0, 0) : size;

    const Arena arena;
    const Index channels = job.image.view.channels;
    const ImageView image = arena.view(cases, job.image.view.type, job.image.size(), channels);
    const ImageView output = arena.view(cases, job.output_type, size, channels);
    copy_into(image, job.image);
    job.image = copy_of(image);
    const Array before = arena.memory.clone();
    if (is_taken([&] { run_in(arena, job, image, output); })) {
      ++taken;
      ASSERT_EQ(judge(job, {.values = copy_of(output)}).faults, "") << path() << describe(job);
      reference::for_each_cell(size, [&](const Cell& cell) {
        for (Index channel = 0; channel < channels; ++channel) {
          auto* at = static_cast<unsigned char*>(reference::address_of(output, cell, channel));
          std::copy_n(&before.bytes()[at - arena.memory.bytes().data()],
                      reference::bytes_of(output.type), at);
        }
      });
    }
    ASSERT_TRUE(std::ranges::equal(arena.memory.bytes(), before.bytes())) << describe(job);
  }
  EXPECT_GT(taken, count / 4);
}

}  // namespace
}  // namespace texwarp::test
