// Volumes of gigabytes: making them quickly, and the reference's value in one.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <thread>
#include <vector>

#include "reference/function.hpp"

namespace texwarp::test {

/// White noise in ordinary memory, made on all cores: in [0, 1), or over all of a small integer
/// type.
template <class T>
std::unique_ptr<T[]> large_noise(Index count) {
  auto values = std::make_unique_for_overwrite<T[]>(count);
  const Index shares = std::max(1U, std::thread::hardware_concurrency());
  std::vector<std::jthread> threads;
  threads.reserve(shares);
  for (Index share = 0; share < shares; ++share) {
    threads.emplace_back([=, data = values.get()] {
      std::uint64_t state = share;
      for (Index i = count * share / shares, end = count * (share + 1) / shares; i < end; ++i) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        const auto bits = static_cast<std::int32_t>(state >> 40U);
        if constexpr (std::is_integral_v<T>) {
          data[i] = static_cast<T>(bits >> 8);
        } else {
          data[i] = static_cast<T>(bits) * 0x1p-24F;
        }
      }
    });
  }
  threads.clear();
  return values;
}

/// The reference's values at `position`, from the part of `image` that can affect them. A position
/// outside needs the `mirror` boundary.
inline std::vector<double> values_near(const ImageView& image, const Options& options,
                                       Vector position) {
  // A cut this far off changes a prefiltered value by less than 1e-7.
  const Index reach = options.kernel[0].taps() > 2 ? 24 : 2;
  reference::Cell begin{};
  std::array<Index, max_rank> lengths{};
  for (int a = 0; a < image.rank(); ++a) {
    const Index last = image.size()[a] - 1;
    position[a] = std::abs(std::remainder(position[a], 2 * static_cast<double>(last)));
    begin[a] = std::max<Index>(std::llround(position[a]) - reach, 0);
    lengths[a] = std::min(std::llround(position[a]) + reach, last) - begin[a] + 1;
    position[a] -= static_cast<double>(begin[a]);
  }
  const ImageView part = ImageView(reference::address_of(image, begin, 0), image.type,
                                   Size::of_rank(image.rank(), lengths), image.channels)
                             .with_strides(image.strides, image.channel_stride);
  const auto values = reference::Function(part, options).at(position).values;
  return {values.begin(), values.end()};
}

}  // namespace texwarp::test
