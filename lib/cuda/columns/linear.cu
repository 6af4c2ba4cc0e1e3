// Linear interpolation for the column kernel (kernel.cuh), reading the caller's image directly.
#include "cuda/columns/kernel.cuh"

namespace texwarp::detail::cuda {
namespace {

template <class E, int Rank>
class Linear {
 public:
  using Source = ImageSampling;
  using Real = float;
  using Value = float;
  static constexpr int rank = Rank;
  static constexpr int together = 1;
  static constexpr int resident = 4;
  static constexpr int block_width = Rank == 3 ? 16 : 32;
  static constexpr bool takes_affines = true;

  struct Taps {
    int offset;
    /// The offset from the first tap to the second, on each axis.
    int apart[Rank];
    /// 0 for a tap that reads the fill value.
    float weight[Rank][2];
    float on_fill;
  };

  __device__ __forceinline__ Linear(const ImageSampling& sampling, const ColumnTask& own,
                                    const Share& share)
      : sampling_(sampling),
        own_(own),
        item_(share.item),
        first_channel_(share.first_channel),
        image_(static_cast<const E*>(sampling.texels.image.data) +
               sampling.task.items.image_offset(share.item) +
               share.first_channel * sampling.texels.image.channel_stride) {}

  TEXWARP_INLINE static const Task& task_of(const ImageSampling& sampling) { return sampling.task; }

  __device__ __forceinline__ bool place(const Spot<float, Rank>& spot, bool at_edge,
                                        Taps& taps) const {
    const auto stride = [&](int a) { return static_cast<int>(sampling_.texels.image.stride[a]); };
    taps.offset = 0;
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      taps.offset += static_cast<int>(static_cast<unsigned>(spot.cell[a]) * stride(a));
      taps.apart[a] = stride(a);
      taps.weight[a][0] = 1 - spot.fraction[a];
      taps.weight[a][1] = spot.fraction[a];
    }
    taps.on_fill = 0;
    if (at_edge) {
      taps.offset = 0;
#pragma unroll
      for (int a = 0; a < Rank; ++a) {
        int sample[] = {spot.cell[a], 0};
        if (static_cast<unsigned>(sample[0]) >= static_cast<unsigned>(own_.edges[a].size - 1)) {
          const int cell = own_.edges[a].nearby(spot.cell[a]);
          float lost = 0;
#pragma unroll
          for (int k = 0; k < 2; ++k) {
            const int found = own_.edges[a].sample_at(cell + k);
            sample[k] = max(found, 0);
            lost += found < 0 ? taps.weight[a][k] : 0;
            taps.weight[a][k] = found < 0 ? 0 : taps.weight[a][k];
          }
          taps.on_fill += (1 - taps.on_fill) * lost;
          taps.apart[a] = (sample[1] - sample[0]) * stride(a);
        }
        taps.offset += sample[0] * stride(a);
      }
    }
    return true;
  }

  __device__ __forceinline__ bool read(const Taps& taps, int channel, float& value) const {
    const auto row = [&](int first) {
      return taps.weight[0][0] * load_as_float(image_ + first) +
             taps.weight[0][1] * load_as_float(image_ + (first + taps.apart[0]));
    };
    const auto plane = [&](int first) {
      return taps.weight[1][0] * row(first) + taps.weight[1][1] * row(first + taps.apart[1]);
    };
    const int first =
        taps.offset + channel * static_cast<int>(sampling_.texels.image.channel_stride);
    value = plane(first);
    if constexpr (Rank == 3) {
      value = taps.weight[2][0] * value + taps.weight[2][1] * plane(first + taps.apart[2]);
    }
    if (taps.on_fill != 0) {
      value += taps.on_fill * static_cast<float>(sampling_.texels.fill[first_channel_ + channel]);
    }
    return is_finite(value);
  }

  __device__ __forceinline__ void write(Index at, float value) const {
    own_.store(sampling_.task.writer, at, value, sampling_.task.items.image_of(item_));
  }
  __device__ __forceinline__ static void settle(const ImageSampling& sampling,
                                                const Triple<Index>& at, const Share& share) {
    cuda::settle(sampling, at, share.item, share.first_channel,
                 share.first_channel + share.channels);
  }

 private:
  const ImageSampling& sampling_;
  const ColumnTask& own_;
  int item_;
  int first_channel_;
  const E* image_;
};

Fit fit(const Request& request, const Backend& /*backend*/) {
  const Spec& spec = request.spec;
  const int rank = spec.domain.rank;
  const bool can =
      request.store == nullptr && request.is_plain_sum() && !request.smoothing &&
      !request.overwrites_image && !spec.is_wide() &&
      std::ranges::count(std::span(spec.kernel).first(rank), Kernel::linear()) == rank &&
      spec.image_type != ElementType::int8 && is_modest(request.image()) &&
      can_walk_columns(request);
  // `tiles` is quicker for a rotated volume, and `marching` for one that is enlarged.
  return fit_if(can,
                rank == 2 || !request.steps.empty() ||
                    (request.separable && request.image().pixels() > request.output.pixels() / 2));
}

std::string_view run(const Request& request, const Queue& queue) {
  const ImageSampling sampling = sampling_in_place(request, queue);
  const auto cells = [&](int a) { return std::pair<Index, Index>(0, request.image().size[a] - 2); };
  with_constant<2, 3>(request.spec.domain.rank, [&](auto rank) {
    with_element(request.spec.image_type, [&](auto element) {
      using E = typename decltype(element)::Type;
      if constexpr (fits_a_float<E> && !is_same<E, signed char>) {
        run_columns<Linear<E, decltype(rank)::value>>(sampling, request, {}, cells, queue);
      }
    });
  });
  return {};
}

}  // namespace

const Path linear_columns{"by columns, in place", fit, run, Likeness::alike, Suits::some_numbers};

}  // namespace texwarp::detail::cuda
