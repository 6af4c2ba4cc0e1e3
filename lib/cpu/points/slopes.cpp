// Values with their derivatives at points. Each row of taps is one vector, and is read once. A
// point outside, past the halo, or with a result that is not finite goes to the general sampler.
#include <algorithm>
#include <bit>
#include <texwarp/math/general_sampler.hpp>

#include "cpu/points/binning.hpp"
#include "cpu/positions/positions.hpp"
#include "cpu/prefilter/stored.hpp"

#define HWY_TARGET_INCLUDE "cpu/points/slopes.cpp"
#include "cpu/each_target.hpp"

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T, int Width, int Order>
class SlopeSampler {
 public:
  SlopeSampler(const Sampling<T>& sampling, const Derivatives& derivatives)
      : sampling_(sampling), task_(sampling.task), derivatives_(derivatives) {
    for (int a = 0; a < task_.domain.rank; ++a) {
      const AxisKernel<T>& kernel = task_.kernel[a];
      for (int n = 0; n <= kernel.degree; ++n) {
        std::copy_n(kernel.power[n], Width, power_[a][n]);
      }
    }
  }

  void sample(const OutputRun& run) const {
    Positions positions;
    find_positions(task_.mapping, run, positions);
    // A stage at a time, so that the points' waits for memory overlap.
    Footprint footprints[run_length];
    for (int i = 0; i < run.count; ++i) {
      place(positions.get(i), footprints[i]);
    }
    for (int i = 0; i < run.count; ++i) {
      const Triple<Index> at = run.at(i);
      const bool done = footprints[i].first != nullptr &&
                        (task_.domain.rank == 3 ? write<3>(footprints[i], at[0])
                                                : write<2>(footprints[i], at[0]));
      if (!done) {
        settle(sampling_, derivatives_, at);
      }
    }
  }

 private:
  /// The taps of a row fill a power of two of lanes; the rest have no weight.
  static constexpr int row_lanes = std::max<int>(std::bit_ceil(unsigned{Width}), 4);
  using Tag = hn::CappedTag<T, row_lanes>;
  using Vector = hn::Vec<Tag>;

  struct Footprint {
    /// Null if the general sampler must do the point.
    const T* first;
    HWY_ALIGN_MAX T weight[max_rank][Order + 1][row_lanes];
  };

  HWY_INLINE void place(const Triple<double>& p, Footprint& footprint) const {
    constexpr double tolerance = sizeof(T) == sizeof(float) ? tie_tolerance : 1e-13;
    const Domain& domain = task_.domain;
    footprint.first = nullptr;
    Triple<Index> first{};
    for (int a = 0; a < domain.rank; ++a) {
      const Axis& axis = domain.axis[a];
      const double cell = floor_of(p[a] + task_.kernel[a].shift + tolerance);
      const double entry = cell - static_cast<double>(lead_of(Width) + axis.first);
      if (!(domain.inside[a].holds(p[a]) && entry >= 0 &&
            entry <= static_cast<double>(axis.count - Width))) {
        return;
      }
      first[a] = static_cast<Index>(entry);
      const double fraction = p[a] - cell + task_.kernel[a].shift;
      weigh(a, static_cast<T>(fraction <= tolerance ? 0 : fraction), footprint.weight[a]);
    }
    footprint.first = sampling_.texels.template address<T>(first, 0);
  }

  /// Horner's rule, carried along for the derivatives.
  HWY_INLINE void weigh(int a, T fraction, T (&weight)[Order + 1][row_lanes]) const {
    const Tag d;
    const Vector t = hn::Set(d, fraction);
    const int degree = task_.kernel[a].degree;
    for (int lane = 0; lane < row_lanes; lane += hn::Lanes(d)) {
      Vector value = hn::Load(d, power_[a][degree] + lane);
      Vector slope = hn::Zero(d);
      Vector half_bend = hn::Zero(d);
      for (int n = degree - 1; n >= 0; --n) {
        half_bend = hn::MulAdd(half_bend, t, slope);
        slope = hn::MulAdd(slope, t, value);
        value = hn::MulAdd(value, t, hn::Load(d, power_[a][n] + lane));
      }
      hn::Store(value, d, weight[0] + lane);
      hn::Store(slope, d, weight[1] + lane);
      if constexpr (Order == 2) {
        hn::Store(hn::Add(half_bend, half_bend), d, weight[2] + lane);
      }
    }
  }

