// The sampler with run-time tap loops, which also gives derivatives.
#include "cuda/points/binning.hpp"
#include "cuda/sampler.cuh"

namespace texwarp::detail::cuda {
namespace {

template <int Derivative, class T>
__global__ void __launch_bounds__(threads_a_block)
    sample_any(const __grid_constant__ Sampling<T> sampling,
               const __grid_constant__ Derivatives derivatives, Gate gate, Origin origin) {
  if (Triple<Index> at; own_output(gate, origin, sampling.task.writer.array.size, at)) {
    // Derivatives are requested only at lists of points, which are never batched.
    const int item = Derivative == 0 ? origin.item() : 0;
    sample_general<Derivative>(sampling.task, texels_of(sampling, item), at, 0,
                               sampling.task.domain.channels, &derivatives, item);
  }
}

template <class T>
__global__ void __launch_bounds__(threads_a_block)
    find_position_gradients(const __grid_constant__ Sampling<T> sampling,
                            const __grid_constant__ PositionGradients to, Origin origin) {
  if (Triple<Index> at; own_output(origin, sampling.task.writer.array.size, at)) {
    write_position_gradient(sampling.task, texels_of(sampling, origin.item()), to, at,
                            origin.item());
  }
}

Fit fit(const Request& request, const Backend& /*backend*/) {
  return fit_if(request.is_plain_sum() || request.derivatives.order > 0);
}

Fit fit_binned(const Request& request, const Backend& backend) {
  return fit(request, backend) == Fit::pays ? fit_binning(request) : Fit::cannot;
}

template <bool Binned>
std::string_view run(const Request& request, const Queue& queue) {
  return with_any_coefficients(request, queue, [&]<class T>(Sampling<T>& sampling) {
    // The fill value is constant, so its derivative is 0.
    sampling.task.writer.fill =
        request.spec.differentiates() ? FillValues{} : sampling.task.writer.fill;
    const Gate gate = Binned ? BinnedOrder(sampling.task, queue).gate() : Gate{};
    const int order = request.derivatives.order;
    const auto kernel =
        order == 0 ? sample_any<0, T> : (order == 1 ? sample_any<1, T> : sample_any<2, T>);
    cover(kernel, request.output.size, request.size(), compact_blocks(request.output.size), queue,
          sampling, request.derivatives, gate);
  });
}

std::string_view run_gradients(const Request& request, const Queue& queue) {
  return with_any_coefficients(request, queue, [&]<class T>(const Sampling<T>& sampling) {
    cover(find_position_gradients<T>, request.output.size, request.size(),
          compact_blocks(request.output.size), queue, sampling, request.gradients);
  });
}

}  // namespace

const Path derivative{.name = "general",
                      .fit = always,
                      .run = run<false>,
                      .needs = Likeness::alike,
                      .purpose = Purpose::derivative};
const Path position_gradients{.name = "position gradients",
                              .fit = always,
                              .run = run_gradients,
                              .needs = Likeness::alike,
                              .purpose = Purpose::position_gradients};
const Path binned_general{"general, binned if scattered", fit_binned, run<true>};
const Path general{"general", fit, run<false>, Likeness::alike};

}  // namespace texwarp::detail::cuda
