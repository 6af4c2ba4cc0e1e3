// Fills a mipmapped texture. Each level is the previous one, filtered with the weights 1, 3, 3, 1
// along each axis and halved.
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

/// Fills level 0. A texel is one 32-bit word: four bytes, or a float. Each thread writes 2 x 2
/// texels.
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

/// The linear fetches along one axis that make up a texel of the next coarser level.
struct Halving {
  int count;
  float apart;
  float outer;
  float scale;

  /// An odd length needs three fetches. They fall at arbitrary fractions between texels, where two
  /// would not remove the finest stripes.
  static __host__ __device__ Halving of(int finer) {
    const float scale = 1 / static_cast<float>(max_of(finer / 2, 1));
    return finer % 2 == 0 ? Halving{2, 0.75F * scale, 0.5F, scale}
                          : Halving{3, 1 / static_cast<float>(finer), 0.25F, scale};
  }
  [[nodiscard]] __device__ float place(int texel, int i) const {
    return (texel + 0.5F) * scale + (i - 0.5F * (count - 1)) * apart;
  }
  [[nodiscard]] __device__ float weight(int i) const { return i == 1 ? 0.5F : outer; }
};

__host__ __device__ int2 size_of_level(const MipTexels& texels, int level) {
  return {max_of(static_cast<int>(texels.size[0]) >> level, 1),
          max_of(static_cast<int>(texels.size[1]) >> level, 1)};
}

__device__ __forceinline__ float4 plus(float4 sum, float w, float4 t) {
  return {sum.x + w * t.x, sum.y + w * t.y, sum.z + w * t.z, sum.w + w * t.w};
}

/// `fetch(u, v)` filters the finer level linearly.
template <class Fetch>
__device__ __forceinline__ float4 halved(const Halving& across, const Halving& down, int x, int y,
                                         const Fetch& fetch) {
  float4 sum{};
#pragma unroll
  for (int k = 0; k < 9; ++k) {
    if (k % 3 < across.count && k / 3 < down.count) {
      sum = plus(sum, across.weight(k % 3) * down.weight(k / 3),
                 fetch(across.place(x, k % 3), down.place(y, k / 3)));
    }
  }
  return sum;
}

__device__ __forceinline__ unsigned word_of(const MipTexels& texels, float4 v) {
  const auto byte = [](float share) { return __float2uint_rn(255 * share); };
  return texels.bytes ? byte(v.x) | byte(v.y) << 8U | byte(v.z) << 16U | byte(v.w) << 24U
                      : __float_as_uint(v.x);
}

constexpr int rows_a_thread = 2;

/// Computes `level` from the level before it.
__global__ void __launch_bounds__(threads_a_block)
    halve_texels(MipTexels texels, int level, Halving across, Halving down,
                 cudaSurfaceObject_t surface, Origin origin) {
  const int2 size = size_of_level(texels, level);
  Triple<Index> at;
  if (!own_output(origin, {{size.x, divide_up(size.y, rows_a_thread), 1}}, at)) {
    return;
  }
  const auto x = static_cast<int>(at[0]);
  const auto y = static_cast<int>(at[1]) * rows_a_thread;
  float4 sums[rows_a_thread];
#pragma unroll
  for (int j = 0; j < rows_a_thread; ++j) {
    sums[j] = halved(across, down, x, y + j, [&](float u, float v) {
      return tex2DLayeredLod<float4>(texels.texture, u, v, origin.item(), level - 1.0F);
    });
  }
#pragma unroll
  for (int j = 0; j < rows_a_thread; ++j) {
    surf2DLayeredwrite(word_of(texels, sums[j]), surface, 4 * x, y + j, origin.item(),
                       cudaBoundaryModeZero);
  }
}

/// Levels up to this size share one launch, because a launch for each would take longer than its
/// work.
constexpr int most_small_texels = 512;
constexpr int small_threads = 512;

struct SmallLevels {
  int first;
  int count;
  cudaSurfaceObject_t surfaces[std::bit_width(unsigned{most_small_texels})];
};

/// Bilinear interpolation of a level in shared memory, at normalised coordinates.
__device__ float4 filtered(const float4* level, int2 size, const MipTexels& texels, float u,
                           float v) {
  const float x = u * size.x - 0.5F;
  const float y = v * size.y - 0.5F;
  const auto inside = [&](int i, int length, int a) {
    const int turn = i < 0 ? length : (i >= length ? -length : 0);
    return clamp_to(texels.boundary[a] == Boundary::wrap ? i + turn : i, 0, length - 1);
  };
  float4 sum{};
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    const int i = __float2int_rd(x) + k % 2;
    const int j = __float2int_rd(y) + k / 2;
    sum = plus(sum, (1 - fabsf(x - i)) * (1 - fabsf(y - j)),
               level[inside(j, size.y, 1) * size.x + inside(i, size.x, 0)]);
  }
  return sum;
}

/// A block writes all the small levels of one layer. A kernel cannot fetch what it has written
/// itself, so each level also stays in shared memory for the next.
__global__ void __launch_bounds__(small_threads)
    halve_small_levels(const __grid_constant__ MipTexels texels,
                       const __grid_constant__ SmallLevels levels, Origin origin) {
  __shared__ float4 kept[most_small_texels * 3 / 2];
  for (int n = 0; n < levels.count; ++n) {
    const int2 finer = size_of_level(texels, levels.first + n - 1);
    const int2 size = size_of_level(texels, levels.first + n);
    const Halving across = Halving::of(finer.x);
    const Halving down = Halving::of(finer.y);
    const float4* from = kept + (n + 1) % 2 * most_small_texels;
    for (int i = threadIdx.x; i < size.x * size.y; i += small_threads) {
      const int x = i % size.x;
      const int y = i / size.x;
      const auto from_texture = [&](float u, float v) {
        return tex2DLayeredLod<float4>(texels.texture, u, v, origin.item(), levels.first - 1.0F);
      };
      const auto from_shared = [&](float u, float v) {
        return filtered(from, finer, texels, u, v);
      };
      const float4 sum = n == 0 ? halved(across, down, x, y, from_texture)
                                : halved(across, down, x, y, from_shared);
      kept[n % 2 * most_small_texels + i] = sum;
      surf2DLayeredwrite(word_of(texels, sum), levels.surfaces[n], 4 * x, y, origin.item());
    }
    __syncthreads();
  }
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
  SmallLevels small{};
  for (int l = 1; l < shape.levels(); ++l) {
    const int2 finer = size_of_level(mips.texels, l - 1);
    const int2 own = size_of_level(mips.texels, l);
    if (own.x * own.y > most_small_texels) {
      cover(halve_texels, {{own.x, divide_up(own.y, rows_a_thread), 1}}, layers, blocks, queue,
            mips.texels, l, Halving::of(finer.x), Halving::of(finer.y), mips.texture->surface(l));
    } else {
      small.first = l - small.count;
      small.surfaces[small.count++] = mips.texture->surface(l);
    }
  }
  if (small.count > 0) {
    cover(halve_small_levels, {{1, 1, 1}}, layers, {{{small_threads, 1, 1}}}, queue, mips.texels,
          small);
  }
}

}  // namespace texwarp::detail::cuda
