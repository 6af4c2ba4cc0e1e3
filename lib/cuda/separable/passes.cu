// Separable jobs as one kernel launch an axis, with the taps of each pass tabulated on the device.
#include <algorithm>
#include <numeric>
#include <vector>

#include "cuda/runtime/launch.cuh"

namespace texwarp::detail::cuda {
namespace {

template <class T>
__global__ void tabulate(Pass pass, const __grid_constant__ AxisKernel<T> kernel, int width,
                         TapTable<T> table, Triple<Index> origin) {
  if (Triple<Index> at; own_output(origin, {{pass.outputs, 1, 1}}, at)) {
    place_taps(pass, kernel, width, at[0], table);
  }
}

template <class T>
struct Stage {
  Texels from;
  /// Added to an index of this pass, it gives one of `from`.
  Triple<Index> begin;
  int axis;
  int taps;
  TapTable<T> table;
  Writer writer;
  /// The pass that writes the job's output applies the outside rule.
  bool last;
};

template <class T>
__global__ void __launch_bounds__(threads_a_block, 4)
    run_stage(const __grid_constant__ Sampling<T> sampling, const __grid_constant__ Stage<T> stage,
              Triple<Index> origin) {
  const Task& task = sampling.task;
  Triple<Index> at;
  if (!own_output(origin, stage.writer.array.size, at)) {
    return;
  }
  if (stage.last && !task.domain.holds(task.mapping.affine(to_double(at)))) {
    settle_outside(sampling, at);
    return;
  }
  const Index output = stage.axis == 0 ? at[0] : (stage.axis == 1 ? at[1] : at[2]);
  const Index outputs = stage.writer.array.size[stage.axis];
  const auto tap_at = [&](Index index) {
    const auto on = [&](int a) { return stage.begin[a] + (stage.axis == a ? index : at[a]); };
    return Triple<Index>{{on(0), on(1), on(2)}};
  };
  const auto sum = [&](auto load) {
    T total = 0;
    const int* index = stage.table.index + output;
    const T* weight = stage.table.weight + output;
#pragma unroll 4
    for (int k = 0; k < stage.taps; ++k, index += outputs, weight += outputs) {
      const T w = __ldg(weight);
      const T value = load(__ldg(index));
      total += w != 0 ? w * value : 0;
    }
    return total;
  };
  const LinearTexels& linear = stage.from.linear;
  const TextureTexels& texture = stage.from.texture;
  const Index stride = stage.axis == 0 ? 1 : (stage.axis == 1 ? linear.row : linear.plane);
  PixelWriter<T> pixel(stage.writer, at);
  for (Index channel = 0; channel < task.domain.channels; ++channel) {
    if (stage.from.in_texture()) {
      pixel.put(channel, sum([&](int i) { return texture.load<T>(tap_at(i), channel); }));
    } else {
      const T* line = linear.address<T>(tap_at(0), channel);
      pixel.put(channel, sum([&](int i) { return __ldg(line + i * stride); }));
    }
  }
  pixel.close();
}

/// The axes that shrink the most go first, so that the arrays between passes are the smallest.
std::vector<int> pass_order(const Separable& plan, int rank) {
  std::vector<int> order(rank);
  std::iota(order.begin(), order.end(), 0);
  const auto growth = [&](int a) {
    // Along x neighbouring threads read different taps, so that pass takes the smaller array.
    const double ratio =
        static_cast<double>(plan.pass[a].outputs) / static_cast<double>(plan.pass[a].count);
    return a == 0 ? std::sqrt(ratio) : ratio;
  };
  std::ranges::sort(order, {}, growth);
  return order;
}

}  // namespace

template <class T>
void run_passes(const Sampling<T>& sampling, const Spec& spec, const Separable& plan,
                const Queue& queue) {
  const std::vector<int> order = pass_order(plan, spec.domain.rank);
  Stage<T> stage{sampling.texels};
  Triple<Index> size{};
  for (int a = 0; a < max_rank; ++a) {
    stage.begin[a] = plan.pass[a].begin;
    size[a] = plan.pass[a].count;
  }
  DeviceArray previous;
  for (const int a : order) {
    const Pass& pass = plan.pass[a];
    const Index entries = pass.taps * pass.outputs;
    const Buffer table(entries * (sizeof(T) + sizeof(int)), queue);
    stage.table = {reinterpret_cast<int*>(table.get<T>() + entries), table.get<T>()};
    launch_each(tabulate<T>, {{pass.outputs, 1, 1}}, {{threads_a_block, 1, 1}}, queue, pass,
                pass_kernel<T>(spec, plan, a), spec.width, stage.table);

    size[a] = pass.outputs;
    stage.axis = a;
    stage.taps = pass.taps;
    stage.last = a == order.back();
    DeviceArray next;
    if (!stage.last) {
      next = {planar_array(spec.compute_type, size, spec.domain.channels), queue};
    }
    stage.writer = stage.last ? sampling.task.writer : Writer{.array = next.array};
    const Triple<int> block = size[1] == 1 ? Triple<int>{{threads_a_block, 1, 1}}
                              : a == 2     ? Triple<int>{{32, 1, 8}}
                                           : Triple<int>{{32, 8, 1}};
    launch_each(run_stage<T>, size, block, queue, sampling, stage);
    previous = std::move(next);
    stage.from = {LinearTexels::of(previous.array)};
    stage.begin = {};
  }
}

template void run_passes(const Sampling<float>&, const Spec&, const Separable&, const Queue&);
template void run_passes(const Sampling<double>&, const Spec&, const Separable&, const Queue&);

}  // namespace texwarp::detail::cuda
