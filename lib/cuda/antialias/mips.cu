// Fills a mipmapped texture. A level is the finer one under the weights 1, 3, 3, 1 along each axis.
#include "cuda/antialias/levels.hpp"
#include "cuda/runtime/block.hpp"
#include "cuda/runtime/launch.cuh"

namespace texwarp::detail::cuda {
namespace {

TextureShape shape_for(const Request& request) {
  const Domain& domain = request.spec.domain;
  const bool bytes = request.spec.image_type == ElementType::uint8;
  return {.width = static_cast<std::size_t>(domain.axis[0].size),
          .height = static_cast<std::size_t>(domain.axis[1].size),
          .depth = static_cast<std::size_t>(divide_up(domain.channels, bytes ? 4 : 1) *
                                            request.images()),
          .filtered = true,
          .colour = bytes,
          .mipmapped = true,
          .wraps = {domain.axis[0].boundary == Boundary::wrap,
                    domain.axis[1].boundary == Boundary::wrap}};
}

/// A texel is one word: four bytes, or a float. A thread takes 2 x 2 of them.
__global__ void __launch_bounds__(threads_a_block)
    pack_texels(const __grid_constant__ Array image, Items items, MipTexels texels,
                cudaSurfaceObject_t surface, Origin origin) {
  Triple<Index> at;
  if (!own_output(origin, {{divide_up(image.size[0], 2), divide_up(image.size[1], 2), 1}}, at)) {
    return;
  }
  const int layer = origin.item();
  const int item = layer / texels.layers;
  const int channel = (layer - item * texels.layers) * texels.channels_a_layer();
  const Index start = items.image_offset(item) + channel * image.channel_stride;
  const auto x = static_cast<int>(at[0]);
  const auto y = static_cast<int>(at[1]);
  unsigned words[4] = {};
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    const Index offset =
        start + image.offset({{min_of<Index>(2 * x + k % 2, image.size[0] - 1),
                               min_of<Index>(2 * y + k / 2, image.size[1] - 1), 0}});
    if (!texels.bytes) {
      words[k] = __float_as_uint(image.load<float>(offset));
      continue;
    }
#pragma unroll
    for (int c = 0; c < 4; ++c) {
      if (channel + c < image.channels) {
        words[k] |= unsigned{__ldg(static_cast<const unsigned char*>(image.data) + offset +
                                   c * image.channel_stride)}
                    << 8 * c;
      }
    }
  }
#pragma unroll
  for (int j = 0; j < 2; ++j) {
    if (2 * x + 1 < image.size[0]) {
      surf2DLayeredwrite(uint2{words[2 * j], words[2 * j + 1]}, surface, 8 * x, 2 * y + j, layer,
                         cudaBoundaryModeZero);
    } else {
      surf2DLayeredwrite(words[2 * j], surface, 8 * x, 2 * y + j, layer, cudaBoundaryModeZero);
    }
  }
}

/// The fetches along one axis, for a texel of the next level.
struct Halving {
  int count;
  float apart;
  float outer;
  float scale;

  /// Along an odd length they fall anywhere between texels, and two would let the finest stripes
  /// pass.
  static Halving of(Index finer, Index size) {
    const float scale = 1 / static_cast<float>(size);
    return finer % 2 == 0 ? Halving{2, 0.75F * scale, 0.5F, scale}
                          : Halving{3, 1 / static_cast<float>(finer), 0.25F, scale};
  }
  [[nodiscard]] __device__ float place(int texel, int i) const {
    return (texel + 0.5F) * scale + (i - 0.5F * (count - 1)) * apart;
  }
  [[nodiscard]] __device__ float weight(int i) const { return i == 1 ? 0.5F : outer; }
};

/// Writes `level`, which has that size.
__global__ void __launch_bounds__(threads_a_block)
    halve_texels(MipTexels texels, int level, Triple<Index> size, Halving across, Halving down,
                 cudaSurfaceObject_t surface, Origin origin) {
  Triple<Index> at;
  if (!own_output(origin, size, at)) {
    return;
  }
  const auto x = static_cast<int>(at[0]);
  const auto y = static_cast<int>(at[1]);
  float4 sum{};
#pragma unroll
  for (int k = 0; k < 9; ++k) {
    if (k % 3 < across.count && k / 3 < down.count) {
      const float w = across.weight(k % 3) * down.weight(k / 3);
      const auto t =
          tex2DLayeredLod<float4>(texels.texture, across.place(x, k % 3), down.place(y, k / 3),
                                  origin.item(), static_cast<float>(level - 1));
      sum = {sum.x + w * t.x, sum.y + w * t.y, sum.z + w * t.z, sum.w + w * t.w};
    }
  }
  const auto byte = [](float share) { return __float2uint_rn(255 * share); };
  surf2DLayeredwrite(texels.bytes
                         ? byte(sum.x) | byte(sum.y) << 8U | byte(sum.z) << 16U | byte(sum.w) << 24U
                         : __float_as_uint(sum.x),
                     surface, 4 * x, y, origin.item());
}

}  // namespace

std::string why_no_mips(const Request& request, const Gpu& gpu) {
  const Spec& spec = request.spec;
  if (spec.domain.rank != 2) {
    return "the texture unit antialiases only 2-D images";
  }
  if (spec.is_wide()) {
    return "the filter works in float, but this job is computed in double";
  }
  if (spec.method != Method::spline || spec.kernel[0].taps() == 1 || spec.kernel[1].taps() == 1) {
    return "the filter cannot antialias with kernel " + kernel_names(spec);
  }
  if (spec.argmax) {
    return "the filter cannot antialias under argmax";
  }
  return shape_for(request).fits(gpu.properties)
             ? ""
             : "with its channels, the image is past this GPU's limits for a texture";
}

Mips take_mips(const Request& request, const Queue& queue) {
  if (const std::string why = why_no_mips(request, gpu_of(queue)); !why.empty()) {
    refuse("precision hardware: ", why);
  }
  const TextureShape shape = shape_for(request);
  const Texture* texture = take_texture(shape, queue);
  const Triple<Axis>& axis = request.spec.domain.axis;
  return {texture,
          {texture != nullptr ? texture->texture() : 0,
           shape.colour,
           static_cast<int>(static_cast<Index>(shape.depth) / request.images()),
           {static_cast<float>(shape.width), static_cast<float>(shape.height)},
           {axis[0].boundary, axis[1].boundary},
           static_cast<float>(request.spec.antialias_above),
           request.spec.width == 2 ? 0 : 0.135F}};
}

void load_mips(const Mips& mips, const Request& request, const Items& items, const Queue& queue) {
  if (queue.is_rehearsal()) {
    return;
  }
  const TextureShape& shape = mips.texture->shape();
  const auto layers = static_cast<Index>(shape.depth);
  const Blocks blocks{{{32, 8, 1}}};
  const Triple<Index>& size = request.image().size;
  cover(pack_texels, {{divide_up(size[0], 2), divide_up(size[1], 2), 1}}, layers, blocks, queue,
        request.image(), items, mips.texels, mips.texture->surface(0));
  for (int l = 1; l < shape.levels(); ++l) {
    const Triple<Index> own{
        {std::max<Index>(size[0] >> l, 1), std::max<Index>(size[1] >> l, 1), 1}};
    cover(halve_texels, own, layers, blocks, queue, mips.texels, l, own,
          Halving::of(size[0] >> (l - 1), own[0]), Halving::of(size[1] >> (l - 1), own[1]),
          mips.texture->surface(l));
  }
}

}  // namespace texwarp::detail::cuda
