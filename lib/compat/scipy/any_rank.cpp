#include <algorithm>
#include <cmath>
#include <span>
#include <texwarp/math/mapping.hpp>

#include "api/scipy_modes.hpp"
#include "core/kernel_data.hpp"
#include "platform/thread_pool.hpp"

namespace texwarp::detail::compat {
namespace {

/// The taps of one axis that have a weight. A negative offset stands for the fill value. Taps on
/// one sample are joined, so that short axes do not multiply the work.
struct Taps {
  int count = 0;
  Index offset[max_width]{};
  double weight[max_width]{};
};

class Sampler {
 public:
  explicit Sampler(const AnyRankSpline& spline)
      : spline_(spline),
        width_(static_cast<int>(round_up(spline.kernel.taps(), 2))),
        kernel_(polynomials_of<double>(spline.kernel, width_)) {}

  /// `taps` is scratch, with an entry an axis.
  [[nodiscard]] double at(const double* point, std::span<Taps> taps) const {
    Index stride = 1;
    for (Index a = std::ssize(taps) - 1; a >= 0; --a) {
      const Index size = spline_.shape[a];
      const double x = spline_.repeats ? repeat(point[a], static_cast<double>(size - 1)) : point[a];
      if (!inside_of(size, spline_.outside).holds(x)) {
        return spline_.fill;
      }
      taps[a] = taps_at(x, {size, spline_.boundary, 0, size}, stride);
      stride *= size;
    }
    return sum(taps, 0);
  }

 private:
  [[nodiscard]] Taps taps_at(double x, const Axis& axis, Index stride) const {
    const Cell<double> cell = lattice_cell(x, axis, kernel_, width_, 0);
    Taps taps;
    for (int k = kernel_.begin; k < kernel_.end; ++k) {
      const double weight = kernel_.weight(k, cell.fraction);
      if (weight != 0) {
        const Index offset = axis.sample_at(cell.first + k) * stride;
        const auto at = std::find(taps.offset, taps.offset + taps.count, offset) - taps.offset;
        taps.count += at == taps.count ? 1 : 0;
        taps.offset[at] = offset;
        taps.weight[at] += weight;
      }
    }
    return taps;
  }

  // NOLINTNEXTLINE(misc-no-recursion): one level an axis
  [[nodiscard]] double sum(std::span<const Taps> taps, Index offset) const {
    const Taps& axis = taps.front();
    double total = 0;
    for (int k = 0; k < axis.count; ++k) {
      double value = spline_.fill;
      if (axis.offset[k] >= 0) {
        const Index next = offset + axis.offset[k];
        value = taps.size() == 1 ? spline_.coefficients[next] : sum(taps.subspan(1), next);
      }
      total += axis.weight[k] * value;
    }
    return total;
  }

  const AnyRankSpline& spline_;
  int width_;
  AxisKernel<double> kernel_;
};

}  // namespace

void sample_any_rank(const AnyRankSpline& spline, const double* points, Index count,
                     double* values) {
  const Sampler sampler(spline);
  const Index rank = std::ssize(spline.shape);
  // A share has about a million taps at most, so that the job can be cancelled between two.
  const double taps_a_point = std::pow(spline.kernel.taps(), rank);
  const auto share = static_cast<Index>(std::clamp(1e6 / taps_a_point, 1.0, 256.0));
  Progress progress(spline.progress);
  parallel_for(divide_up(count, share), {0, &progress}, [&](Index number, int /*worker*/) {
    std::vector<Taps> taps(rank);
    for (Index i = number * share; i < std::min(count, (number + 1) * share); ++i) {
      values[i] = sampler.at(points + i * rank, taps);
    }
  });
  progress.finish();
}

}  // namespace texwarp::detail::compat
