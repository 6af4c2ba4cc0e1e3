// The column kernel (kernel.cuh) on textures, with exact gathers or with the hardware's linear
// filter.
#include "cuda/columns/stencil_sampler.cuh"

namespace texwarp::detail::cuda {
namespace {

Fit fit_exact(const Request& request, const Backend& /*backend*/) {
  return fit_if(request.is_plain_sum() && request.has_field() && request.store != nullptr &&
                static_cast<const GpuStore*>(request.store)->stored.texels.in_texture() &&
                request.spec.width <= 6 && suits_stencil_columns(request));
}

std::string_view run_exact(const Request& request, const Queue& queue) {
  return with_coefficients<float>(request, queue, [&](const Sampling<float>& sampling) {
    with_constant<2, 3>(request.spec.domain.rank, [&](auto rank) {
      with_constant<2, 4, 6>(request.spec.width, [&](auto width) {
        run_stencil_columns<
            ExactStencil<float, decltype(rank)::value, decltype(width)::value, TextureTexels>>(
            sampling, request, queue);
      });
    });
  });
}

Fit fit_filter(const Request& request, const Backend& backend) {
  return fit_if(request.spec.width <= 4 && hardware.fit(request, backend) == Fit::pays &&
                suits_stencil_columns(request));
}

std::string_view run_filter(const Request& request, const Queue& queue) {
  const auto sample = [&](const Sampling<float>& sampling) {
    with_constant<2, 3>(request.spec.domain.rank, [&](auto rank) {
      with_constant<2, 4>(request.spec.width, [&](auto width) {
        run_stencil_columns<FilterStencil<decltype(rank)::value, decltype(width)::value, false>>(
            sampling, request, queue);
      });
    });
  };
  return with_coefficients<float>(request, queue, sample, Storage::filtered);
}

}  // namespace

const Path gather_columns{"gather from a texture, by columns", fit_exact, run_exact,
                          Likeness::alike, Suits::some_numbers};
const Path hardware_columns{"hardware, by columns", fit_filter, run_filter, Likeness::alike,
                            Suits::some_numbers};

}  // namespace texwarp::detail::cuda
