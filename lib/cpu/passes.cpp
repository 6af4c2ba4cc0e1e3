// Separable jobs. A band of output rows goes through all three passes while it is in cache.
#include <algorithm>
#include <vector>

#include "core/thread_pool.hpp"
#include "cpu/rows.hpp"
#include "cpu/samplers.hpp"

#define HWY_TARGET_INCLUDE "cpu/passes.cpp"
#include "cpu/each_target.hpp"

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
struct Taps {
  Pass pass;
  std::vector<int> index;
  std::vector<T> weight;
  /// The outputs that are inside, which are consecutive.
  Index begin = 0;
  Index end = 0;

  Taps(const Spec& spec, const Separable& plan, const Domain& domain, int a)
      : pass(plan.pass[a]), index(pass.taps * pass.outputs), weight(index.size()) {
    const AxisKernel<T> kernel = pass_kernel<T>(spec, plan, a);
    for (Index o = 0; o < pass.outputs; ++o) {
      place_taps(pass, kernel, spec.width, o, {index.data(), weight.data()});
      if (domain.inside[a].holds(pass.position(o))) {
        begin = end == 0 ? o : begin;
        end = o + 1;
      }
    }
  }
  /// Makes each channel of an interleaved row an output of its own.
  void spread_over(int channels) {
    std::vector<int> indices(index.size() * channels);
    std::vector<T> weights(indices.size());
    for (std::size_t i = 0, to = 0; i < index.size(); ++i) {
      for (int c = 0; c < channels; ++c, ++to) {
        indices[to] = index[i] * channels + c;
        weights[to] = weight[i];
      }
    }
    index.swap(indices);
    weight.swap(weights);
    for (Index* count : {&pass.outputs, &pass.begin, &pass.count, &begin, &end}) {
      *count *= channels;
    }
  }
  [[nodiscard]] bool holds(Index o) const { return o >= begin && o < end; }
};

/// `out` = the weighted sum of the rows that output `o` of `taps` reads.
template <class T, class RowAt>
void blend_rows(const Taps<T>& taps, Index o, const RowAt& row_at, Index length,
                T* __restrict out) {
  std::fill_n(out, length, T{0});
  for (Index k = o; k < std::ssize(taps.index); k += taps.pass.outputs) {
    const T weight = taps.weight[k];
    const T* __restrict row = row_at(taps.index[k]);
    for (Index i = 0; weight != 0 && i < length; ++i) {
      out[i] += weight * row[i];
    }
  }
}

template <class D, class T>
void resample_lanes(D d, const Taps<T>& taps, const T* row, Index o, T* out) {
  const hn::Rebind<std::int32_t, D> di;
  auto sum = hn::Zero(d);
  for (Index k = o; k < std::ssize(taps.index); k += taps.pass.outputs) {
    const auto weight = hn::LoadU(d, taps.weight.data() + k);
    auto value = weight;
    if constexpr (sizeof(T) == sizeof(float)) {
      value = hn::GatherIndex(d, row, hn::LoadU(di, taps.index.data() + k));
    } else {
      value = hn::GatherIndex(
          d, row, hn::PromoteTo(hn::RebindToSigned<D>(), hn::LoadU(di, taps.index.data() + k)));
    }
    sum = hn::MulAdd(weight, hn::IfThenZeroElse(hn::Eq(weight, hn::Zero(d)), value), sum);
  }
  hn::StoreU(sum, d, out + o);
}

template <class T>
void resample_row(const Taps<T>& taps, const T* row, T* out) {
  const hn::ScalableTag<T> d;
  const auto lanes = static_cast<Index>(hn::Lanes(d));
  Index o = taps.begin;
  for (; o + lanes <= taps.end; o += lanes) {
    resample_lanes(d, taps, row, o, out);
  }
  for (; o < taps.end; ++o) {
    resample_lanes(hn::CappedTag<T, 1>(), taps, row, o, out);
  }
}

template <class T>
class Passes {
 public:
  /// With `image`, that is read in place of the sampling's texels.
  Passes(const Sampling<T>& sampling, const Spec& spec, const Separable& plan,
         const Array* image = nullptr)
      : sampling_(sampling),
        image_(image),
        writer_(sampling.task.writer),
        x_(spec, plan, sampling.task.domain, 0),
        y_(spec, plan, sampling.task.domain, 1),
        z_(spec, plan, sampling.task.domain, 2),
        // The x pass costs the most, so it runs where there are fewer rows.
        x_first_(std::abs(y_.pass.scale) < 1) {
    if (image != nullptr) {
      x_.spread_over(static_cast<int>(image->channels));
    }
  }

