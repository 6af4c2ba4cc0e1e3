// The kernels that read samples rather than coefficients, such as `nearest`, `label` and Gaussians,
// with one thread per output.

#include "core/math/rim_sampler.hpp"
#include "cuda/runtime/occupancy.cuh"
#include "cuda/sampler.cuh"

namespace texwarp::detail::cuda {
namespace {

template <Method Kind, Serves Whom = Serves::any_items>
__global__ void __launch_bounds__(threads_a_block,
                                  resident_blocks(threads_a_block, Kind == Method::nearest ? 6 : 3))
    choose_samples(const __grid_constant__ DiscreteTask task, Origin origin) {
  if (Triple<Index> at; own_output(origin, task.writer.array.size, at)) {
    const int item = own_item<Whom>(origin, task);
    const Triple<double> p = task.position(at, item);
    with_element(task.image.type, [&](auto element) {
      using E = typename decltype(element)::Type;
      write_discrete<E, Kind>(
          task, static_cast<const E*>(task.image.data) + task.items.image_offset(item),
          task.pixel(at, item), p);
    });
  }
}

Fit fit(const Request& request, const Backend& /*backend*/) {
  return fit_if(request.spec.method != Method::spline &&
                request.spec.precision != Precision::hardware);
}

Fit fit_in_place(const Request& request, const Backend& backend) {
  return request.store == nullptr && !request.overwrites_image ? fit(request, backend)
                                                               : Fit::cannot;
}

template <Storage Samples>
std::string_view run(const Request& request, const Queue& queue) {
  const Input input(request, Samples, queue);
  const Triple<Index>& size = request.output.size;
  // A thread reads little, so writing whole memory sectors matters more than a compact block.
  const Blocks blocks = size[2] >= 4 ? Blocks{{{16, 4, 4}}} : compact_blocks(size);
  const Method method = request.spec.method;
  const auto voting =
      method == Method::label ? choose_samples<Method::label> : choose_samples<Method::gaussian>;
  const auto blending = method == Method::rim ? choose_samples<Method::rim> : voting;
  const auto copying = request.size() == 1 ? choose_samples<Method::nearest, Serves::one_item>
                                           : choose_samples<Method::nearest>;
  cover(method == Method::nearest ? copying : blending, size, request.size(), blocks, queue,
        discrete_task(request.spec, input.task, input.stored.array));
  return {};
}

}  // namespace

const Path discrete_in_place{"discrete, in place", fit_in_place, run<Storage::image>,
                             Likeness::alike};
const Path discrete{"discrete", fit, run<Storage::samples>, Likeness::alike};

}  // namespace texwarp::detail::cuda
