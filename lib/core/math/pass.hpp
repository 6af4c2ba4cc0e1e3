// One 1-D pass of a separable job, and the table of taps that drives it.
#pragma once

#include <texwarp/math/weights.hpp>

namespace texwarp::detail {

/// Output `o` of the pass lies at coordinate `scale * o + offset` of `axis`.
struct Pass {
  enum class Shape { kernel, stretched, gaussian, area };
  Shape shape;
  Axis axis;
  Index outputs;
  double scale;
  double offset;
  /// The stretch factor of a stretched kernel, the sigma of a Gaussian, or the width of an area.
  double spread;
  /// The taps per output, which is the number of rows in the table.
  int taps;
  /// The range of stored entries that the taps read. The table's indices are relative to `begin`.
  Index begin;
  Index count;
  /// If set, taps past the image's ends get no weight.
  bool cuts;

  [[nodiscard]] TEXWARP_INLINE double position(Index o) const {
    return scale * static_cast<double>(o) + offset;
  }

  /// How much of a sample's cell lies within an area whose middle is `distance` from the sample.
  [[nodiscard]] TEXWARP_INLINE double covered(double distance) const {
    const double overlap = min_of(distance + 0.5, spread / 2) - max_of(distance - 0.5, -spread / 2);
    return overlap > tie_tolerance * spread ? overlap : 0;
  }

  /// Whether the area centred on `x` overlaps the image.
  [[nodiscard]] TEXWARP_INLINE bool meets_image(double x) const {
    const double middle = static_cast<double>(axis.size - 1) / 2;
    return abs_of(x - middle) < middle + 0.5 + spread * (0.5 - 4 * tie_tolerance);
  }
};

/// Tap k of output o is at [k * outputs + o]. A weight of 0 must be skipped, not multiplied.
template <class T>
struct TapTable {
  int* index;
  T* weight;
};

/// The kernel as a function of the distance `u` from a position to a tap.
template <class T>
TEXWARP_INLINE T kernel_at(const AxisKernel<T>& kernel, int width, double u, double tolerance) {
  const double cell = floor_of(kernel.shift - u + tolerance);
  const double t = kernel.shift - u - cell;
  const double tap = lead_of(width) - cell;
  return tap < kernel.begin || tap >= kernel.end
             ? 0
             : kernel.weight(static_cast<int>(tap), static_cast<T>(t <= tolerance ? 0.0 : t));
}

/// The taps of one output of a pass.
template <class T>
class PassTaps {
 public:
  TEXWARP_INLINE PassTaps(const Pass& pass, const AxisKernel<T>& kernel, int width, Index o)
      : pass_(pass),
        kernel_(kernel),
        width_(width),
        x_(pass.position(o)),
        cell_(lattice_cell(x_, pass.axis, kernel, width, tolerance)) {}

  /// Whether the kernel is used unchanged. If not, the weights must be divided by their sum.
  [[nodiscard]] TEXWARP_INLINE bool is_plain() const { return pass_.shape == Pass::Shape::kernel; }

  /// The lattice index of tap 0.
  [[nodiscard]] TEXWARP_INLINE Index first() const {
    return is_plain() ? cell_.first + kernel_.begin : pass_.axis.index_of(floor_of(x_)) - before();
  }

  [[nodiscard]] TEXWARP_INLINE T weight(int k) const {
    if (is_plain()) {
      const T weight = kernel_.weight(kernel_.begin + k, cell_.fraction);
      // A weight that merely rounded to 0 must still let a non-finite sample reach the output.
      return weight == 0 && cell_.fraction != 0 ? static_cast<T>(1e-30) : weight;
    }
    const double distance = k - before() - (x_ - floor_of(x_));
    // An area that misses the image altogether is not cut, and reads what the boundary gives.
    if (pass_.cuts && pass_.meets_image(x_) &&
        (first() + k < 0 || first() + k >= pass_.axis.size)) {
      return 0;
    }
    if (pass_.shape == Pass::Shape::area) {
      return static_cast<T>(pass_.covered(distance));
    }
    const double u = distance / pass_.spread;
    return pass_.shape == Pass::Shape::gaussian ? static_cast<T>(exp_of(-u * u / 2))
                                                : kernel_at(kernel_, width_, u, tolerance);
  }

 private:
  static constexpr double tolerance = sizeof(T) == sizeof(float) ? tie_tolerance : 1e-12;

  [[nodiscard]] TEXWARP_INLINE int before() const { return (pass_.taps - 1) / 2; }

  const Pass& pass_;
  const AxisKernel<T>& kernel_;
  int width_;
  double x_;
  Cell<T> cell_;
};

template <class T>
TEXWARP_INLINE void place_taps(const Pass& pass, const AxisKernel<T>& kernel, int width, Index o,
                               const TapTable<T>& table) {
  const PassTaps<T> taps(pass, kernel, width, o);
  const Index first = taps.first();
  double sum = 0;
  for (int k = 0; k < pass.taps; ++k) {
    const T weight = taps.weight(k);
    table.index[k * pass.outputs + o] =
        static_cast<int>(pass.axis.stored_at(first + k) - pass.begin);
    table.weight[k * pass.outputs + o] = weight;
    sum += weight;
  }
  for (int k = 0; !taps.is_plain() && k < pass.taps; ++k) {
    table.weight[k * pass.outputs + o] = static_cast<T>(table.weight[k * pass.outputs + o] / sum);
  }
}

}  // namespace texwarp::detail
