#include <texwarp/math/general_sampler.hpp>

#include "cpu/blocks.hpp"
#include "cpu/points/binning.hpp"
#include "cpu/prefilter/stored.hpp"

namespace texwarp::detail::cpu {

template <class T>
void settle(const Sampling<T>& sampling, const Triple<Index>& at) {
  sample_general<0>(sampling.task, sampling.texels, at, 0, sampling.task.domain.channels, nullptr);
}

template <class T>
void settle(const Sampling<T>& sampling, const Derivatives& derivatives, const Triple<Index>& at) {
  const SplineTask<T>& task = sampling.task;
  if (derivatives.order == 0) {
    settle(sampling, at);
  } else if (derivatives.order == 1) {
    sample_general<1>(task, sampling.texels, at, 0, task.domain.channels, &derivatives);
  } else {
    sample_general<2>(task, sampling.texels, at, 0, task.domain.channels, &derivatives);
  }
}

template void settle(const Sampling<float>&, const Derivatives&, const Triple<Index>&);
template void settle(const Sampling<double>&, const Derivatives&, const Triple<Index>&);
template void settle(const Sampling<float>&, const Triple<Index>&);
template void settle(const Sampling<double>&, const Triple<Index>&);

namespace {

/// `order` lists the points in the order to take them; it may be null.
template <class T>
void run_general(const Sampling<T>& sampling, const Derivatives& derivatives,
                 const std::uint32_t* order) {
  for_each_output(sampling.task.writer.array.size, sampling.threads, [&](Triple<Index> at) {
    at[0] = order != nullptr ? order[at[0]] : at[0];
    settle(sampling, derivatives, at);
  });
}

bool can(const Request& request) {
  return request.spec.method == Method::spline && !request.must_be_separable();
}

Fit fit(const Request& request, const Backend& /*backend*/) { return fit_if(can(request)); }
Fit fit_binned(const Request& request, const Backend& /*backend*/) {
  return can(request) ? fit_binning(request) : Fit::cannot;
}

template <bool Binned>
std::string_view run(const Request& request, const Queue& queue) {
  const std::uint32_t* order = Binned ? bin_points(request, queue) : nullptr;
  return with_coefficients(request, queue, [&](const auto& sampling) {
    run_general(sampling, request.derivatives, order);
  });
}

}  // namespace

const Path binned_general{"general, binned", fit_binned, run<true>};
const Path general{"general", fit, run<false>};

}  // namespace texwarp::detail::cpu
