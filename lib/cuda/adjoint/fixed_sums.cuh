// Sums in 64-bit fixed point, whose result does not depend on the order of the atomic additions.
// Each channel of each image has its own unit, chosen from its largest value so that no sum can
// overflow.
#pragma once

#include "core/math/transposed.hpp"
#include "cuda/runtime/launch.cuh"

namespace texwarp::detail::cuda {

using Word = unsigned long long;

struct FixedSums {
  /// For each channel of each image, the exponent bits of its largest finite magnitude, as in a
  /// double.
  Word* largest;
  /// A sum may reach 2^headroom times that magnitude.
  int headroom;
  /// In double, each sum has a second word at this offset, which holds what the first rounds off.
  Index second_word;

  /// The two lowest bits of a sum are flags: bit 0 for a term of infinity, and bit 1 for minus
  /// infinity. NaN sets both.
  static constexpr int mark_bits = 2;
  static constexpr int sum_bits = 62 - mark_bits;

  /// The sums of a plane (one channel of one image) are in units of 2^unit(plane).
  [[nodiscard]] __device__ __forceinline__ int unit(Index plane) const {
    return static_cast<int>(largest[plane] >> 52U) - 1022 + headroom - sum_bits;
  }

  /// Adds `units` times 2^shift.
  static __device__ __forceinline__ void add_units(Word* sum, long long units, int shift = 0) {
    atomicAdd(sum, static_cast<Word>(units) << static_cast<unsigned>(shift + mark_bits));
  }

  /// Adds a term, which may be fractional, infinite or NaN.
  template <class T>
  __device__ __forceinline__ void add(Word* sum, double units) const {
    if (!is_finite(units)) {
      atomicOr(sum, (units < 0 ? 0 : Word{1}) | (units > 0 ? 0 : Word{2}));
      return;
    }
    const long long whole = __double2ll_rn(units);
    add_units(sum, whole);
    if constexpr (is_same<T, double>) {
      add_units(sum + second_word,
                __double2ll_rn(scalbn(units - static_cast<double>(whole), sum_bits - headroom)));
    }
  }

  /// Converts a sum to floating point. `word` is the value already loaded from `sum`.
  template <class T>
  [[nodiscard]] __device__ __forceinline__ T value(Word word, const Word* sum, int unit) const {
    if (const Word marks = word & 3U; marks != 0) {
      return marks == 3 ? not_a_number<T>() : static_cast<T>(marks == 1 ? INFINITY : -INFINITY);
    }
    auto units = static_cast<T>(static_cast<long long>(word) >> mark_bits);
    if constexpr (is_same<T, double>) {
      units += scalbn(static_cast<double>(static_cast<long long>(sum[second_word]) >> mark_bits),
                      headroom - sum_bits);
    }
    return scalbn(units, unit);
  }
};

template <class T>
struct Scattering {
  ScatterTask<T> scatter;
  FixedSums sums;
  /// The sums of pyramid level 0. Those of the other levels are in each level's `texels`.
  LinearTexels first;

  /// The general scatter of one output's channels [begin, end), for any position and kernel.
  __device__ __forceinline__ void settle(const Triple<Index>& at, int item, Index begin,
                                         Index end) const {
    const Task& task = scatter.task;
    const Array& values = task.writer.array;
    scatter.with_footprint(at, item, [&](const Footprint& footprint) {
      const LinearTexels& level =
          footprint.level == 0 ? first : scatter.probing.pyramid.levels[footprint.level].texels;
      for (Index channel = begin; channel < end; ++channel) {
        const Index plane = task.first_channel(item) + channel;
        const double units =
            scalbn(values.load<double>(task.pixel(at, item) + channel * values.channel_stride),
                   -sums.unit(plane));
        Word* words = const_cast<Word*>(level.address<Word>({}, plane));
        if (units != 0) {
          scatter.for_each_tap(footprint, [&](Index offset, double weight) {
            sums.add<T>(words + offset, weight * units);
          });
        }
      }
    });
  }
};

/// A bound on the total absolute weight that one entry can receive from outputs that are all in
/// different cells.
template <class T>
double most_weight(const SplineTask<T>& task) {
  constexpr int places = 8;
  constexpr double between_places = 1.1;
  double product = 1;
  for (int a = 0; a < task.domain.rank; ++a) {
    double sum = 0;
    for (int k = task.kernel[a].begin; k < task.kernel[a].end; ++k) {
      T most = 0;
      for (int i = 0; i <= places; ++i) {
        most = max_of(most, abs_of(task.kernel[a].weight(k, static_cast<T>(i) / places)));
      }
      sum += most;
    }
    product *= max_of(sum * between_places, 1.0);
  }
  return product;
}

/// Requires `can_walk(request)`, and no pyramid.
void scatter_by_tiles(Scattering<float> scattering, const Request& request, const Queue& queue);

}  // namespace texwarp::detail::cuda
