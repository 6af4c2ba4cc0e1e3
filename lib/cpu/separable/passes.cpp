// Separable jobs. A band of output rows goes through all three passes while it is in cache.
#include <algorithm>
#include <span>
#include <vector>

#include "cpu/prefilter/stored.hpp"
#include "cpu/rows.hpp"
#include "plan/frames.hpp"
#include "platform/thread_pool.hpp"

#define HWY_TARGET_INCLUDE "cpu/separable/passes.cpp"
#include "cpu/each_target.hpp"
#include "cpu/separable/halving-inl.hpp"
#include "cpu/separable/pass_taps-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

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
        x_first_(std::abs(y_.pass.scale) < 1),
        y_taps_(plan.pass[1].taps) {
    if (image != nullptr) {
      x_.spread_over(static_cast<int>(image->channels));
    }
    x_.find_windows();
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
    const Index parts = bands * z_.pass.outputs;
    const Threads threads = sampling_.threads.at_most(
        work < least_for_threads
            ? 1
            : static_cast<int>(std::min<Index>(parts, sampling_.threads.count)));
    std::vector<Band> scratch(threads.count);
    // Before anything is written, since the output may be the image.
    for (Band& own : scratch) {
      reserve(own, std::min(band_rows, y_.pass.outputs));
    }
    parallel_for(parts, threads, [&](Index item, int worker) {
      const Index y = item / z_.pass.outputs * band_rows;
      band(y, std::min(y + band_rows, y_.pass.outputs), item % z_.pass.outputs, scratch[worker]);
    });
  }

 private:
  struct Band {
    /// The input rows that a band reads, in order.
    std::vector<int> needed;
    std::vector<T> rows;
    std::vector<T> line;
    std::vector<T> values;
    std::vector<BestChannel<T>> best;
    std::vector<WeightedRow<T>> blended;
  };

  void reserve(Band& scratch, Index rows) const {
    // Rounding adds a row at each end, and the halo repeats some.
    const auto spanned =
        static_cast<Index>(std::min(std::abs(y_.pass.scale) * static_cast<double>(rows), 1e9)) +
        Index{2} * (y_taps_ + 2);
    const Index listed = blends_image() ? 0 : rows * y_.pass.taps;
    scratch.needed.reserve(listed);
    scratch.rows.reserve(std::min({listed, spanned, y_.pass.count}) * row_length());
    scratch.line.resize(x_.pass.count + Taps<T>::overrun);
    scratch.values.resize(x_.pass.outputs);
    scratch.best.reserve(writer_.argmax ? rows * x_.pass.outputs : 0);
    scratch.blended.reserve(std::max(y_.pass.taps, z_.pass.taps));
  }

  void band(Index y_begin, Index y_end, Index z, Band& scratch) const {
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
    for (Index k = 0; k < y_.pass.taps && !blends_image(); ++k) {
      const auto first = y_.index.begin() + k * y_.pass.outputs;
      scratch.needed.insert(scratch.needed.end(), first + y_begin, first + y_end);
    }
    std::ranges::sort(scratch.needed);
    scratch.needed.erase(std::ranges::unique(scratch.needed).begin(), scratch.needed.end());
    scratch.rows.resize(scratch.needed.size() * row_length());
    scratch.best.assign(writer_.argmax ? (y_end - y_begin) * x_.pass.outputs : 0, {});

    for (Index channel = 0; channel < sampling_.task.domain.channels; ++channel) {
      prepare_rows(z, channel, scratch);
      for (Index y = y_begin; y < y_end; ++y) {
        if (image_ != nullptr) {
          finish_image_row(y, scratch);
          continue;
        }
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

  /// Whether the y pass reads the image itself, so that no rows are prepared.
  [[nodiscard]] bool blends_image() const { return image_ != nullptr && !x_first_; }

  [[nodiscard]] Run run_of(Index y, Index z, Index channel) const {
    const Array& output = writer_.array;
    return {output.offset({{x_.begin, y, z}}) + channel * output.channel_stride, output.stride[0],
            x_.end - x_.begin};
  }

  void prepare_rows(Index z, Index channel, Band& scratch) const {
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
        blend_rows<T>(z_.rows_of(z, in_plane, scratch.blended), x_.pass.count, line);
      }
      if (x_first_) {
        x_.resample(scratch.line.data(), row);
      }
      row += row_length();
    }
  }

  std::span<const WeightedRow<T>> prepared_rows(Index y, Band& scratch) const {
    const auto prepared = [&](int row) {
      const auto slot = std::ranges::lower_bound(scratch.needed, row) - scratch.needed.begin();
      return &scratch.rows[slot * row_length()];
    };
    return y_.rows_of(y, prepared, scratch.blended);
  }

  void finish_row(Index y, Band& scratch) const {
    blend_rows<T>(prepared_rows(y, scratch), row_length(),
                  (x_first_ ? scratch.values : scratch.line).data());
    if (!x_first_) {
      x_.resample(scratch.line.data(), scratch.values.data());
    }
  }

  /// The y pass converts elements as it reads or writes them.
  void finish_image_row(Index y, Band& scratch) const {
    if constexpr (is_same<T, float>) {
      with_lane_element(image_->type, [&](auto element) {
        using E = typename decltype(element)::Type;
        E* out = static_cast<E*>(writer_.array.data) + run_of(y, 0, 0).offset;
        if (x_first_) {
          blend_rows<T>(prepared_rows(y, scratch), row_length(), out);
          return;
        }
        const E* image = static_cast<const E*>(image_->data) + x_.pass.begin;
        const auto row_at = [&](int row) {
          return image + (y_.pass.begin + row) * image_->stride[1];
        };
        blend_rows<E>(y_.rows_of(y, row_at, scratch.blended), row_length(), scratch.line.data());
        x_.resample(scratch.line.data(), scratch.values.data());
        const WeightedRow<T> only{scratch.values.data(), 1};
        blend_rows<T>(std::span(&only, 1), x_.pass.outputs, out);
      });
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
  /// With those that have no weight.
  int y_taps_;
};

void pass_floats(const Sampling<float>& sampling, const Spec& spec, const Separable& plan) {
  Passes<float>(sampling, spec, plan).run();
}
void pass_in_place(const Request& request, const Threads& threads) {
  const Spec& spec = request.spec;
  const Array& image = request.image();
  Separable plan = *request.separable;
  if (is_halving(spec, plan)) {
    halve(image, request.output, threads);
    return;
  }
  for (int a = 0; a < 2; ++a) {
    Pass& pass = plan.pass[a];
    pass.axis = {pass.axis.size, pass.axis.boundary, 0, pass.axis.size};
    find_touched(pass);
  }
  Sampling<float> sampling{{{spec.domain, {}, {request.output}}}, {}, threads};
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

namespace {

/// Passes touch every input under the output, and build tables first.
bool passes_pay(const Request& request, Index least_outputs) {
  constexpr Index most_inputs_an_output = 16;
  const auto& pass = request.separable->pass;
  const Index plane = pass[0].outputs * pass[1].outputs;
  return request.must_be_separable() ||
         (request.spec.domain.rank > 1 && pass[0].outputs >= 8 && pass[1].outputs >= 8 &&
          plane * pass[2].outputs >= least_outputs &&
          pass[0].count * std::min(pass[1].count, pass[1].outputs * pass[1].taps) <=
              most_inputs_an_output * plane);
}

Fit fit(const Request& request, const Backend& /*backend*/) {
  constexpr Index least_outputs = 4096;
  return request.separable ? fit_if(true, passes_pay(request, least_outputs)) : Fit::cannot;
}

std::string_view run(const Request& request, const Queue& queue) {
  return with_coefficients(request, queue, [&](auto& sampling) {
    request.separable->align(sampling.task);
    run_passes(sampling, request.spec, *request.separable);
  });
}

/// Of an interleaved 2-D image, whose channels are taken as columns.
Fit fit_in_place(const Request& request, const Backend& /*backend*/) {
  const Array& image = request.image();
  bool can = request.separable && can_read_in_place(request) && image.is_interleaved() &&
             request.output.is_interleaved() && has_lanes(image.type);
  for (int a = 0; can && a < 2; ++a) {
    // There is no halo to hold a fill value, and no general sampler for outputs outside.
    const Pass& pass = request.separable->pass[a];
    const Interval& inside = request.spec.domain.inside[a];
    can = request.separable->output_axis[a] == a && pass.axis.boundary != Boundary::constant &&
          inside.holds(pass.position(0)) && inside.holds(pass.position(pass.outputs - 1));
  }
  // A warp is slow at the edges, which are much of a small image.
  constexpr Index least_outputs = 512;
  return can ? fit_if(true, passes_pay(request, least_outputs)) : Fit::cannot;
}

std::string_view run_in_place(const Request& request, const Queue& queue) {
  if (!queue.is_rehearsal()) {
    HWY_DYNAMIC_DISPATCH(pass_in_place)(request, queue.threads);
  }
  return target_name();
}

}  // namespace

const Path separable_in_place{"in place, separable", fit_in_place, run_in_place, Likeness::single,
                              Suits::some_numbers};
const Path separable{"separable", fit, run, Likeness::single, Suits::some_numbers};

void run_passes(const Sampling<float>& sampling, const Spec& spec, const Separable& plan) {
  HWY_DYNAMIC_DISPATCH(pass_floats)(sampling, spec, plan);
}
void run_passes(const Sampling<double>& sampling, const Spec& spec, const Separable& plan) {
  HWY_DYNAMIC_DISPATCH(pass_doubles)(sampling, spec, plan);
}

}  // namespace texwarp::detail::cpu
#endif
