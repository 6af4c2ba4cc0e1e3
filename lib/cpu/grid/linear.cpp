// The linear kernel on 2-D or 3-D float images, read in place, with one output per SIMD lane.
#include <optional>

#include "core/math/image_texels.hpp"
#include "cpu/grid/look_ahead.hpp"
#include "cpu/paths.hpp"
#include "cpu/positions/words.hpp"
#include "cpu/rows.hpp"

#define HWY_TARGET_INCLUDE "cpu/grid/linear.cpp"
#include "cpu/each_target.hpp"
#include "cpu/positions/linear_taps-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

template <int Rank>
class LinearSampler {
 public:
  LinearSampler(const SplineTask<float>& task, const Array& image)
      : task_(task),
        texels_{image, task.domain.axis, task.writer.fill},
        placer_(image, task.domain),
        ahead_(Rank == 3 ? offset_ahead(task, 4, image.stride) : 4 * image.stride[1]) {
    const Mapping& mapping = task.mapping;
    const Triple<Index>& size = task.writer.array.size;
    if (mapping.point_rank + mapping.step_count == 0 &&
        AffineCells<Rank>::suits(mapping.affine, size)) {
      affine_.emplace(mapping.affine, size[0]);
    }
  }

  HWY_NOINLINE void run(const Triple<Index>& at, int count) const {
    prefetch_output(task_.writer.array, {at, count});
    LinearTaps<Rank> taps;
    place(at, count, taps);
    const Array& output = task_.writer.array;
    const bool is_direct =
        output.type == ElementType::float32 && output.stride[0] == 1 && count % float_lanes == 0;
    HWY_ALIGN_MAX float own[linear_run_length];
    for (Index channel = 0; channel < output.channels; ++channel) {
      const Index offset = output.offset(at) + channel * output.channel_stride;
      float* values = is_direct ? static_cast<float*>(output.data) + offset : own;
      const bool finite = blend_run(channel, taps, count, values);
      if (!is_direct) {
        write_run(values, task_.writer.finish<float>(), output, {offset, output.stride[0], count});
      }
      for (int i = 0; !finite && i < count; ++i) {
        if (!is_finite(values[i])) {
          settle_in_place(task_, texels_, {{at[0] + i, at[1], at[2]}}, channel, channel + 1);
        }
      }
    }
    for (int first = 0; first < count; first += float_lanes) {
      const int end =
          taps.at_edge[first] && taps.has_doubts(first) ? std::min(count, first + float_lanes) : 0;
      for (int i = first; i < end; ++i) {
        if (taps.doubtful[i] != 0) {
          settle_in_place(task_, texels_, {{at[0] + i, at[1], at[2]}}, 0, output.channels);
        }
      }
    }
  }

 private:
  HWY_INLINE void place(const Triple<Index>& at, int count, LinearTaps<Rank>& taps) const {
    if (affine_) {
      placer_.place(count, typename AffineCells<Rank>::Run(*affine_, at), taps);
      return;
    }
    LinearCells<Rank> cells;
    for (int first = 0; first < count; first += run_length) {
      const OutputRun part{{{at[0] + first, at[1], at[2]}}, std::min(count - first, run_length)};
      Positions positions;
      find_positions(task_.mapping, part, positions);
      for (int a = 0; a < Rank; ++a) {
        cells.split(a, positions.axis[a], first, part.padded());
      }
    }
    placer_.place(count, cells, taps);
  }

  template <bool AtEdge>
  static HWY_INLINE hn::Vec<Floats> blend(const float* image, Index row, Index plane,
                                          const LinearTaps<Rank>& taps, int i) {
    const Floats d;
    const auto mix = [&](int a, hn::Vec<Floats> first, hn::Vec<Floats> second) HWY_ATTR {
      return hn::MulAdd(second, taps.template weight<AtEdge>(a, 1, i),
                        hn::Mul(first, taps.template weight<AtEdge>(a, 0, i)));
    };
    hn::Vec<Floats> rows[2 * Rank - 2];
#pragma GCC unroll 4
    for (int r = 0; r < 2 * Rank - 2; ++r) {
      const WordPair words = load_words(image + r % 2 * row + r / 2 * plane, taps.offset + i);
      rows[r] = mix(0, hn::BitCast(d, words.low), hn::BitCast(d, words.high));
    }
    if constexpr (Rank == 3) {
      return mix(2, mix(1, rows[0], rows[1]), mix(1, rows[2], rows[3]));
    } else {
      return mix(1, rows[0], rows[1]);
    }
  }

