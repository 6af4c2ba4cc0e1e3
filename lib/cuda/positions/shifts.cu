// Interpolates a displacement field or a B-spline deformation onto the output's grid. A thread
// walks along a column. It interpolates each plane of the field where the column crosses it, and
// reuses the result for as long as its outputs need that plane.
#include "cuda/positions/walks.cuh"

namespace texwarp::detail::cuda {
namespace {

template <class Real, int Rank>
struct Shift {
  Real at[Rank];

  __device__ __forceinline__ void add(Real weight, const Shift& other) {
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      at[a] += weight * other.at[a];
    }
  }
};

template <class Real>
__device__ __forceinline__ void weigh_entries(Real t, Real (&weight)[2]) {
  weight[0] = 1 - t;
  weight[1] = t;
}

template <class Real>
__device__ __forceinline__ void weigh_entries(Real t, Real (&weight)[4]) {
  const Real u = 1 - t;
  weight[0] = u * u * u * Real{1.0 / 6};
  weight[1] = Real{2.0 / 3} - t * t * (1 - t * Real{0.5});
  weight[2] = Real{2.0 / 3} - u * u * (1 - u * Real{0.5});
  weight[3] = t * t * t * Real{1.0 / 6};
}

/// A sliding window of the field's `Taps` nearest planes, each interpolated where the column
/// crosses it.
template <class Real, int Rank, int Taps, class F>
class Window {
 public:
  using Vector = Shift<Real, Rank>;
  static constexpr int along = Rank - 1;

  __device__ __forceinline__ Vector at(const ShiftTask& task, const F* data,
                                       const Spot<Real, Rank>& spot) {
    const auto moved = static_cast<unsigned>(spot.cell[along] - cell_);
    if (const int fresh = task.aligned && moved < Taps ? static_cast<int>(moved) : Taps;
        fresh > 0) {
      take_in(task, data, spot, fresh);
    }
    cell_ = spot.cell[along];
    Real weight[Taps];
    weigh_entries(spot.fraction[along], weight);
    Vector sum{};
#pragma unroll
    for (int k = 0; k < Taps; ++k) {
      sum.add(weight[k], planes_[k]);
    }
    return sum;
  }

 private:
  __device__ __forceinline__ void take_in(const ShiftTask& task, const F* data,
                                          const Spot<Real, Rank>& spot, int fresh) {
    const Array& field = task.columns.field;
    const auto offset_of = [&](int a, int tap) {
      return clamp_to(spot.cell[a] - lead_of(Taps) + tap, 0, static_cast<int>(field.size[a]) - 1) *
             static_cast<int>(field.stride[a]);
    };
    Real weight[2][Taps];
    weigh_entries(spot.fraction[0], weight[0]);
    weigh_entries(spot.fraction[1], weight[1]);
#pragma unroll 1
    for (int k = Taps - fresh; k < Taps; ++k) {
      Vector plane{};
      float largest = 0;
#pragma unroll
      for (int j = 0; j < (Rank == 3 ? Taps : 1); ++j) {
        const int first = offset_of(along, k) + (Rank == 3 ? offset_of(1, j) : 0);
        Vector row{};
#pragma unroll
        for (int i = 0; i < Taps; ++i) {
#pragma unroll
          for (int a = 0; a < Rank; ++a) {
            const auto entry = static_cast<Real>(__ldg(
                data + (first + offset_of(0, i) + a * static_cast<int>(field.channel_stride))));
            row.at[a] += weight[0][i] * entry;
            largest = fmaxf(largest, fabsf(static_cast<float>(entry)));
          }
        }
        plane.add(Rank == 3 ? weight[1][j] : 1, row);
      }
      plane.at[0] = largest <= task.most_shift ? plane.at[0] : not_a_number<Real>();
#pragma unroll
      for (int older = 0; older < Taps; ++older) {
        planes_[older] = older + 1 < Taps ? planes_[(older + 1) % Taps] : plane;
      }
    }
  }

  Vector planes_[Taps] = {};
  int cell_ = -(1 << 30);
};

template <class Real, int Rank, int Taps, class F>
__global__ void __launch_bounds__(threads_a_block, sizeof(Real) == sizeof(float) ? 3 : 2)
    interpolate(const __grid_constant__ ShiftTask task,
                const __grid_constant__ Triple<Fixed<Real>> low,
                const __grid_constant__ Triple<Fixed<Real>> high, Origin origin) {
  const Columns& columns = task.columns;
  const Column<Rank> column(columns, origin);
  const ColumnMap& map = columns.each != nullptr ? columns.each[origin.item()] : columns.only;
  const auto* data = static_cast<const F*>(map.field);
  Real* to = static_cast<Real*>(task.shifts.data) + column.offset_in(task.shifts, columns.first) +
             Index{origin.item()} * Rank * task.shifts.channel_stride;
  Shift<Real, Rank> turn[Rank];
#pragma unroll
  for (int i = 0; i < Rank * Rank; ++i) {
    const int a = i % Rank;
    turn[i / Rank].at[a] = is_same<Real, float>
                               ? map.rounded[a][i / Rank]
                               : static_cast<Real>(map.turn[a][i / Rank] * (1 / fixed_one));
  }
  AffineWalk<Real, Rank> walk(map, column);
  Window<Real, Rank, Taps, F> window;
#pragma unroll 1
  for (int left = column.count; left > 0; --left, to += task.shifts.stride[Rank - 1]) {
    bool reached = true;
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      reached &= (walk.coming(a) >= low[a]) & (walk.coming(a) < high[a]);
    }
    Spot<Real, Rank> spot[1];
    walk.next(spot, left);
    Shift<Real, Rank> turned{};
    if (reached) {
      const Shift<Real, Rank> shift = window.at(task, data, spot[0]);
#pragma unroll
      for (int c = 0; c < Rank; ++c) {
        turned.add(shift.at[c], turn[c]);
      }
    }
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      to[a * task.shifts.channel_stride] = turned.at[a];
    }
  }
}

template <class Real, class F>
void run(const ShiftTask& task, Index items, const Queue& queue) {
  Triple<Fixed<Real>> low{};
  Triple<Fixed<Real>> high{};
  for (int a = 0; a < max_rank; ++a) {
    low[a] = static_cast<Fixed<Real>>(task.reach[a].low);
    high[a] = static_cast<Fixed<Real>>(task.reach[a].high);
  }
  with_constant<2, 3>(static_cast<int>(task.columns.field.channels), [&](auto rank) {
    with_constant<2, 4>(task.taps, [&](auto taps) {
      cover_columns(interpolate<Real, decltype(rank)::value, decltype(taps)::value, F>,
                    task.columns, rank, items, queue, task, low, high);
    });
  });
}

}  // namespace

void interpolate_shifts(const ShiftTask& task, Index items, const Queue& queue) {
  const bool from_floats = task.columns.field.type == ElementType::float32;
  if (task.shifts.type == ElementType::float32) {
    (from_floats ? run<float, float> : run<float, double>)(task, items, queue);
  } else {
    (from_floats ? run<double, float> : run<double, double>)(task, items, queue);
  }
}

}  // namespace texwarp::detail::cuda
