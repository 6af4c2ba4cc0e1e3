// The `nearest` and `label` samplers for the column kernel (kernel.cuh). They copy samples as raw
// bits, so they are compiled per element size rather than per type.
#include <tuple>

#include "cuda/columns/kernel.cuh"

namespace texwarp::detail::cuda {
namespace {

template <Method Kind, std::size_t Bytes>
__device__ __noinline__ void settle_discrete(const DiscreteTask& task, Index x, Index y, Index z,
                                             int item) {
  const Triple<double> p = task.position({{x, y, z}}, item);
  with_element(task.image.type, [&](auto element) {
    using E = typename decltype(element)::Type;
    if constexpr (sizeof(E) == Bytes) {
      sample_discrete<E, Kind>(
          task, static_cast<const E*>(task.image.data) + task.items.image_offset(item),
          task.pixel({{x, y, z}}, item), p);
    }
  });
}

template <class Bits, int Rank, Method Kind>
class Carrier {
 public:
  using Source = DiscreteTask;
  using Real = float;
  using Value = Bits;
  static constexpr int rank = Rank;
  static constexpr int resident = 4;
  static constexpr bool takes_affines = true;

  __device__ __forceinline__ Carrier(const DiscreteTask& task, const ColumnTask& own,
                                     const Share& share)
      : task_(task),
        own_(own),
        image_(static_cast<const Bits*>(task.image.data) + task.items.image_offset(share.item) +
               share.first_channel * task.image.channel_stride) {}

  TEXWARP_INLINE static const Task& task_of(const DiscreteTask& task) { return task; }
  __device__ __forceinline__ void write(Index at, Bits value) const {
    static_cast<Bits*>(task_.writer.array.data)[at] = value;
  }
  __device__ __forceinline__ static void settle(const DiscreteTask& task, const Triple<Index>& at,
                                                const Share& share) {
    settle_discrete<Kind, sizeof(Bits)>(task, at[0], at[1], at[2], share.item);
  }

 protected:
  /// Applies the boundary rule, turning lattice indices into sample indices. Returns false if any
  /// reads the fill value.
  __device__ __forceinline__ bool fold(int (&index)[Rank]) const {
    bool found = true;
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      index[a] = own_.edges[a].sample_at(own_.edges[a].nearby(index[a]));
      found &= index[a] >= 0;
    }
    return found;
  }
  [[nodiscard]] __device__ __forceinline__ int stride(int a) const {
    return static_cast<int>(task_.image.stride[a]);
  }
  [[nodiscard]] __device__ __forceinline__ Bits load(int offset, int channel) const {
    return __ldg(image_ + (offset + channel * static_cast<int>(task_.image.channel_stride)));
  }

  const DiscreteTask& task_;
  const ColumnTask& own_;
  const Bits* image_;
};

/// Half a sample has been added to the positions, so a position's cell is its nearest sample.
template <class Bits, int Rank>
struct Nearest : Carrier<Bits, Rank, Method::nearest> {
  using Carrier<Bits, Rank, Method::nearest>::Carrier;
  using Taps = int;
  static constexpr int together = 2;
  static constexpr int block_width = 32;

  __device__ __forceinline__ bool place(const Spot<float, Rank>& spot, bool at_edge,
                                        int& offset) const {
    int sample[Rank];
    bool sure = true;
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      sample[a] = spot.cell[a];
      sure &= spot.margin == 0 || fabsf(spot.fraction[a] - 0.5F) < 0.5F - spot.margin;
    }
    if (at_edge) {
      sure &= this->fold(sample);
    }
    offset = 0;
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      offset += sample[a] * this->stride(a);
    }
    return sure;
  }
  __device__ __forceinline__ bool read(int offset, int channel, Bits& value) const {
    value = this->load(offset, channel);
    return true;
  }
};

template <class Bits, int Rank>
struct Label : Carrier<Bits, Rank, Method::label> {
  using Carrier<Bits, Rank, Method::label>::Carrier;
  static constexpr int together = 1;
  static constexpr int corners = 1 << Rank;
  static constexpr int block_width = 16;
  struct Taps {
    int offset;
    /// The offset from the first tap to the second, on each axis.
    int apart[Rank];
    float fraction[Rank];
    float margin;
  };

