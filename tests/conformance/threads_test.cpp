// The CPU's thread pool, and calls from several threads.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <future>
#include <texwarp/texwarp.hpp>

#include "conformance/harness/fixtures.hpp"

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

TEST_P(EveryDevice, ThreadsShareAnInterpolant) {
  const Job job = draw({.size = Size{61, 57}, .kernel = Kernel::bspline(3), .channels = 1});
  const auto warp = [](const Interpolant& function, int which) {
    const std::array matrices{Affine::rotation(0.3, {30, 28}), Affine::scaling({0.6, 1.1})};
    std::vector<float> output(std::size_t{70} * 50);
    function.resample(matrices.at(which), ImageView(output, {70, 50}));
    return output;
  };
  const Interpolant alone(job.image.view, job.options);
  // Its first calls come from both threads at once.
  const Interpolant shared(job.image.view, job.options);
  const auto mismatches = [&](int which, const std::vector<float>& serial) {
    int count = 0;
    for (int i = 0; i < repeats(route().is_gpu() ? 100 : 1000); ++i) {
      count += warp(shared, which) == serial ? 0 : 1;
    }
    return count;
  };
  const std::array serial{warp(alone, 0), warp(alone, 1)};
  auto other = std::async(std::launch::async, mismatches, 0, serial[0]);
  EXPECT_EQ(mismatches(1, serial[1]), 0);
  EXPECT_EQ(other.get(), 0);
}

}  // namespace
}  // namespace texwarp::test
