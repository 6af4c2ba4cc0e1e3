// Reads and writes the elements of a view in host memory, whatever their type.
#pragma once

#include <array>
#include <limits>
#include <texwarp/image_view.hpp>
#include <texwarp/options.hpp>

namespace texwarp::reference {

/// Holds every value of every element type.
using Exact = long double;
static_assert(std::numeric_limits<Exact>::digits >= 64);

using Cell = std::array<Index, max_rank>;

inline Vector centre_of(const Cell& cell) {
  return {static_cast<double>(cell[0]), static_cast<double>(cell[1]), static_cast<double>(cell[2])};
}

/// Calls `visit(cell)` for each cell, x fastest.
template <class Visit>
void for_each_cell(const Size& size, Visit visit) {
  for (Index z = 0; z < size[2]; ++z) {
    for (Index y = 0; y < size[1]; ++y) {
      for (Index x = 0; x < size[0]; ++x) {
        visit(Cell{x, y, z});
      }
    }
  }
}

struct Interval {
  Exact low = std::numeric_limits<Exact>::infinity();
  Exact high = -std::numeric_limits<Exact>::infinity();

  /// Ignores a value that is not finite.
  void include(Exact value);
};

bool is_integer(ElementType type);
Index bytes_of(ElementType type);
/// The finite values of `type`.
Interval limits_of(ElementType type);

/// The value of `type` that an output holds for `value`. It never decreases as `value` grows.
Exact convert(Exact value, ElementType type, Rounding rounding = Rounding::nearest);

void* address_of(const ImageView& view, const Cell& cell, Index channel);
Exact read(const ImageView& view, const Cell& cell, Index channel = 0);
/// Stores `convert(value, view.type)`.
void write(const ImageView& view, const Cell& cell, Index channel, Exact value);

/// Of the finite samples of all channels.
Interval interval_of(const ImageView& view);
/// What tolerances are shares of: the larger of max - min and the largest magnitude.
double range_of(const ImageView& view, const PerChannel& fill = {});

}  // namespace texwarp::reference
