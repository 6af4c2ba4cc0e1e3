// Antialiases a 2-D warp through the texture unit. For a kernel that is not linear, probes first
// take the outputs whose footprints are too narrow to hide the linear filter.
#include "cuda/antialias/levels.hpp"
#include "cuda/prefilter/stored.hpp"
#include "cuda/runtime/launch.cuh"
#include "cuda/runtime/transfers.hpp"

namespace texwarp::detail::cuda {
namespace {

constexpr int side = 16;

/// A block's first output. Successive blocks go down a column: a floor shrinks most in its top rows,
/// and the blocks that wait for the texture unit there then run beside others that compute.
__device__ __forceinline__ Triple<Index> corner_of(const Origin& origin) {
  return {{origin[1] + blockIdx.y * side, origin[0] + blockIdx.x * side, 0}};
}

/// The positions of a block's outputs, and of those around it.
struct Neighbourhood {
  double2 at[side + 2][side + 2];

  __device__ __forceinline__ void find(const Task& task, const Triple<Index>& corner, int item) {
    for (int n = threadIdx.y * side + threadIdx.x; n < (side + 2) * (side + 2); n += side * side) {
      const Triple<Index> output{{corner[0] + n % (side + 2) - 1, corner[1] + n / (side + 2) - 1, 0}};
      const bool exists =
          is_a_neighbour(task, item, 0, output[0]) && is_a_neighbour(task, item, 1, output[1]);
      const Triple<double> p =
          exists ? task.position(output, item) : Triple<double>{{not_a_number<double>(), 0, 0}};
      at[n / (side + 2)][n % (side + 2)] = {p[0], p[1]};
    }
    __syncthreads();
  }

  /// Of this thread's output, along x or y.
  [[nodiscard]] __device__ __forceinline__ float2 move(int across, int down) const {
    const double2 here = at[threadIdx.y + 1][threadIdx.x + 1];
    const double2 last = at[threadIdx.y + 1 - down][threadIdx.x + 1 - across];
    const double2 next = at[threadIdx.y + 1 + down][threadIdx.x + 1 + across];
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

/// With `blends`, the output holds what the probes gave.
template <class Texel>
__global__ void __launch_bounds__(side* side, 4)
    fetch_outputs(const __grid_constant__ Task task, const __grid_constant__ MipTexels texels,
                  bool blends, Origin origin) {
  constexpr int together = is_same<Texel, float> ? 1 : 4;
  __shared__ Neighbourhood near;
  const int item = origin.item();
  const Triple<Index> corner = corner_of(origin);
  near.find(task, corner, item);
  const Writer& writer = task.writer;
  const Triple<Index> at{{corner[0] + threadIdx.x, corner[1] + threadIdx.y, 0}};
  if (at[0] >= writer.array.size[0] || at[1] >= writer.array.size[1]) {
    return;
  }
  const double2 here = near.at[threadIdx.y + 1][threadIdx.x + 1];
  Triple<double> p{{here.x, here.y, 0}};
  const Index pixel = task.pixel(at, item);
  float2 moves[2] = {};
  if (task.domain.holds<2>(p)) {
    moves[0] = near.move(1, 0);
    moves[1] = near.move(0, 1);
  } else if (const Verdict verdict = judge(task.domain, p); blends || verdict == Verdict::keep) {
    return;
  } else if (verdict == Verdict::fill) {
    writer.write_fill(pixel);
    return;
  }
  const MipFootprint footprint(texels, near_position(task.domain, p), moves[0], moves[1]);
  const float share = blends ? footprint.share() : 1;
  const Finish<float> finish = writer.finish<float>(task.items.image_of(item));
  const auto channels = static_cast<int>(task.domain.channels);
  for (int layer = 0; share > 0 && layer < texels.layers; ++layer) {
    float values[together];
#pragma unroll
    for (int c = 0; c < together; ++c) {
      values[c] = static_cast<float>(writer.fill[min(layer * together + c, channels - 1)]);
    }
    Texel texel;
    memcpy(&texel, values, sizeof texel);
    texel = footprint.mean(task.items.image_of(item) * texels.layers + layer, texel);
    memcpy(values, &texel, sizeof texel);
#pragma unroll
    for (int c = 0; c < together; ++c) {
      if (layer * together + c < channels) {
        const Index offset = pixel + (layer * together + c) * writer.array.channel_stride;
        const float value = share < 1
                                ? share * values[c] + (1 - share) * writer.array.load<float>(offset)
                                : values[c];
        if (writer.array.type == ElementType::uint8) {
          static_cast<unsigned char*>(writer.array.data)[offset] = finish.to<unsigned char>(value);
        } else {
          writer.write(offset, value, finish);
        }
      }
    }
  }
}

void probe_own_level(Request request, const Queue& queue) {
  request.pyramid.clear();
  request.spec.precision = Precision::exact;
  probes.run(request, queue);
}

Fit fit(const Request& request, const Backend& backend) {
  const Precision precision = request.spec.precision;
  const bool has_mips =
      request.store != nullptr
          ? static_cast<const GpuStore*>(request.store)->mips.has_value()
          : precision != Precision::exact && why_no_mips(request, gpu_of(backend)).empty();
  // Under `hardware`, running it says why not.
  return fit_if(has_mips || precision == Precision::hardware);
}

std::string_view run(const Request& request, const Queue& queue) {
  const Spec& spec = request.spec;
  const Input input(request, Storage::image, queue);
  const Mips mips = request.store != nullptr
                        ? static_cast<const GpuStore*>(request.store)->mips.value()
                        : take_mips(request, queue);
  if (request.store == nullptr) {
    load_mips(mips, request, input.task.items, queue);
  }
  const bool blends = spec.width > 2;
  if (blends) {
    probe_own_level(request, queue);
  }
  const Triple<Index>& size = request.output.size;
  cover(mips.texels.bytes ? fetch_outputs<float4> : fetch_outputs<float>, {{size[1], size[0], 1}},
        request.size(), {{{side, side, 1}}}, queue, input.task, mips.texels, blends);
  return {};
}

}  // namespace

const Path anisotropic{.name = "hardware, anisotropic",
                       .fit = fit,
                       .run = run,
                       .needs = Likeness::alike,
                       .purpose = Purpose::antialias};

}  // namespace texwarp::detail::cuda