  /// Returns whether all values are finite.
  HWY_INLINE bool blend_run(Index channel, const LinearTaps<Rank>& taps, int count,
                            float* values) const {
    const Floats d;
    const Array& from = texels_.image;
    const float* image = static_cast<const float*>(from.data) + channel * from.channel_stride;
    const Index row = from.stride[1];
    const Index plane = from.stride[2];
    const auto fill = hn::Set(d, static_cast<float>(texels_.fill[channel]));
    auto probe = hn::Zero(d);
    for (int i = 0; i < count; i += float_lanes) {
      for (int lane = 0; lane < float_lanes; lane += 4) {
        __builtin_prefetch(image + taps.offset[i + lane] + ahead_, 0, 2);
      }
      auto value = fill;
      if (HWY_LIKELY(!taps.at_edge[i])) {
        value = blend<false>(image, row, plane, taps, i);
      } else {
        const auto share = hn::Load(d, taps.of_fill + i);
        value = hn::IfThenElseZero(hn::Gt(share, hn::Zero(d)), hn::Mul(share, fill));
        value =
            taps.reads_image(i) ? hn::Add(value, blend<true>(image, row, plane, taps, i)) : value;
      }
      probe = hn::MulAdd(value, hn::Zero(d), probe);
      hn::StoreU(value, d, values + i);
    }
    return hn::AllTrue(d, hn::Eq(probe, hn::Zero(d)));
  }

  const SplineTask<float>& task_;
  ImageTexels texels_;
  LinearPlacer<Rank> placer_;
  Index ahead_;
  std::optional<AffineCells<Rank>> affine_;
};

template <int Rank>
void sample_all(const SplineTask<float>& task, const Array& image, const Threads& threads) {
  const LinearSampler<Rank> sampler(task, image);
  for_each_run<linear_run_length>(
      task.writer.array.size, threads,
      [&](const Triple<Index>& at, int count) { sampler.run(at, count); });
}

void sample_linearly(const SplineTask<float>& task, const Array& image, const Threads& threads) {
  (task.domain.rank == 3 ? sample_all<3> : sample_all<2>)(task, image, threads);
}

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texwarp::detail::cpu {

HWY_EXPORT(sample_linearly);

namespace {

Fit fit(const Request& request, const Backend& /*backend*/) {
  const Spec& spec = request.spec;
  const Domain& domain = spec.domain;
  const Array& image = request.image();
  const bool can = needs_no_coefficients(request) && !spec.is_wide() && !spec.argmax &&
                   domain.rank > 1 && domain.outside != Outside::keep &&
                   std::ranges::count(spec.kernel, Kernel::linear()) == domain.rank &&
                   image.type == ElementType::float32 && image.stride[0] == 1 &&
                   fits_words(image, domain.rank);
  // Under other edge rules this path is slow: all outputs past an edge go to the general sampler.
  return fit_if(can, domain.fills() &&
                         std::ranges::count(domain.axis.at, Boundary::wrap, &Axis::boundary) == 0);
}

std::string_view run(const Request& request, const Queue& queue) {
  if (!queue.is_rehearsal()) {
    const SplineTask<float> task{host_task(request), 2, polynomials_of<float>(request.spec)};
    HWY_DYNAMIC_DISPATCH(sample_linearly)(task, request.image(), queue.threads);
  }
  return target_name();
}

}  // namespace

const Path linear_in_place{"gather, in place", fit, run};

}  // namespace texwarp::detail::cpu
#endif
