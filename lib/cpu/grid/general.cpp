#include <cmath>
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

bool needs_no_coefficients(const Request& request) {
  const Spec& spec = request.spec;
  return request.is_plain_sum() && request.store == nullptr && !request.smoothing &&
         !request.overwrites_image && !spec.needs_range() &&
         spec.poles[0].count + spec.poles[1].count + spec.poles[2].count == 0;
}

template <class T>
void settle_in_place(const SplineTask<T>& task, const ImageTexels& texels, const Triple<Index>& at,
                     Index begin, Index end) {
  sample_general<0>(task, texels, at, begin, end, nullptr);
}

template void settle_in_place(const SplineTask<float>&, const ImageTexels&, const Triple<Index>&,
                              Index, Index);
template void settle(const Sampling<float>&, const Derivatives&, const Triple<Index>&);
template void settle(const Sampling<double>&, const Derivatives&, const Triple<Index>&);
template void settle(const Sampling<float>&, const Triple<Index>&);
template void settle(const Sampling<double>&, const Triple<Index>&);

namespace {

bool can(const Request& request) {
  return request.spec.method == Method::spline && !request.must_be_separable();
}

std::string_view run(const Request& request, const Queue& queue, const std::uint32_t* order) {
  return with_coefficients(request, queue, [&](const auto& sampling) {
    for_each_output(request.output.size, sampling.threads, [&](Triple<Index> at) {
      at[0] = order != nullptr ? order[at[0]] : at[0];
      settle(sampling, request.derivatives, at);
    });
  });
}

/// Accepts jobs with so few taps that reading them one by one is quicker than copying the image.
Fit fit_few(const Request& request, const Backend& /*backend*/) {
  constexpr double samples_a_tap = 12;
  const double taps = std::pow(request.spec.width, request.spec.domain.rank) *
                      static_cast<double>(request.output.pixels());
  return fit_if(needs_no_coefficients(request) &&
                taps * samples_a_tap < static_cast<double>(request.image().pixels()));
}

template <class T>
void sample_few(const Request& request, const Threads& threads) {
  const SplineTask<T> task{host_task(request), request.spec.width, polynomials_of<T>(request.spec)};
  const ImageTexels texels{request.image(), task.domain.axis, task.writer.fill};
  for_each_output(request.output.size, threads, [&](const Triple<Index>& at) {
    settle_in_place(task, texels, at, 0, task.domain.channels);
  });
}

std::string_view run_few(const Request& request, const Queue& queue) {
  if (!queue.is_rehearsal()) {
    (request.spec.is_wide() ? sample_few<double> : sample_few<float>)(request, queue.threads);
  }
  return {};
}

}  // namespace

const Path derivative{.name = "general",
                      .fit = always,
                      .run = unbinned_path<can, run>({}).run,
                      .purpose = Purpose::derivative};
const Path few_in_place{"general, in place", fit_few, run_few};
const Path binned_general = binned_path<can, run>("general, binned");
const Path general = unbinned_path<can, run>("general");

}  // namespace texwarp::detail::cpu
