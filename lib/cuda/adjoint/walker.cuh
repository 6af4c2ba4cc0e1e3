// Computes the positions and cells of one thread's walk; see walk.hpp.
#pragma once

#include "cuda/adjoint/walk.hpp"
#include "cuda/positions/walks.cuh"

namespace texwarp::detail::cuda {

__device__ __forceinline__ int thread_in_block() {
  return static_cast<int>((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x);
}

/// A vector for each output of a walk.
template <class T>
struct AlongWalk {
  T at[longest_walk][max_rank];
};
using Shifts = AlongWalk<float>;
using Positions = AlongWalk<double>;

__device__ __forceinline__ float cubic_bspline(float distance) {
  const float far = fmaxf(2 - fabsf(distance), 0);
  const float near = fmaxf(1 - fabsf(distance), 0);
  return far * far * far * (1.0F / 6) - near * near * near * (2.0F / 3);
}

/// Evaluates the B-spline deformation at each output of the walk that starts at `first`. The
/// outputs differ only along the last axis, so they share the sums over the other axes.
template <int Rank>
__device__ __forceinline__ Shifts find_shifts(const WalkMap& map, const Array& control,
                                              const int (&first)[max_rank]) {
  constexpr int along = Rank - 1;
  const auto reaches = [&](int a, double knot) {
    return inside_of(control.size[a] - 2, Outside::fill_centres).holds(knot - 1);
  };
  int cell[Rank];
  float fraction[Rank];
  bool is_reached = true;
#pragma unroll
  for (int a = 0; a < Rank; ++a) {
    const double knot = map.knots[a][0] * first[a] + map.knots[a][1];
    cell[a] =
        static_cast<int>(clamp_to(floor_of(knot), 1.0, static_cast<double>(control.size[a] - 3)));
    fraction[a] = static_cast<float>(knot - cell[a]);
    is_reached = is_reached && (a == along || reaches(a, knot));
  }
  const auto step = static_cast<float>(map.knots[along][0]);
  const int planes =
      min(static_cast<int>(control.size[along]) - cell[along],
          static_cast<int>(fmaxf(fraction[along] + (longest_walk - 1) * step, 0)) + 3);
  float across[4];
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    across[i] = cubic_bspline(fraction[0] + 1 - i);
  }
  Shifts sums{};
#pragma unroll 1
  for (int k = -1; is_reached && k < planes; ++k) {
    float plane[Rank] = {};
#pragma unroll 1
    for (int j = 0; j < (Rank == 3 ? 4 : 1); ++j) {
      const float* row = map.control + (cell[0] - 1) * control.stride[0] +
                         (cell[along] + k) * control.stride[along] +
                         (Rank == 3 ? (cell[1] - 1 + j) * control.stride[1] : 0);
      const float down = Rank == 3 ? cubic_bspline(fraction[1] + 1 - j) : 1;
#pragma unroll
      for (int n = 0; n < 4 * Rank; ++n) {
        plane[n % Rank] +=
            down * across[n / Rank] *
            __ldg(row + n / Rank * control.stride[0] + n % Rank * control.channel_stride);
      }
    }
#pragma unroll
    for (int l = 0; l < longest_walk; ++l) {
      // A non-finite control point must not affect outputs at which its weight is zero.
      const float weight = cubic_bspline(fraction[along] + l * step - k);
#pragma unroll
      for (int c = 0; c < Rank; ++c) {
        sums.at[l][c] += weight > 0 ? weight * plane[c] : 0;
      }
    }
  }
#pragma unroll
  for (int l = 0; l < longest_walk; ++l) {
    const bool is_in =
        reaches(along, map.knots[along][0] * (first[along] + l) + map.knots[along][1]);
#pragma unroll
    for (int c = 0; c < Rank; ++c) {
      sums.at[l][c] = is_in ? sums.at[l][c] : 0;
    }
  }
  return sums;
}

/// Whether the position is so near an edge or a tie of `nearest` that a deformation computed in
/// float cannot tell on which side it lies.
template <int Rank>
__device__ __forceinline__ bool is_near_a_decision(const SplineTask<float>& task, const double* p) {
  constexpr double margin = 1e-4;
  bool is_near = false;
#pragma unroll
  for (int a = 0; a < Rank; ++a) {
    const Interval& inside = task.domain.inside[a];
    is_near = is_near || abs_of(p[a] - inside.low) < margin ||
              abs_of(p[a] - inside.high) < margin ||
              (task.kernel[a].is_nearest() && abs_of(p[a] - floor_of(p[a]) - 0.5) < margin);
  }
  return is_near;
}

/// Adds `map.turn * shift` to `p`.
template <int Rank>
__device__ __forceinline__ void move_by(const WalkMap& map, const float* shift, double* p) {
#pragma unroll
  for (int a = 0; a < Rank; ++a) {
#pragma unroll
    for (int c = 0; c < Rank; ++c) {
      p[a] += map.turn.m[a][c] * shift[c];
    }
  }
}

/// Adds the deformation to the `positions` of a walk. Returns a bit for each that must be computed
/// again in double.
template <int Rank>
__device__ __noinline__ unsigned deform(const WalkMap& map, const Array& control,
                                        const SplineTask<float>& task, int x, int y, int z,
                                        Positions& positions) {
  const Shifts shifts = find_shifts<Rank>(map, control, {x, y, z});
  unsigned doubtful = 0;
#pragma unroll
  for (int l = 0; l < longest_walk; ++l) {
    move_by<Rank>(map, shifts.at[l], positions.at[l]);
    doubtful |= is_near_a_decision<Rank>(task, positions.at[l]) ? 1U << l : 0;
  }
  return doubtful;
}

/// Where the taps of an output start on the lattice, and the fractions for their weights.
template <int Rank>
struct WalkCell {
  int first[Rank];
  float fraction[Rank];
};

/// `far` means that the position is to be sampled, but is too large for the fixed point.
enum class Found { cell, outside, far };

/// Gives the positions of a walk in turn. A call in a kernel's main loop would move the loop's
/// variables out of registers, so the positions that need one are all computed at the start.
template <int Rank>
class Walker {
 public:
  static constexpr int along = Rank - 1;

