// Computes the positions and cells of one thread's walk; see walk.hpp.
#pragma once

#include "cuda/adjoint/walk.hpp"
#include "cuda/runtime/launch.cuh"

namespace texwarp::detail::cuda {

/// The deformation at each output of a walk.
struct Shifts {
  float at[longest_walk][max_rank];
};

__device__ __forceinline__ float cubic_bspline(float distance) {
  const float far = fmaxf(2 - fabsf(distance), 0);
  const float near = fmaxf(1 - fabsf(distance), 0);
  return far * far * far * (1.0F / 6) - near * near * near * (2.0F / 3);
}

/// Evaluates the B-spline deformation at each output of the walk that starts at (x, y, z). The
/// outputs differ only along the last axis, so they share the sums over the other axes.
template <int Rank>
__device__ __noinline__ void find_shifts(const WalkMap& map, const Array& control, int x, int y,
                                         int z, Shifts& shifts) {
  constexpr int along = Rank - 1;
  const int first[] = {x, y, z};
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
      shifts.at[l][c] = is_in ? sums.at[l][c] : 0;
    }
  }
}

/// Where the taps of an output start on the lattice, and the fractions for their weights.
template <int Rank>
struct WalkCell {
  int first[Rank];
  float fraction[Rank];
};

/// `far` means that the position is to be sampled, but is too large for 32-bit cell indices.
enum class Found { cell, outside, far };

template <int Rank>
class Walker {
 public:
  static constexpr int along = Rank - 1;

  /// All threads of the block must call this, because it synchronises them. `shifts` is per-thread
  /// storage.
  __device__ __forceinline__ Walker(const Walk& walk, const SplineTask<float>& task,
                                    const Origin& origin, int item, Shifts& shifts)
      : walk_(walk), task_(task), item_(item), map_(share_map(walk, item)), shifts_(shifts) {
    const unsigned place[] = {blockIdx.x * blockDim.x + threadIdx.x,
                              blockIdx.y * blockDim.y + threadIdx.y,
                              origin.block_z() * blockDim.z + threadIdx.z};
    bool exists = true;
#pragma unroll
    for (int a = 0; a < max_rank; ++a) {
      first_[a] = static_cast<int>(origin[a] + place[a] * (a == along ? walk.length : 1));
      exists = exists && first_[a] < task.writer.array.size[a];
    }
    count = exists
                ? min(walk.length, static_cast<int>(task.writer.array.size[along]) - first_[along])
                : 0;
    if (exists && walk.is_direct && walk.control.data != nullptr) {
      find_shifts<Rank>(map_, walk.control, first_[0], first_[1], first_[2], shifts);
    }
  }

  [[nodiscard]] __device__ __forceinline__ Triple<Index> output(int l) const {
    return {{first_[0], first_[1] + (along == 1 ? l : 0), Rank == 3 ? first_[2] + l : 0}};
  }

  [[nodiscard]] __device__ __forceinline__ Triple<double> position(int l) const {
    if (!walk_.is_direct) {
      return task_.position(output(l), item_);
    }
    const bool deforms = walk_.control.data != nullptr;
    const float* entry = map_.field + walk_.field.offset(output(l));
    double index[Rank];
    double shift[Rank];
#pragma unroll
    for (int c = 0; c < Rank; ++c) {
      index[c] = first_[c] + (c == along ? l : 0);
      shift[c] = walk_.field.data != nullptr ? __ldg(entry + c * walk_.field.channel_stride) : 0;
      if (deforms) {
        shift[c] += shifts_.at[l][c];
      }
    }
    Triple<double> p{};
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      p[a] = map_.position.m[a][max_rank];
#pragma unroll
      for (int c = 0; c < Rank; ++c) {
        p[a] += map_.position.m[a][c] * index[c];
        p[a] += map_.turn.m[a][c] * shift[c];
      }
    }
    return deforms && is_near_a_decision(p) ? task_.position(output(l), item_) : p;
  }

  template <int Width>
  __device__ __forceinline__ Found split(const Triple<double>& p, WalkCell<Rank>& cell) const {
    bool is_near = true;
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      const double x = p[a] + task_.kernel[a].shift;
      cell.first[a] = __double2int_rd(x + tie_tolerance);
      const auto fraction = static_cast<float>(x - cell.first[a]);
      cell.fraction[a] = fraction > static_cast<float>(tie_tolerance) ? fraction : 0;
      is_near = is_near && cell.first[a] > -(1 << 29) && cell.first[a] < 1 << 29;
      cell.first[a] = is_near ? cell.first[a] - lead_of(Width) : 0;
    }
    return task_.domain.holds<Rank>(p) ? (is_near ? Found::cell : Found::far) : Found::outside;
  }

  /// The number of outputs in this thread's walk.
  int count;

 private:
  static __device__ __forceinline__ const WalkMap& share_map(const Walk& walk, int item) {
    __shared__ WalkMap shared;
    const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    constexpr unsigned entries = 4 * max_rank;
    if (walk.is_direct && thread < sizeof(WalkMap) / sizeof(double)) {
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

  /// Whether the position is so near an edge or a tie of `nearest` that a deformation computed in
  /// float cannot tell on which side it lies.
  [[nodiscard]] __device__ __forceinline__ bool is_near_a_decision(const Triple<double>& p) const {
    constexpr double margin = 1e-4;
    bool is_near = false;
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      const Interval& inside = task_.domain.inside[a];
      is_near = is_near || abs_of(p[a] - inside.low) < margin ||
                abs_of(p[a] - inside.high) < margin ||
                (task_.kernel[a].is_nearest() && abs_of(p[a] - floor_of(p[a]) - 0.5) < margin);
    }
    return is_near;
  }

  const Walk& walk_;
  const SplineTask<float>& task_;
  int item_;
  const WalkMap& map_;
  const Shifts& shifts_;
  int first_[max_rank];
};

/// `Axis::stored_at`, out of line.
__device__ __noinline__ inline int entry_past_edge(const Axis& axis, int lattice) {
  return static_cast<int>(axis.stored_at(lattice));
}

__device__ __forceinline__ int entry_of(const Axis& axis, int lattice) {
  const int entry = lattice - static_cast<int>(axis.first);
  const auto count = static_cast<int>(axis.count);
  if (!is_periodic(axis.boundary)) {
    return clamp_to(entry, 0, count - 1);
  }
  return entry >= 0 && entry < count ? entry : entry_past_edge(axis, lattice);
}

/// Calls `visit(rank, width)` with both as constants.
template <class Visit>
void with_walk_shape(const Spec& spec, const Visit& visit) {
  with_constant<2, 3>(spec.domain.rank, [&](auto rank) {
    with_constant<2, 4, 6>(spec.width, [&](auto width) { visit(rank, width); });
  });
}

}  // namespace texwarp::detail::cuda
