#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>
#include <texwarp/detail/cv_video.hpp>
#include <texwarp/resample.hpp>
#include <thread>

#include "api/one_call.hpp"
#include "core/fail.hpp"
#include "platform/thread_pool.hpp"

namespace texwarp::detail::compat {

class FrameQueue::Workers {
 public:
  using Task = std::packaged_task<std::string()>;

  Workers() {
    for (std::jthread& thread : threads_) {
      thread = std::jthread([this](const std::stop_token& stop) { work(stop); });
    }
  }

  /// A forked child has this object but none of its threads, so it can neither use nor join them.
  static void forget_if_inherited(std::unique_ptr<Workers>& workers) {
    if (workers && workers->fork_depth_ != fork_depth()) {
      [[maybe_unused]] const Workers* const abandoned = workers.release();
    }
  }

  void push(Task task) {
    {
      const std::scoped_lock lock(mutex_);
      tasks_.push_back(std::move(task));
    }
    waiting_.notify_one();
  }

 private:
  void work(const std::stop_token& stop) {
    for (;;) {
      std::unique_lock lock(mutex_);
      if (!waiting_.wait(lock, stop, [&] { return !tasks_.empty(); })) {
        return;
      }
      Task task = std::move(tasks_.front());
      tasks_.pop_front();
      lock.unlock();
      task();
    }
  }

  int fork_depth_ = fork_depth();
  std::mutex mutex_;
  std::condition_variable_any waiting_;
  std::deque<Task> tasks_;
  /// Last, so that they are joined while the rest still exists.
  std::array<std::jthread, depth> threads_;
};

FrameQueue::FrameQueue() = default;
FrameQueue::FrameQueue(FrameQueue&& other) noexcept = default;

FrameQueue& FrameQueue::operator=(FrameQueue&& other) noexcept {
  Workers::forget_if_inherited(workers_);
  workers_ = std::move(other.workers_);
  return *this;
}

FrameQueue::~FrameQueue() { Workers::forget_if_inherited(workers_); }

std::future<std::string> FrameQueue::submit(Call call, const ImageView& output) {
  Workers::forget_if_inherited(workers_);
  if (!workers_) {
    try {
      workers_ = std::make_unique<Workers>();
    } catch (const std::system_error& error) {
      fail(ErrorCode::out_of_memory, "cannot start the Warper's ", depth,
           " threads: ", error.what());
    }
  }
  call.options.stream = per_thread_stream();
  Workers::Task task([call = std::move(call), output] {
    run(call, output);
    return path();
  });
  std::future<std::string> result = task.get_future();
  workers_->push(std::move(task));
  return result;
}

}  // namespace texwarp::detail::compat