  /// All threads of the block must call this, because it synchronises them. `ready` is per-thread
  /// storage.
  __device__ __forceinline__ Walker(const Walk& walk, const SplineTask<float>& task,
                                    const Origin& origin, int item, Positions& ready)
      : walk_(walk), task_(task), map_(share_map(walk, item)), ready_(ready) {
    const unsigned place[] = {blockIdx.x * blockDim.x + threadIdx.x,
                              blockIdx.y * blockDim.y + threadIdx.y,
                              origin.block_z() * blockDim.z + threadIdx.z};
    bool exists = true;
#pragma unroll
    for (int a = 0; a < max_rank; ++a) {
      first_[a] = static_cast<int>(origin[a] + place[a] * (a == along ? walk.length : 1));
      exists = exists && first_[a] < static_cast<int>(task.writer.array.size[a]);
    }
    count = exists
                ? min(walk.length, static_cast<int>(task.writer.array.size[along]) - first_[along])
                : 0;
    if (exists && !walk.is_inline) {
      prepare(item, ready);
    }
    // Every walk does this after the calls, so that no value has to outlive them.
    start();
  }

  [[nodiscard]] __device__ __forceinline__ Triple<Index> output(int l) const {
    return {{first_[0], first_[1] + (along == 1 ? l : 0), Rank == 3 ? first_[2] + l : 0}};
  }

  /// The offset of the walk's first output.
  [[nodiscard]] __device__ __forceinline__ Index offset_in(const Array& array) const {
    Index offset = 0;
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      offset += static_cast<unsigned>(first_[a]) * array.stride[a];
    }
    return offset;
  }

  /// The position of output `l`. Call it for each output in turn.
  __device__ __forceinline__ Triple<double> next(int l) {
    Triple<double> p{};
    if (walk_.is_inline) {
      step(l, p.at);
    } else {
#pragma unroll
      for (int a = 0; a < Rank; ++a) {
        p[a] = ready_.at[l][a];
      }
    }
    return p;
  }

