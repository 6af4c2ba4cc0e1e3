#include "cuda/paths.hpp"
#include "cuda/positions/placed.hpp"
#include "cuda/runtime/launch.cuh"

namespace texwarp::detail::cuda {
namespace {

__global__ void __launch_bounds__(threads_a_block)
    move_each(const __grid_constant__ Mapping mapping, Array moved, Origin origin) {
  if (Triple<Index> at; own_output(origin, {{moved.size[1], 1, 1}}, at)) {
    write_position(mapping, at[0], moved);
  }
}

std::string_view run(const Request& request, const Queue& queue) {
  Mapping mapping = request.mapping;
  mapping.steps = place_steps(request, queue);
  cover(move_each, {{request.output.size[1], 1, 1}}, 1, {{{threads_a_block, 1, 1}}}, queue, mapping,
        request.output);
  return {};
}

}  // namespace

const Path move_points{
    .name = "transform of points", .fit = always, .run = run, .purpose = Purpose::move_points};

}  // namespace texwarp::detail::cuda
