// The gradient with respect to each output's position. Its component along an axis is computed by
// the gather sampler, with that axis's kernel replaced by its derivative.
#include "cpu/grid/gather.hpp"
#include "cpu/grid/look_ahead.hpp"
#include "cpu/prefilter/stored.hpp"
#include "cpu/rows.hpp"

namespace texwarp::detail::cpu {
namespace {

template <class T>
class GradientSampler {
 public:
  GradientSampler(const Sampling<T>& sampling, const Request& request)
      : sampling_(sampling),
        to_(request.gradients),
        orders_(request.spec.derivative),
        slopes_(sampling.task.domain.rank, sampling) {
    for (int a = 0; a < std::ssize(slopes_); ++a) {
      SplineTask<T>& task = slopes_[a].task;
      slopes_[a].differentiates = true;
      slopes_[a].ahead =
          offset_ahead(task, task.width, {{1, sampling.texels.row, sampling.texels.plane}});
      task.domain.outside = Outside::keep;
      task.kernel[a] = task.kernel[a].derivative();
    }
  }

  void sample(const OutputRun& run) const {
    const Domain& domain = sampling_.task.domain;
    const Array& values = sampling_.task.writer.array;
    Positions positions;
    find_positions(sampling_.task.mapping, run, positions);
    double factor[max_rank][run_length];
    for (int a = 0; a < domain.rank; ++a) {
      for (int i = 0; i < run.count; ++i) {
        factor[a][i] = to_.factor(domain.axis[a], a, positions.axis[a][i]);
      }
    }
    Cells<T> cells;
    locate(slopes_[0], run, positions, cells);
    RunMask spoiled = 0;
    for (int a = 0; a < domain.rank; ++a) {
      double sums[run_length] = {};
      if (cells.settled != run.all()) {
        spoiled |= sum_taps(slopes_[a], run, cells, 0, domain.channels,
                            [&](Index channel, const T* slopes) {
                              T value[run_length];
                              read_run(values,
                                       {values.offset(run.first) + channel * values.channel_stride,
                                        values.stride[0], run.count},
                                       value);
                              for (int i = 0; i < run.count; ++i) {
                                sums[i] += value[i] * slopes[i];
                              }
                            });
        for_each_in(turned(cells, a) & run.all(), [&](int i) { sums[i] = -sums[i]; });
      }
      for (int i = 0; i < run.count; ++i) {
        sums[i] *= factor[a][i];
      }
      for_each_in(cells.settled, [&](int i) { sums[i] = 0; });
      write_run(sums, Finish<double>{}, to_.array,
                {to_.offset(run.first, 0, a), to_.array.stride[0], run.count});
    }
    for_each_in(spoiled, [&](int i) {
      write_position_gradient(sampling_.task, sampling_.texels, to_, run.at(i), 0);
    });
  }

 private:
  /// The outputs whose derivative along axis `a` changes sign because they lie in a mirror image.
  [[nodiscard]] RunMask turned(const Cells<T>& cells, int a) const {
    RunMask odd = 0;
    for (int b = 0; b < std::ssize(slopes_); ++b) {
      odd ^= (orders_[b] + (a == b ? 1 : 0)) % 2 == 1 ? cells.mirrored[b] : 0;
    }
    return odd;
  }

  const Sampling<T>& sampling_;
  const PositionGradients& to_;
  Triple<int> orders_;
  std::vector<Sampling<T>> slopes_;
};

std::string_view run(const Request& request, const Queue& queue) {
  return with_coefficients(request, queue, [&]<class T>(const Sampling<T>& sampling) {
    const GradientSampler<T> sampler(sampling, request);
    for_each_run(request.output.size, sampling.threads,
                 [&](const Triple<Index>& first, int count) { sampler.sample({first, count}); });
  });
}

}  // namespace

const Path position_gradients{.name = "position gradients",
                              .fit = always,
                              .run = run,
                              .purpose = Purpose::position_gradients};

}  // namespace texwarp::detail::cpu
