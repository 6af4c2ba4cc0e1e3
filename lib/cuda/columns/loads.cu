// The column kernel (kernel.cuh) on coefficients in linear memory, summed in software.
#include "cuda/columns/stencil_sampler.cuh"

namespace texwarp::detail::cuda {
namespace {

/// The cost of scattered loads depends more on their number than on their size. So this reads each
/// row as aligned pairs of floats, plus one more tap if the row starts at an odd index.
template <int Rank, int Width>
class PairedStencil {
 public:
  using Value = float;
  using Texels = LinearTexels;
  static constexpr int rank = Rank;
  static constexpr int width = Width;

  __device__ __forceinline__ PairedStencil(const Placing<float, Rank, Width>& f,
                                           const LinearTexels& /*texels*/)
      : f_(f), odd_(f.first[0] % 2 != 0) {
    f_.first[0] &= ~Index{1};
    last_weight_ = f.weight[0][Width - 1];
#pragma unroll
    for (int i = 0; i < Width; ++i) {
      f_.weight[0][i] = !odd_ ? f.weight[0][i] : (i > 0 ? f.weight[0][max(i - 1, 0)] : 0);
    }
  }

  __device__ __forceinline__ float operator()(const LinearTexels& texels, Index channel) const {
    const float* first = texels.address<float>(f_.first, channel);
    const auto plane = [&](int k) {
      const float* row = first + k * texels.plane;
      float sum = 0;
#pragma unroll
      for (int j = 0; j < Width; ++j, row += texels.row) {
        const float last = odd_ ? __ldg(row + Width) : 0;
        float line = 0;
#pragma unroll
        for (int i = 0; i < Width; i += 2) {
          const float2 pair = __ldg(reinterpret_cast<const float2*>(row + i));
          line += f_.weight[0][i] * pair.x;
          line += f_.weight[0][i + 1] * pair.y;
        }
        sum += f_.weight[1][j] * (line + last_weight_ * last);
      }
      return sum;
    };
    if constexpr (Rank == 3) {
      return sum_planes(f_.weight[2], plane);
    } else {
      return plane(0);
    }
  }

 private:
  Placing<float, Rank, Width> f_;
  bool odd_;
  float last_weight_;
};

Fit fit(const Request& request, const Backend& /*backend*/) {
  const Spec& spec = request.spec;
  const bool in_texture = request.store != nullptr &&
                          static_cast<const GpuStore*>(request.store)->stored.texels.in_texture();
  return fit_if(request.is_plain_sum() && request.has_field() && !in_texture &&
                spec.width <= (spec.is_wide() ? 4 : 8) && suits_stencil_columns(request));
}

template <int Rank, class T>
void run_in_rank(const Sampling<T>& sampling, const Request& request, const Queue& queue) {
  with_constant<2, 4, 6, 8>(request.spec.width, [&]<int Width>(std::integral_constant<int, Width>) {
    if constexpr (is_same<T, float> && Width > 2) {
      run_stencil_columns<PairedStencil<Rank, Width>>(sampling, request, queue);
    } else if constexpr (Width <= 4) {
      run_stencil_columns<ExactStencil<T, Rank, Width, LinearTexels>>(sampling, request, queue);
    }
  });
}

std::string_view run(const Request& request, const Queue& queue) {
  return with_any_coefficients(request, queue, [&]<class T>(const Sampling<T>& sampling) {
    (request.spec.domain.rank == 2 ? run_in_rank<2, T> : run_in_rank<3, T>)(sampling, request,
                                                                            queue);
  });
}

}  // namespace

const Path load_columns{"gather, by columns", fit, run, Likeness::alike, Suits::some_numbers};

}  // namespace texwarp::detail::cuda
