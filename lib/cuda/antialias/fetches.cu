// Antialiases a 2-D warp with the texture unit's anisotropic filter. That filter is linear, which
// shows where an output's footprint is narrow. So for other kernels, probes.cu first computes those
// outputs, and the two results are blended.
#include "core/affine_map.hpp"
#include "cuda/antialias/levels.hpp"
#include "cuda/prefilter/stored.hpp"
#include "cuda/runtime/launch.cuh"
#include "cuda/runtime/transfers.hpp"

namespace texwarp::detail::cuda {
namespace {

constexpr int side = 16;

/// An output's position, and how far it moves per step along the output's x and y axes.
struct Placed {
  double2 at;
  float2 moves[2];
};

/// For any transform: a block computes the positions of its outputs and their neighbours, and takes
/// differences.
struct ByNeighbours {
  __device__ __forceinline__ Placed operator()(const Task& task, const Triple<Index>& corner,
                                               int item) const {
    __shared__ double2 at[side + 2][side + 2];
    for (int n = threadIdx.y * side + threadIdx.x; n < (side + 2) * (side + 2); n += side * side) {
      const Triple<Index> output{
          {corner[0] + n % (side + 2) - 1, corner[1] + n / (side + 2) - 1, 0}};
      const bool exists =
          is_a_neighbour(task, item, 0, output[0]) && is_a_neighbour(task, item, 1, output[1]);
      const Triple<double> p =
          exists ? task.position(output, item) : Triple<double>{{not_a_number<double>(), 0, 0}};
      at[n / (side + 2)][n % (side + 2)] = {p[0], p[1]};
    }
    __syncthreads();
    const unsigned x = threadIdx.x + 1;
    const unsigned y = threadIdx.y + 1;
    return {
        at[y][x],
        {move(at[y][x - 1], at[y][x], at[y][x + 1]), move(at[y - 1][x], at[y][x], at[y + 1][x])}};
  }

  static __device__ __forceinline__ float2 move(double2 last, double2 here, double2 next) {
    const float before[] = {static_cast<float>(last.x - here.x),
                            static_cast<float>(last.y - here.y)};
    const float after[] = {static_cast<float>(next.x - here.x),
                           static_cast<float>(next.y - here.y)};
    const float middle[2] = {};
    float moved[2];
    move_between<float, 2>(before, middle, after, moved);
    return {moved[0], moved[1]};
  }
};

/// For a single homography the derivatives have a closed form, at a fifth of the cost. The rows of
/// `m`, applied to an output's (x, y, 1), give the two numerators and the denominator.
struct ByHomography {
  double m[3][3];

  static ByHomography of(const AffineMap& first, const MapStep& step) {
    AffineMap both = step.before;
    std::copy_n(step.numbers, 4, both.m[2]);
    both = compose(first, both);
    ByHomography made{};
    for (int c = 0; c < 3; ++c) {
      const int from = c < 2 ? c : max_rank;
      for (int r = 0; r < 2; ++r) {
        const double* after = step.after.m[r];
        made.m[r][c] =
            after[0] * both.m[0][from] + after[1] * both.m[1][from] + after[3] * both.m[2][from];
      }
      made.m[2][c] = both.m[2][from];
    }
    return made;
  }

