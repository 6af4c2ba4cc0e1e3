// The CPU's quick sampler. It takes a run of outputs through each stage in turn: cells, weights,
// sums of taps, and the write.
#include <algorithm>
#include <array>
#include <bit>

#include "core/arrays.hpp"
#include "cpu/grid/look_ahead.hpp"
#include "cpu/points/binning.hpp"
#include "cpu/positions/locate.hpp"
#include "cpu/prefilter/stored.hpp"
#include "cpu/rows.hpp"

#define HWY_TARGET_INCLUDE "cpu/grid/gather.cpp"
#include "cpu/each_target.hpp"
#include "cpu/grid/tap_sums-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

/// A bit for each value that is not finite.
template <class T>
RunMask find_spoiled(const T* values, const OutputRun& run) {
  const hn::CappedTag<T, 16> d;
  auto probe = hn::Zero(d);
  for (int i = 0; i < run.padded(); i += hn::Lanes(d)) {
    probe = hn::MulAdd(hn::Load(d, values + i), hn::Zero(d), probe);
  }
  RunMask spoiled = 0;
  for (int i = 0; !hn::AllTrue(d, hn::IsFinite(probe)) && i < run.count; ++i) {
    spoiled |= RunMask{!is_finite(values[i])} << i;
  }
  return spoiled;
}

template <class T>
void write_values(const Writer& writer, Index channel, const OutputRun& run, RunMask open,
                  const T* values) {
  const Array& output = writer.array;
  const Finish<T> finish = writer.finish<T>();
  for_each_stretch(run, open, [&](int first, int count) {
    const Index offset = output.offset(run.at(first)) + channel * output.channel_stride;
    if (count == 1) {
      writer.write(offset, values[first], finish);
    } else {
      write_run(values + first, finish, output, {offset, output.stride[0], count});
    }
  });
}

template <class T, int Width>
void sample_run(const Sampling<T>& sampling, const Pitches& pitches, const OutputRun& run) {
  const SplineTask<T>& task = sampling.task;
  const Writer& writer = task.writer;
  if (run.order != nullptr) {
    prefetch_listed(task, run);
  } else {
    prefetch_output(writer.array, run);
  }
  Cells<T> cells;
  locate(sampling, run, cells);
  const RunMask open = run.all() & ~cells.settled;
  if (open == 0) {
    return;
  }
  using Sums = TapSums<T, Width>;
  const Sums sums(task, run, cells);
  const int rank = task.domain.rank;
  const std::array by_rank{&Sums::template sum<1>, &Sums::template sum<2>, &Sums::template sum<3>};
  const auto sum = by_rank[rank - 1];
  HWY_ALIGN_MAX T values[run_length];
  if (open != ~RunMask{0}) {
    std::fill_n(values, run_length, 0);
  }
  RunMask spoiled = 0;
  const auto sum_channel = [&](Index channel) {
    (sums.*sum)(sampling.texels.template address<T>({}, channel), pitches, values);
    spoiled |= find_spoiled(values, run);
  };
  if (writer.argmax) {
    BestChannel<T> best[run_length];
    for (Index channel = 0; channel < task.domain.channels; ++channel) {
      sum_channel(channel);
      for (int i = 0; i < run.count; ++i) {
        best[i].offer(values[i], channel);
      }
    }
    for (RunMask left = open; left != 0; left &= left - 1) {
      const int i = std::countr_zero(left);
      writer.write_plain(writer.array.offset(run.at(i)), best[i].channel);
    }
  } else {
    for (Index channel = 0; channel < task.domain.channels; ++channel) {
      sum_channel(channel);
      write_values(writer, channel, run, open, values);
    }
  }
  for (RunMask left = open & spoiled; left != 0; left &= left - 1) {
    settle(sampling, run.at(std::countr_zero(left)));
  }
}

template <class T>
void gather_runs(const Sampling<T>& sampling, const std::uint32_t* order) {
  constexpr decltype(&sample_run<T, 2>) by_width[] = {&sample_run<T, 2>, &sample_run<T, 4>,
                                                      &sample_run<T, 6>, &sample_run<T, 8>,
                                                      &sample_run<T, 10>};
  const SplineTask<T>& task = sampling.task;
  const auto sample = by_width[task.width / 2 - 1];
  const Index row = sampling.texels.row;
  const Index plane = sampling.texels.plane;
  const Pitches pitches{row, plane, offset_ahead(task, task.width, {{1, row, plane}})};
  for_each_run(task.writer.array.size, sampling.threads,
               [&](const Triple<Index>& first, int count) {
                 sample(sampling, pitches, {first, count, order});
               });
}

void gather_floats(const Sampling<float>& s, const std::uint32_t* order) { gather_runs(s, order); }
void gather_doubles(const Sampling<double>& s, const std::uint32_t* order) {
  gather_runs(s, order);
}

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texwarp::detail::cpu {

HWY_EXPORT(gather_floats);
HWY_EXPORT(gather_doubles);

namespace {

/// Takes a long series a few channels at a time, so that what a block reads stays in cache.
template <class T>
void by_channels(const Sampling<T>& sampling, const std::uint32_t* order) {
  constexpr Index few = 8;
  const Writer& writer = sampling.task.writer;
  const Index channels = sampling.task.domain.channels;
  const Index group = writer.argmax || writer.array.size[2] == 1 ? channels : few;
  for (Index first = 0; first < channels; first += group) {
    Sampling<T> part = sampling;
    part.texels.data = sampling.texels.template address<T>({}, first);
    part.task.domain.channels = std::min(group, channels - first);
    Array& output = part.task.writer.array;
    output.data = address_of(output, first * output.channel_stride);
    output.channels = std::min(group, output.channels - first);
    part.task.writer.fill.each = writer.fill.each != nullptr ? writer.fill.each + first : nullptr;
    part.threads = sampling.threads.for_part(first / group, divide_up(channels, group));
    if constexpr (is_same<T, float>) {
      HWY_DYNAMIC_DISPATCH(gather_floats)(part, order);
    } else {
      HWY_DYNAMIC_DISPATCH(gather_doubles)(part, order);
    }
  }
}

Fit fit(const Request& request, const Backend& /*backend*/) {
  return fit_if(request.is_plain_sum());
}
Fit fit_binned(const Request& request, const Backend& /*backend*/) {
  return request.is_plain_sum() ? fit_binning(request) : Fit::cannot;
}

template <bool Binned>
std::string_view run(const Request& request, const Queue& queue) {
  const std::uint32_t* order = Binned ? bin_points(request, queue) : nullptr;
  return with_coefficients(request, queue,
                           [&](const auto& sampling) { by_channels(sampling, order); });
}

}  // namespace

const Path binned_gather{"gather, binned", fit_binned, run<true>};
const Path gather{"gather", fit, run<false>};

}  // namespace texwarp::detail::cpu
#endif
