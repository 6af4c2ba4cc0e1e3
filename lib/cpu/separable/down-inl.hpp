// The y and z passes of a separable job, which blend whole rows.
// Highway's include guard, which lets the header be included once for each instruction set.
#if defined(TEXWARP_CPU_DOWN) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXWARP_CPU_DOWN
#undef TEXWARP_CPU_DOWN
#else
#define TEXWARP_CPU_DOWN
#endif

#include <span>

#include "cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

template <class T>
struct WeightedRow {
  const void* data;
  T weight;
};

/// `blend_rows` for a constant number of rows, whose addresses and weights stay in registers.
template <int Count, class E, class T, class Out>
HWY_INLINE void blend_few_rows(const WeightedRow<T>* rows, Index first, Index length, Out* out) {
  const hn::ScalableTag<T> d;
  const auto lanes = static_cast<Index>(hn::Lanes(d));
  const E* from[Count];
  hn::Vec<decltype(d)> weight[Count];
  for (int k = 0; k < Count; ++k) {
    from[k] = static_cast<const E*>(rows[k].data) + first;
    weight[k] = hn::Set(d, rows[k].weight);
  }
  const auto blend = [&](Index i) HWY_ATTR {
    auto sum = hn::Mul(load_lanes(d, from[0] + i), weight[0]);
    for (int k = 1; k < Count; ++k) {
      sum = hn::MulAdd(load_lanes(d, from[k] + i), weight[k], sum);
    }
    store_lanes(sum, d, out + i);
  };
  for (Index i = 0; i < length - lanes; i += lanes) {
    blend(i);
  }
  blend(length - lanes);
}

/// `out` = the weighted sum of `length` elements of each row of E, from `first` on.
template <class E, class T, class Out>
HWY_NOINLINE void blend_rows(std::span<const WeightedRow<T>> rows, Index first, Index length,
                             Out* out) {
  const hn::ScalableTag<T> full;
  const auto lanes = static_cast<Index>(hn::Lanes(full));
  switch (length >= lanes ? rows.size() : 0) {
    case 1:
      return blend_few_rows<1, E>(rows.data(), first, length, out);
    case 2:
      return blend_few_rows<2, E>(rows.data(), first, length, out);
    case 4:
      return blend_few_rows<4, E>(rows.data(), first, length, out);
    default:
      break;
  }
  // Summing several vectors at once reuses each row's address and weight, and hides the latency.
  const auto blend = [&]<int Vectors>(auto d, Index i) HWY_ATTR {
    hn::Vec<decltype(d)> sum[Vectors];
    for (auto& each : sum) {
      each = hn::Zero(d);
    }
    for (const WeightedRow<T>& row : rows) {
      const E* from = static_cast<const E*>(row.data) + first + i;
      for (int v = 0; v < Vectors; ++v) {
        sum[v] = hn::MulAdd(load_lanes(d, from + v * lanes), hn::Set(d, row.weight), sum[v]);
      }
    }
    for (int v = 0; v < Vectors; ++v) {
      store_lanes(sum[v], d, out + i + v * lanes);
    }
  };
  constexpr int together = 4;
  if (length < together * lanes) {
    cover_with_vectors<T>(length, [&](auto d, Index i) { blend.template operator()<1>(d, i); });
    return;
  }
  for (Index i = 0; i < length; i += together * lanes) {
    blend.template operator()<together>(full, min_of(i, length - together * lanes));
  }
}

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
