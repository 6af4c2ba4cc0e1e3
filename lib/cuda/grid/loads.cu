#include "cuda/grid/stencil_kernel.cuh"

namespace texwarp::detail::cuda {

template <class T>
void run_loads(const Sampling<T>& sampling, Index items, const Gate& gate, const Queue& queue) {
  with_constant<1, 2, 3>(sampling.task.domain.rank, [&](auto rank) {
    with_constant<2, 4, 6, 8, 10>(sampling.task.width, [&](auto width) {
      using Stencil = ExactStencil<T, decltype(rank)::value, decltype(width)::value, LinearTexels>;
      run_stencil<Stencil>(sampling, items, gate, queue);
    });
  });
}

template void run_loads(const Sampling<float>&, Index, const Gate&, const Queue&);
template void run_loads(const Sampling<double>&, Index, const Gate&, const Queue&);

}  // namespace texwarp::detail::cuda
