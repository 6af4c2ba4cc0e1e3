#pragma once

#include <texwarp/math/config.hpp>

namespace texwarp::detail {

/// The bytes of a `State`, as a kernel argument. They are aligned to 4 whatever it holds, because
/// PyCUDA puts no padding before a struct.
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
