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

enum class Precision {
  exact,     ///< Within 1e-5 of the range of the data; 1e-11 where it is computed in double.
  hardware,  ///< Through the texture unit's linear filter, or an error that says why not.
  fast,      ///< Whichever of the two is quicker for the job.
};

/// One value for all axes, or one an axis, x first.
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

/// One value for all channels, or one a channel.
struct PerChannel {
  std::vector<double> values;

  PerChannel(double all = 0) : values{all} {}
  PerChannel(std::initializer_list<double> each) : values(each) {}
  PerChannel(std::vector<double> each) : values(std::move(each)) {}
};

/// Gives so many bytes on a GPU, aligned to 256, for work on a stream; or null if there is no room.
/// They are let go once the work is queued, so only later work on that stream may reuse them.
using Allocator = std::function<std::shared_ptr<void>(std::size_t, Device, Stream)>;

enum class Favour {
  by_cost,  ///< The planner decides.
  prefer,   ///< Take this path wherever it can do the job.
  avoid,    ///< Take it only if no other can.
};

struct Options {
  PerAxis<Kernel> kernel = Kernel{};
  /// With neither of these two named, what lies outside the image is the fill value.
  PerAxis<Boundary> boundary = Boundary::automatic;
  Outside outside = Outside::automatic;
  /// For `Boundary::constant`, for positions outside and for positions that are not finite.
  PerChannel fill{};
  Precision precision = Precision::exact;
  Device device{};
  /// Low-pass wherever the transform shrinks the image. Points refuse it.
  bool antialias = false;
  /// Keep results within the range of the finite input samples, which under the boundary `constant`
  /// takes in the fill value. Positions outside still get the fill value.
  bool clip = false;
  /// Write one channel: the number of the channel with the largest result, the first on a tie.
  bool argmax = false;
  /// False takes the image as ready-made B-spline coefficients, extended tap by tap.
  bool prefilter = true;
  Rounding rounding = Rounding::nearest;
  /// The most CPU threads to use; 0 is all.
  int threads = 0;
  /// GPU work is ordered on this stream. A call with only device memory does not wait for it.
  Stream stream = nullptr;
  /// The most bytes that a call allocates on its device; a larger job is done in tiles. 0 follows
  /// `TEXWARP_MEMORY_BUDGET`, and without that what is free.
  std::size_t memory_budget = 0;
  /// Without `antialias`, still low-pass the axes that shrink by more than this factor (1 or more).
  /// Fields count as not shrinking. Nothing refuses it: it has no effect where `antialias` does not
  /// suit the kernel, under `hardware`, on points, or on chains with a `CoordinateMap`.
  double antialias_above = std::numeric_limits<double>::infinity();
  /// Gets the share of the job that is done, on the calling thread, about every 20 ms, and 1 at the
  /// end. To cancel the job, return false or throw. Work that is only queued on a GPU counts as
  /// done.
  std::function<bool(double)> progress{};
  /// Where a call's scratch memory on a GPU comes from, in place of the library's own pool.
  Allocator allocator{};
  /// For tuning: the planner asks it about each path by name. The names are those in
  /// docs/architecture.md, and may change in any release.
  std::function<Favour(std::string_view)> paths{};
};

/// The names are those of the enumerators, with `-` for `_`, and `auto` for `automatic`.
TEXWARP_API std::string_view name(Boundary boundary);
TEXWARP_API std::string_view name(Outside outside);
TEXWARP_API std::string_view name(Precision precision);
TEXWARP_API Boundary boundary_named(std::string_view name);
TEXWARP_API Outside outside_named(std::string_view name);
TEXWARP_API Precision precision_named(std::string_view name);

}  // namespace texwarp
