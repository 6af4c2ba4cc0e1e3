// The rows of a GPU's table, and the launchers that several of them share. T is float or double.
#pragma once

#include <texwarp/device/texels.hpp>

#include "cuda/runtime/gpu.hpp"

namespace texwarp::detail::cuda {

extern const Path means_of_cells, filtered_frames, resized_frames, byte_frames, frames_in_place,
    discrete_in_place, discrete, binned_hardware, hardware, class_scores, tiles_in_place, marching,
    separable, tiles, binned_tiles, binned_gather, gather, binned_general, general, prefilter_alone,
    load_store, queries, strips, gradients, binned_gradients;
/// These find positions a block at a time, without double.
extern const Path discrete_columns, linear_columns, hardware_columns, gather_columns, load_columns;
extern const Path anisotropic, probes, walked_values, walked_gradients, derivative,
    position_gradients, adjoint;

/// Lets the device decide whether a launch does anything, and in which order it takes its points.
struct Gate {
  enum class Runs { always, in_order, binned };

  /// Null for a launch that does all its outputs in their own order.
  const int* binned;
  Runs runs;
  /// The points to take if they have been binned.
  const unsigned* order;
};

// These three have a thread an output.

/// Exact, from linear memory.
template <class T>
void run_loads(const Sampling<T>& sampling, Index items, const Gate& gate, const Queue& queue);
/// Exact, from a layered texture.
void run_gathers(const Sampling<float>& sampling, Index items, const Gate& gate,
                 const Queue& queue);
/// From a filtered texture.
void run_filtered(const Sampling<float>& sampling, Index items, const Gate& gate,
                  const Queue& queue);

/// Gives a sampling the coefficients that result from the request's smoothing, in the scratch.
template <class T>
void smooth(Sampling<T>& sampling, const Request& request, const Queue& queue);

/// Runs the passes on each image of a sampling's coefficients.
template <class T>
void filter_into(const Array& into, const Sampling<T>& from, const Spec& spec,
                 const Separable& passes, Index images, const Queue& queue);

/// Tiles and marching count from one position in a block, which needs its fraction to be exact.
constexpr double farthest_block_position = 1e8;

}  // namespace texwarp::detail::cuda
