#pragma once

#include <texwarp/math/array.hpp>

#include "platform/host_memory.hpp"
#include "platform/progress.hpp"

namespace texwarp::detail {

/// Owns the memory of an array with no gaps.
class HostArray {
 public:
  HostArray() = default;
  explicit HostArray(const Array& shape);

  [[nodiscard]] const Array& array() const { return array_; }

 private:
  cpu::HostMemory memory_;
  Array array_{};
};

/// The arrays must have the same type, the same shape, and the same order of axes in memory.
void copy_on_host(const Array& from, const Array& to, const Threads& threads);

}  // namespace texwarp::detail