  __device__ __forceinline__ bool place(const Spot<float, Rank>& spot, bool at_edge,
                                        Taps& taps) const {
    int low[Rank];
    int high[Rank];
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      low[a] = spot.cell[a];
      high[a] = low[a] + 1;
      taps.fraction[a] = spot.fraction[a];
    }
    bool sure = true;
#pragma unroll
    for (int a = 0; a < Rank && this->task_.nearest_axes != 0; ++a) {
      if ((this->task_.nearest_axes >> a & 1) != 0) {
        sure &= fabsf(spot.fraction[a] - 0.5F) >= spot.margin;
        low[a] = high[a] = spot.fraction[a] >= 0.5F ? high[a] : low[a];
      }
    }
    if (at_edge) {
      sure &= this->fold(low) && this->fold(high);
    }
    taps.offset = 0;
    taps.margin = spot.margin;
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      taps.offset += low[a] * this->stride(a);
      taps.apart[a] = (high[a] - low[a]) * this->stride(a);
    }
    return sure;
  }

  __device__ __forceinline__ bool read(const Taps& taps, int channel, Bits& value) const {
    Bits id[corners];
    bool uniform = true;
#pragma unroll
    for (int i = 0; i < corners; ++i) {
      id[i] = this->load(taps.offset + i % 2 * taps.apart[0] + i / 2 % 2 * taps.apart[1] +
                             i / 4 * taps.apart[Rank - 1],
                         channel);
      uniform &= id[i] == id[0];
    }
    value = id[0];
    return uniform || vote(taps, id, value);
  }

 private:
  __device__ __forceinline__ bool vote(const Taps& taps, const Bits (&id)[corners],
                                       Bits& winner) const {
    float weight[corners];
#pragma unroll
    for (int i = 0; i < corners; ++i) {
      weight[i] = 1;
#pragma unroll
      for (int a = 0; a < Rank; ++a) {
        weight[i] *= (i >> a & 1) != 0 ? taps.fraction[a] : 1 - taps.fraction[a];
      }
    }
    // An id's full weight is summed at the first corner that has it. Its later corners get smaller,
    // partial sums.
    float best = 0;
    float second = 0;
#pragma unroll
    for (int i = 0; i < corners; ++i) {
      float share = weight[i];
#pragma unroll
      for (int j = i + 1; j < corners; ++j) {
        share += id[j] == id[i] ? weight[j] : 0;
      }
      if (i == 0 || id[i] != winner) {
        second = fmaxf(second, fminf(share, best));
        winner = share > best ? id[i] : winner;
        best = fmaxf(best, share);
      }
    }
    // The winner is certain if it leads by more than the position's error could change: 2 per
    // sample of error on each axis. Floating-point ids with different bits can be equal, so there
    // the winner must beat all the others together.
    const ElementType type = this->task_.image.type;
    const bool is_real = type == ElementType::float16 || type == ElementType::float32 ||
                         type == ElementType::float64;
    return best - (is_real ? 1 - best : second) > 2 * Rank * taps.margin + 1e-5F;
  }
};

Fit fit(const Request& request, const Backend& /*backend*/) {
  const Spec& spec = request.spec;
  const Array& samples = request.store != nullptr
                             ? static_cast<const GpuStore*>(request.store)->stored.array
                             : request.image();
  return fit_if((spec.method == Method::nearest || spec.method == Method::label) &&
                    spec.precision != Precision::hardware &&
                    request.output.type == spec.image_type && !request.overwrites_image &&
                    is_modest(samples) && can_walk_columns(request),
                // The 2-D kernels in grid/ are preferred for `nearest` on several channels, which
                // they process together.
                spec.domain.rank == 3 || !request.steps.empty() || spec.domain.channels == 1 ||
                    spec.method == Method::label);
}

template <class Bits, int Rank>
void run_sampler(const DiscreteTask& task, const Request& request, const Queue& queue) {
  const auto cells = [&](int a) {
    return std::pair<Index, Index>(0, task.domain.axis[a].size - 2);
  };
  if (task.method == Method::nearest) {
    const Triple<double> half{{0.5, 0.5, 0.5}};
    run_columns<Nearest<Bits, Rank>>(task, request, half, cells, queue);
  } else {
    run_columns<Label<Bits, Rank>>(task, request, {}, cells, queue);
  }
}

std::string_view run(const Request& request, const Queue& queue) {
  const Input input(request, Storage::image, queue);
  const DiscreteTask task = discrete_task(request.spec, input.task, input.stored.array);
  with_constant<2, 3>(request.spec.domain.rank, [&](auto rank) {
    with_constant<1, 2, 4, 8>(static_cast<int>(size_of(task.image.type)), [&](auto bytes) {
      using Sizes = std::tuple<unsigned char, unsigned short, unsigned, unsigned long long>;
      using Bits = std::tuple_element_t<std::countr_zero<unsigned>(decltype(bytes)::value), Sizes>;
      run_sampler<Bits, decltype(rank)::value>(task, request, queue);
    });
  });
  return {};
}

}  // namespace

const Path discrete_columns{"discrete, by columns", fit, run, Likeness::alike, Suits::some_numbers};

}  // namespace texwarp::detail::cuda
