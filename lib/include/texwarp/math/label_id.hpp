#pragma once

#include <texwarp/math/array.hpp>

namespace texwarp::detail {

/// Given the squared distances of two samples, says whether the one with the higher index is the
/// nearer. A tie counts as yes, which matches the kernel `nearest`.
TEXWARP_INLINE bool later_is_nearer(double earlier, double later) {
  // Moving the position by d changes the difference of two neighbours' squared distances by 2 d.
  return later <= earlier + 2 * tie_tolerance;
}

/// A sample's value as a label id. Ids compare as their values do, except that NaN is one more id,
/// which sorts after all others.
template <class E>
struct LabelId {
  E value;
  /// Set for a fill value that E cannot hold, which is then an id of its own.
  bool foreign;

  [[nodiscard]] TEXWARP_INLINE bool precedes(const LabelId& other, double fill) const {
    if constexpr (Element<E>::is_integer) {
      if (!foreign && !other.foreign) {
        return value < other.value;
      }
    }
    const double a = foreign ? fill : convert<double>(value);
    const double b = other.foreign ? fill : convert<double>(other.value);
    return a < b || (is_nan(b) && !is_nan(a));
  }
  [[nodiscard]] TEXWARP_INLINE bool equals(const LabelId& other, double fill) const {
    return !precedes(other, fill) && !other.precedes(*this, fill);
  }
};

}  // namespace texwarp::detail
