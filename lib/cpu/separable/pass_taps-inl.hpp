// The table of one pass of a separable job, and the loops that apply it across and along rows.
// Highway's guard, which lets a header in again for each instruction set.
#if defined(TEXWARP_CPU_PASS_TAPS) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXWARP_CPU_PASS_TAPS
#undef TEXWARP_CPU_PASS_TAPS
#else
#define TEXWARP_CPU_PASS_TAPS
#endif

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "core/separable.hpp"
#include "cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

template <class T>
struct WeightedRow {
  const void* data;
  T weight;
};

/// `out` = the weighted sum of rows of E.
template <class E, class T, class Out>
HWY_NOINLINE void blend_rows(std::span<const WeightedRow<T>> rows, Index length, Out* out) {
  const hn::ScalableTag<T> full;
  const auto lanes = static_cast<Index>(hn::Lanes(full));
  const auto add = [](auto d, const WeightedRow<T>& row, Index i, auto sum) {
    return hn::MulAdd(load_lanes(d, static_cast<const E*>(row.data) + i), hn::Set(d, row.weight),
                      sum);
  };
  Index done = 0;
  // Two vectors share each row's address and weight.
  for (; done + 3 * lanes <= length; done += 2 * lanes) {
    auto left = hn::Zero(full);
    auto right = hn::Zero(full);
    for (const WeightedRow<T>& row : rows) {
      left = add(full, row, done, left);
      right = add(full, row, done + lanes, right);
    }
    store_lanes(left, full, out + done);
    store_lanes(right, full, out + done + lanes);
  }
  cover_with_vectors<T>(length - done, [&](auto d, Index i) {
    auto sum = hn::Zero(d);
    for (const WeightedRow<T>& row : rows) {
      sum = add(d, row, done + i, sum);
    }
    store_lanes(sum, d, out + done + i);
  });
}

template <class T>
class Taps {
  /// Picking a tap's inputs from more consecutive vectors than this is slower than a gather.
  static constexpr int most_windows = 5;

 public:
  /// The elements past the end of a row that `resample` may load, and ignores.
  static constexpr Index overrun = hn::MaxLanes(hn::ScalableTag<T>());

  Pass pass;
  std::vector<int> index;
  std::vector<T> weight;
  /// The outputs that are inside, which are consecutive.
  Index begin = 0;
  Index end = 0;

  Taps(const Spec& spec, const Separable& plan, const Domain& domain, int a)
      : pass(plan.pass[a]), index(pass.taps * pass.outputs), weight(index.size()) {
    const AxisKernel<T> kernel = pass_kernel<T>(spec, pass.shape, a);
    int most_taps = 1;
    for (Index o = 0; o < pass.outputs; ++o) {
      place_taps(pass, kernel, spec.width, o, {index.data(), weight.data()});
      most_taps = std::max(most_taps, close_up(o));
      if (domain.inside[a].holds(pass.position(o))) {
        begin = end == 0 ? o : begin;
        end = o + 1;
      }
    }
    pass.taps = most_taps;
    index.resize(pass.taps * pass.outputs);
    weight.resize(index.size());
  }

  [[nodiscard]] bool holds(Index o) const { return o >= begin && o < end; }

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

  /// Must follow the last change to the table, and come before `resample`.
  void find_windows() {
    const auto lanes = static_cast<int>(hn::Lanes(hn::ScalableTag<T>()));
    for (Index o = begin; is_same<T, float> && end - begin >= lanes && o < end; o += lanes) {
      for (Index k = std::min(o, end - lanes); k < std::ssize(index); k += pass.outputs) {
        int low = index[k];
        int high = low;
        for (int lane = 1; lane < lanes; ++lane) {
          low = std::min(low, index[k + lane]);
          high = std::max(high, index[k + lane]);
        }
        windows_.push_back({low, (high - low) / lanes + 1});
      }
    }
  }

  /// The rows that output `o` gives weight, listed in `storage`.
  template <class RowAt>
  std::span<const WeightedRow<T>> rows_of(Index o, const RowAt& row_at,
                                          std::vector<WeightedRow<T>>& storage) const {
    storage.clear();
    for (Index k = o; k < std::ssize(index) && weight[k] != 0; k += pass.outputs) {
      storage.push_back({row_at(index[k]), weight[k]});
    }
    return storage;
  }

  /// Writes the outputs that are inside.
  void resample(const T* row, T* out) const {
    const Stretch* window = windows_.data();
    cover_with_vectors<T>(
        end - begin, [&, indices = index.data(), weights = weight.data(), size = std::ssize(index),
                      step = pass.outputs, first = begin](auto d, Index i) {
          auto sum = hn::Zero(d);
          for (Index k = first + i; k < size; k += step) {
            const auto share = hn::LoadU(d, weights + k);
            const auto value = pick(d, row, indices + k, window != nullptr ? *window++ : scattered);
            sum = hn::MulAdd(share, hn::IfThenZeroElse(hn::Eq(share, hn::Zero(d)), value), sum);
          }
          hn::StoreU(sum, d, out + first + i);
        });
  }

 private:
  /// The consecutive vectors of a row that hold one tap of a vector of outputs.
  struct Stretch {
    int first;
    int count;
  };
  static constexpr Stretch scattered{0, most_windows + 1};

  template <class D>
  static HWY_INLINE hn::Vec<D> pick(D d, const T* row, const int* indices, Stretch window) {
    const hn::Rebind<std::int32_t, D> di;
    const auto at = hn::LoadU(di, indices);
    if constexpr (is_same<T, float>) {
      if (window.count > most_windows) {
        return hn::GatherIndex(d, row, at);
      }
      const auto lanes = static_cast<int>(hn::Lanes(d));
      const auto along = hn::Sub(at, hn::Set(di, window.first));
      const auto lane = hn::IndicesFromVec(d, hn::And(along, hn::Set(di, lanes - 1)));
      auto value = hn::TableLookupLanes(hn::LoadU(d, row + window.first), lane);
      for (int start = lanes; start < window.count * lanes; start += lanes) {
        const auto later = hn::TableLookupLanes(hn::LoadU(d, row + window.first + start), lane);
        value = hn::IfThenElse(hn::RebindMask(d, hn::Lt(along, hn::Set(di, start))), value, later);
      }
      return value;
    } else {
      return hn::GatherIndex(d, row, hn::PromoteTo(hn::RebindToSigned<D>(), at));
    }
  }

  /// Moves the taps of an output that have weight to the front, and counts them.
  int close_up(Index o) {
    Index to = o;
    int count = 0;
    for (Index k = o; k < std::ssize(index); k += pass.outputs) {
      if (const T share = std::exchange(weight[k], 0); share != 0) {
        index[to] = index[k];
        weight[to] = share;
        to += pass.outputs;
        ++count;
      }
    }
    // The rest then ask for no other rows.
    for (; count > 0 && to < std::ssize(index); to += pass.outputs) {
      index[to] = index[to - pass.outputs];
    }
    return count;
  }

  std::vector<Stretch> windows_;
};

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
