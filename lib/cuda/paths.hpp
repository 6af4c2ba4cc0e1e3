// Declares the GPU's paths, and the launchers that several of them share. T is float or double.
#pragma once

#include <texwarp/device/texels.hpp>

#include "cuda/runtime/gpu.hpp"

namespace texwarp::detail::cuda {

extern const Path means_of_cells, filtered_frames, resized_frames, byte_frames, frames_in_place,
    discrete_in_place, discrete, binned_hardware, hardware, class_scores, tiles_in_place, marching,
    separable, tiles, binned_tiles, binned_gather, gather, binned_general, general, prefilter_alone,
    load_store, queries, strips, gradients, binned_gradients;
/// In these paths a thread computes the positions of a column of outputs; see
/// positions/column_plan.hpp.
extern const Path discrete_columns, linear_columns, hardware_columns, gather_columns, load_columns;
extern const Path anisotropic, probes, walked_values, walked_gradients, derivative,
    position_gradients, adjoint;

/// Lets a flag in device memory decide whether a launch does anything, and in which order it takes
/// its points. The host then need not wait to learn whether the points were binned.
struct Gate {
  enum class Runs { always, in_order, binned };

  /// Points to the flag, which is nonzero if the points were binned. Null for a launch that always
  /// computes all its outputs in their original order.
  const int* binned;
  Runs runs;
  /// The indices of the points, in the order to take them if they were binned.
  const unsigned* order;
};

// These three launch one thread per output.

/// Sums the taps in software, loading them from linear memory.
template <class T>
void run_loads(const Sampling<T>& sampling, Index items, const Gate& gate, const Queue& queue);
/// Sums the taps in software, gathering them from a layered texture.
void run_gathers(const Sampling<float>& sampling, Index items, const Gate& gate,
                 const Queue& queue);
/// Interpolates with the texture unit's linear filter.
void run_filtered(const Sampling<float>& sampling, Index items, const Gate& gate,
                  const Queue& queue);

/// Applies the request's smoothing to the coefficients, and points `sampling` at the result, which
/// is in scratch memory.
template <class T>
void smooth(Sampling<T>& sampling, const Request& request, const Queue& queue);

/// Runs separable filter passes on each image of `from`'s coefficients, and writes the results to
/// `into`.
template <class T>
void filter_into(const Array& into, const Sampling<T>& from, const Spec& spec,
                 const Separable& passes, Index images, const Queue& queue);

/// The `tiles` and `marching` paths compute positions relative to one position per block. Beyond
/// this many samples, the fraction of that position would not be accurate enough.
constexpr double farthest_block_position = 1e8;

}  // namespace texwarp::detail::cuda
