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

using Clock = std::chrono::steady_clock;
using std::chrono::microseconds;

/// How long a waiting thread spins before it sleeps. Loops often follow one another, and a loop may
/// take less time than waking a thread does.
constexpr microseconds time_to_linger{400};
/// The least remaining work that is worth sharing with a spinning thread, and with a sleeping one.
constexpr microseconds least_to_share{15};
constexpr microseconds least_to_wake{100};

/// Spins until `done()` is true, for at most `time_to_linger`. Returns whether it became true.
template <class Done>
bool spin_until(const Done& done) {
  constexpr int spins_a_turn = 32;
  if (done()) {
    return true;
  }
  for (const auto end = Clock::now() + time_to_linger; Clock::now() < end;) {
    for (int spin = 0; spin < spins_a_turn; ++spin) {
#if defined(__x86_64__)
      __builtin_ia32_pause();
#endif
      if (done()) {
        return true;
      }
    }
    // There may be more threads than processors.
    std::this_thread::yield();
  }
  return false;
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
  /// The most threads that may work on the loop, the caller included.
  int seats;
  std::atomic<Index> next{0};
  // The members below are changed only under the pool's mutex.
  int seated = 1;
  std::atomic<int> helping{0};
  std::exception_ptr failure{};

  void work(int worker) {
    for (Index number = next++; number < count; number = next++) {
      take(number, worker);
    }
  }
  void take(Index number, int worker) const {
    body(number, worker);
    threads.report(static_cast<double>(number + 1) / static_cast<double>(count));
  }
};

/// Never destroyed: its threads may outlive `main`, and a forked child starts a new one.
class Pool {
 public:
  /// Runs iterations on the calling thread, until timing shows that the rest is worth sharing.
  void start_alone(Loop& loop) const {
    const auto start = Clock::now();
    for (Index done = 1; done <= loop.count; ++done) {
      loop.take(loop.next++, 0);
      const Index left = loop.count - done;
      const auto rest = (Clock::now() - start) / done * left;
      if (left > 1 && rest > (spinning_ > 0 ? least_to_share : least_to_wake)) {
        return;
      }
    }
  }

  void run(Loop& loop) {
    std::unique_lock lock(mutex_, std::defer_lock);
    acquire(lock);
    offer(loop);
    const int sleepers_wanted = loop.seats - 1 - spinning_;
    lock.unlock();
    for (int seat = 0; seat < sleepers_wanted; ++seat) {
      work_.notify_one();
    }
    work_on(loop, 0, lock);
    if (loop.helping > 0) {
      lock.unlock();
      spin_until([&] { return loop.helping == 0; });
      acquire(lock);
    }
    while (!finished_.wait_for(lock, Progress::interval, [&] { return loop.helping == 0; })) {
      // Only this thread calls the progress function, so it must keep polling for a cancellation.
      lock.unlock();
      attempt(loop, lock, [&] { loop.threads.report(); });
    }
  }

 private:
  void offer(Loop& loop) {
    try {
      open_.push_back(&loop);
      has_work_ = true;
      for (; threads_ < loop.seats - 1; ++threads_) {
        std::thread([this] { serve(); }).detach();
      }
    } catch (const std::exception&) {
      return;  // The threads that exist, or the caller alone, do the work.
    }
  }

  /// Runs `work`. An exception ends the loop and is stored in it. Returns with `lock` held.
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
    for (bool hopeful = true; hopeful && open_.empty();) {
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
  std::atomic<int> spinning_{0};
};

Pool& pool() {
  static Pool* current = [] {
    pthread_atfork(nullptr, nullptr, [] { current = new Pool; });
    return new Pool;
  }();
  return *current;
}

}  // namespace

void parallel_for(Index count, const Threads& threads, FunctionRef<void(Index, int)> body) {
  const Index seats = count > 1 ? std::min<Index>(count, thread_count(threads.count)) : 1;
  Loop loop{body, threads, count, static_cast<int>(seats)};
  if (seats == 1) {
    loop.work(0);
    return;
  }
  if (threads.may_be_brief) {
    pool().start_alone(loop);
  }
  if (loop.next < count) {
    pool().run(loop);
  }
  if (loop.failure) {
    std::rethrow_exception(loop.failure);
  }
}

int fork_depth() {
  static int depth = pthread_atfork(nullptr, nullptr, [] { ++depth; });
  return depth;
}

}  // namespace texwarp::detail