  __device__ __forceinline__ Found split(const Triple<double>& p, WalkCell<Rank>& cell) const {
    constexpr unsigned most = 1U << (62 - fraction_bits);
    unsigned reach = 0;
    bool is_inside = true;
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      cuda::split(__double2ll_rd(p[a] * fixed_one + walk_.to_first_tap[a]), cell.first[a],
                  cell.fraction[a]);
      reach |= cell.first[a] + most;
      is_inside &= (p[a] >= task_.domain.inside[a].low) & (p[a] < task_.domain.inside[a].high);
    }
    return is_inside ? (reach < 2 * most ? Found::cell : Found::far) : Found::outside;
  }

  /// The number of outputs in this thread's walk.
  int count;

 private:
  static __device__ __forceinline__ const WalkMap& share_map(const Walk& walk, int item) {
    alignas(16) __shared__ WalkMap shared;
    const unsigned thread = thread_in_block();
    constexpr unsigned entries = 4 * max_rank;
    if (thread < sizeof(WalkMap) / sizeof(double)) {
      const WalkMap* own = walk.each != nullptr ? walk.each + item : &walk.only;
      // Each thread copies one 8-byte word of the map. The first words are the entries of
      // `position` and `turn`, which are multiplied by the device matrix if there is one.
      long long word = reinterpret_cast<const long long*>(own)[thread];
      if (walk.matrix.data != nullptr && thread < 2 * entries && thread % entries / 4 < Rank) {
        Array matrix = walk.matrix;
        matrix.data = const_cast<void*>(own->matrix);
        const AffineMap& first = thread < entries ? own->position : own->turn;
        const int row = thread % entries / 4;
        const int column = thread % 4;
        double sum = column == max_rank ? held_entry(matrix, row, max_rank) : 0;
        for (int c = 0; c < Rank; ++c) {
          sum += held_entry(matrix, row, c) * first.m[c][column];
        }
        word = __double_as_longlong(sum);
      }
      reinterpret_cast<long long*>(&shared)[thread] = word;
    }
    __syncthreads();
    return shared;
  }

  __device__ __forceinline__ void start() {
    field_ = map_.field + offset_in(walk_.field);
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      coming_[a] = 0;
      start_[a] = map_.position.m[a][max_rank];
#pragma unroll
      for (int c = 0; c < Rank; ++c) {
        start_[a] += map_.position.m[a][c] * first_[c];
      }
    }
    fetch(0);
  }

  __device__ __forceinline__ void fetch(int l) {
    if (l < count && walk_.field.data != nullptr) {
#pragma unroll
      for (int c = 0; c < Rank; ++c) {
        coming_[c] = __ldg(field_ + c * walk_.field.channel_stride);
      }
    }
    field_ += walk_.field.stride[along];
  }

  /// Sets `p` to the position of output `l`, without the deformation.
  __device__ __forceinline__ void step(int l, double* p) {
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      p[a] = start_[a] + map_.position.m[a][along] * l;
    }
    move_by<Rank>(map_, coming_, p);
    // The next entry is loaded early, so that this output's taps hide the latency.
    fetch(l + 1);
  }

  __device__ __forceinline__ void prepare(int item, Positions& ready) {
    unsigned general = (1U << count) - 1;
    if (walk_.control.data != nullptr) {
      start();
#pragma unroll
      for (int l = 0; l < longest_walk; ++l) {
        step(l, ready.at[l]);
      }
      general &= deform<Rank>(map_, walk_.control, task_, first_[0], first_[1], first_[2], ready);
    }
    for (; general != 0; general &= general - 1) {
      const int l = __ffs(static_cast<int>(general)) - 1;
      const Triple<double> p = task_.position(output(l), item);
#pragma unroll
      for (int a = 0; a < Rank; ++a) {
        ready.at[l][a] = p[a];
      }
    }
  }

  const Walk& walk_;
  const SplineTask<float>& task_;
  const WalkMap& map_;
  const Positions& ready_;
  int first_[max_rank];
  /// The first output's position, without the field and the deformation.
  double start_[Rank];
  /// The field's entry for the coming output, and the address of the one after it.
  float coming_[Rank];
  const float* field_;
};

/// `Axis::stored_at`, in 32 bits. Its 64-bit remainder would be a call.
__device__ __forceinline__ int entry_of(const Axis& axis, int lattice) {
  const auto first = static_cast<int>(axis.first);
  const int held = clamp_to(lattice - first, 0, static_cast<int>(axis.count) - 1);
  if (held == lattice - first || !is_periodic(axis.boundary)) {
    return held;
  }
  const auto cycle = static_cast<int>(axis.period());
  int i = lattice < -cycle || lattice >= cycle ? lattice % cycle : lattice;
  i += i < 0 ? cycle : 0;
  const int between = axis.boundary == Boundary::reflect ? 1 : 0;
  return (i < static_cast<int>(axis.size) ? i : cycle - i - between) - first;
}

/// Calls `visit(rank, width)` with both as constants.
template <class Visit>
void with_walk_shape(const Spec& spec, const Visit& visit) {
  with_constant<2, 3>(spec.domain.rank, [&](auto rank) {
    with_constant<2, 4, 6>(spec.width, [&](auto width) { visit(rank, width); });
  });
}

}  // namespace texwarp::detail::cuda
