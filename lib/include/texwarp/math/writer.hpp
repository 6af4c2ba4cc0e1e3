// The last step of every job: clip, round and store a value, or keep the best channel.
#pragma once

#include <texwarp/math/array.hpp>

namespace texwarp::detail {

/// How a value is clipped and rounded before it is converted to the output's type.
template <class T>
struct Finish {
  bool clip;
  Rounding rounding;
  T low;
  T high;
  /// How near an integer a value must be for truncation to take it as that integer.
  T snap;

  template <class E>
  [[nodiscard]] TEXWARP_INLINE E to(T value) const {
    if (clip) {
      value = clamp_to(value, low, high);
    }
    if constexpr (Element<E>::is_integer) {
      const T whole = rint_of(value);
      if (rounding == Rounding::half_away && abs_of(value - whole) == T{0.5}) {
        value += value < 0 ? T{-0.5} : T{0.5};
      } else if (rounding != Rounding::truncate || abs_of(value - whole) <= snap) {
        value = whole;
      }
    }
    return convert<E>(value);
  }
};

/// This is a struct because NVRTC would refuse a generic lambda.
template <class T>
struct FinishedStore {
  void* data;
  Index at;
  T value;
  const Finish<T>& how;

  template <class E>
  TEXWARP_INLINE void operator()(Element<E> /*element*/) const {
    static_cast<E*>(data)[at] = how.template to<E>(value);
  }
};

struct Writer {
  Array array;
  FillValues fill;
  /// The range of each image's values. It is set if the job clips or truncates.
  const Range* range;
  Rounding rounding;
  bool clip;
  bool argmax;

  template <class T>
  [[nodiscard]] TEXWARP_INLINE Finish<T> finish(int image = 0) const {
    if (range == nullptr || range[image].low > range[image].high) {
      return {false, rounding, 0, 0, 0};
    }
    const Range& own = range[image];
    // The prefilter and the sum of taps reproduce a constant region to within about 16 units in the
    // last place.
    constexpr double noise = sizeof(T) == sizeof(float) ? 2e-6 : 1e-12;
    const double snap = noise * max_of(abs_of(own.low), abs_of(own.high));
    return {clip, rounding, static_cast<T>(own.low), static_cast<T>(own.high),
            static_cast<T>(snap)};
  }

  /// `at` is the offset of an element.
  template <class T>
  TEXWARP_INLINE void write(Index at, T value, const Finish<T>& how) const {
    if (array.type == ElementType::float32) {
      static_cast<float*>(array.data)[at] = how.template to<float>(value);
      return;
    }
    with_element(array.type, FinishedStore<T>{array.data, at, value, how});
  }

  /// Writes a number that was not interpolated, such as a fill value or a channel's index, so it is
  /// neither clipped nor snapped.
  TEXWARP_INLINE void write_plain(Index at, double value) const {
    write(at, value, Finish<double>{false, rounding, 0, 0, 0});
  }

  /// `pixel` is the offset of channel 0.
  TEXWARP_INLINE void write_fill(Index pixel) const {
    TEXWARP_NO_UNROLL
    for (Index channel = 0; channel < array.channels; ++channel) {
      write_plain(pixel + channel * array.channel_stride, fill[channel]);
    }
  }
};

/// The running arg-max of one pixel. NaN never wins, and the first channel wins a tie.
template <class T>
struct BestChannel {
  T value = not_a_number<T>();
  int channel = 0;

  TEXWARP_INLINE void offer(T candidate, Index number) {
    if (!(candidate <= value) && !is_nan(candidate)) {
      value = candidate;
      channel = static_cast<int>(number);
    }
  }
};

/// Writes the channels of one pixel in turn, or under `argmax` the index of the best on `close`.
template <class T>
class PixelWriter {
 public:
  TEXWARP_INLINE PixelWriter(const Writer& writer, Index pixel, int image)
      : writer_(writer), pixel_(pixel), image_(image) {}

  TEXWARP_INLINE void put(Index channel, T value) {
    if (writer_.argmax) {
      best_.offer(value, channel);
    } else {
      writer_.write(pixel_ + channel * writer_.array.channel_stride, value,
                    writer_.finish<T>(image_));
    }
  }
  TEXWARP_INLINE void close() const {
    if (writer_.argmax) {
      writer_.write_plain(pixel_, best_.channel);
    }
  }

 private:
  const Writer& writer_;
  Index pixel_;
  int image_;
  BestChannel<T> best_;
};

}  // namespace texwarp::detail
