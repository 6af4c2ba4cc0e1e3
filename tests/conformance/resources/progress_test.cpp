// Options::progress: what a job reports, and how it is cancelled.
#include <algorithm>
#include <texwarp/texwarp.hpp>
#include <thread>

#include "conformance/harness/fixtures.hpp"

namespace texwarp::test {
namespace {

/// One call of the library that reports, from `image` to an `output` of its size. It may change
/// the options.
struct LongJob {
  const char* name;
  /// A GPU reports midway only where the host waits for it.
  bool waits_for_a_gpu;
  void (*call)(const ImageView& image, const ImageView& output, Options& options);
};

const Affine slight_turn = Affine::rotation(0.001);

ImageView as_items(ImageView view) {
  const Index count = view.size()[1] / 16;
  view.geometry.size = {view.size()[0], 16};
  return view.batch(count);
}

const LongJob long_jobs[] = {
    {"a grid", false,
     [](auto& image, auto& output, Options& options) {
       resample(image, slight_turn, output, options);
     }},
    {"a frame", false,
     [](auto& image, auto& output, Options& options) {
       options.kernel = Kernel::lanczos(4);
       resample(image, slight_turn, output, options);
     }},
    {"a plan of a zoom", false,
     [](auto& image, auto& output, Options& options) {
       const Affine zoom = Affine::scaling({0.9, 0.9});
       Plan(image, zoom, output, options).run(image, zoom, output);
     }},
    {"tiles", true,
     [](auto& image, auto& output, Options& options) {
       options.memory_budget = 100'000;
       resample(image, slight_turn, output, options);
     }},
    {"a batch", true,
     [](auto& image, auto& output, Options& options) {
       options.memory_budget = options.device == Device::cpu() ? 0 : 400'000;
       resample(as_items(image), slight_turn, as_items(output), options);
     }},
    {"points", false,
     [](auto& image, auto& output, Options& options) {
       const Index count = image.size().count() / 2;
       sample(image, {static_cast<const float*>(image.data), count, 2},
              {output.data, output.type, count}, options);
     }},
    {"the prefilter", false,
     [](auto& image, auto& output, Options& options) { prefilter(image, output, options); }},
    {"making an Interpolant", false,
     [](auto& image, auto&, Options& options) { Interpolant(image, options); }},
    {"an Interpolant's grid", false, [](auto& image, auto& output, Options& options) {
       bool made = false;
       options.progress = [&, report = options.progress](double done) {
         return !made || report(done);
       };
       const Interpolant function(image, options);
       made = true;
       function.resample(slight_turn, output);
     }}};

enum class Reply { go_on, cancel, throw_own };
struct OwnException : std::exception {};

/// Replies so to the first report that is short of the end, and says whether there was one.
bool reports_midway(const LongJob& job, Index rows, Options options, Reply reply) {
  const Size size{512, rows};
  const std::vector<float> image(size.count(), 5);
  std::vector<float> output(size.count());
  std::vector<double> shares;
  options.progress = [&, caller = std::this_thread::get_id()](double done) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    shares.push_back(done);
    return done < 1 && reply == Reply::throw_own ? throw OwnException()
                                                 : done == 1 || reply == Reply::go_on;
  };
  Reply outcome = Reply::go_on;
  try {
    job.call({image, size}, {output, size}, options);
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::cancelled) << error.what();
    outcome = Reply::cancel;
  } catch (const OwnException&) {
    outcome = Reply::throw_own;
  }
  const bool midway = !shares.empty() && shares[0] < 1;
  EXPECT_EQ(outcome, midway ? reply : Reply::go_on);
  if (outcome == Reply::go_on) {
    EXPECT_EQ(std::ranges::count(shares, 1), 1);
    EXPECT_TRUE(std::ranges::is_sorted(shares) && shares.at(0) >= 0 && shares.back() == 1)
        << testing::PrintToString(shares);
  } else {
    EXPECT_EQ(shares.size(), 1);
  }
  return midway;
}

// Reports come by the clock, so each job grows until it lasts long enough for one.
TEST_P(EveryDevice, ProgressRisesToOneAndCancels) {
  constexpr Index most_rows = Index{1} << 18;
  for (const LongJob& job : long_jobs) {
    SCOPED_TRACE(job.name);
    const Options options{.kernel = Kernel::bspline(5), .device = route().device, .threads = 2};
    Index rows = 32;
    reports_midway(job, rows, options, Reply::go_on);
    if (route().is_gpu() && !job.waits_for_a_gpu) {
      continue;
    }
    for (const Reply reply : {Reply::go_on, Reply::cancel, Reply::throw_own}) {
      while (!reports_midway(job, rows, options, reply)) {
        rows *= 2;
        ASSERT_LE(rows, most_rows) << "it never reported midway, by " << path();
      }
      check(draw());
    }
  }
}

TEST_P(EveryDevice, ReportsDoNotChangeTheResult) {
  for (int i = 0; i < repeats(20); ++i) {
    Job job = draw();
    const Result silent = run(job);
    double latest = 0;
    job.options.progress = [&](double done) {
      latest = done;
      return true;
    };
    EXPECT_TRUE(run(job).values.has_the_bits_of(silent.values)) << describe(job);
    EXPECT_EQ(latest, 1) << describe(job);
  }
}

}  // namespace
}  // namespace texwarp::test
