// Values with their derivatives at points. A derivative is a sum of the same taps, with the
// derivative of a kernel. Points outside, and those with a sum that is not finite, go to the
// general sampler.
#include <algorithm>
#include <vector>

#include "cpu/grid/gather.hpp"
#include "cpu/grid/look_ahead.hpp"
#include "cpu/points/binning.hpp"
#include "cpu/prefilter/stored.hpp"

namespace texwarp::detail::cpu {
namespace {

template <class T>
class SlopeSampler {
 public:
  SlopeSampler(const Sampling<T>& sampling, const Derivatives& derivatives)
      : sampling_(sampling), derivatives_(derivatives), rank_(sampling.task.domain.rank) {
    add_partial({});
    for (int a = 0; a < rank_; ++a) {
      add_partial({a});
    }
    for (int a = 0; derivatives.order == 2 && a < rank_; ++a) {
      for (int b = 0; b <= a; ++b) {
        add_partial({a, b});
      }
    }
  }

  void sample(const OutputRun& run) const {
    if (run.order != nullptr) {
      prefetch_listed(sampling_.task, run);
    }
    Cells<T> cells;
    locate(partials_[0].sampling, run, cells);
    const RunMask open = run.all() & ~cells.settled;
    RunMask left = cells.settled;
    for (Index channel = 0; open != 0 && channel < sampling_.task.domain.channels; ++channel) {
      Sums sums;
      for (std::size_t n = 0; n < partials_.size(); ++n) {
        const Partial& partial = partials_[n];
        left |= sum_taps(
            partial.sampling, run, cells, channel, channel + 1,
            [&](Index /*channel*/, const T* values) { std::copy_n(values, run_length, sums[n]); });
        for (const int a : partial.axes) {
          for_each_in(cells.mirrored[a], [&](int i) { sums[n][i] = -sums[n][i]; });
        }
      }
      write_values(sampling_.task.writer, channel, run, open, sums[0]);
      write_derivatives(run, open, channel, sums);
    }
    for_each_in(left, [&](int i) { settle(sampling_, derivatives_, run.at(i)); });
  }

 private:
  /// The value, then the first derivatives, and then the lower triangle of the second.
  static constexpr int most_partials = 10;
  using Sums = T[most_partials][run_length];

  struct Partial {
    /// The axes along which it is differentiated.
    std::vector<int> axes;
    Sampling<T> sampling;
  };

  void add_partial(const std::vector<int>& axes) {
    Sampling<T> sampling = sampling_;
    sampling.differentiates = true;
    sampling.task.domain.outside = Outside::keep;
    for (const int a : axes) {
      sampling.task.kernel[a] = sampling.task.kernel[a].derivative();
    }
    partials_.push_back({axes, sampling});
  }

  /// Writes the derivatives, converted from the image's axes to the points' by the chain rule.
  void write_derivatives(const OutputRun& run, RunMask open, Index channel,
                         const Sums& sums) const {
    const auto& m = sampling_.task.mapping.affine.m;
    const auto combine = [&](int first, int end, const auto& factor_of, double* __restrict to) {
      std::fill_n(to, run_length, 0.0);
      for (int n = first; n < end; ++n) {
        const double factor = factor_of(partials_[n].axes.front(), partials_[n].axes.back());
        for (int i = 0; factor != 0 && i < run_length; ++i) {
          to[i] += factor * sums[n][i];
        }
      }
    };
    double entries[run_length];
    const auto write = [&](const Array& to, const Triple<Index>& at, int point_axis) {
      (to.type == ElementType::float32
           ? store<float>
           : store<double>)(address_of(to, to.offset(at) + channel * to.channel_stride),
                            to.stride[point_axis], run, open, entries);
    };
    for (int j = 0; j < rank_; ++j) {
      combine(1, 1 + rank_, [&](int a, int /*a*/) { return m[a][j]; }, entries);
      write(derivatives_.gradients, {{j, 0, 0}}, 1);
      for (int k = 0; derivatives_.order == 2 && k <= j; ++k) {
        const auto factor = [&](int a, int b) {
          return m[a][j] * m[b][k] + (a == b ? 0 : m[b][j] * m[a][k]);
        };
        combine(1 + rank_, static_cast<int>(partials_.size()), factor, entries);
        write(derivatives_.hessians, {{j, k, 0}}, 2);
        write(derivatives_.hessians, {{k, j, 0}}, 2);
      }
    }
  }

  template <class E>
  static void store(void* first, Index stride, OutputRun run, RunMask open, const double* values) {
    for_each_in(open, [&](int i) {
      static_cast<E*>(first)[run.at(i)[0] * stride] = static_cast<E>(values[i]);
    });
  }

  const Sampling<T>& sampling_;
  const Derivatives& derivatives_;
  int rank_;
  std::vector<Partial> partials_;
};

bool can(const Request& request) { return request.derivatives.order > 0; }

std::string_view run(const Request& request, const Queue& queue, const std::uint32_t* order) {
  return with_coefficients(request, queue, [&]<class T>(const Sampling<T>& sampling) {
    const SlopeSampler<T> sampler(sampling, request.derivatives);
    for_each_run(request.output.size, sampling.threads, [&](const Triple<Index>& first, int count) {
      sampler.sample({first, count, order});
    });
  });
}

}  // namespace

const Path binned_slopes = binned_path<can, run>("gather with slopes, binned");
const Path slopes = unbinned_path<can, run>("gather with slopes");

}  // namespace texwarp::detail::cpu
