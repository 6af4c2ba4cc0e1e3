// How many threads the process, its environment and its user allow.
#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <string>
#include <texwarp/error.hpp>
#include <texwarp/threads.hpp>
#include <thread>

#include "platform/thread_pool.hpp"

namespace texwarp {
namespace detail {
namespace {

constexpr int most_threads = 1024;

std::atomic<int> set_bound{0};

int allowed_processors() {
#if defined(__linux__)
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    return CPU_COUNT(&allowed);
  }
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

int bound() {
  long count = set_bound;
  // The variable may hold a list, whose first number is for the outermost loop. As in OpenMP, a
  // value that is not a positive number is ignored.
  if (const char* text = count == 0 ? std::getenv("OMP_NUM_THREADS") : nullptr) {
    count = std::strtol(text, nullptr, 10);
  }
  return count > 0 && count < most_threads ? static_cast<int>(count) : most_threads;
}

}  // namespace

int available_threads() {
  // A thread's stack and malloc arena take 72 MiB of address space. Under `ulimit -v`, most of that
  // space must be left for the job.
  constexpr rlim_t bytes_a_thread = rlim_t{256} << 20U;
  rlimit addresses{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &addresses);
  return static_cast<int>(
      std::clamp<rlim_t>(addresses.rlim_cur / bytes_a_thread, 1, allowed_processors()));
}

int thread_count(int requested) {
  const int most = requested == 1 ? 1 : bound();
  return most == 1 ? 1 : std::min(requested > 0 ? requested : available_threads(), most);
}

}  // namespace detail

void set_num_threads(int count) {
  if (count < 0) {
    throw Error(ErrorCode::invalid_argument,
                "the number of threads is " + std::to_string(count) + "; it must be 0 or more");
  }
  detail::set_bound = count;
}

int get_num_threads() { return detail::thread_count(0); }

}  // namespace texwarp
