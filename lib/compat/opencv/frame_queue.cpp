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
  [[nodiscard]] bool are_inherited() const { return fork_depth_ != fork_depth(); }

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
  /// Declared last, so that the threads are joined before the other members are destroyed.
  std::array<std::jthread, depth> threads_;
};

std::future<std::string> FrameQueue::submit(Call call, const ImageView& output) {
  if (!workers_ || workers_->are_inherited()) {
    const auto finish = [](Workers* workers) {
      if (!workers->are_inherited()) {
        delete workers;
      }
    };
    try {
      workers_ = {new Workers, finish};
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