  void run() const {
    constexpr Index least_for_threads = 1 << 15;
    // As many rows as keep a band's inputs in L2, but enough to repay the taps that bands share.
    constexpr double band_bytes = 1 << 19;
    const double row_bytes =
        static_cast<double>(row_length() * sizeof(T)) * std::abs(y_.pass.scale);
    const auto band_rows =
        static_cast<Index>(std::clamp(band_bytes / (row_bytes + 1), x_first_ ? 32.0 : 4.0, 64.0));
    const Index bands = divide_up(y_.pass.outputs, band_rows);
    const Index work =
        std::max(writer_.array.pixels(), x_.pass.count * y_.pass.count * z_.pass.count);
    std::vector<Scratch> scratch(sampling_.threads);
    parallel_for(bands * z_.pass.outputs, work < least_for_threads ? 1 : sampling_.threads,
                 [&](Index item, int worker) {
                   const Index y = item / z_.pass.outputs * band_rows;
                   band(y, std::min(y + band_rows, y_.pass.outputs), item % z_.pass.outputs,
                        scratch[worker]);
                 });
  }

 private:
  struct Scratch {
    /// The input rows that a band reads, in order.
    std::vector<int> needed;
    std::vector<T> rows;
    std::vector<T> line;
    std::vector<T> values;
    std::vector<BestChannel<T>> best;
  };

  void band(Index y_begin, Index y_end, Index z, Scratch& scratch) const {
    for (Index y = y_begin; y < y_end; ++y) {
      const bool crosses = z_.holds(z) && y_.holds(y);
      outside(0, crosses ? x_.begin : 0, y, z);
      outside(crosses ? x_.end : 0, x_.pass.outputs, y, z);
    }
    y_begin = std::max(y_begin, y_.begin);
    y_end = std::min(y_end, y_.end);
    if (!z_.holds(z) || y_begin >= y_end || x_.begin == x_.end) {
      return;
    }
    scratch.needed.clear();
    for (Index k = 0; k < y_.pass.taps; ++k) {
      const auto first = y_.index.begin() + k * y_.pass.outputs;
      scratch.needed.insert(scratch.needed.end(), first + y_begin, first + y_end);
    }
    std::ranges::sort(scratch.needed);
    scratch.needed.erase(std::ranges::unique(scratch.needed).begin(), scratch.needed.end());
    scratch.rows.resize(scratch.needed.size() * row_length());
    scratch.line.resize(x_.pass.count);
    scratch.values.resize(x_.pass.outputs);
    scratch.best.assign(writer_.argmax ? (y_end - y_begin) * x_.pass.outputs : 0, {});

    for (Index channel = 0; channel < sampling_.task.domain.channels; ++channel) {
      prepare_rows(z, channel, scratch);
      for (Index y = y_begin; y < y_end; ++y) {
        finish_row(y, scratch);
        if (writer_.argmax) {
          offer(scratch.values.data(), channel, &scratch.best[(y - y_begin) * x_.pass.outputs]);
        } else {
          write_run(&scratch.values[x_.begin], writer_.finish<T>(), writer_.array,
                    run_of(y, z, channel));
        }
      }
    }
    for (Index y = y_begin; writer_.argmax && y < y_end; ++y) {
      const Run run = run_of(y, z, 0);
      const BestChannel<T>* best = &scratch.best[(y - y_begin) * x_.pass.outputs + x_.begin];
      for (Index i = 0; i < run.count; ++i) {
        writer_.write_plain(run.offset + i * run.stride, best[i].channel);
      }
    }
  }

  [[nodiscard]] Index row_length() const { return x_first_ ? x_.pass.outputs : x_.pass.count; }

  [[nodiscard]] Run run_of(Index y, Index z, Index channel) const {
    const Array& output = writer_.array;
    return {output.offset({{x_.begin, y, z}}) + channel * output.channel_stride, output.stride[0],
            x_.end - x_.begin};
  }

