// Walks generate the positions of a thread's column of outputs, one after another, for any sampler.
// column_plan.hpp describes the scheme.
#pragma once

#include "cuda/positions/column_plan.hpp"
#include "cuda/runtime/launch.cuh"

namespace texwarp::detail::cuda {

/// A position, split into an integer cell and a fraction on each axis.
template <class Real, int Rank>
struct Spot {
  int cell[Rank];
  Real fraction[Rank];
  /// The error bound, in samples. A position further than this from a tie or an edge is on the same
  /// side of it as in double.
  float margin;
  /// If false, the position is unreliable and must be computed in double.
  bool known;
};

/// The outputs of this thread.
template <int Rank>
struct Column {
  static constexpr int along = Rank - 1;
  /// The index of the first output. Its z is 0 in 2-D.
  int at[max_rank];
  /// The number of outputs; 0 or less for a thread past the end.
  int count;

  __device__ __forceinline__ Column(const Columns& columns, const Origin& origin) {
    const unsigned own[] = {blockIdx.x * blockDim.x + threadIdx.x,
                            blockIdx.y * blockDim.y + threadIdx.y, origin.block_z()};
    bool within = true;
#pragma unroll
    for (int a = 0; a < max_rank; ++a) {
      const auto first = static_cast<int>(origin[a]);
      const auto number = static_cast<int>(own[a]);
      at[a] =
          a > along ? 0 : first + (a == along ? columns.first + number * columns.length : number);
      within &= a >= along || at[a] < columns.end[a];
    }
    count = within ? min(columns.end[along] - at[along], columns.length) : 0;
  }

  /// The offset of the first output, in an array that starts at index `first` along the columns.
  [[nodiscard]] __device__ __forceinline__ Index offset_in(const Array& array, int first) const {
    Index offset = 0;
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      offset += static_cast<unsigned>(at[a] - (a == along ? first : 0)) * array.stride[a];
    }
    return offset;
  }

  /// The affine part of the first output's position on axis `a`, scaled by `fixed_one`.
  [[nodiscard]] __device__ __forceinline__ double position(const ColumnMap& map, int a) const {
    double sum = map.position.m[a][max_rank];
#pragma unroll
    for (int c = 0; c < Rank; ++c) {
      sum += map.position.m[a][c] * at[c];
    }
    return sum;
  }
};

/// Launches `kernel(arguments..., origin)` with a thread for each column.
template <class Kernel, class... Arguments>
void cover_columns(Kernel kernel, const Columns& columns, int rank, Index items, const Queue& queue,
                   const Arguments&... arguments) {
  Triple<Index> size{{columns.end[0], columns.end[1], columns.end[2]}};
  Triple<int> outputs = columns.threads;
  size[rank - 1] -= columns.first;
  outputs[rank - 1] *= columns.length;
  cover(kernel, size, items, {outputs, dim3(columns.threads[0], columns.threads[1])}, queue,
        arguments...);
}

/// Splits a fixed-point position. The fraction is rounded down, so that rounding cannot move it
/// across 0.5.
__device__ __forceinline__ void split(long long x, int& cell, float& fraction) {
  cell = static_cast<int>(x >> fraction_bits);
  fraction = __uint_as_float((static_cast<unsigned>(x >> (fraction_bits - 23)) & 0x7fffffU) |
                             0x3f800000U) -
             1;
}

/// The same for a position that is scaled by `fixed_one` but held in a double.
__device__ __forceinline__ void split(double x, int& cell, double& fraction) {
  const double whole = floor(x * (1 / fixed_one));
  cell = static_cast<int>(whole);
  fraction = x * (1 / fixed_one) - whole;
}

/// The type in which a walk holds positions that are scaled by `fixed_one`.
template <class Real>
using Fixed = std::conditional_t<is_same<Real, float>, long long, double>;

/// Positions under an affine transform. Their error is below 1e-10 samples.
template <class Real, int Rank>
class AffineWalk {
 public:
  __device__ __forceinline__ AffineWalk(const ColumnMap& map, const Column<Rank>& column) {
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      at_[a] = static_cast<Fixed<Real>>(column.position(map, a));
      step_[a] = is_same<Real, float> ? static_cast<Fixed<Real>>(map.step[a])
                                      : static_cast<Fixed<Real>>(map.position.m[a][Rank - 1]);
    }
  }

  [[nodiscard]] __device__ __forceinline__ Fixed<Real> coming(int a) const { return at_[a]; }

  template <int Count>
  __device__ __forceinline__ void next(Spot<Real, Rank> (&spots)[Count], int /*left*/) {
#pragma unroll
    for (Spot<Real, Rank>& spot : spots) {
      spot = {.margin = 0, .known = true};
#pragma unroll
      for (int a = 0; a < Rank; ++a) {
        split(at_[a], spot.cell[a], spot.fraction[a]);
        at_[a] += step_[a];
      }
    }
  }

 private:
  Fixed<Real> at_[Rank];
  Fixed<Real> step_[Rank];
};

