#include "splines/gpu.hpp"

#include <atomic>
#include <map>
#include <mutex>

#include "cuda/backend.hpp"
#include "cuda/runtime/scoped_queue.hpp"
#include "cuda/runtime/staging.hpp"
#include "cuda/runtime/timeline.hpp"
#include "splines/kernel.hpp"

namespace texwarp::detail::cuda {
namespace {

struct Copy {
  Copy(const std::vector<char>& table, const Queue& queue)
      : gpu(queue.gpu), buffer(upload_bytes(table.data(), table.size(), queue)) {
    timeline.after_write(queue.stream);
  }
  Copy(const Copy&) = delete;
  Copy& operator=(const Copy&) = delete;
  ~Copy() {
    if (lent) {
      ignore(cudaDeviceSynchronize());
    }
    timeline.before_write(gpu.cleanup);
    buffer.free_on(gpu.cleanup);
  }

  Gpu& gpu;
  Timeline timeline;
  Buffer buffer;
  std::atomic<bool> lent = false;
};

class Copies final : public SplineCopies {
 public:
  explicit Copies(const std::vector<char>& table) : table_(table) {}

  std::string sample(SplineLookup lookup, Outside unwritten, int ordinal,
                     const Context& context) override {
    const ScopedQueue queue(gpu(ordinal), context);
    Copy& copy = copy_for(queue);
    Staging staging(queue);
    lookup.table = copy.buffer.get<char>();
    lookup.queries = staging.input(lookup.queries);
    lookup.values = staging.output(lookup.values, unwritten);
    bool shared = false;
    copy.timeline.before_read(queue.stream);
    for_each_line(lookup, [&](const SplineLookup& line) { shared = launch_splines(line, queue); });
    copy.timeline.after_read(queue.stream);
    staging.finish();
    return shared ? "table in shared memory" : "table in global memory";
  }

  const char* lend(int ordinal, const Context& context) override {
    // The spline's own stream may have gone, or be capturing the kernel that gets the sampler.
    Gpu& on = gpu(ordinal);
    const ScopedQueue queue(on, {context.threads, on.cleanup});
    Copy& copy = copy_for(queue);
    if (!copy.lent) {
      copy.timeline.before_read(queue.stream);
      check(cudaStreamSynchronize(queue.stream), "copying a spline to the device");
      copy.lent = true;
    }
    return copy.buffer.get<char>();
  }

 private:
  Copy& copy_for(const Queue& queue) {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<Copy>& copy = copies_[&queue.gpu];
    if (!copy) {
      copy.reset(new Copy(table_, queue), DeleteInContext{&queue.gpu});
    }
    return *copy;
  }

  const std::vector<char>& table_;
  std::mutex mutex_;
  std::map<const Gpu*, std::shared_ptr<Copy>> copies_;
};

}  // namespace

std::unique_ptr<SplineCopies> make_spline_copies(const std::vector<char>& table) {
  return std::make_unique<Copies>(table);
}

std::vector<std::byte> download_packed(const Array& array, const Context& context) {
  std::vector<std::byte> bytes(bytes_of(array));
  Array host = packed_like(array);
  host.data = bytes.data();
  const ScopedQueue queue(gpu(memory_of(array.data).device), context);
  Staging staging(queue);
  copy_packed(array, staging.output(host).data, queue);
  staging.finish();
  return bytes;
}

}  // namespace texwarp::detail::cuda
