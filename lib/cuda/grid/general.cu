// The kernels with run-time loops: the general sampler, and bare transforms.
#include "cuda/runtime/launch.cuh"

namespace texwarp::detail::cuda {
namespace {

template <int Derivative, class T>
__global__ void __launch_bounds__(threads_a_block)
    sample_any(const __grid_constant__ Sampling<T> sampling,
               const __grid_constant__ Derivatives derivatives, Gate gate, Triple<Index> origin) {
  if (Triple<Index> at; own_output(gate, origin, sampling.task.writer.array.size, at)) {
    sample_general<Derivative>(sampling.task, sampling.texels, at, 0, sampling.task.domain.channels,
                               &derivatives);
  }
}

__global__ void __launch_bounds__(threads_a_block)
    move_points(const __grid_constant__ Mapping mapping, Array moved, Triple<Index> origin) {
  if (Triple<Index> at; own_output(origin, {{moved.size[1], 1, 1}}, at)) {
    write_position(mapping, at[0], moved);
  }
}

}  // namespace

template <class T>
void run_general(const Sampling<T>& sampling, const Derivatives& derivatives, const Gate& gate,
                 const Queue& queue) {
  const Triple<Index>& size = sampling.task.writer.array.size;
  with_constant<0, 1, 2>(derivatives.order, [&](auto highest) {
    launch_each(sample_any<decltype(highest)::value, T>, size, compact_block(size), queue, sampling,
                derivatives, gate);
  });
}

template void run_general(const Sampling<float>&, const Derivatives&, const Gate&, const Queue&);
template void run_general(const Sampling<double>&, const Derivatives&, const Gate&, const Queue&);

void transform_points(const Mapping& mapping, const Array& moved, const Queue& queue) {
  launch_each(move_points, {{moved.size[1], 1, 1}}, {{threads_a_block, 1, 1}}, queue, mapping,
              moved);
}

}  // namespace texwarp::detail::cuda
