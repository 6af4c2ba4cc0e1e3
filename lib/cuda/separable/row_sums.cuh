// Weighted sums of an image's rows, read in place, with 16-byte loads if the layout allows.
#pragma once

#include "cuda/separable/strip_tables.cuh"

namespace texwarp::detail::cuda {

constexpr int word_bytes = 16;

/// The bits of an unsigned integer are read as a subnormal float, 2^-149 times its value, which
/// needs no conversion. Scaling the weights by 2^100 and the sums by 2^49 restores the value.
template <class E>
constexpr bool is_subnormal = is_same<E, unsigned char> || is_same<E, unsigned short>;
constexpr float weight_gain = 0x1p100F;
constexpr float sum_gain = 0x1p49F;

template <class E>
__device__ __forceinline__ float element_of(const uint4& word, int i) {
  constexpr int count = 4 / sizeof(E);
  const unsigned part =
      i / count < 2 ? (i / count == 0 ? word.x : word.y) : (i / count == 2 ? word.z : word.w);
  const unsigned half = i % 2 == 0 ? 0x4410 : 0x4432;
  if constexpr (is_subnormal<E>) {
    return __uint_as_float(__byte_perm(part, 0, sizeof(E) == 1 ? 0x4440 + i % 4 : half));
  } else if constexpr (is_same<E, short>) {
    return __uint_as_float(__byte_perm(part ^ 0x80008000U, 0x4B000000, half + 0x3000)) -
           (0x1p23F + 0x1p15F);
  } else if constexpr (is_same<E, Half>) {
    return convert<float>(Half{static_cast<unsigned short>(__byte_perm(part, 0, half))});
  } else {
    return __uint_as_float(part);
  }
}

template <class E>
__device__ __forceinline__ float element_at(const E* element) {
  if constexpr (is_subnormal<E>) {
    return __uint_as_float(*element);
  } else {
    return convert<float>(*element);
  }
}

/// The same as `Axis::sample_at`, but avoids its 64-bit division, which would compile to a call.
__device__ __forceinline__ int sample_at(const Axis& axis, int i) {
  const auto cycle = static_cast<int>(axis.period());
  const int near = is_periodic(axis.boundary) ? i % cycle : i;
  __builtin_assume(!is_periodic(axis.boundary) || (near >= -axis.period() && near < axis.period()));
  return static_cast<int>(axis.sample_at(near));
}

/// The input rows that contribute to one output row, and their weights.
template <class E>
struct Rows {
  static constexpr int word_elements = word_bytes / sizeof(E);
  const E* plane;
  Index stride;
  const Axis& axis;
  TapRun run;
  const float* weights;
  int weight_stride;

  [[nodiscard]] __device__ __forceinline__ bool are_within() const {
    return run.first >= 0 && run.first + run.count <= axis.size;
  }

  /// Calls `add(row, weight)` for each row, except those that read the fill value. `add` must not
  /// let a weight of 0 spread a NaN.
  template <class Add>
  __device__ __forceinline__ void each(const Add& add) const {
    const float* weight = weights;
    if (are_within()) {
      const E* row = plane + run.first * stride;
#pragma unroll 4
      for (int k = 0; k < run.count; ++k, row += stride, weight += weight_stride) {
        add(row, __ldg(weight) * (is_subnormal<E> ? weight_gain : 1));
      }
      return;
    }
#pragma unroll 1
    for (int k = 0; k < run.count; ++k, weight += weight_stride) {
      if (const int sample = sample_at(axis, run.first + k); sample >= 0) {
        add(plane + sample * stride, __ldg(weight) * (is_subnormal<E> ? weight_gain : 1));
      }
    }
  }

  /// The total weight of the rows that read the fill value.
  [[nodiscard]] __device__ __forceinline__ float weight_on_fill() const {
    float sum = 0;
#pragma unroll 1
    for (int k = 0; axis.boundary == Boundary::constant && !are_within() && k < run.count; ++k) {
      sum += run.first + k < 0 || run.first + k >= axis.size ? weights[k * weight_stride] : 0;
    }
    return sum;
  }

  __device__ __forceinline__ static void add_to(float& sum, float weight, float value) {
    if (Element<E>::is_integer || weight != 0) {
      sum += weight * value;
    }
  }
  __device__ __forceinline__ static float finished(float sum) {
    return is_subnormal<E> ? sum * sum_gain : sum;
  }

  __device__ __forceinline__ void sum_word(int first, float* to) const {
    float sum[word_elements] = {};
    each([&](const E* row, float weight) {
      const uint4 word = __ldg(reinterpret_cast<const uint4*>(row + first));
#pragma unroll
      for (int i = 0; i < word_elements; ++i) {
        add_to(sum[i], weight, element_of<E>(word, i));
      }
    });
#pragma unroll
    for (int i = 0; i < word_elements; i += 4) {
      *reinterpret_cast<float4*>(to + i) = {finished(sum[i]), finished(sum[i + 1]),
                                            finished(sum[i + 2]), finished(sum[i + 3])};
    }
  }

  /// A whole warp must call this. It writes the weighted sum for each element i in [begin, end) to
  /// `to[i]`. With `in_words`, it may also write the other elements of the first and last word.
  __device__ __forceinline__ void sum_span(int begin, int end, bool in_words, float* to) const {
    const auto lane = static_cast<int>(threadIdx.x);
    if (in_words) {
#pragma unroll 1
      for (int first = (begin / word_elements + lane) * word_elements; begin < end && first < end;
           first += warp_lanes * word_elements) {
        sum_word(first, to + first);
      }
      return;
    }
    constexpr int count = word_elements < 8 ? word_elements : 8;
#pragma unroll 1
    for (int first = begin + lane; first < end; first += warp_lanes * count) {
      sum_columns<count>(first, end, to + first);
    }
  }

  /// Sums `Count` columns that are 32 elements apart, stopping before `end`.
  template <int Count>
  __device__ __forceinline__ void sum_columns(int first, int end, float* to) const {
    float sum[Count] = {};
    each([&](const E* row, float weight) {
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        if (first + i * warp_lanes < end) {
          add_to(sum[i], weight, element_at(row + first + i * warp_lanes));
        }
      }
    });
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      if (first + i * warp_lanes < end) {
        to[i * warp_lanes] = finished(sum[i]);
      }
    }
  }
};

}  // namespace texwarp::detail::cuda
