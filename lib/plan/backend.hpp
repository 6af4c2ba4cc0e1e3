// What the planner asks of a back end: a table of paths, and memory.
#pragma once

#include <string>

#include "plan/scratch.hpp"
#include "platform/progress.hpp"

namespace texwarp::detail {

class Backend;

/// The context in which a call's work runs: its back end, threads, stream and scratch memory.
struct Queue {
  const Backend& backend;
  const Options& options;
  Threads threads;
  Stream stream;
  /// Null while there is only planning to do.
  Scratch* scratch = nullptr;
  /// The stream is being captured into a CUDA graph.
  bool capturing = false;
  /// `Options::paths` prefers the running path, so the path must not fall back to another method
  /// after inspecting the data.
  bool insists = false;

  [[nodiscard]] Queue with(Scratch& other) const {
    Queue queue = *this;
    queue.scratch = &other;
    return queue;
  }
  [[nodiscard]] Queue with(const Threads& others) const {
    Queue queue = *this;
    queue.threads = others;
    return queue;
  }
  /// In a rehearsal (a dry run that measures memory), a path takes its scratch and does nothing
  /// else.
  [[nodiscard]] bool is_rehearsal() const { return scratch->is_rehearsal(); }
  [[nodiscard]] Favour favours(std::string_view path) const {
    return options.paths ? options.paths(path) : Favour::by_cost;
  }
  void mark_loaded() const {
    if (!is_rehearsal() && threads.progress != nullptr) {
      threads.progress->mark_loaded();
    }
  }
  void refuse_capture(std::string_view what) const {
    if (capturing) {
      refuse("the stream is being captured, but ", what, " cannot be part of a CUDA graph");
    }
  }
};

enum class Fit {
  cannot,
  can,   ///< The path can do the request, but a later row is quicker.
  pays,  ///< The path can do the request, and is quicker than the later rows.
};

inline Fit fit_if(bool can, bool pays = true) {
  return can ? (pays ? Fit::pays : Fit::can) : Fit::cannot;
}

inline Fit always(const Request& /*request*/, const Backend& /*backend*/) { return Fit::pays; }

/// Whether a path accepts any values of a transform's parameters, or only some, such as angles that
/// keep the grid axis-aligned.
enum class Suits { any_numbers, some_numbers };

/// A row of a back end's table. The request's arrays are in that back end's memory.
struct Path {
  std::string_view name;
  Fit (*fit)(const Request&, const Backend&);
  /// Does the work. Returns a detail to append to the name in `path()`, or an empty string.
  std::string_view (*run)(const Request&, const Queue&);
  /// The least that the items of a request must have in common.
  Likeness needs = Likeness::single;
  Suits suits = Suits::any_numbers;
  Purpose purpose = Purpose::sample;
};

/// The coefficients of an Interpolant, in a form that only their back end knows.
class Store {
 public:
  virtual ~Store() = default;

  /// The bytes of the sampler for users' kernels, once the coefficients are complete.
  [[nodiscard]] virtual std::vector<std::byte> sampler(const Queue& /*queue*/) {
    refuse(
        "a sampler is for CUDA kernels, but this Interpolant is on the cpu; set its device to "
        "cuda");
  }

  std::shared_ptr<Block> block;
};

class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual Device device() const = 0;
  [[nodiscard]] bool is_gpu() const { return device().kind == Device::Kind::cuda; }
  [[nodiscard]] Residence residence() const { return {is_gpu(), false, device().ordinal}; }

  /// In the order of preference.
  [[nodiscard]] virtual std::span<const Path* const> paths() const = 0;
  /// Makes an empty store in the queue's scratch. A request with `Purpose::load` must then fill it.
  [[nodiscard]] virtual std::unique_ptr<Store> make_store(const Request& request,
                                                          const Queue& queue) const = 0;

  /// Runs `work` with the device ready for this thread. The members below need that.
  virtual void enter(FunctionRef<void()> work) const { work(); }
  [[nodiscard]] virtual bool is_capturing(Stream /*stream*/) const { return false; }
  /// A stream for work that is not part of any call.
  [[nodiscard]] virtual Stream own_stream() const { return nullptr; }
  /// A new stream whose work starts after all that is on the queue's stream so far. Its destructor
  /// waits for that work to finish.
  [[nodiscard]] virtual std::shared_ptr<CUstream_st> branch(const Queue& /*queue*/) const {
    return {};
  }

  /// If `lent` is not null, the block wraps that memory instead of allocating any.
  [[nodiscard]] virtual std::shared_ptr<Block> allocate(std::size_t bytes, Lifetime lifetime,
                                                        const Queue& queue,
                                                        void* lent = nullptr) const = 0;
  /// The size of the device's memory. Asking costs nothing.
  [[nodiscard]] virtual std::size_t total_bytes() const = 0;
  /// How much device memory a job may take now. The query is too slow to make for small jobs.
  [[nodiscard]] virtual std::size_t spare_bytes() const = 0;

  /// Whether the array must be copied to this back end's memory before a path can use it.
  [[nodiscard]] virtual bool stages(const Array& /*array*/) const { return false; }
  /// These copy an array to and from `packed`, which is in this back end's memory and has the
  /// layout that `packed_like` gives. A host array may be freed once `fetch` returns, and is
  /// completely written once `deliver` returns.
  virtual void fetch(const Array& from, const Array& packed, const Queue& queue) const = 0;
  virtual void deliver(const Array& packed, const Array& to, const Queue& queue) const = 0;
};

/// Up to this many bytes are fetched from the host without allocating or waiting for the stream.
constexpr Index most_direct_bytes = Index{64} << 10;

namespace cpu {
const Backend& backend();
DeviceInfo describe();
/// Returns `start`, widened to include every finite element of the array.
Range range_of(const Array& array, Range start, const Threads& threads);
}  // namespace cpu

// These are also defined in a build without CUDA.
namespace cuda {
/// The reason why there is no usable GPU, or an empty string if there is one.
std::string why_absent();
std::vector<DeviceInfo> describe();
/// -1 is the calling thread's current device. Throws if there is no such device.
const Backend& backend(int ordinal);
void release_cached_memory();
}  // namespace cuda

}  // namespace texwarp::detail
