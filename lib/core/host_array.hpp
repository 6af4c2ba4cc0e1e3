#pragma once

#include <texwarp/math/array.hpp>

#include "platform/host_memory.hpp"

namespace texwarp::detail::cpu {

/// Owns the memory of an array with no gaps. A vector's worth of zeros follows the last element,
/// so that a tap loop may load past it.
class HostArray {
 public:
  HostArray() = default;
  explicit HostArray(const Array& shape);

  [[nodiscard]] const Array& array() const { return array_; }
  /// Takes other strides for the same elements.
  void reshape(const Array& shape) {
    array_ = shape;
    array_.data = memory_.get();
  }

 private:
  HostMemory memory_;
  Array array_{};
};

/// Makes `to` a packed copy of `from`, in the memory that it has if that is not empty.
void copy_packed(const Array& from, HostArray& to, int threads);

}  // namespace texwarp::detail::cpu