  __device__ __forceinline__ Placed operator()(const Task& /*task*/, const Triple<Index>& corner,
                                               int /*item*/) const {
    const auto x = static_cast<double>(corner[0] + threadIdx.x);
    const auto y = static_cast<double>(corner[1] + threadIdx.y);
    const auto row = [&](int r) { return m[r][0] * x + (m[r][1] * y + m[r][2]); };
    const double scale = 1 / row(2);
    const double2 at{row(0) * scale, row(1) * scale};
    // At the horizon the slopes are unbounded, so clamp them to keep their squares finite.
    const auto slope = [&](int r, double p, int c) {
      return fminf(fmaxf(static_cast<float>((m[r][c] - p * m[2][c]) * scale), -1e8F), 1e8F);
    };
    return {at, {{slope(0, at.x, 0), slope(1, at.y, 0)}, {slope(0, at.x, 1), slope(1, at.y, 1)}}};
  }
};

/// Writes the channels of one texture layer. If `share` is below 1, the output already holds the
/// probes' result, which is blended in with weight `1 - share`.
template <class Texel>
__device__ __forceinline__ void write_layer(const Task& task, int item, int layer, Index pixel,
                                            const Texel& texel, float of_fill, float share) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a texel may be one float
  constexpr int together = sizeof(Texel) / sizeof(float);
  const Writer& writer = task.writer;
  const int count = static_cast<int>(task.domain.channels) - layer * together;
  const Index stride = writer.array.channel_stride;
  const Index first = pixel + layer * together * stride;
  float values[together];
  memcpy(values, &texel, sizeof texel);
  if (together > 1 && writer.array.type == ElementType::uint8 && !writer.clip &&
      writer.rounding == Rounding::nearest && of_fill == 0 && share == 1) {
#pragma unroll
    for (int c = 0; c < together; ++c) {
      if (c < count) {
        static_cast<unsigned char*>(writer.array.data)[first + c * stride] =
            static_cast<unsigned char>(min(__float2uint_rn(values[c]), 255U));
      }
    }
    return;
  }
  const Finish<float> finish = writer.finish<float>(task.items.image_of(item));
#pragma unroll
  for (int c = 0; c < together; ++c) {
    if (c < count) {
      const Index offset = first + c * stride;
      float value = values[c];
      value += of_fill > 0 ? of_fill * static_cast<float>(writer.fill[layer * together + c]) : 0;
      value = share < 1 ? share * value + (1 - share) * writer.array.load<float>(offset) : value;
      writer.write(offset, value, finish);
    }
  }
}

/// With `blends`, the output already holds the probes' result. Successive blocks go down a column
/// rather than along a row. A floor seen in perspective shrinks most in its top rows, and this
/// order runs those blocks, which wait for the texture unit, beside others that compute.
template <class Texel, class Placing>
__global__ void __launch_bounds__(side* side, 4)
    fetch_outputs(const __grid_constant__ Task task, const __grid_constant__ MipTexels texels,
                  const __grid_constant__ Placing placing, bool blends, Origin origin) {
  const int item = origin.item();
  const Triple<Index> corner{{origin[1] + blockIdx.y * side, origin[0] + blockIdx.x * side, 0}};
  Placed placed = placing(task, corner, item);
  const Triple<Index> at{{corner[0] + threadIdx.x, corner[1] + threadIdx.y, 0}};
  if (at[0] >= task.writer.array.size[0] || at[1] >= task.writer.array.size[1]) {
    return;
  }
  const Index pixel = task.pixel(at, item);
  Triple<double> p{{placed.at.x, placed.at.y, 0}};
  if (!task.domain.holds<2>(p)) {
    const Verdict verdict = judge(task.domain, p);
    if (!blends && verdict == Verdict::fill) {
      task.writer.write_fill(pixel);
    }
    if (blends || verdict != Verdict::sample) {
      return;
    }
    placed.moves[0] = placed.moves[1] = {};
  }
  float2 position{static_cast<float>(p[0]), static_cast<float>(p[1])};
  if (!(position.x >= 0 && position.x < texels.size[0] && position.y >= 0 &&
        position.y < texels.size[1])) {
    position = near_position(task.domain, p);
  }
  const MipFootprint footprint(texels, position, placed.moves[0], placed.moves[1]);
  const float share = blends ? footprint.share() : 1;
  for (int layer = 0; share > 0 && layer < texels.layers; ++layer) {
    float of_fill = 0;
    const auto texel =
        footprint.mean<Texel>(task.items.image_of(item) * texels.layers + layer, of_fill);
    write_layer(task, item, layer, pixel, texel, of_fill, share);
  }
}

Fit fit(const Request& request, const Backend& backend) {
  const Precision precision = request.spec.precision;
  const bool has_mips =
      request.store != nullptr
          ? static_cast<const GpuStore*>(request.store)->mips.has_value()
          : precision != Precision::exact && why_no_mips(request, gpu_of(backend)).empty();
  // Under `hardware`, accept the job even without mipmaps, so that `run` throws with the reason.
  return fit_if(has_mips || precision == Precision::hardware);
}

std::string_view run(const Request& request, const Queue& queue) {
  // Use `exact` for the input, to skip work that `hardware` needs only on other paths, such as
  // finding the image's range.
  Request own_level = request;
  own_level.pyramid.clear();
  own_level.spec.precision = Precision::exact;
  const Input input(own_level, Storage::image, queue);
  const Mips mips = request.store != nullptr
                        ? static_cast<const GpuStore*>(request.store)->mips.value()
                        : take_mips(request, queue);
  if (request.store == nullptr) {
    load_mips(mips, request, input.task.items, queue);
  }
  const bool blends = request.spec.width > 2;
  if (blends) {
    probes.run(own_level, queue);
  }
  const auto fetch = [&]<class Placing>(const Placing& placing) {
    const Triple<Index>& size = request.output.size;
    cover(mips.texels.bytes ? fetch_outputs<float4, Placing> : fetch_outputs<float, Placing>,
          {{size[1], size[0], 1}}, request.size(), {{{side, side, 1}}}, queue, input.task,
          mips.texels, placing, blends);
  };
  // The probes take footprints from neighbouring positions. When blending, this pass must do the
  // same, so that the two agree on which outputs each computes.
  if (!blends && request.one_transform && request.steps.size() == 1 &&
      request.steps[0].kind == MapStep::Kind::divide) {
    fetch(ByHomography::of(request.mapping.affine, request.steps[0]));
  } else {
    fetch(ByNeighbours{});
  }
  return {};
}

}  // namespace

const Path anisotropic{.name = "hardware, anisotropic",
                       .fit = fit,
                       .run = run,
                       .needs = Likeness::alike,
                       .purpose = Purpose::antialias};

}  // namespace texwarp::detail::cuda
