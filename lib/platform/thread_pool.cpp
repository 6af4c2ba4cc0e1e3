#include "platform/thread_pool.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace texwarp::detail {
namespace {

std::atomic<int> keepers_awake{0};

/// Spins for a moment until `done`, if threads are being kept awake. Returns whether it is.
template <class Done>
bool spin_until(const Done& done) {
  using Clock = std::chrono::steady_clock;
  if (keepers_awake == 0) {
    return false;
  }
  const auto end = Clock::now() + std::chrono::microseconds(400);
  while (!done()) {
    if (keepers_awake == 0 || Clock::now() > end) {
      return false;
    }
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
  }
  return true;
}

void acquire(std::unique_lock<std::mutex>& lock) {
  if (!spin_until([&] { return lock.try_lock(); })) {
    lock.lock();
  }
}

struct Loop {
  FunctionRef<void(Index, int)> body;
  const Threads& threads;
  Index count;
  int seats;
  std::atomic<Index> next{0};
  // The pool's mutex guards changes to the rest.
  int seated = 1;
  std::atomic<int> helping{0};
  std::exception_ptr failure{};

  void work(int worker) {
    for (Index number = next++; number < count; number = next++) {
      body(number, worker);
      threads.report(static_cast<double>(number + 1) / static_cast<double>(count));
    }
  }
};

/// Never destroyed: its threads may outlive `main`, and a forked child starts a new one.
class Pool {
 public:
  void run(Loop& loop) {
    std::unique_lock lock(mutex_, std::defer_lock);
    acquire(lock);
    grow(loop.seats - 1);
    open_.push_back(&loop);
    has_work_ = true;
    const int sleepers_wanted = loop.seats - 1 - spinning_;
    lock.unlock();
    for (int seat = 0; seat < sleepers_wanted; ++seat) {
      work_.notify_one();
    }
    work_on(loop, 0, lock);
    if (loop.helping > 0 && keepers_awake > 0) {
      lock.unlock();
      spin_until([&] { return loop.helping == 0; });
      acquire(lock);
    }
    while (!finished_.wait_for(lock, Progress::interval, [&] { return loop.helping == 0; })) {
      // Only this thread can learn that the job is cancelled.
      lock.unlock();
      attempt(loop, lock, [&] { loop.threads.report(); });
    }
  }

 private:
  void grow(int threads) {
    try {
      for (; threads_ < threads; ++threads_) {
        std::thread([this] { serve(); }).detach();
      }
    } catch (const std::exception&) {
      return;  // The threads that exist, or the caller alone, do the work.
    }
  }

  /// Takes the lock at the end.
  static void attempt(Loop& loop, std::unique_lock<std::mutex>& lock, FunctionRef<void()> work) {
    std::exception_ptr failure;
    try {
      work();
    } catch (...) {
      failure = std::current_exception();
      loop.next = loop.count;
    }
    acquire(lock);
    if (!loop.failure) {
      loop.failure = failure;
    }
  }

  void work_on(Loop& loop, int worker, std::unique_lock<std::mutex>& lock) {
    attempt(loop, lock, [&] { loop.work(worker); });
    close(loop);
  }

  void close(Loop& loop) {
    std::erase(open_, &loop);
    has_work_ = !open_.empty();
  }

  void linger(std::unique_lock<std::mutex>& lock) {
    for (bool hopeful = keepers_awake > 0; hopeful && open_.empty();) {
      ++spinning_;
      lock.unlock();
      hopeful = spin_until([&] { return has_work_.load(); });
      acquire(lock);
      --spinning_;
    }
  }

  [[noreturn]] void serve() {
    std::unique_lock lock(mutex_);
    while (true) {
      linger(lock);
      work_.wait(lock, [&] { return !open_.empty(); });
      Loop& loop = *open_.front();
      const int worker = loop.seated++;
      if (loop.seated == loop.seats) {
        close(loop);
      }
      ++loop.helping;
      lock.unlock();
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
  std::atomic<bool> has_work_{false};
  int threads_ = 0;
  int spinning_ = 0;
};

Pool& pool() {
  static Pool* current = [] {
    pthread_atfork(nullptr, nullptr, [] {
      current = new Pool;
      keepers_awake = 0;
    });
    return new Pool;
  }();
  return *current;
}

}  // namespace

KeepThreadsAwake::KeepThreadsAwake() { ++keepers_awake; }
KeepThreadsAwake::~KeepThreadsAwake() { --keepers_awake; }

void parallel_for(Index count, const Threads& threads, FunctionRef<void(Index, int)> body) {
  const Index seats = count > 1 ? std::min<Index>(count, thread_count(threads.count)) : 1;
  Loop loop{body, threads, count, static_cast<int>(seats)};
  if (seats == 1) {
    loop.work(0);
    return;
  }
  pool().run(loop);
  if (loop.failure) {
    std::rethrow_exception(loop.failure);
  }
}

int fork_depth() {
  static int depth = pthread_atfork(nullptr, nullptr, [] { ++depth; });
  return depth;
}

}  // namespace texwarp::detail
