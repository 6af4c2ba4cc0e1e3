// Adapts a stencil to the column kernel's Sampler interface (kernel.cuh). It reads coefficients
// that are stored with a halo.
#pragma once

#include <texwarp/device/stencils.hpp>

#include "cuda/columns/kernel.cuh"

namespace texwarp::detail::cuda {

template <class Stencil>
class StencilSampler {
 public:
  using Real = typename Stencil::Value;
  using Value = Real;
  using Source = Sampling<Real>;
  static constexpr int rank = Stencil::rank;
  static constexpr int together = 1;
  static constexpr int resident = sizeof(Real) == sizeof(float) ? 4 : 2;
  static constexpr int block_width = 16;
  static constexpr bool is_filtered = requires { typename Stencil::Middle; };
  /// On an affine grid, `tiles` is quicker unless the hardware filter is used.
  static constexpr bool takes_affines = is_filtered;

  /// A union, because a stencil has no default constructor.
  union Taps {
    __device__ Taps() {}
    Stencil stencil;
  };

  __device__ __forceinline__ StencilSampler(const Source& sampling, const ColumnTask& own,
                                            const Share& share)
      : sampling_(sampling),
        own_(own),
        image_(sampling.task.items.image_of(share.item)),
        first_channel_(sampling.task.first_channel(share.item) + share.first_channel) {
    if constexpr (is_filtered) {
      middle_ = texels().middle(image_);
    }
  }

  TEXWARP_INLINE static const Task& task_of(const Source& sampling) { return sampling.task; }

  __device__ __forceinline__ bool place(Spot<Real, rank> spot, bool at_edge, Taps& taps) const {
    const SplineTask<Real>& task = sampling_.task;
    Placing<Real, rank, width> footprint{};
    Real fraction[rank];
    bool near = true;
#pragma unroll
    for (int a = 0; a < rank; ++a) {
      const int to_first = -lead_of(width) - static_cast<int>(task.domain.axis[a].first);
      const int last = static_cast<int>(task.domain.axis[a].count) - width;
      int first = spot.cell[a] + to_first;
      fraction[a] = spot.fraction[a];
      if (at_edge && static_cast<unsigned>(first) > static_cast<unsigned>(last)) {
        const Edges& edges = own_.edges[a];
        const int cell = edges.nearby(spot.cell[a]);
        first = cell + to_first;
        if (edges.period == 0) {
          first = clamp_to(first, 0, last);
        } else if (static_cast<unsigned>(first) > static_cast<unsigned>(last)) {
          const int offset = first < 0 ? edges.offset[0] : edges.offset[1];
          // The position includes the half-sample shift of a kernel with an odd number of taps, but
          // the reflection applies to the unshifted position.
          const int odd = (task.kernel[a].end - task.kernel[a].begin) % 2;
          first = edges.turn > 0 ? first + offset : offset + odd - cell - 1 + to_first;
          fraction[a] = edges.turn > 0 ? fraction[a] : 1 - fraction[a];
        }
        near &= static_cast<unsigned>(first) <= static_cast<unsigned>(last);
      }
      footprint.first[a] = first;
    }
    weigh(task.kernel.at, fraction, footprint.weight);
    if constexpr (is_filtered) {
      taps.stencil = Stencil(footprint, texels(), typename Stencil::Middle{middle_});
    } else {
      taps.stencil = Stencil(footprint, texels());
    }
    return near;
  }

  __device__ __forceinline__ bool read(const Taps& taps, int channel, Real& value) const {
    value = taps.stencil(texels(), first_channel_ + channel);
    return is_finite(value);
  }

  __device__ __forceinline__ void write(Index at, Real value) const {
    const Task& task = sampling_.task;
    if constexpr (is_same<Real, float>) {
      own_.store(task.writer, at, value, image_);
    } else {
      task.writer.write(at, value, task.writer.finish<Real>(image_));
    }
  }
  __device__ __forceinline__ static void settle(const Source& sampling, const Triple<Index>& at,
                                                const Share& share) {
    cuda::settle(sampling, at, share.item, share.first_channel,
                 share.first_channel + share.channels);
  }

 private:
  static constexpr int width = Stencil::width;

  [[nodiscard]] __device__ __forceinline__ const auto& texels() const {
    return texels_as<typename Stencil::Texels>(sampling_.texels);
  }

  const Source& sampling_;
  const ColumnTask& own_;
  int image_;
  Index first_channel_;
  float middle_ = 0;
};

template <class Stencil, class T>
void run_stencil_columns(const Sampling<T>& sampling, const Request& request, const Queue& queue) {
  Triple<double> shift{};
  for (int a = 0; a < Stencil::rank; ++a) {
    shift[a] = request.spec.kernel[a].taps() % 2 * 0.5;
  }
  const auto cells = [&](int a) {
    const Axis& axis = sampling.task.domain.axis[a];
    const Index first = axis.first + lead_of(Stencil::width);
    return std::pair(first, first + axis.count - Stencil::width);
  };
  run_columns<StencilSampler<Stencil>>(sampling, request, shift, cells, queue);
}

/// Excludes `nearest` on any axis, because the stencil sampler cannot decide its ties exactly.
inline bool suits_stencil_columns(const Request& request) {
  const Spec& spec = request.spec;
  return !request.smoothing &&
         std::ranges::count(std::span(spec.kernel).first(spec.domain.rank), 1, &Kernel::taps) ==
             0 &&
         can_walk_columns(request);
}

}  // namespace texwarp::detail::cuda
