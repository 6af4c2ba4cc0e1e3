// Separable resampling with one kernel launch per axis. The taps of each pass are first tabulated
// on the device.
#include <algorithm>
#include <numeric>
#include <vector>

#include "cuda/runtime/transfers.hpp"
#include "cuda/sampler.cuh"
#include "plan/batch.hpp"

namespace texwarp::detail::cuda {
namespace {

/// The passes of one axis, and their tables.
template <class T>
struct Tables {
  /// Has room for the taps of any item.
  Pass widest;
  /// Null if the items share `widest`.
  const Pass* each;
  TapTable<T> first;

  [[nodiscard]] __device__ int taps(int item) const {
    return each != nullptr ? each[item].taps : widest.taps;
  }
  [[nodiscard]] __device__ TapTable<T> table(int item) const {
    const Index skipped = each != nullptr ? widest.outputs * widest.taps * item : 0;
    return {first.index + skipped, first.weight + skipped};
  }
};

template <class T>
__global__ void tabulate(const __grid_constant__ Tables<T> tables,
                         const __grid_constant__ AxisKernel<T> plain,
                         const __grid_constant__ AxisKernel<T> stretched, int width,
                         Origin origin) {
  if (Triple<Index> at; own_output(origin, {{tables.widest.outputs, 1, 1}}, at)) {
    const Pass pass = tables.each != nullptr ? tables.each[origin.item()] : tables.widest;
    place_taps(pass, pass.shape == Pass::Shape::stretched ? stretched : plain, width, at[0],
               tables.table(origin.item()));
  }
}

template <class T>
struct Stage {
  Texels from;
  /// 1 if each item has its own image in `from`, and 0 if they share one, as in
  /// `Items::texel_step`.
  int from_step;
  /// The index in `from` that corresponds to index 0 of this pass.
  Triple<Index> begin;
  int axis;
  Tables<T> tables;
  Writer writer;
  /// Whether this pass writes the job's output.
  bool last;
  /// Whether some of those outputs may be outside the image, and need the outside rule.
  bool strays;
};

template <class T, Serves Whom>
__global__ void __launch_bounds__(threads_a_block, 4)
    run_stage(const __grid_constant__ Sampling<T> sampling, const __grid_constant__ Stage<T> stage,
              Origin origin) {
  const Task& task = sampling.task;
  const Array& to = stage.writer.array;
  Triple<Index> at;
  if (!own_output(origin, to.size, at)) {
    return;
  }
  const int item = own_item<Whom>(origin, task);
  __builtin_assume(Whom == Serves::any_items || stage.tables.each == nullptr);
  if (stage.strays && !task.domain.holds(task.affine_position(at, item))) {
    settle_outside(sampling, at, item);
    return;
  }
  const Index output = stage.axis == 0 ? at[0] : (stage.axis == 1 ? at[1] : at[2]);
  const Index outputs = stage.tables.widest.outputs;
  const TapTable<T> table = stage.tables.table(item);
  const int taps = stage.tables.taps(item);
  const auto tap_at = [&](Index index) {
    const auto on = [&](int a) { return stage.begin[a] + (stage.axis == a ? index : at[a]); };
    return Triple<Index>{{on(0), on(1), on(2)}};
  };
  const auto sum = [&](auto load) {
    T total = 0;
    const int* index = table.index + output;
    const T* weight = table.weight + output;
#pragma unroll 4
    for (int k = 0; k < taps; ++k, index += outputs, weight += outputs) {
      const T w = __ldg(weight);
      const T value = load(__ldg(index));
      total += w != 0 ? w * value : 0;
    }
    return total;
  };
  const LinearTexels& linear = stage.from.linear;
  const TextureTexels& texture = stage.from.texture;
  const Index stride = stage.axis == 0 ? 1 : (stage.axis == 1 ? linear.row : linear.plane);
  const Index channels = task.domain.channels;
  const Index first = channels * item * stage.from_step;
  PixelWriter<T> pixel(
      stage.writer,
      stage.last ? task.pixel(at, item) : to.offset(at) + item * channels * to.channel_stride,
      task.items.image_of(item));
  for (Index channel = 0; channel < channels; ++channel) {
    if (stage.from.in_texture()) {
      pixel.put(channel, sum([&](int i) { return texture.load<T>(tap_at(i), first + channel); }));
    } else {
      const T* line = linear.address<T>(tap_at(0), first + channel);
      pixel.put(channel, sum([&](int i) { return __ldg(line + i * stride); }));
    }
  }
  pixel.close();
}

/// Passes that have the most taps of any plan, and cover every entry that any plan reads.
Triple<Pass> widest_of(std::span<const Separable> plans) {
  Triple<Pass> widest = plans[0].pass;
  for (const Separable& plan : plans) {
    for (int a = 0; a < max_rank; ++a) {
      const Pass& pass = plan.pass[a];
      const Index end = std::max(widest[a].begin + widest[a].count, pass.begin + pass.count);
      widest[a].taps = std::max(widest[a].taps, pass.taps);
      widest[a].begin = std::min(widest[a].begin, pass.begin);
      widest[a].count = end - widest[a].begin;
    }
  }
  return widest;
}

bool leaves_the_domain(const Domain& domain, const Separable& plan) {
  for (int a = 0; a < max_rank; ++a) {
    const Pass& pass = plan.pass[a];
    if (!domain.inside[a].holds(pass.position(0)) ||
        !domain.inside[a].holds(pass.position(pass.outputs - 1))) {
      return true;
    }
  }
  return false;
}

/// The axes that shrink the most go first, so that the arrays between passes are the smallest.
std::vector<int> pass_order(const Triple<Pass>& pass, int rank) {
  std::vector<int> order(rank);
  std::iota(order.begin(), order.end(), 0);
  const auto growth = [&](int a) {
    // Along x, neighbouring threads read different taps, so the order is biased to run that pass on
    // the smaller array.
    const double ratio = static_cast<double>(pass[a].outputs) / static_cast<double>(pass[a].count);
    return a == 0 ? std::sqrt(ratio) : ratio;
  };
  std::ranges::sort(order, {}, growth);
  return order;
}

template <class T>
Tables<T> make_tables(const Spec& spec, std::span<const Separable> plans, const Pass& widest, int a,
                      const Queue& queue) {
  const Index count = std::ssize(plans);
  const Index entries = widest.taps * widest.outputs * count;
  const auto own = [&](Index i) {
    Pass pass = plans[i].pass[a];
    pass.begin = widest.begin;
    return pass;
  };
  const Tables<T> tables{widest,
                         count > 1 ? upload_list(count, queue, own) : nullptr,
                         {queue.scratch->take<int>(entries), queue.scratch->take<T>(entries)}};
  if (!queue.is_rehearsal()) {
    const auto shape = count > 1 ? Pass::Shape::stretched : widest.shape;
    cover(tabulate<T>, {{widest.outputs, 1, 1}}, count, {{{threads_a_block, 1, 1}}}, queue, tables,
          pass_kernel<T>(spec, Pass::Shape::kernel, a), pass_kernel<T>(spec, shape, a), spec.width);
  }
  return tables;
}

/// There is one plan, or one for each item. Without `into`, the result is the task's output.
template <class T>
void run_passes(const Sampling<T>& sampling, const Spec& spec, std::span<const Separable> plans,
                Index items, const Array* into, const Queue& queue) {
  const Scratch::Scope temporary(*queue.scratch);
  const Triple<Pass> widest = widest_of(plans);
  const std::vector<int> order = pass_order(widest, spec.domain.rank);
  Stage<T> stage{sampling.texels, sampling.task.items.texel_step};
  Triple<Index> size{};
  for (int a = 0; a < max_rank; ++a) {
    stage.begin[a] = widest[a].begin;
    size[a] = widest[a].count;
  }
  for (const int a : order) {
    size[a] = widest[a].outputs;
    stage.axis = a;
    stage.tables = make_tables<T>(spec, plans, widest[a], a, queue);
    stage.last = a == order.back() && into == nullptr;
    stage.strays = stage.last && std::ranges::any_of(plans, [&](const Separable& plan) {
                     return leaves_the_domain(spec.domain, plan);
                   });
    stage.writer = sampling.task.writer;
    if (!stage.last) {
      stage.writer = {.array = a == order.back()
                                   ? *into
                                   : queue.scratch->take(planar_array(
                                         spec.compute_type, size, spec.domain.channels * items))};
    }
    const Triple<int> block = size[1] == 1 ? Triple<int>{{threads_a_block, 1, 1}}
                              : a == 2     ? Triple<int>{{32, 1, 8}}
                                           : Triple<int>{{32, 8, 1}};
    cover(sampling.task.items.list == nullptr ? run_stage<T, Serves::one_item>
                                              : run_stage<T, Serves::any_items>,
          size, items, {block}, queue, sampling, stage);
    stage.from = {LinearTexels::of(stage.writer.array)};
    stage.from_step = 1;
    stage.begin = {};
  }
}

/// Compares the cost of passes with that of direct sampling, in taps. Each element of an
/// intermediate array counts as `taps_an_element` more.
bool passes_pay(const Request& request, const Triple<Pass>& passes) {
  constexpr double least_outputs = 1 << 18;
  constexpr double taps_an_element = 24;
  const Spec& spec = request.spec;
  auto outputs = static_cast<double>(request.size());
  double inputs = outputs;
  for (const Pass& pass : passes.at) {
    outputs *= static_cast<double>(pass.outputs);
    inputs *= static_cast<double>(pass.count);
  }
  const double by_passes =
      spec.domain.rank * std::max(inputs, outputs) * (spec.width + taps_an_element);
  return !spec.argmax && outputs >= least_outputs &&
         by_passes < outputs * std::pow(spec.width, spec.domain.rank);
}

Fit fit(const Request& request, const Backend& /*backend*/) {
  if (request.spec.precision == Precision::hardware || request.must_be_separable()) {
    return fit_if(request.spec.precision != Precision::hardware);
  }
  const std::vector<Separable> plans = aligned_plans(request);
  return plans.empty() ? Fit::cannot : fit_if(true, passes_pay(request, widest_of(plans)));
}

std::string_view run(const Request& request, const Queue& queue) {
  const std::vector<Separable> plans = aligned_plans(request);
  return with_any_coefficients(request, queue, [&](auto& sampling) {
    plans[0].align(sampling.task);
    run_passes(sampling, request.spec, plans, request.size(), nullptr, queue);
  });
}

}  // namespace

const Path separable{"separable", fit, run, Likeness::alike, Suits::some_numbers};

template <class T>
void smooth(Sampling<T>& sampling, const Request& request, const Queue& queue) {
  // All items get the halo of the one that is smoothed the most.
  Smoothing widest = *request.smoothing;
  std::vector<Separable> plans{widest.passes};
  for (Index i = 1; !request.one_transform && i < request.size(); ++i) {
    const Smoothing own = plan_passes(request, request.items[i]).smoothing.value();
    plans.push_back(own.passes);
    for (int a = 0; a < max_rank; ++a) {
      widest.domain.axis[a] =
          std::ranges::max(widest.domain.axis[a], own.domain.axis[a], {}, &Axis::count);
    }
  }
  for (Separable& plan : plans) {
    for (int a = 0; a < max_rank; ++a) {
      plan.pass[a].outputs = widest.domain.axis[a].count;
      plan.pass[a].offset = static_cast<double>(widest.domain.axis[a].first);
      find_touched(plan.pass[a]);
    }
  }
  const Index images = request.one_transform ? request.images() : request.size();
  const Array smoothed = queue.scratch->take(widest.shape(request.spec, images));
  run_passes(sampling, request.spec, plans, images, &smoothed, queue);
  sampling.task.domain.axis = widest.domain.axis;
  sampling.task.items.texel_step = images > 1 ? 1 : 0;
  sampling.texels = {LinearTexels::of(smoothed)};
}

template <class T>
void filter_into(const Array& into, const Sampling<T>& from, const Spec& spec,
                 const Separable& passes, Index images, const Queue& queue) {
  run_passes(from, spec, {&passes, 1}, images, &into, queue);
}

template void filter_into(const Array&, const Sampling<float>&, const Spec&, const Separable&,
                          Index, const Queue&);
template void filter_into(const Array&, const Sampling<double>&, const Spec&, const Separable&,
                          Index, const Queue&);
template void smooth(Sampling<float>&, const Request&, const Queue&);
template void smooth(Sampling<double>&, const Request&, const Queue&);

}  // namespace texwarp::detail::cuda