  template <int Rank>
  HWY_INLINE Partials<T, Order> sum(const T* first, const Footprint& footprint) const {
    const Tag d;
    const auto& weight = footprint.weight;
    const Index row = sampling_.texels.row;
    Partials<T, Order> partials{};
    for (int lane = 0; lane < Width; lane += hn::Lanes(d)) {
      // By the times that it is differentiated in y and in z.
      Vector volume[Order + 1][Order + 1];
      for_each_order<2>([&](int j, int k, int /*none*/) { volume[j][k] = hn::Zero(d); });
      const T* tap = first + lane;
      for (int z = 0; z < (Rank == 3 ? Width : 1); ++z, tap += sampling_.texels.plane) {
        Vector plane[Order + 1];
        for_each_order<1>([&](int j, int /*none*/, int /*none*/) {
          plane[j] = hn::Mul(hn::LoadU(d, tap), hn::Set(d, weight[1][j][0]));
          for (int y = 1; y < Width; ++y) {
            plane[j] =
                hn::MulAdd(hn::LoadU(d, tap + y * row), hn::Set(d, weight[1][j][y]), plane[j]);
          }
        });
        for_each_order<Rank - 1>([&](int j, int k, int /*none*/) {
          volume[j][k] = Rank == 3 ? hn::MulAdd(plane[j], hn::Set(d, weight[2][k][z]), volume[j][k])
                                   : plane[j];
        });
      }
      for_each_order<Rank>([&](int i, int j, int k) {
        const Vector terms = hn::Mul(volume[j][k], hn::Load(d, weight[0][i] + lane));
        partials.d[i][j][k] += hn::GetLane(hn::SumOfLanes(d, terms));
      });
    }
    return partials;
  }

  /// Calls `visit(i, j, k)` where those sum to `Order` at most, and only the first `Axes` are not
  /// 0.
  template <int Axes, class Visit>
  static HWY_INLINE void for_each_order(const Visit& visit) {
#pragma GCC unroll 27
    for (int n = 0; n < (Axes == 1 ? 3 : (Axes == 2 ? 9 : 27)); ++n) {
      if (n % 3 + n / 3 % 3 + n / 9 <= Order) {
        visit(n % 3, n / 3 % 3, n / 9);
      }
    }
  }

  /// False if a result is not finite.
  template <int Rank>
  HWY_INLINE bool write(const Footprint& footprint, Index point) const {
    const Writer& writer = task_.writer;
    for (Index channel = 0; channel < task_.domain.channels; ++channel) {
      const Partials<T, Order> partials =
          sum<Rank>(footprint.first + channel * sampling_.texels.channel, footprint);
      T probe = 0;
      for_each_order<Rank>([&](int i, int j, int k) { probe += partials.d[i][j][k]; });
      if (!is_finite(probe)) {
        return false;
      }
      writer.write(point * writer.array.stride[0] + channel * writer.array.channel_stride,
                   partials.d[0][0][0], writer.finish<T>());
      (derivatives_.gradients.type == ElementType::float32
           ? write_gradient<Rank, float>(partials, point, channel)
           : write_gradient<Rank, double>(partials, point, channel));
      if constexpr (Order == 2) {
        write_hessian<Rank>(partials, point, channel);
      }
    }
    return true;
  }

  template <int Rank, class E>
  HWY_INLINE void write_gradient(const Partials<T, Order>& partials, Index point,
                                 Index channel) const {
    const Array& to = derivatives_.gradients;
    const auto& m = task_.mapping.affine.m;
    E* first = static_cast<E*>(to.data) + point * to.stride[1] + channel * to.channel_stride;
    for (int j = 0; j < Rank; ++j) {
      const double across = m[0][j] * partials.d[1][0][0] + m[1][j] * partials.d[0][1][0];
      first[j * to.stride[0]] =
          static_cast<E>(Rank == 3 ? across + m[2][j] * partials.d[0][0][1] : across);
    }
  }

