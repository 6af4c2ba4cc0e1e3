// The rows of the CPU's table, and what they share. T is float or double.
#pragma once

#include <cstdint>
#include <texwarp/math/linear_texels.hpp>

#include "core/math/image_texels.hpp"
#include "plan/backend.hpp"

namespace texwarp::detail::cpu {

extern const Path separable_in_place, frame_in_place, discrete_in_place, discrete, separable,
    few_in_place, binned_gather, linear_in_place, gather, binned_slopes, slopes, binned_general,
    general, prefilter_alone, load_store, queries, probes, derivative, adjoint, position_gradients;

/// Of the instruction set that Highway dispatches to.
const char* target_name();

template <class T>
struct Sampling {
  SplineTask<T> task;
  LinearTexels texels;
  Threads threads;
  /// In elements, from an output's first tap to one that is worth prefetching.
  Index ahead = 0;
  /// The kernels may be derivatives, which tell one side of a knot or a mirror from the other.
  bool differentiates = false;
};

/// The task, with the request's own steps and fills.
Task host_task(const Request& request);

/// One output, all its channels, by the general sampler.
template <class T>
void settle(const Sampling<T>& sampling, const Triple<Index>& at);
/// The same with the derivatives, if any are wanted.
template <class T>
void settle(const Sampling<T>& sampling, const Derivatives& derivatives, const Triple<Index>& at);

/// Whether the general sampler can take the request's image in place of coefficients.
bool needs_no_coefficients(const Request& request);
/// Channels [begin, end) of one output of such a request.
template <class T>
void settle_in_place(const SplineTask<T>& task, const ImageTexels& texels, const Triple<Index>& at,
                     Index begin, Index end);

/// The task has been aligned with the plan.
void run_passes(const Sampling<float>& sampling, const Spec& spec, const Separable& plan);
void run_passes(const Sampling<double>& sampling, const Spec& spec, const Separable& plan);

}  // namespace texwarp::detail::cpu
