// The paths in which each thread fetches the taps of its own output, either exactly or through the
// hardware filter.
#include "cuda/points/binning.hpp"
#include "cuda/prefilter/filter_layout.hpp"
#include "cuda/prefilter/stored.hpp"

namespace texwarp::detail::cuda {
namespace {

template <class T>
Sampler<T> exact_sampler(const Sampling<T>& sampling) {
  if constexpr (is_same<T, float>) {
    return sampling.texels.in_texture() ? run_gathers : run_loads<float>;
  } else {
    return run_loads<T>;
  }
}

Fit fit_gather(const Request& request, const Backend& /*backend*/) {
  return fit_if(request.is_plain_sum());
}

std::string_view run_gather(const Request& request, const Queue& queue) {
  return with_any_coefficients(request, queue, [&](const auto& sampling) {
    exact_sampler(sampling)(sampling, request.size(), {}, queue);
  });
}

Fit fit_binned(const Request& request, const Backend& /*backend*/) {
  return request.is_plain_sum() ? fit_binning(request) : Fit::cannot;
}

std::string_view run_binned_gather(const Request& request, const Queue& queue) {
  return with_any_coefficients(request, queue, [&](const auto& sampling) {
    run_binned(exact_sampler(sampling), sampling, queue);
  });
}

Fit fit_binned_tiles(const Request& request, const Backend& backend) {
  const Fit binning = fit_binned(request, backend);
  const auto plan =
      binning != Fit::cannot ? plan_bricks(request.spec, gpu_of(backend)) : std::nullopt;
  return plan ? fit_if(true, binning == Fit::pays && bricks_pay(*plan, request.output.size[0]))
              : Fit::cannot;
}

std::string_view run_binned_tiles(const Request& request, const Queue& queue) {
  const BrickPlan plan = plan_bricks(request.spec, gpu_of(queue)).value();
  return with_coefficients<float>(request, queue, [&](Sampling<float>& sampling) {
    const BinnedPoints points(sampling.task, plan.bricks, queue);
    exact_sampler(sampling)(sampling, 1, points.if_in_order(), queue);
    points.aim_at_sorted(sampling.task);
    run_bricks(sampling, plan.tile, points.sort(), points.if_sorted().order, queue);
    points.put_back();
  });
}

/// For `Precision::fast`. On affine grids, `tiles` is quicker than the hardware filter. On points,
/// the filter saves less than the extra pass that finds the image's range.
bool filter_is_quicker(const Request& request) {
  constexpr Index least_outputs = Index{1} << 20;
  const auto* store = static_cast<const GpuStore*>(request.store);
  const Index outputs = request.output.elements() * (store != nullptr ? request.size() : 1);
  return filter_may_pay(request.spec) && !request.smoothing && !request.has_points() &&
         !request.steps.empty() && outputs >= least_outputs &&
         (store != nullptr ? store->filtered.has_value()
                           : outputs >= stored_texels(request.spec.domain) / 2);
}

Fit fit_hardware(const Request& request, const Backend& backend) {
  return fit_if((request.spec.precision == Precision::hardware || filter_is_quicker(request)) &&
                filtered_shape(request).fits(gpu_of(backend).properties));
}

std::string_view run_hardware(const Request& request, const Queue& queue) {
  return with_coefficients<float>(
      request, queue,
      [&](const auto& sampling) { run_filtered(sampling, request.size(), {}, queue); },
      Storage::filtered);
}

Fit fit_binned_hardware(const Request& request, const Backend& backend) {
  return fit_hardware(request, backend) == Fit::pays ? fit_binning(request) : Fit::cannot;
}

std::string_view run_binned_hardware(const Request& request, const Queue& queue) {
  return with_coefficients<float>(
      request, queue, [&](const auto& sampling) { run_binned(run_filtered, sampling, queue); },
      Storage::filtered);
}

}  // namespace

const Path binned_hardware{"hardware, binned if scattered", fit_binned_hardware,
                           run_binned_hardware};
const Path hardware{"hardware", fit_hardware, run_hardware, Likeness::alike};
const Path binned_tiles{"gather, binned into tiles if scattered", fit_binned_tiles,
                        run_binned_tiles};
const Path binned_gather{"gather, binned if scattered", fit_binned, run_binned_gather};
const Path gather{"gather", fit_gather, run_gather, Likeness::alike};

}  // namespace texwarp::detail::cuda
