// Positions, inverses and Jacobians of a transform, in double, with one thread per output.
#include "core/math/answer.hpp"
#include "cuda/paths.hpp"
#include "cuda/positions/placed.hpp"
#include "cuda/runtime/launch.cuh"

namespace texwarp::detail::cuda {
namespace {

template <Query::Kind Kind>
__global__ void __launch_bounds__(threads_a_block)
    answer_each(const __grid_constant__ Query query, const __grid_constant__ Mapping mapping,
                Array output, Origin origin) {
  if (Triple<Index> at; own_output(origin, output.size, at)) {
    write_answer<Kind>(query, mapping, output, at);
  }
}

std::string_view run(const Request& request, const Queue& queue) {
  using enum Query::Kind;
  constexpr std::array kernels{answer_each<position>, answer_each<inverse>,
                               answer_each<determinant>};
  Mapping mapping = request.mapping;
  mapping.steps = place_steps(request, queue);
  const Triple<Index>& size = request.output.size;
  cover(kernels.at(static_cast<int>(request.query.kind)), size, 1, compact_blocks(size), queue,
        request.query, mapping, request.output);
  return {};
}

}  // namespace

const Path queries{
    .name = "transform of points", .fit = always, .run = run, .purpose = Purpose::query};

}  // namespace texwarp::detail::cuda
