#include "host_faults/allocator.hpp"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <new>

namespace texwarp::test {
namespace {

using Count = std::atomic<std::int64_t>;
Count blocks{0};
Count bytes{0};
Count peak{0};
/// Allocations are numbered, and those in [first_failing, end_failing) fail.
Count next_number{0};
Count first_failing{0};
Count end_failing{0};

/// Precedes each block. What malloc says of a block's size depends on what it did before.
struct Label {
  void* start;
  std::int64_t size;
};

void* allocate(std::size_t size, std::align_val_t alignment) noexcept {
  const std::int64_t number = next_number++;
  const std::size_t offset = std::max(static_cast<std::size_t>(alignment), sizeof(Label));
  void* start = nullptr;
  if ((number >= first_failing && number < end_failing) ||
      posix_memalign(&start, offset, offset + size) != 0) {
    return nullptr;
  }
  void* memory = static_cast<std::byte*>(start) + offset;
  static_cast<Label*>(memory)[-1] = {start, static_cast<std::int64_t>(size)};
  ++blocks;
  const std::int64_t now = bytes += static_cast<std::int64_t>(size);
  for (std::int64_t before = peak; before < now && !peak.compare_exchange_weak(before, now);) {
  }
  return memory;
}

void* allocate_or_throw(std::size_t size, std::align_val_t alignment) {
  void* memory = allocate(size, alignment);
  return memory != nullptr ? memory : throw std::bad_alloc();
}

void release(void* memory) noexcept {
  if (memory != nullptr) {
    const Label label = static_cast<Label*>(memory)[-1];
    --blocks;
    bytes -= label.size;
    std::free(label.start);
  }
}

constexpr std::align_val_t plain{alignof(std::max_align_t)};

}  // namespace

Usage usage() { return {blocks, bytes, peak}; }

void reset_peak() { peak = bytes.load(); }

Shortage::Shortage(std::int64_t spared, std::int64_t failing) : first_(next_number + spared) {
  first_failing = first_;
  end_failing = first_ + failing;
}

Shortage::~Shortage() { end_failing = 0; }

bool Shortage::was_felt() const { return next_number > first_; }

}  // namespace texwarp::test

// The forms for arrays are written out too, because a sanitizer has its own.
namespace test = texwarp::test;
using Alignment = std::align_val_t;
using Quietly = const std::nothrow_t&;
// NOLINTBEGIN(readability-named-parameter, readability-inconsistent-declaration-parameter-name)
void* operator new(std::size_t n) { return test::allocate_or_throw(n, test::plain); }
void* operator new[](std::size_t n) { return test::allocate_or_throw(n, test::plain); }
void* operator new(std::size_t n, Alignment a) { return test::allocate_or_throw(n, a); }
void* operator new(std::size_t n, Quietly) noexcept { return test::allocate(n, test::plain); }
void* operator new(std::size_t n, Alignment a, Quietly) noexcept { return test::allocate(n, a); }
void operator delete(void* p) noexcept { test::release(p); }
void operator delete[](void* p) noexcept { test::release(p); }
void operator delete(void* p, std::size_t) noexcept { test::release(p); }
void operator delete[](void* p, std::size_t) noexcept { test::release(p); }
void operator delete(void* p, Alignment) noexcept { test::release(p); }
void operator delete(void* p, std::size_t, Alignment) noexcept { test::release(p); }
// NOLINTEND(readability-named-parameter, readability-inconsistent-declaration-parameter-name)
