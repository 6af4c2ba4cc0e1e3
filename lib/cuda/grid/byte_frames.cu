// Warps frames of interleaved bytes, reading them in place and summing the taps in software.
#include <cmath>

#include "cuda/grid/byte_frames.cuh"
#include "cuda/grid/byte_taps.cuh"
#include "cuda/runtime/quick_store.cuh"

namespace texwarp::detail::cuda {
namespace {

/// Loads each row of taps as the aligned words that hold it.
template <int Channels, int Width>
class WordReader {
 public:
  static constexpr int channels = Channels;
  static constexpr int width = Width;

  __device__ __forceinline__ explicit WordReader(const bytes::ByteFrame& frame) {
    const Array& image = frame.pair.image;
    skew_ = ByteTaps<Channels, Width>::skew_of(image.data);
    pitch_ = static_cast<int>(image.stride[1]);
    words_ = reinterpret_cast<const unsigned*>(static_cast<const char*>(image.data) - skew_);
  }

  __device__ __forceinline__ void warp(const FrameTask& task, const FrameCell& cell,
                                       unsigned char* pixel) const {
    __builtin_assume(__isGlobal(pixel));
    float weight[2][Width];
    weigh(task.kernel, {cell.fraction_x, cell.fraction_y}, weight);
    float sum[Channels] = {};
    int offset = skew_ + cell.y * pitch_ + cell.x * Channels;
#pragma unroll
    for (int j = 0; j < Width; ++j, offset += pitch_) {
      const ByteTaps<Channels, Width> taps(words_, offset);
#pragma unroll
      for (int c = 0; c < Channels; ++c) {
        sum[c] += weight[1][j] * taps.sum(weight[0], c);
      }
    }
#pragma unroll
    for (int c = 0; c < Channels; ++c) {
      pixel[c] = to_byte(sum[c] * byte_sum_scale);
    }
  }

 private:
  int skew_;
  int pitch_;
  const unsigned* words_;
};

Fit fit(const Request& request, const Backend& /*backend*/) {
  return fit_if(request.spec.precision != Precision::hardware && bytes::can_warp(request),
                !request.has_field());
}

std::string_view run(const Request& request, const Queue& queue) {
  with_constant<1, 3, 4>(static_cast<int>(request.spec.domain.channels), [&](auto channels) {
    constexpr int Channels = decltype(channels)::value;
    with_constant<2, 4, 6, 8>(request.spec.width, [&](auto width) {
      bytes::launch<WordReader<Channels, decltype(width)::value>>(request, 0, queue);
    });
  });
  return {};
}

}  // namespace

const Path byte_frames{"in place, packed bytes", fit, run, Likeness::plain};

bytes::ByteFrame bytes::byte_frame(const FrameTask& task, const FramePair& pair) {
  ByteFrame frame{pair};
  frame.fills_far = Domain{.outside = task.outside}.fills();
  const double lead = lead_of(task.width);
  for (int a = 0; a < 2; ++a) {
    const auto margin = [&](Index bytes) {
      return a == 0 ? static_cast<double>(divide_up(bytes, pair.image.channels)) : 0;
    };
    const auto size = static_cast<double>(pair.image.size[a]);
    const double low = margin(bytes_before_taps);
    const double high = size - task.width - margin(bytes_after_taps);
    frame.within[a] = Cells::between(low, high);
    frame.quick[a] =
        Cells::between(std::max(std::min(std::ceil(pair.inside[a].low) + 1 - lead, size), low),
                       std::min(high, std::floor(pair.inside[a].high) - 2 - lead));
    const bool blends = task.boundary[a] == Boundary::constant && task.blends_to_fill;
    const double reach = task.width + 2;
    const double first = std::max(pair.inside[a].low, blends ? 0 : -HUGE_VAL) - reach;
    const double last = std::min(pair.inside[a].high, blends ? size : HUGE_VAL) + reach;
    frame.fills_far = frame.fills_far && first > -farthest && last < farthest;
    frame.near[a] = frame.fills_far ? Cells::between(first, last) : Cells{};
  }
  for (int c = 0; c < most_frame_channels; ++c) {
    frame.fill[c] = Finish<double>{}.to<unsigned char>(task.exact_fill[c]);
  }
  return frame;
}

bool bytes::can_warp(const Request& request) {
  const auto suits = [](const Item& item) {
    const Array& image = item.image;
    return image.is_interleaved() && item.output.is_interleaved() &&
           std::max(image.size[0], image.size[1]) < farthest &&
           std::abs(image.stride[1]) * (image.size[1] + 1) < (Index{1} << 31) - Index{4} * farthest;
  };
  const Spec& spec = request.spec;
  return spec.image_type == ElementType::uint8 && spec.domain.channels != 2 &&
         can_warp_in_place(request) && suits(request.item(0)) &&
         std::ranges::all_of(request.items, suits);
}

}  // namespace texwarp::detail::cuda
