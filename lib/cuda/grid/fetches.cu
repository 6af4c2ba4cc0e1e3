// The samplers that read textures: exact gathers, and the hardware's linear filter.
#include "cuda/grid/stencil_kernel.cuh"
#include "cuda/prefilter/filter_layout.hpp"

namespace texwarp::detail::cuda {

void run_gathers(const Sampling<float>& sampling, Index items, const Gate& gate,
                 const Queue& queue) {
  with_constant<2, 3>(sampling.task.domain.rank, [&](auto rank) {
    with_constant<2, 4, 6, 8, 10>(sampling.task.width, [&](auto width) {
      using Stencil =
          ExactStencil<float, decltype(rank)::value, decltype(width)::value, TextureTexels>;
      run_stencil<Stencil>(sampling, items, gate, queue);
    });
  });
}

void run_filtered(const Sampling<float>& sampling, Index items, const Gate& gate,
                  const Queue& queue) {
  const int taps = sampling.task.width;
  with_constant<2, 3>(sampling.task.domain.rank, [&](auto rank) {
    constexpr int Rank = decltype(rank)::value;
    if (splits_middle(taps, sampling.texels.texture.alternating)) {
      with_constant<6, 10>(taps, [&](auto width) {
        run_stencil<FilterStencil<Rank, decltype(width)::value, true>>(sampling, items, gate,
                                                                       queue);
      });
    } else {
      // Only windowed sincs have 10 taps, and their signs alternate, so they take the branch above.
      with_constant<2, 4, 6, 8>(taps, [&](auto width) {
        run_stencil<FilterStencil<Rank, decltype(width)::value, false>>(sampling, items, gate,
                                                                        queue);
      });
    }
  });
}

}  // namespace texwarp::detail::cuda
