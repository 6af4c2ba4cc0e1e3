// The adjoint's scatter: finds each plane's fixed-point unit, adds up the weighted values in fixed
// point, and converts the sums to floating point.
#include <cmath>

#include "cuda/adjoint/fixed_sums.cuh"
#include "cuda/adjoint/steps.cuh"
#include "cuda/adjoint/walk.hpp"
#include "cuda/runtime/transfers.hpp"

namespace texwarp::detail::cuda {
namespace {

/// The elements that each thread of a streaming kernel takes.
constexpr int stretch = 8;

__global__ void __launch_bounds__(threads_a_block)
    clear(ulonglong2* words, Index pairs, Origin origin) {
  const Index first = origin[0] + Index{blockIdx.x} * (threads_a_block * stretch) + threadIdx.x;
#pragma unroll
  for (int i = 0; i < stretch; ++i) {
    if (first + i * threads_a_block < pairs) {
      words[first + i * threads_a_block] = {};
    }
  }
}

/// Finds the exponent of each plane's largest finite magnitude. `runs` describes the layout of one
/// channel of one item.
template <class T>
__global__ void __launch_bounds__(threads_a_block)
    find_largest(const __grid_constant__ Task task, const __grid_constant__ Runs runs, Index lowest,
                 Word* largest, Origin origin) {
  const Array& values = task.writer.array;
  const auto channels = static_cast<int>(values.channels);
  const int item = origin.item() / channels;
  const int channel = origin.item() - item * channels;
  const Index start = task.pixel({}, item) + channel * values.channel_stride + lowest;
  const Index first = origin[0] + Index{blockIdx.x} * (threads_a_block * 2 * stretch) + threadIdx.x;
  const Index count = values.pixels();
  T most = 0;
  const auto look = [&](const auto& load) {
#pragma unroll stretch
    for (int i = 0; i < 2 * stretch; ++i) {
      const T size = abs_of(load(min_of<Index>(first + i * threads_a_block, count - 1)));
      most = is_finite(size) ? max_of(most, size) : most;
    }
  };
  if (values.type == ElementType::float32 && runs.size[0] == count) {
    look([&](Index n) -> T {
      return __ldg(static_cast<const float*>(values.data) + start + n * runs.stride[0]);
    });
  } else {
    for (Index n = first; n < min_of<Index>(count, first + 2 * stretch * threads_a_block);
         n += threads_a_block) {
      const T size = abs_of(values.load<T>(start + runs.offset_of(n)));
      most = is_finite(size) ? max_of(most, size) : most;
    }
  }
  for (int apart = 16; apart > 0; apart /= 2) {
    most = max_of(most, __shfl_xor_sync(~0U, most, apart));
  }
  // Only the exponent matters, so most warps find it already recorded and skip the atomic.
  const Word bits = static_cast<Word>(__double_as_longlong(most)) >> 52U << 52U;
  Word* own = largest + task.first_channel(item) + channel;
  if (threadIdx.x % 32 == 0 && bits > __ldcg(own)) {
    atomicMax(own, bits);
  }
}

template <class T>
__global__ void __launch_bounds__(threads_a_block)
    scatter_any(const __grid_constant__ Scattering<T> scattering, Origin origin) {
  const Task& task = scattering.scatter.task;
  if (Triple<Index> at; own_output(origin, task.writer.array.size, at)) {
    scattering.settle(at, origin.item(), 0, task.domain.channels);
  }
}

/// A thread takes several rows, so that it has enough loads in flight.
template <class T>
__global__ void __launch_bounds__(threads_a_block)
    convert_sums(const __grid_constant__ FixedSums sums, LinearTexels words,
                 const __grid_constant__ Landing landing, Origin origin) {
  constexpr int rows = stretch / 2;
  const Triple<Index>& size = landing.to.array.size;
  const Triple<Index> at{{origin[0] + blockIdx.x * blockDim.x + threadIdx.x,
                          origin[1] + (blockIdx.y * blockDim.y + threadIdx.y) * rows,
                          origin[2] + origin.block_z()}};
  if (at[0] >= size[0] || at[1] >= size[1] || at[2] >= size[2]) {
    return;
  }
  const int unit = sums.unit(origin.item());
  const Word* first = words.address<Word>(landing.entry(at), origin.item());
  const auto count = static_cast<int>(min_of<Index>(size[1] - at[1], rows));
  Word loaded[rows];
#pragma unroll
  for (int j = 0; j < rows; ++j) {
    loaded[j] = __ldcs(first + min(j, count - 1) * words.row);
  }
#pragma unroll
  for (int j = 0; j < rows; ++j) {
    if (j < count) {
      landing.put({{at[0], at[1] + j, at[2]}}, origin.item(),
                  sums.value<T>(loaded[j], first + j * words.row, unit));
    }
  }
}

/// The runs of one channel, and the offset of its lowest element.
std::pair<Runs, Index> runs_of_a_channel(Array values) {
  values.channels = 1;
  Index lowest = 0;
  for (int a = 0; a < max_rank; ++a) {
    lowest += std::min<Index>(values.stride[a], 0) * (values.size[a] - 1);
    values.stride[a] = std::abs(values.stride[a]);
  }
  return {runs_of(values), lowest};
}

}  // namespace

template <class T>
void scatter_values(const Backward& job, std::span<const Level> given,
                    std::span<const Destination> to) {
  const auto& [request, queue, task] = job;
  const Scratch::Scope scope(*queue.scratch);
  std::vector<Level> levels(given.begin(), given.end());
  Index words = 0;
  for (Level& level : levels) {
    const Triple<Axis>& axis = level.axis;
    level.texels = LinearTexels::of(planar_array(
        ElementType::uint64, {{axis[0].count, axis[1].count, axis[2].count}}, job.planes()));
    words += level.texels.channel * job.planes();
  }
  const Index all = round_up(words * (is_same<T, double> ? 2 : 1) + job.planes(), 2);
  Word* const memory = queue.scratch->take<Word>(all);
  Word* next = memory;
  for (Level& level : levels) {
    level.texels.data = std::exchange(next, next + level.texels.channel * job.planes());
  }
  const Level* placed =
      levels.size() > 1 ? upload_list(std::ssize(levels), queue, [&](Index l) { return levels[l]; })
                        : nullptr;
  Scattering<T> scattering{scatter_task<T>(request, task, levels, placed),
                           {memory + all - job.planes(), 0, words},
                           levels[0].texels};
  const Index items_an_image = request.size() / request.images();
  const auto terms = static_cast<double>(request.output.pixels() * items_an_image);
  scattering.sums.headroom =
      static_cast<int>(std::ceil(std::log2(terms * most_weight(scattering.scatter.task))));

  const Array& values = request.output;
  cover(clear, {{all / 2, 1, 1}}, 1, {{{threads_a_block * stretch, 1, 1}}, threads_a_block}, queue,
        reinterpret_cast<ulonglong2*>(memory), all / 2);
  const auto [runs, lowest] = runs_of_a_channel(values);
  cover(find_largest<T>, {{values.pixels(), 1, 1}}, values.channels * request.size(),
        {{{threads_a_block * 2 * stretch, 1, 1}}, threads_a_block}, queue, task, runs, lowest,
        scattering.sums.largest);
  bool is_scattered = false;
  if constexpr (is_same<T, float>) {
    is_scattered = levels.size() == 1 && can_walk(request) &&
                   levels[0].texels.channel < Index{1} << 31 &&
                   queue.favours("scatter by tiles") != Favour::avoid;
    if (is_scattered) {
      scatter_by_tiles(scattering, request, queue);
    }
  }
  if (!is_scattered) {
    cover(scatter_any<T>, values.size, request.size(), compact_blocks(values.size), queue,
          scattering);
  }
  for (std::size_t l = 0; l < levels.size(); ++l) {
    Blocks blocks = row_blocks(to[l].array.size);
    blocks.outputs[1] *= stretch / 2;
    cover(convert_sums<T>, to[l].array.size, job.planes(), blocks, queue, scattering.sums,
          levels[l].texels, job.landing(to[l]));
  }
}

template void scatter_values<float>(const Backward&, std::span<const Level>,
                                    std::span<const Destination>);
template void scatter_values<double>(const Backward&, std::span<const Level>,
                                     std::span<const Destination>);

}  // namespace texwarp::detail::cuda
