#include <texwarp/math/general_sampler.hpp>

#include "cpu/blocks.hpp"
#include "cpu/samplers.hpp"

namespace texwarp::detail::cpu {

template <class T>
void settle(const Sampling<T>& sampling, const Triple<Index>& at) {
  sample_general<0>(sampling.task, sampling.texels, at, 0, sampling.task.domain.channels, nullptr);
}

template <class T>
void run_general(const Sampling<T>& sampling, const Derivatives& derivatives) {
  const SplineTask<T>& task = sampling.task;
  for_each_output(task.writer.array.size, sampling.threads, [&](const Triple<Index>& at) {
    if (derivatives.order == 0) {
      settle(sampling, at);
    } else if (derivatives.order == 1) {
      sample_general<1>(task, sampling.texels, at, 0, task.domain.channels, &derivatives);
    } else {
      sample_general<2>(task, sampling.texels, at, 0, task.domain.channels, &derivatives);
    }
  });
}

template void settle(const Sampling<float>&, const Triple<Index>&);
template void settle(const Sampling<double>&, const Triple<Index>&);
template void run_general(const Sampling<float>&, const Derivatives&);
template void run_general(const Sampling<double>&, const Derivatives&);

}  // namespace texwarp::detail::cpu
