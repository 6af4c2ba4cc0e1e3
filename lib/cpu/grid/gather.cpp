// The gather sampler, the CPU's main vectorised one. It takes a run of outputs through each stage
// in turn: finding cells, computing weights, summing taps, and writing.
#include "cpu/grid/gather.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "core/arrays.hpp"
#include "cpu/grid/look_ahead.hpp"
#include "cpu/points/binning.hpp"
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

template <class T, int Width>
RunMask sum_channels(const Sampling<T>& sampling, const OutputRun& run, const Cells<T>& cells,
                     Index begin, Index end, TakeSums<T> take) {
  using Sums = TapSums<T, Width>;
  const Sums sums(sampling.task, run, cells);
  const std::array by_rank{&Sums::template sum<1>, &Sums::template sum<2>, &Sums::template sum<3>};
  const auto sum = by_rank[sampling.task.domain.rank - 1];
  const Pitches pitches{sampling.texels.row, sampling.texels.plane, sampling.ahead};
  HWY_ALIGN_MAX T values[run_length];
  if ((run.all() & ~cells.settled) != ~RunMask{0}) {
    std::fill_n(values, run_length, 0);
  }
  RunMask spoiled = 0;
  for (Index channel = begin; channel < end; ++channel) {
    (sums.*sum)(sampling.texels.template address<T>({}, channel), pitches, values);
    spoiled |= find_spoiled(values, run);
    take(channel, values);
  }
  return spoiled & ~cells.settled;
}

template <class T>
constexpr std::array by_width{&sum_channels<T, 2>, &sum_channels<T, 4>, &sum_channels<T, 6>,
                              &sum_channels<T, 8>, &sum_channels<T, 10>};

auto float_sums(int width) { return by_width<float>[width / 2 - 1]; }
auto double_sums(int width) { return by_width<double>[width / 2 - 1]; }

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texwarp::detail::cpu {

HWY_EXPORT(float_sums);
HWY_EXPORT(double_sums);

namespace {

template <class T>
void write_any(const Writer& writer, Index channel, const OutputRun& run, RunMask open,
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

template <class T>
void sample_run(const Sampling<T>& sampling, const OutputRun& run) {
  const Writer& writer = sampling.task.writer;
  if (run.order != nullptr) {
    prefetch_listed(sampling.task, run);
  } else {
    prefetch_output(writer.array, run);
  }
  Cells<T> cells;
  locate(sampling, run, cells);
  const RunMask open = run.all() & ~cells.settled;
  if (open == 0) {
    return;
  }
  const auto sum = [&](TakeSums<T> take) {
    return sum_taps(sampling, run, cells, 0, sampling.task.domain.channels, take);
  };
  RunMask spoiled = 0;
  if (writer.argmax) {
    BestChannel<T> best[run_length];
    spoiled = sum([&](Index channel, const T* values) {
      for (int i = 0; i < run.count; ++i) {
        best[i].offer(values[i], channel);
      }
    });
    for_each_in(
        open, [&](int i) { writer.write_plain(writer.array.offset(run.at(i)), best[i].channel); });
  } else {
    spoiled =
        sum([&](Index channel, const T* values) { write_any(writer, channel, run, open, values); });
  }
  for_each_in(spoiled, [&](int i) { settle(sampling, run.at(i)); });
}

/// Samples a volume with many channels a few at a time, so that a block's inputs stay in cache.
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
    part.ahead =
        offset_ahead(part.task, part.task.width, {{1, part.texels.row, part.texels.plane}});
    for_each_run(output.size, part.threads,
                 [&](const Triple<Index>& at, int count) { sample_run(part, {at, count, order}); });
  }
}

bool can(const Request& request) { return request.is_plain_sum(); }

std::string_view run(const Request& request, const Queue& queue, const std::uint32_t* order) {
  return with_coefficients(request, queue,
                           [&](const auto& sampling) { by_channels(sampling, order); });
}

}  // namespace

const Path binned_gather = binned_path<can, run>("gather, binned");
const Path gather = unbinned_path<can, run>("gather");

RunMask sum_taps(const Sampling<float>& sampling, const OutputRun& run, const Cells<float>& cells,
                 Index begin, Index end, TakeSums<float> take) {
  return HWY_DYNAMIC_DISPATCH(float_sums)(sampling.task.width)(sampling, run, cells, begin, end,
                                                               take);
}
RunMask sum_taps(const Sampling<double>& sampling, const OutputRun& run, const Cells<double>& cells,
                 Index begin, Index end, TakeSums<double> take) {
  return HWY_DYNAMIC_DISPATCH(double_sums)(sampling.task.width)(sampling, run, cells, begin, end,
                                                                take);
}

void write_values(const Writer& writer, Index channel, const OutputRun& run, RunMask open,
                  const float* values) {
  write_any(writer, channel, run, open, values);
}
void write_values(const Writer& writer, Index channel, const OutputRun& run, RunMask open,
                  const double* values) {
  write_any(writer, channel, run, open, values);
}

}  // namespace texwarp::detail::cpu
#endif
