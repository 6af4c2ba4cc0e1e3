// The launchers of the CUDA kernels. All arrays are in device memory. T is float or double.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <texwarp/device/texels.hpp>
#include <texwarp/math/discrete_sampler.hpp>
#include <texwarp/math/frame.hpp>

#include "core/job.hpp"
#include "cuda/prefilter/image_texels.hpp"
#include "cuda/runtime/gpu.hpp"

namespace texwarp::detail::cuda {

/// The lowest compute capability that the kernels were compiled for, as 10 * major + minor.
int oldest_architecture();
/// Whether the driver must compile the kernels for a GPU of this compute capability.
bool needs_ptx(int architecture);

/// Where the prefilter writes: a texture's surface if there is one, and otherwise `array`.
struct Sink {
  Array array;
  cudaSurfaceObject_t surface;
  TextureTexels layout;
  bool half;
};

/// Writes the stored part of the spec's lattice. `sink.array` may overlap the source.
void prefilter(const Spec& spec, const Source& source, const FillValues& fill, const Sink& sink,
               const Queue& queue);

/// Sets `range` to `start`, widened by the finite elements.
void find_range(const Array& array, const Range& start, Range* range, const Queue& queue);

/// Copies to `packed_like(from)` at `to`.
void pack_on_device(const Array& from, void* to, const Queue& queue);

void transform_points(const Mapping& mapping, const Array& moved, const Queue& queue);

/// Returns what ran. The list itself is on the host.
std::string warp_frames(const FrameTask& task, std::span<const FramePair> frames,
                        const Queue& queue);

/// The same under `Precision::hardware`, a frame at a time.
bool can_filter_frame(const Spec& spec, const Array& image, const Array& output, const Gpu& gpu);
std::string filter_frames(const FrameTask& task, std::span<const FramePair> frames,
                          const Queue& queue);

/// For one frame whose outputs are the means over their cells.
bool can_average_frame(const Spec& spec, const Array& image, const Job& job);
std::string average_frame(const FramePair& frame, const Separable& plan, const Queue& queue);

void run_discrete(const DiscreteTask& task, const Queue& queue);

/// Lets the device decide whether a launch does anything, and in which order it takes a batch.
struct Gate {
  enum class Runs { always, in_order, binned };

  /// Null for a launch that does all its outputs in their own order.
  const int* binned;
  Runs runs;
  /// The points to take if the batch has been binned.
  const unsigned* order;
};

template <class T>
void run_general(const Sampling<T>& sampling, const Derivatives& derivatives, const Gate& gate,
                 const Queue& queue);

/// Exact, from linear memory.
template <class T>
void run_loads(const Sampling<T>& sampling, const Gate& gate, const Queue& queue);
/// Exact, from a layered texture.
void run_gathers(const Sampling<float>& sampling, const Gate& gate, const Queue& queue);
/// From a filtered texture.
void run_filtered(const Sampling<float>& sampling, const Gate& gate, const Queue& queue);

/// How an affine grid is cut into blocks whose inputs fit in shared memory.
struct TilePlan {
  /// Outputs of a block.
  Triple<int> block;
  /// Texels of its tile, and the pitches of their rows and planes.
  Triple<int> extent;
  int row;
  int plane;
  /// The least and greatest position in a block, relative to that of its middle output.
  Triple<double> low;
  Triple<double> high;
  /// Rows start on an even element, and are copied two floats at a time.
  bool in_pairs;

  [[nodiscard]] std::size_t shared_bytes() const { return sizeof(float) * plane * extent[2]; }
};

/// Bounds positions in a tile, so that they fit 8.24 fixed point.
constexpr int most_tile_extent = 112;
std::size_t most_tile_bytes(const Gpu& gpu);

/// Nothing if tiles cannot do the job. `source` is the memory that they load from, if any.
std::optional<TilePlan> plan_tiles(const SplineTask<float>& task, const Array& source,
                                   const Gpu& gpu);
/// For volumes.
void run_tiles(const ImageSampling& sampling, const TilePlan& plan, const Queue& queue);
void run_tiles(const Sampling<float>& sampling, const TilePlan& plan, const Queue& queue);

// For these three the task has been aligned with the plan.
template <class T>
void run_passes(const Sampling<T>& sampling, const Spec& spec, const Separable& plan,
                const Queue& queue);
bool can_march(const Spec& spec, const Separable& plan);
void run_marching(const Sampling<float>& sampling, const Queue& queue);
bool can_pick_classes(const Spec& spec, const Array& image);
void pick_classes(const ImageSampling& sampling, const Queue& queue);

/// Tiles and marching count from one position in a block, which needs its fraction to be exact.
constexpr double farthest_block_position = 1e8;

}  // namespace texwarp::detail::cuda
