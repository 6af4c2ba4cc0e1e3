// Declares the CPU's paths, and what they share. T is float or double. The planner also calls a
// path's `run` as a "rehearsal": a dry run that only measures the scratch memory that it takes.
#pragma once

#include <cstdint>
#include <texwarp/math/linear_texels.hpp>

#include "core/math/image_texels.hpp"
#include "plan/backend.hpp"

namespace texwarp::detail::cpu {

extern const Path separable_in_place, frame_in_place, discrete_in_place, discrete, separable,
    few_in_place, binned_gather, linear_in_place, gather, binned_slopes, slopes, binned_general,
    general, prefilter_alone, load_store, queries, probes, derivative, adjoint, position_gradients;

/// The name of the instruction set that Highway dispatches to.
const char* target_name();

template <class T>
struct Sampling {
  SplineTask<T> task;
  LinearTexels texels;
  Threads threads;
  /// The prefetch distance from an output's first tap, in elements.
  Index ahead = 0;
  /// The kernels may be derivatives, which differ on the two sides of a knot or a mirror.
  bool differentiates = false;
};

/// The request's task, pointing to its steps and fill values in host memory.
Task host_task(const Request& request);

/// Computes all channels of one output with the general sampler, which handles every case.
template <class T>
void settle(const Sampling<T>& sampling, const Triple<Index>& at);
/// The same, and also writes the derivatives if any are wanted.
template <class T>
void settle(const Sampling<T>& sampling, const Derivatives& derivatives, const Triple<Index>& at);

/// Whether samplers can read the request's image directly, instead of coefficients.
bool needs_no_coefficients(const Request& request);
/// Like `settle`, for channels [begin, end) of one output of such a request.
template <class T>
void settle_in_place(const SplineTask<T>& task, const ImageTexels& texels, const Triple<Index>& at,
                     Index begin, Index end);

/// Runs the three passes of `plan`. The task's output axes must be in the input's order, as
/// `Separable::align` leaves them.
void run_passes(const Sampling<float>& sampling, const Spec& spec, const Separable& plan);
void run_passes(const Sampling<double>& sampling, const Spec& spec, const Separable& plan);

}  // namespace texwarp::detail::cpu
