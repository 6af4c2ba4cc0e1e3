#include <texwarp/math/general_sampler.hpp>

#include "cpu/blocks.hpp"
#include "cpu/samplers.hpp"

namespace texwarp::detail::cpu {

template <class T>
void settle(const Sampling<T>& sampling, const Triple<Index>& at) {
  sample_general<0>(sampling.task, sampling.texels, at, 0, sampling.task.domain.channels, nullptr);
}

template <class T>
void run_general(const Sampling<T>& sampling, const Derivatives& derivatives,
                 const std::uint32_t* order) {
  const SplineTask<T>& task = sampling.task;
  for_each_output(task.writer.array.size, sampling.threads, [&](Triple<Index> at) {
    at[0] = order != nullptr ? order[at[0]] : at[0];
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
template void run_general(const Sampling<float>&, const Derivatives&, const std::uint32_t*);
template void run_general(const Sampling<double>&, const Derivatives&, const std::uint32_t*);

}  // namespace texwarp::detail::cpu
