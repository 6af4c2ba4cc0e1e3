// Tabulates the taps of all three axes for strips.cu, in one launch with a warp per output. Any
// prefilter is convolved into the weights, so that they apply directly to the samples.
#pragma once

#include <span>

#include "core/math/recursive_filter.hpp"
#include "cuda/runtime/launch.cuh"
#include "cuda/runtime/transfers.hpp"

namespace texwarp::detail::cuda {

constexpr int warp_lanes = 32;
constexpr int warps_a_block = threads_a_block / warp_lanes;

/// The taps of one output: `count` consecutive lattice indices.
struct alignas(8) TapRun {
  int first;
  /// 0 if the output is outside the image, so that the outside rule applies.
  int count;
};

/// One axis. Tap k of output o is at `weights[k * outputs + o]`.
struct RunTable {
  TapRun* runs;
  float* weights;
  int outputs;
  /// The largest tap count of any item.
  int taps;

  [[nodiscard]] __device__ __forceinline__ RunTable of_item(Index item) const {
    return {runs + item * outputs, weights + item * outputs * taps, outputs, taps};
  }
};

/// One half of a prefilter's symmetric impulse response.
struct Response {
  static constexpr int longest = 32;
  int reach;
  float at[longest + 1];

  static int reach_of(const Poles& poles) { return poles.count > 0 ? poles.horizon : 0; }

  static Response of(const Poles& poles) {
    constexpr int middle = 2 * longest;
    double line[2 * middle + 1] = {};
    line[middle] = 1;
    for (int p = 0; p < poles.count; ++p) {
      filter_pole(line, 2 * middle + 1, poles.at[p]);
    }
    Response response{reach_of(poles)};
    std::copy_n(line + middle, longest + 1, response.at);
    return response;
  }
};

struct RunTables {
  Triple<RunTable> table;
  /// The weights before the prefilter is convolved in, in the same layout. Without a prefilter,
  /// these point at the final weights.
  Triple<float*> unfolded;
  Triple<Response> response;
  Triple<Interval> inside;
  int width;
  Triple<Pass> only;
  /// Null if the items share `only`.
  const Triple<Pass>* each;
  Triple<AxisKernel<float>> plain;
  Triple<AxisKernel<float>> stretched;
};

static __global__ void __launch_bounds__(threads_a_block)
    tabulate_runs(const __grid_constant__ RunTables tables, Origin origin) {
  const auto a = static_cast<int>(blockIdx.y);
  const Index o = origin[0] + blockIdx.x * warps_a_block + threadIdx.y;
  const RunTable table = tables.table[a].of_item(origin.item());
  if (o >= table.outputs) {
    return;
  }
  const Pass pass = (tables.each != nullptr ? tables.each[origin.item()] : tables.only)[a];
  const PassTaps<float> taps(
      pass, (pass.shape == Pass::Shape::stretched ? tables.stretched : tables.plain)[a],
      tables.width, o);
  float* weight = tables.unfolded[a] + (table.weights - tables.table[a].weights) + o;
  float sum = 0;
  for (Index k = threadIdx.x; k < pass.taps; k += warp_lanes) {
    sum += weight[k * table.outputs] = taps.weight(static_cast<int>(k));
  }
  for (int apart = 1; apart < warp_lanes; apart *= 2) {
    sum += __shfl_xor_sync(~0U, sum, apart);
  }
  for (Index k = threadIdx.x; !taps.is_plain() && k < pass.taps; k += warp_lanes) {
    weight[k * table.outputs] /= sum;
  }
  const Response& response = tables.response[a];
  const int count = pass.taps + 2 * response.reach;
  __syncwarp();
  for (auto k = static_cast<int>(threadIdx.x); response.reach > 0 && k < count; k += warp_lanes) {
    float folded = 0;
    for (int j = max(k - 2 * response.reach, 0); j <= min(k, pass.taps - 1); ++j) {
      folded += weight[Index{j} * table.outputs] * response.at[abs(k - response.reach - j)];
    }
    table.weights[Index{k} * table.outputs + o] = folded;
  }
  if (threadIdx.x == 0) {
    table.runs[o] = {static_cast<int>(taps.first()) - response.reach,
                     tables.inside[a].holds(pass.position(o)) ? count : 0};
  }
}

/// There is one plan, or one for each item.
inline Triple<RunTable> make_run_tables(const Spec& spec, std::span<const Separable> plans,
                                        const Queue& queue) {
  const Index count = std::ssize(plans);
  RunTables tables{.inside = spec.domain.inside, .width = spec.width, .only = plans[0].pass};
  tables.each =
      count > 1 ? upload_list(count, queue, [&](Index i) { return plans[i].pass; }) : nullptr;
  Index longest = 0;
  for (int a = 0; a < spec.domain.rank; ++a) {
    const Index outputs = plans[0].pass[a].outputs;
    const int taps =
        std::ranges::max(plans, {}, [a](const Separable& plan) { return plan.pass[a].taps; })
            .pass[a]
            .taps +
        2 * Response::reach_of(spec.poles[a]);
    tables.table[a] = {queue.scratch->take<TapRun>(outputs * count),
                       queue.scratch->take<float>(outputs * taps * count),
                       static_cast<int>(outputs), taps};
    tables.unfolded[a] = spec.poles[a].count > 0
                             ? queue.scratch->take<float>(outputs * taps * count)
                             : tables.table[a].weights;
    longest = std::max(longest, outputs);
    if (!queue.is_rehearsal()) {
      tables.response[a] = Response::of(spec.poles[a]);
      tables.plain[a] = pass_kernel<float>(spec, Pass::Shape::kernel, a);
      tables.stretched[a] = pass_kernel<float>(spec, Pass::Shape::stretched, a);
    }
  }
  cover(tabulate_runs, {{longest, spec.domain.rank, 1}}, count,
        {{{warps_a_block, 1, 1}}, dim3(warp_lanes, warps_a_block)}, queue, tables);
  return tables.table;
}

}  // namespace texwarp::detail::cuda