  template <int Rank>
  HWY_INLINE void write_hessian(const Partials<T, Order>& partials, Index point,
                                Index channel) const {
    const Array& to = derivatives_.hessians;
    const auto& m = task_.mapping.affine.m;
    const auto& d = partials.d;
    const double bend[max_rank][max_rank] = {{d[2][0][0], d[1][1][0], d[1][0][1]},
                                             {d[1][1][0], d[0][2][0], d[0][1][1]},
                                             {d[1][0][1], d[0][1][1], d[0][0][2]}};
    for (int j = 0; j < Rank; ++j) {
      double along[Rank] = {};
      for (int ab = 0; ab < Rank * Rank; ++ab) {
        along[ab % Rank] += m[ab / Rank][j] * bend[ab / Rank][ab % Rank];
      }
      for (int k = 0; k <= j; ++k) {
        double entry = 0;
        for (int b = 0; b < Rank; ++b) {
          entry += along[b] * m[b][k];
        }
        to.store(to.offset({{j, k, point}}) + channel * to.channel_stride, entry);
        to.store(to.offset({{k, j, point}}) + channel * to.channel_stride, entry);
      }
    }
  }

  const Sampling<T>& sampling_;
  const SplineTask<T>& task_;
  const Derivatives& derivatives_;
  HWY_ALIGN_MAX T power_[max_rank][max_degree<T> + 1][row_lanes] = {};
};

template <class T, int Width, int Order>
void sample_all(const Sampling<T>& sampling, const Derivatives& derivatives,
                const std::uint32_t* order) {
  const SlopeSampler<T, Width, Order> sampler(sampling, derivatives);
  for_each_run(
      sampling.task.writer.array.size, sampling.threads,
      [&](const Triple<Index>& first, int count) { sampler.sample({first, count, order}); });
}

template <class T>
void sample_with_slopes(const Sampling<T>& sampling, const Derivatives& derivatives,
                        const std::uint32_t* order) {
  // Second derivatives need a B-spline of 3 to 6 taps.
  constexpr decltype(&sample_all<T, 2, 1>) table[2][3] = {
      {sample_all<T, 2, 1>, sample_all<T, 4, 1>, sample_all<T, 6, 1>},
      {nullptr, sample_all<T, 4, 2>, sample_all<T, 6, 2>}};
  table[derivatives.order - 1][sampling.task.width / 2 - 1](sampling, derivatives, order);
}

void float_slopes(const Sampling<float>& sampling, const Derivatives& derivatives,
                  const std::uint32_t* order) {
  sample_with_slopes(sampling, derivatives, order);
}
void double_slopes(const Sampling<double>& sampling, const Derivatives& derivatives,
                   const std::uint32_t* order) {
  sample_with_slopes(sampling, derivatives, order);
}

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texwarp::detail::cpu {

HWY_EXPORT(float_slopes);
HWY_EXPORT(double_slopes);

namespace {

bool can(const Request& request) {
  const Spec& spec = request.spec;
  return request.derivatives.order > 0 && spec.domain.rank > 1 && spec.width <= 6 &&
         std::ranges::count(std::span(spec.kernel).first(spec.domain.rank), 1, &Kernel::taps) == 0;
}

Fit fit(const Request& request, const Backend& /*backend*/) { return fit_if(can(request)); }
Fit fit_binned(const Request& request, const Backend& /*backend*/) {
  return can(request) ? fit_binning(request) : Fit::cannot;
}

template <bool Binned>
std::string_view run(const Request& request, const Queue& queue) {
  const std::uint32_t* order = Binned ? bin_points(request, queue) : nullptr;
  return with_coefficients(request, queue, [&]<class T>(const Sampling<T>& sampling) {
    if constexpr (is_same<T, float>) {
      HWY_DYNAMIC_DISPATCH(float_slopes)(sampling, request.derivatives, order);
    } else {
      HWY_DYNAMIC_DISPATCH(double_slopes)(sampling, request.derivatives, order);
    }
  });
}

}  // namespace

const Path binned_slopes{"gather with slopes, binned", fit_binned, run<true>};
const Path slopes{"gather with slopes", fit, run<false>};

}  // namespace texwarp::detail::cpu
#endif
