// The commonest resize, which needs no tables: each output is the mean of 2 x 2 pixels.
// Highway's include guard, which lets the header be included once for each instruction set.
#if defined(TEXWARP_CPU_HALVING) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXWARP_CPU_HALVING
#undef TEXWARP_CPU_HALVING
#else
#define TEXWARP_CPU_HALVING
#endif

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "core/separable.hpp"
#include "cpu/lanes-inl.hpp"
#include "platform/thread_pool.hpp"

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

inline bool is_halving(const Spec& spec, const Separable& plan) {
  const auto halves = [&](int a) {
    const Pass& pass = plan.pass[a];
    return spec.kernel[a] == Kernel::linear() && pass.shape != Pass::Shape::stretched &&
           pass.scale == 2 && pass.offset == 0.5 && 2 * pass.outputs <= pass.axis.size;
  };
  return halves(0) && halves(1);
}

/// Integers round to nearest, ties to even.
template <class E>
HWY_INLINE E mean_of(E a, E b, E c, E d) {
  if constexpr (Element<E>::is_integer) {
    using Sum = std::conditional_t<sizeof(E) == 1, std::uint16_t, int>;
    const auto sum = static_cast<Sum>(a + b + c + d);
    return static_cast<E>(static_cast<Sum>(sum + 1 + (sum >> 2 & 1)) >> 2);
  } else {
    return a / 4 + b / 4 + c / 4 + d / 4;
  }
}

/// Computes the 2 x 2 mean at every pixel of the row, though only the even ones are needed. That is
/// twice the arithmetic, but all of it is on whole vectors.
template <class E>
HWY_NOINLINE void find_means(const E* top, const E* bottom, Index channels, Index count,
                             E* __restrict means) {
  for (Index i = 0; i < count; ++i) {
    means[i] = mean_of(top[i], top[i + channels], bottom[i], bottom[i + channels]);
  }
}

template <class E, int Channels>
void keep_even_pixels(const E* __restrict from, Index count, E* __restrict to) {
  // A pixel of three channels is copied as four elements, except for the last pixel.
  constexpr int moved = Channels == 3 ? 4 : Channels;
  for (Index i = 0; i < count - 1; ++i) {
    std::memcpy(to + i * Channels, from + 2 * i * Channels, moved * sizeof(E));
  }
  std::copy_n(from + 2 * (count - 1) * Channels, Channels, to + (count - 1) * Channels);
}

template <class E>
void halve_row(const Array& image, const Array& output, Index y) {
  constexpr Index piece = 512;
  constexpr decltype(&keep_even_pixels<E, 1>) keep[] = {
      keep_even_pixels<E, 1>, keep_even_pixels<E, 2>, keep_even_pixels<E, 3>,
      keep_even_pixels<E, 4>};
  HWY_ALIGN_MAX E means[2 * piece * std::size(keep)];
  for (Index x = 0; x < output.size[0]; x += piece) {
    const Index count = std::min(piece, output.size[0] - x);
    const E* top = static_cast<const E*>(image.data) + image.offset({{2 * x, 2 * y, 0}});
    find_means(top, top + image.stride[1], image.channels, (2 * count - 1) * image.channels, means);
    keep[image.channels - 1](means, count,
                             static_cast<E*>(output.data) + output.offset({{x, y, 0}}));
  }
}

/// Both arrays are interleaved, and of one type.
inline void halve(const Array& image, const Array& output, const Threads& threads) {
  constexpr Index elements_a_band = 1 << 17;
  const Index band = divide_up(elements_a_band, output.size[0] * output.channels);
  const auto row = with_lane_element(
      image.type, [](auto element) { return &halve_row<typename decltype(element)::Type>; });
  parallel_for(divide_up(output.size[1], band), threads, [&](Index item, int /*worker*/) {
    for (Index y = item * band; y < std::min((item + 1) * band, output.size[1]); ++y) {
      row(image, output, y);
    }
  });
}

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
