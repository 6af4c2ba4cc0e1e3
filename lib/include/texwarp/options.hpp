#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <limits>
#include <memory>
#include <string_view>
#include <texwarp/device.hpp>
#include <texwarp/kernel.hpp>
#include <texwarp/math/config.hpp>
#include <texwarp/math/enums.hpp>
#include <utility>
#include <vector>

namespace texwarp {

/// Whether a GPU may interpolate with its texture unit, which is less accurate.
enum class Precision {
  exact,     ///< Never use it. Errors stay within 1e-5 of the data's range, or 1e-11 in double.
  hardware,  ///< Always use it. If it cannot do the job, an error says why.
  fast,      ///< Use it only where that is quicker for the job.
};

/// One value for all axes, or one per axis, x first.
template <class T>
class PerAxis {
 public:
  PerAxis(const T& all) : values_{all, all, all} {}
  PerAxis(const T& x, const T& y) : values_{x, y, y} {}
  PerAxis(const T& x, const T& y, const T& z) : values_{x, y, z} {}

  const T& operator[](int axis) const { return values_[axis]; }
  T& operator[](int axis) { return values_[axis]; }

 private:
  std::array<T, max_rank> values_;
};

/// One value for all channels, or one per channel.
struct PerChannel {
  std::vector<double> values;

  PerChannel(double all = 0) : values{all} {}
  PerChannel(std::initializer_list<double> each) : values(each) {}
  PerChannel(std::vector<double> each) : values(std::move(each)) {}
};

/// Allocates the given number of bytes on a GPU, aligned to 256, for work on the given stream. It
/// returns null if there is no room. The library releases the pointer as soon as its work is
/// queued, so the memory may be reused only by later work on the same stream.
using Allocator = std::function<std::shared_ptr<void>(std::size_t, Device, Stream)>;

/// What `Options::paths` answers for a path, which is one implementation of resampling.
enum class Favour {
  by_cost,  ///< The planner decides.
  prefer,   ///< Take this path wherever it can do the job.
  avoid,    ///< Take it only if no other can.
};

/// How to sample an image, and where to run the job.
struct Options {
  PerAxis<Kernel> kernel = Kernel{};
  /// How the samples continue past the image's edges. If both this and `outside` are left
  /// `automatic`, a position outside the image gives the fill value.
  PerAxis<Boundary> boundary = Boundary::automatic;
  /// What a position outside the image gives.
  Outside outside = Outside::automatic;
  /// The fill value, used for `Boundary::constant`, for positions outside the image, and for
  /// positions that are not finite.
  PerChannel fill{};
  Precision precision = Precision::exact;
  Device device{};
  /// Low-pass filters the image wherever the transform shrinks it. This is an error when sampling
  /// at a list of points.
  bool antialias = false;
  /// Clamps results to the range of the finite input samples. With the boundary `constant`, that
  /// range includes the fill value. Positions outside still get the fill value.
  bool clip = false;
  /// Writes a single channel: the index of the channel with the largest result, or the first of
  /// them on a tie.
  bool argmax = false;
  /// If false, the image is taken to hold B-spline coefficients already. The boundary then applies
  /// to each coefficient that is read.
  bool prefilter = true;
  Rounding rounding = Rounding::nearest;
  /// The maximum number of CPU threads; 0 means all.
  int threads = 0;
  /// GPU work is queued on this stream. A call whose arrays are all in device memory returns
  /// without waiting for it.
  Stream stream = nullptr;
  /// The most bytes that a call may allocate on its device; a larger job is done in tiles. 0 means
  /// the environment variable `TEXWARP_MEMORY_BUDGET` if that is set, and otherwise the free
  /// memory.
  std::size_t memory_budget = 0;
  /// With `antialias` off, low-pass filters only the axes that shrink by more than this factor,
  /// which is 1 or more. Fields count as not shrinking. Where it cannot apply, it is ignored rather
  /// than an error: for kernels that `antialias` does not support, under `Precision::hardware`, for
  /// lists of points, and for chains with a `CoordinateMap`.
  double antialias_above = std::numeric_limits<double>::infinity();
  /// Is called with the fraction of the job that is done, on the calling thread, about every 20 ms,
  /// and with 1 at the end. To cancel the job, return false or throw. Work that is only queued on a
  /// GPU counts as done.
  std::function<bool(double)> progress{};
  /// Supplies a call's GPU scratch memory, instead of the library's own pool.
  Allocator allocator{};
  /// For tuning: the planner calls this with each path's name, to ask whether to prefer or avoid
  /// that path. The names are those in docs/architecture.md, and may change in any release.
  std::function<Favour(std::string_view)> paths{};
};

/// These functions convert between options and their names. A name is that of the enumerator, with
/// `-` for `_`, and `auto` for `automatic`.
TEXWARP_API std::string_view name(Boundary boundary);
TEXWARP_API std::string_view name(Outside outside);
TEXWARP_API std::string_view name(Precision precision);
TEXWARP_API Boundary boundary_named(std::string_view name);
TEXWARP_API Outside outside_named(std::string_view name);
TEXWARP_API Precision precision_named(std::string_view name);

}  // namespace texwarp
