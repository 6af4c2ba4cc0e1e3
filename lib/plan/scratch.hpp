// All the memory that a job needs on its device is one block, from which paths take their arrays.
// To learn how large the block must be, the planner rehearses a path: it runs the same code with no
// block, so that allocations are only counted and no work is done.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>

#include "core/arrays.hpp"
#include "core/fail.hpp"
#include "plan/request.hpp"
#include "platform/function_ref.hpp"

namespace texwarp::detail {

struct Queue;

constexpr std::size_t block_alignment = 256;
/// The most parts (lanes) of a block that a GPU uses at once, each on a stream of its own.
constexpr int most_gpu_lanes = 3;

/// Whether a block serves one call on one stream, or many calls on any streams.
enum class Lifetime { call, lasting };

class Block {
 public:
  virtual ~Block() = default;

  /// Runs `work`. For a lasting block, orders the GPU work that it queues with the block's other
  /// uses.
  virtual void use(const Queue& /*queue*/, Access /*access*/, FunctionRef<void()> work) { work(); }
  /// Waits for pending writes, so that the block can be read by GPU work that it does not track,
  /// such as a user's kernel.
  virtual void lend() {}

  void* data = nullptr;
  std::size_t bytes = 0;
  Residence residence{};
};

/// A stack allocator over a block.
class Scratch {
 public:
  /// For a rehearsal. Its addresses are aligned as real ones are, and overlap no real array.
  explicit Scratch(const Residence& residence) : residence_(residence) {}
  Scratch(Block& block)
      : block_(&block),
        begin_(reinterpret_cast<std::uintptr_t>(block.data)),
        capacity_(block.bytes),
        residence_(block.residence) {}

  /// On destruction, frees all that was taken from the scratch since its construction.
  class Scope {
   public:
    explicit Scope(Scratch& scratch) : scratch_(scratch), top_(scratch.top_) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { scratch_.top_ = top_; }

   private:
    Scratch& scratch_;
    std::size_t top_;
  };

  /// Divides the free space into lanes of `bytes` each, and returns an allocator over lane
  /// `number`.
  [[nodiscard]] Scratch lane(int number, std::size_t bytes) const {
    Scratch part = *this;
    part.begin_ += aligned(std::exchange(part.top_, 0), block_alignment) +
                   number * aligned(bytes, block_alignment);
    part.capacity_ = bytes;
    part.lane_ += number;
    return part;
  }

  /// Takes `bytes` directly after the previous allocation, with no alignment.
  void* extend(std::size_t bytes) {
    if (bytes > capacity_ - std::min(top_, capacity_)) {
      fail(ErrorCode::out_of_memory, "the job needs more than its ", capacity_,
           " bytes of scratch");
    }
    const std::uintptr_t address = begin_ + top_;
    top_ += bytes;
    peak_ = std::max(peak_, top_);
    return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
  }
  template <class T = std::byte>
  T* take(std::size_t count) {
    // Small arrays are aligned only for vector loads. More would gain nothing, and would waste a
    // small budget.
    top_ = aligned(top_, count * sizeof(T) < 16 * block_alignment ? 16 : block_alignment);
    return static_cast<T*>(extend(count * sizeof(T)));
  }
  /// Allocates an array with the layout of `shape`, which must be dense.
  Array take(Array shape) {
    shape.data = take(bytes_of(shape));
    shape.residence = residence_;
    return shape;
  }
  /// Records a texture's size. It is allocated outside the block, but counts against the budget.
  void count_texture(std::size_t bytes) { texture_bytes_ = std::max(texture_bytes_, bytes); }

  [[nodiscard]] bool is_rehearsal() const { return block_ == nullptr; }
  [[nodiscard]] Block& block() const { return *block_; }
  [[nodiscard]] int lane() const { return lane_; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] std::size_t peak() const { return peak_; }
  [[nodiscard]] std::size_t texture_bytes() const { return texture_bytes_; }

  /// Whether the address is from a rehearsal.
  static bool is_imagined(const void* address) {
    return reinterpret_cast<std::uintptr_t>(address) / nowhere == 1;
  }
  static std::size_t aligned(std::size_t bytes, std::size_t alignment) {
    return (bytes + alignment - 1) & ~(alignment - 1);
  }

 private:
  static constexpr std::size_t nowhere = std::size_t{1} << 62U;

  Block* block_ = nullptr;
  std::uintptr_t begin_ = nowhere;
  std::size_t capacity_ = nowhere;
  Residence residence_;
  int lane_ = 0;
  std::size_t top_ = 0;
  std::size_t peak_ = 0;
  std::size_t texture_bytes_ = 0;
};

}  // namespace texwarp::detail
