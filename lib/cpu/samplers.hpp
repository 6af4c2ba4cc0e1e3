// The CPU's samplers. T is float or double.
#pragma once

#include <cstdint>
#include <texwarp/math/discrete_sampler.hpp>
#include <texwarp/math/linear_texels.hpp>
#include <vector>

#include "plan/frames.hpp"

namespace texwarp::detail::cpu {

template <class T>
struct Sampling {
  SplineTask<T> task;
  LinearTexels texels;
  int threads;
};

/// One output, all its channels, by the general sampler.
template <class T>
void settle(const Sampling<T>& sampling, const Triple<Index>& at);

/// `order` lists the points of a batch in the order to take them; it may be null.
template <class T>
void run_general(const Sampling<T>& sampling, const Derivatives& derivatives,
                 const std::uint32_t* order);

void run_gather(const Sampling<float>& sampling, const std::uint32_t* order);
void run_gather(const Sampling<double>& sampling, const std::uint32_t* order);

/// The task has been aligned with the plan.
void run_passes(const Sampling<float>& sampling, const Spec& spec, const Separable& plan);
void run_passes(const Sampling<double>& sampling, const Spec& spec, const Separable& plan);

/// Passes that read an interleaved 2-D image where it lies, its channels taken as columns.
bool can_pass_in_place(const Spec& spec, const Array& image, const Job& job);
void run_passes_in_place(const Spec& spec, const Array& image, const Job& job, int threads);

bool can_warp_frame(const Array& image, const Array& output);
void warp_frame(const FrameTask& task, const FramePair& frame, int threads);

void run_discrete(const DiscreteTask& task, int threads);

/// The points of a batch by brick, or nothing if that would not pay or there is no room for it.
std::vector<std::uint32_t> bin_points(const Task& task, std::size_t coefficient_bytes, int threads);

}  // namespace texwarp::detail::cpu
