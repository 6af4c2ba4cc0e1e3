// Warps a colour frame through the hardware's linear filter, from half floats whose signs
// alternate. A fourth channel holds the sign alone. Dividing by its sum cancels the rounding of the
// filter's weights wherever the picture is flat, so no range needs to be found first.
#include <cuda_fp16.h>

#include "cuda/grid/byte_frames.cuh"
#include "cuda/grid/quick_store.cuh"
#include "cuda/prefilter/filter_layout.hpp"

namespace texwarp::detail::cuda {
namespace {

TextureShape shape_for(const Array& image) {
  return {.width = static_cast<std::size_t>(round_up(image.size[0], 2)),
          .height = static_cast<std::size_t>(image.size[1]),
          .depth = 1,
          .half = true,
          .filtered = true,
          .colour = true};
}

/// Two pixels a thread.
__global__ void __launch_bounds__(threads_a_block)
    pack_colour(Array image, cudaSurfaceObject_t surface, Triple<Index> origin) {
  Triple<Index> at;
  if (!own_output(origin, {{divide_up(image.size[0], 2), image.size[1], 1}}, at)) {
    return;
  }
  const auto* row = static_cast<const unsigned char*>(image.data) + at[1] * image.stride[1];
  unsigned words[4];
#pragma unroll
  for (int k = 0; k < 2; ++k) {
    const unsigned char* pixel = row + 3 * min_of(2 * at[0] + k, image.size[0] - 1);
    const unsigned signs = (at[1] + k) % 2 == 1 ? 0x80008000U : 0;
    const auto halves = [&](unsigned char low, unsigned char high) {
      return (__half_as_ushort(__uint2half_rn(low)) | __half_as_ushort(__uint2half_rn(high))
                                                          << 16U) ^
             signs;
    };
    words[2 * k] = halves(__ldg(pixel), __ldg(pixel + 1));
    words[2 * k + 1] = halves(__ldg(pixel + 2), 1);
  }
  surf2DLayeredwrite(uint4{words[0], words[1], words[2], words[3]}, surface,
                     static_cast<int>(at[0] * sizeof(uint4)), static_cast<int>(at[1]), 0);
}

template <int Width>
class FilterReader {
 public:
  static constexpr int channels = 3;
  static constexpr int width = Width;

  __device__ __forceinline__ explicit FilterReader(const bytes::ByteFrame& frame)
      : texture_(frame.texture) {}

  __device__ __forceinline__ void warp(const FrameTask& task, const FrameCell& cell,
                                       unsigned char* pixel) const {
    __builtin_assume(__isGlobal(pixel));
    float weight[2][Width];
    weigh(task.kernel, {cell.fraction_x, cell.fraction_y}, weight);
    float merged[2][Width / 2];
    float at[2][Width / 2];
#pragma unroll
    for (int a = 0; a < 2; ++a) {
#pragma unroll
      for (int n = 0; n < Width / 2; ++n) {
        const float far = -weight[a][2 * n + 1];
        merged[a][n] = weight[a][2 * n] + far;
        at[a][n] = static_cast<float>(a == 0 ? cell.x : cell.y) +
                   (2 * n + 0.5F + __saturatef(__fdividef(far, merged[a][n])));
      }
    }
    float4 sum{};
#pragma unroll
    for (int j = 0; j < Width / 2; ++j) {
#pragma unroll
      for (int i = 0; i < Width / 2; ++i) {
        const auto v = tex2DLayered<float4>(texture_, at[0][i], at[1][j], 0);
        const float w = merged[0][i] * merged[1][j];
        sum = {sum.x + w * v.x, sum.y + w * v.y, sum.z + w * v.z, sum.w + w * v.w};
      }
    }
    const float scale = __fdividef(1, sum.w);
    pixel[0] = to_byte(sum.x * scale);
    pixel[1] = to_byte(sum.y * scale);
    pixel[2] = to_byte(sum.z * scale);
  }

 private:
  cudaTextureObject_t texture_;
};

}  // namespace

bool can_filter_frame(const Spec& spec, const Array& image, const Array& output, const Gpu& gpu) {
  const FilterLayout layout = filter_layout(spec);
  const Kernel& kernel = spec.kernel[0];
  return layout.why_not.empty() && layout.alternating != 0 && kernel == spec.kernel[1] &&
         spec.width % 4 == 0 && kernel.normalisation() == Normalisation::unit_sum &&
         image.channels == 3 && can_warp_bytes({.width = spec.width}, {image, output}) &&
         shape_for(image).fits(gpu.properties);
}

std::string filter_frames(const FrameTask& task, std::span<const FramePair> frames,
                          const Queue& queue) {
  for (const FramePair& pair : frames) {
    const Array& image = pair.image;
    const TextureCache::Lease texture = queue.gpu.textures.take(shape_for(image), queue.stream);
    launch_each(pack_colour, {{divide_up(image.size[0], 2), image.size[1], 1}}, {{16, 16, 1}},
                queue, image, texture->surface());
    bytes::ByteFrame frame = bytes::byte_frame(task, pair);
    frame.texture = texture->texture();
    with_constant<4, 8>(task.width, [&](auto width) {
      bytes::launch<FilterReader<decltype(width)::value>>(task, frame, nullptr, pair.output.size,
                                                          queue);
    });
  }
  return "hardware, half-float colour texture";
}

}  // namespace texwarp::detail::cuda
