#include <texwarp/math/rim_sampler.hpp>

#include "cuda/runtime/launch.cuh"
#include "cuda/runtime/occupancy.cuh"

namespace texwarp::detail::cuda {
namespace {

template <Method Kind>
__global__ void __launch_bounds__(threads_a_block,
                                  resident_blocks(threads_a_block, Kind == Method::nearest ? 6 : 3))
    choose_samples(const __grid_constant__ DiscreteTask task, Triple<Index> origin) {
  if (Triple<Index> at; own_output(origin, task.writer.array.size, at)) {
    const Triple<double> p = task.mapping(at);
    with_element(task.image.type, [&](auto element) {
      write_discrete<typename decltype(element)::Type, Kind>(task, at, p);
    });
  }
}

}  // namespace

void run_discrete(const DiscreteTask& task, const Queue& queue) {
  const Triple<Index>& size = task.writer.array.size;
  // A thread reads little, so whole sectors of output count for more than a compact block.
  const Triple<int> block = size[2] >= 4 ? Triple<int>{{16, 4, 4}} : compact_block(size);
  if (task.method == Method::rim) {
    launch_each(choose_samples<Method::rim>, size, block, queue, task);
    return;
  }
  const auto voting = task.method == Method::label ? choose_samples<Method::label>
                                                   : choose_samples<Method::gaussian>;
  launch_each(task.method == Method::nearest ? choose_samples<Method::nearest> : voting, size,
              block, queue, task);
}

}  // namespace texwarp::detail::cuda