  void prepare_rows(Index z, Index channel, Scratch& scratch) const {
    T* row = scratch.rows.data();
    for (const int y : scratch.needed) {
      const auto in_plane = [&](int plane) {
        return sampling_.texels.template address<T>(
            {{x_.pass.begin, y_.pass.begin + y, z_.pass.begin + plane}}, channel);
      };
      T* line = x_first_ ? scratch.line.data() : row;
      if (image_ != nullptr) {
        read_run(*image_,
                 {(y_.pass.begin + y) * image_->stride[1] + x_.pass.begin, 1, x_.pass.count}, line);
      } else {
        blend_rows(z_, z, in_plane, x_.pass.count, line);
      }
      if (x_first_) {
        resample_row(x_, scratch.line.data(), row);
      }
      row += row_length();
    }
  }

  void finish_row(Index y, Scratch& scratch) const {
    const auto prepared = [&](int row) {
      const auto slot = std::ranges::lower_bound(scratch.needed, row) - scratch.needed.begin();
      return &scratch.rows[slot * row_length()];
    };
    blend_rows(y_, y, prepared, row_length(), (x_first_ ? scratch.values : scratch.line).data());
    if (!x_first_) {
      resample_row(x_, scratch.line.data(), scratch.values.data());
    }
  }

  void offer(const T* __restrict values, Index channel, BestChannel<T>* __restrict best) const {
    for (Index x = x_.begin, end = x_.end; x < end; ++x) {
      BestChannel<T> leader = best[x];
      leader.offer(values[x], channel);
      best[x] = leader;
    }
  }

  void outside(Index x_begin, Index x_end, Index y, Index z) const {
    for (Index x = x_begin; x < x_end; ++x) {
      if (sampling_.task.domain.fills()) {
        writer_.write_fill(writer_.array.offset({{x, y, z}}));
      } else if (sampling_.task.domain.outside == Outside::nearest) {
        settle(sampling_, {{x, y, z}});
      }
    }
  }

  const Sampling<T>& sampling_;
  const Array* image_;
  const Writer& writer_;
  Taps<T> x_;
  Taps<T> y_;
  Taps<T> z_;
  bool x_first_;
};

void pass_floats(const Sampling<float>& sampling, const Spec& spec, const Separable& plan) {
  Passes<float>(sampling, spec, plan).run();
}
void pass_in_place(const Spec& spec, const Array& image, const Job& job, int threads) {
  Separable plan = *job.separable;
  for (int a = 0; a < 2; ++a) {
    Pass& pass = plan.pass[a];
    pass.axis = {pass.axis.size, pass.axis.boundary, 0, pass.axis.size};
    find_touched(pass);
  }
  Sampling<float> sampling{{{spec.domain, {}, {job.output}}}, {}, threads};
  sampling.task.domain.channels = 1;
  sampling.task.writer.array.size[0] *= image.channels;
  sampling.task.writer.array.stride[0] = 1;
  Passes<float>(sampling, spec, plan, &image).run();
}
void pass_doubles(const Sampling<double>& sampling, const Spec& spec, const Separable& plan) {
  Passes<double>(sampling, spec, plan).run();
}

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texwarp::detail::cpu {

HWY_EXPORT(pass_floats);
HWY_EXPORT(pass_doubles);
HWY_EXPORT(pass_in_place);

bool can_pass_in_place(const Spec& spec, const Array& image, const Job& job) {
  if (!job.separable || !image.is_interleaved() || !job.output.is_interleaved()) {
    return false;
  }
  bool can = true;
  for (int a = 0; a < 2; ++a) {
    // There is no halo to hold a fill value, and no general sampler for outputs outside.
    const Pass& pass = job.separable->pass[a];
    const Interval& inside = spec.domain.inside[a];
    can = can && job.separable->output_axis[a] == a && pass.axis.boundary != Boundary::constant &&
          inside.holds(pass.position(0)) && inside.holds(pass.position(pass.outputs - 1));
  }
  return can;
}

void run_passes_in_place(const Spec& spec, const Array& image, const Job& job, int threads) {
  HWY_DYNAMIC_DISPATCH(pass_in_place)(spec, image, job, threads);
}

void run_passes(const Sampling<float>& sampling, const Spec& spec, const Separable& plan) {
  HWY_DYNAMIC_DISPATCH(pass_floats)(sampling, spec, plan);
}
void run_passes(const Sampling<double>& sampling, const Spec& spec, const Separable& plan) {
  HWY_DYNAMIC_DISPATCH(pass_doubles)(sampling, spec, plan);
}

}  // namespace texwarp::detail::cpu
#endif
