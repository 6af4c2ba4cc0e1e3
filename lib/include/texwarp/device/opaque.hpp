#pragma once

#include <texwarp/math/config.hpp>

namespace texwarp::detail {

/// Holds the bytes of a `State`, to pass as an argument of a CUDA kernel. Its alignment is always
/// 4, because PyCUDA puts no padding before a struct argument.
template <class State>
struct Opaque {
  static_assert(sizeof(State) % sizeof(unsigned) == 0);
  unsigned words[sizeof(State) / sizeof(unsigned)];

  [[nodiscard]] TEXWARP_INLINE static Opaque of(const State& state) {
    return __builtin_bit_cast(Opaque, state);
  }
  /// The copy is optimised away.
  [[nodiscard]] TEXWARP_INLINE State get() const { return __builtin_bit_cast(State, *this); }
};

}  // namespace texwarp::detail
