// The CPU's thread pool, and calls from several threads.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <future>
#include <latch>
#include <texwarp/texwarp.hpp>

#include "conformance/harness/fixtures.hpp"
#include "conformance/harness/gpu.hpp"

namespace texwarp::test {
namespace {

/// Enough work for every thread to get some.
Job large_job(Cases& cases, int rank, Pattern pattern) {
  const Size size = std::array{Size{60001}, Size{301, 203}, Size{45, 41, 39}}.at(rank - 1);
  Job job = cases.draw({.size = size, .kernel = Kernel::bspline(3), .channels = 1});
  cases.cover(job, pattern, size, 2);
  return job;
}

TEST_P(Cpu, ResultsDoNotDependOnTheThreadCount) {
  for (const int rank : some_of(route().ranks())) {
    for (const Pattern pattern : route().patterns()) {
      Job job = large_job(cases, rank, pattern);
      job.options.threads = 1;
      const std::vector<Exact> serial = run(job).values.elements();
      for (const int threads : {0, 2, 7}) {
        job.options.threads = threads;
        ASSERT_TRUE(run(job).values.elements() == serial) << describe(job);
      }
    }
  }
}

TEST_P(Cpu, ThePoolWorksOnBothSidesOfAFork) {
  const Job job = large_job(cases, 3, Pattern::oblique);
  const std::vector<Exact> before = run(job).values.elements();
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    alarm(60);  // Ends a child that waits for threads which it does not have.
    std::_Exit(run(job).values.elements() == before ? 0 : 1);
  }
  EXPECT_TRUE(run(job).values.elements() == before);
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

TEST_P(EveryDevice, SixteenThreadsShareAnInterpolant) {
  constexpr int threads = 16;
  const Job job = draw({.size = Size{61, 57}, .kernel = Kernel::bspline(3), .channels = 1});
  const Array points =
      draw({.size = Size{61, 57}, .pattern = Pattern::points}).points.value_or(Array{});
  const auto work = [&](const Interpolant& function, int thread, Stream stream) {
    const std::array matrices{Affine::rotation(0.1 * thread, {30, 28}),
                              Affine::scaling({0.6, 0.1 * thread})};
    std::vector<float> output(std::size_t{130} * 90 + points.size()[1]);
    function.resample(matrices.at(thread % 2), ImageView(output.data(), {130, 90}), stream);
    function.sample(points_of(points.view), {&output[std::size_t{130} * 90], {points.size()[1]}},
                    stream);
    return output;
  };
  const Interpolant alone(job.image.view, job.options);
  // Its first calls come from all threads at once.
  const Interpolant shared(job.image.view, job.options);
  std::latch start(threads);
  std::array<std::vector<float>, threads> serial;
  std::array<OwnedStream, threads> streams;
  for (int thread = 0; thread < threads; ++thread) {
    serial[thread] = work(alone, thread, {});
    streams[thread] = route().is_gpu() ? make_stream() : nullptr;
  }
  const auto mismatches = [&](int thread) {
    start.arrive_and_wait();
    int count = 0;
    for (int i = 0; i < repeats(50); ++i) {
      const bool same = work(shared, thread, streams[thread].get()) == serial[thread];
      count += same && !shared.path().empty() ? 0 : 1;
    }
    return count;
  };
  std::vector<std::future<int>> results(threads);
  for (int thread = 0; thread < threads; ++thread) {
    results[thread] = std::async(std::launch::async, mismatches, thread);
  }
  for (std::future<int>& result : results) {
    EXPECT_EQ(result.get(), 0);
  }
}

}  // namespace
}  // namespace texwarp::test
