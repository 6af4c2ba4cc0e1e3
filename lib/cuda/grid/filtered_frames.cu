// Warps a colour frame with the hardware's linear filter. The texture holds half floats whose signs
// alternate like a chessboard, so that taps with weights of opposite sign can share a fetch. A
// fourth channel holds only the sign. Dividing by its weighted sum cancels the rounding of the
// filter's weights wherever the picture is flat, so the image's range need not be found first.
#include <cuda_fp16.h>

#include "cuda/grid/byte_frames.cuh"
#include "cuda/prefilter/filter_layout.hpp"
#include "cuda/runtime/block.hpp"
#include "cuda/runtime/quick_store.cuh"

namespace texwarp::detail::cuda {
namespace {

TextureShape shape_for(const Request& request) {
  const Array& image = request.image();
  return {.width = static_cast<std::size_t>(round_up(image.size[0], 2)),
          .height = static_cast<std::size_t>(image.size[1]),
          .depth = static_cast<std::size_t>(request.images()),
          .half = true,
          .filtered = true,
          .colour = true};
}

/// Each thread packs two pixels.
__global__ void __launch_bounds__(threads_a_block)
    pack_colour(Array image, Items items, cudaSurfaceObject_t surface, Origin origin) {
  Triple<Index> at;
  if (!own_output(origin, {{divide_up(image.size[0], 2), image.size[1], 1}}, at)) {
    return;
  }
  const auto* row = static_cast<const unsigned char*>(image.data) +
                    items.image_offset(origin.item()) + at[1] * image.stride[1];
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
                     static_cast<int>(at[0] * sizeof(uint4)), static_cast<int>(at[1]),
                     static_cast<int>(origin.item()));
}

template <int Width>
class FilterReader {
 public:
  static constexpr int channels = 3;
  static constexpr int width = Width;

  __device__ __forceinline__ explicit FilterReader(const bytes::ByteFrame& frame)
      : texture_(frame.texture), layer_(frame.layer) {}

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
        const auto v = tex2DLayered<float4>(texture_, at[0][i], at[1][j], layer_);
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
  int layer_;
};

Fit fit(const Request& request, const Backend& backend) {
  const Spec& spec = request.spec;
  if (spec.precision != Precision::hardware || spec.domain.channels != 3 ||
      !bytes::can_warp(request)) {
    return Fit::cannot;
  }
  const FilterLayout layout = filter_layout(spec);
  const Kernel& kernel = spec.kernel[0];
  return fit_if(layout.why_not.empty() && layout.alternating != 0 && kernel == spec.kernel[1] &&
                spec.width % 4 == 0 && kernel.normalisation() == Normalisation::unit_sum &&
                shape_for(request).fits(gpu_of(backend).properties));
}

std::string_view run(const Request& request, const Queue& queue) {
  const Array& image = request.image();
  const Texture* texture = take_texture(shape_for(request), queue);
  cover(pack_colour, {{divide_up(image.size[0], 2), image.size[1], 1}}, request.images(),
        {{{16, 16, 1}}}, queue, image, place_items(request, queue),
        texture != nullptr ? texture->surface() : 0);
  with_constant<4, 8>(request.spec.width, [&](auto width) {
    bytes::launch<FilterReader<decltype(width)::value>>(
        request, texture != nullptr ? texture->texture() : 0, queue);
  });
  return {};
}

}  // namespace

const Path filtered_frames{"hardware, half-float colour texture", fit, run, Likeness::alike};

}  // namespace texwarp::detail::cuda