/// Positions through a field with entries of type `F`, `Count` outputs at a time. The column's
/// first entry, rounded to an integer, is added to the start position, so that only small offsets
/// are ever rounded to float.
template <class Real, int Rank, class F, int Count>
class FieldWalk {
 public:
  __device__ __forceinline__ FieldWalk(const ColumnPlan& plan, const ColumnMap& map,
                                       const Column<Rank>& column)
      : plan_(plan),
        map_(map),
        entry_(static_cast<const F*>(map.field) +
               column.offset_in(plan.columns.field, plan.columns.first)) {
    fetch(column.count);
    double start[Rank];
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      const auto first = static_cast<float>(coming_[0][a]);
      reference_[a] = fabsf(first) < plan.most_reference ? rintf(first) : 0;
      start[a] = column.position(map, a);
    }
#pragma unroll
    for (int a = 0; a < Rank && plan.turns > 0; ++a) {
#pragma unroll
      for (int c = 0; c < Rank; ++c) {
        start[a] += map.turn[a][c] * reference_[c];
      }
    }
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      split(static_cast<Fixed<Real>>(start[a]), base_[a], start_[a]);
      base_[a] += (plan.turns == 0 ? static_cast<int>(reference_[a]) : 0) - rounder_bits;
      step_[a] = is_float ? map.rounded[a][max_rank]
                          : static_cast<Real>(map.position.m[a][Rank - 1] * (1 / fixed_one));
    }
  }

  /// `left` is the number of outputs that remain, including these.
  __device__ __forceinline__ void next(Spot<Real, Rank> (&spots)[Count], int left) {
    Real shift[Count][Rank];
#pragma unroll
    for (int g = 0; g < Count; ++g) {
#pragma unroll
      for (int a = 0; a < Rank; ++a) {
        shift[g][a] =
            static_cast<Real>(coming_[g][a] - static_cast<decltype(F{} + Real{})>(reference_[a]));
      }
    }
    // Load the next entries early, so that summing the current taps hides the latency.
    fetch(left - Count);
#pragma unroll
    for (int g = 0; g < Count; ++g, done_ += 1) {
      spots[g] = spot_of(shift[g]);
    }
  }

 private:
  static constexpr bool is_float = is_same<Real, float>;
  /// Conversions to integer are slow. Adding this, rounding down, leaves a float's floor in the low
  /// bits of the sum.
  static constexpr float rounder = 0x1.8p23F;
  static constexpr int rounder_bits = is_float ? 0x4B400000 : 0;

  __device__ __forceinline__ void fetch(int left) {
    const Array& field = plan_.columns.field;
#pragma unroll
    for (int g = 0; g < Count; ++g, entry_ += field.stride[Rank - 1]) {
#pragma unroll
      for (int a = 0; a < Rank; ++a) {
        if (g < left) {
          coming_[g][a] = __ldg(entry_ + a * field.channel_stride);
        }
      }
    }
  }

  [[nodiscard]] __device__ __forceinline__ Spot<Real, Rank> spot_of(Real (&shift)[Rank]) const {
    Real size = abs_of(shift[0]);
#pragma unroll
    for (int a = 1; a < Rank; ++a) {
      size += abs_of(shift[a]);
    }
    Spot<Real, Rank> spot;
    spot.margin = static_cast<float>(size) * plan_.margin_a_shift + plan_.least_margin;
    spot.known = spot.margin <= plan_.most_margin;
    // A loop of 0 or 1 iterations compiles to a real branch. With an `if`, the instructions would
    // be issued for every output even when they have no effect.
#pragma unroll 1
    for (int i = 0; i < plan_.turns; ++i) {
      turn(shift);
    }
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      const Real offset = (start_[a] + done_ * step_[a]) + shift[a];
      if constexpr (is_float) {
        const float whole = __fadd_rd(offset, rounder);
        spot.cell[a] = static_cast<int>(__float_as_uint(whole) + base_[a]);
        spot.fraction[a] = offset - (whole - rounder);
      } else {
        spot.cell[a] = static_cast<int>(static_cast<unsigned>(__double2int_rd(offset)) + base_[a]);
        spot.fraction[a] = offset - floor(offset);
      }
    }
    return spot;
  }

  __device__ __forceinline__ void turn(Real (&shift)[Rank]) const {
    Real turned[Rank] = {};
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      const float4 loaded = *reinterpret_cast<const float4*>(map_.rounded[a]);
      const float row[] = {loaded.x, loaded.y, loaded.z};
#pragma unroll
      for (int c = 0; c < Rank; ++c) {
        turned[a] +=
            (is_float ? row[c] : static_cast<Real>(map_.turn[a][c] * (1 / fixed_one))) * shift[c];
      }
    }
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      shift[a] = turned[a];
    }
  }

  const ColumnPlan& plan_;
  const ColumnMap& map_;
  const F* entry_;
  F coming_[Count][Rank] = {};
  float reference_[Rank];
  int base_[Rank];
  Real start_[Rank];
  Real step_[Rank];
  Real done_ = 0;
};

}  // namespace texwarp::detail::cuda
