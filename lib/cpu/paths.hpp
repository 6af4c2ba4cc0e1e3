// The rows of the CPU's table, and what they share. T is float or double.
#pragma once

#include <cstdint>
#include <texwarp/math/linear_texels.hpp>

#include "plan/backend.hpp"

namespace texwarp::detail::cpu {

extern const Path separable_in_place, frame_in_place, discrete_in_place, discrete, separable,
    binned_gather, gather, binned_slopes, slopes, binned_general, general, prefilter_alone,
    load_store, move_points;

/// Of the instruction set that Highway dispatches to.
const char* target_name();

template <class T>
struct Sampling {
  SplineTask<T> task;
  LinearTexels texels;
  Threads threads;
};

/// The task, with the request's own steps and fills.
Task host_task(const Request& request);

/// One output, all its channels, by the general sampler.
template <class T>
void settle(const Sampling<T>& sampling, const Triple<Index>& at);
/// The same with the derivatives, if any are wanted.
template <class T>
void settle(const Sampling<T>& sampling, const Derivatives& derivatives, const Triple<Index>& at);

/// The task has been aligned with the plan.
void run_passes(const Sampling<float>& sampling, const Spec& spec, const Separable& plan);
void run_passes(const Sampling<double>& sampling, const Spec& spec, const Separable& plan);

}  // namespace texwarp::detail::cpu
