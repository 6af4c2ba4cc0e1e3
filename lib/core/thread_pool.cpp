#include "core/thread_pool.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace texwarp::detail {
namespace {

constexpr int most_threads = 1024;

struct Loop {
  const std::function<void(Index, int)>& body;
  Index items;
  int seats;
  std::atomic<Index> next{0};
  // The pool's mutex guards the rest.
  int seated = 1;
  int helping = 0;
  std::exception_ptr failure{};
};

/// Never destroyed: its threads may outlive `main`, and a forked child starts a new one.
class Pool {
 public:
  void run(Loop& loop) {
    std::unique_lock lock(mutex_);
    grow(loop.seats - 1);
    open_.push_back(&loop);
    for (int seat = 1; seat < loop.seats; ++seat) {
      work_.notify_one();
    }
    work_on(loop, 0, lock);
    finished_.wait(lock, [&] { return loop.helping == 0; });
  }

 private:
  void grow(int threads) {
    try {
      for (; threads_ < threads; ++threads_) {
        std::thread([this] { serve(); }).detach();
      }
    } catch (const std::system_error&) {
      return;  // The threads that exist, or the caller alone, do the work.
    }
  }

  void work_on(Loop& loop, int worker, std::unique_lock<std::mutex>& lock) {
    lock.unlock();
    std::exception_ptr failure;
    try {
      for (Index item = loop.next++; item < loop.items; item = loop.next++) {
        loop.body(item, worker);
      }
    } catch (...) {
      failure = std::current_exception();
      loop.next = loop.items;
    }
    lock.lock();
    std::erase(open_, &loop);
    if (!loop.failure) {
      loop.failure = failure;
    }
  }

  [[noreturn]] void serve() {
    std::unique_lock lock(mutex_);
    while (true) {
      work_.wait(lock, [&] { return !open_.empty(); });
      Loop& loop = *open_.front();
      const int worker = loop.seated++;
      if (loop.seated == loop.seats) {
        open_.erase(open_.begin());
      }
      ++loop.helping;
      work_on(loop, worker, lock);
      if (--loop.helping == 0) {
        finished_.notify_all();
      }
    }
  }

  std::mutex mutex_;
  std::condition_variable work_;
  std::condition_variable finished_;
  std::vector<Loop*> open_;
  int threads_ = 0;
};

Pool& pool() {
  static Pool* current = [] {
    pthread_atfork(nullptr, nullptr, [] { current = new Pool; });
    return new Pool;
  }();
  return *current;
}

}  // namespace

int available_threads() {
#if defined(__linux__)
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    return CPU_COUNT(&allowed);
  }
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

int thread_count(int requested) {
  return std::min(requested > 0 ? requested : available_threads(), most_threads);
}

void parallel_for(Index items, int threads, const std::function<void(Index, int)>& body) {
  const Index seats = items > 1 ? std::min<Index>(items, thread_count(threads)) : 1;
  if (seats == 1) {
    for (Index item = 0; item < items; ++item) {
      body(item, 0);
    }
    return;
  }
  Loop loop{body, items, static_cast<int>(seats)};
  pool().run(loop);
  if (loop.failure) {
    std::rethrow_exception(loop.failure);
  }
}

}  // namespace texwarp::detail
