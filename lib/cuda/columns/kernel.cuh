// The column kernel: each thread computes a column of outputs, taking their positions from a walk
// (positions/walks.cuh) and their values from a Sampler. The main loop makes no calls, and avoids
// double for float data. It leaves the few outputs that need either to `Sampler::settle`.
//
// A Sampler has:
// - `Source`, the kernel's argument; `Real`, the type of fractions; and its `rank`;
// - `together`, the number of outputs whose loads are in flight at once;
// - `place`, which finds the `Taps` of a position, and `read`, which computes a channel's `Value`
//   from them. Both return false if the output must be settled. If `together` is above 1, `read`
//   must accept zeroed `Taps`;
// - `write`, which stores a value, and `settle`, which computes an output with the general code.
#pragma once

#include "cuda/columns/edges.cuh"
#include "cuda/positions/walks.cuh"
#include "cuda/runtime/quick_store.cuh"
#include "cuda/sampler.cuh"

namespace texwarp::detail::cuda {

struct ColumnTask {
  ColumnPlan plan;
  Triple<Edges> edges;
  QuickFill fill;
  QuickStore store;
};

/// The part of the job that a block does.
struct Share {
  int item;
  int first_channel;
  int channels;
};

/// `pixel` is the offset of the first output in the share's first channel. Returns a bit for each
/// output that must be settled.
template <class Sampler, class Walk>
__device__ __forceinline__ unsigned sample_column(const Sampler& sampler, Walk walk,
                                                  const ColumnTask& own, const Array& output,
                                                  Index pixel, int count, int channels) {
  constexpr int rank = Sampler::rank;
  constexpr int together = Sampler::together;
  const Index step = output.stride[rank - 1];
  unsigned unsettled = 0;
#pragma unroll 1
  for (int first = 0; first < count; first += together, pixel += together * step) {
    Spot<typename Sampler::Real, rank> spots[together];
    walk.next(spots, count - first);
    typename Sampler::Taps taps[together];
    bool placed[together];
    bool any = false;
#pragma unroll
    for (int g = 0; g < together; ++g) {
      const auto& spot = spots[g];
      const bool wanted = g == 0 || first + g < count;
      bool quick = spot.known & wanted;
#pragma unroll
      for (int a = 0; a < rank; ++a) {
        quick &= own.edges[a].is_quick(spot.cell[a]);
      }
      float depth = 1;
      if (!quick) {
#pragma unroll
        for (int a = 0; a < rank; ++a) {
          depth =
              fminf(depth, own.edges[a].depth(spot.cell[a], static_cast<float>(spot.fraction[a])));
        }
        depth = spot.known & wanted ? depth : 0;
      }
      placed[g] = (quick || depth > spot.margin) && sampler.place(spot, !quick, taps[g]);
      any |= placed[g];
      if (!placed[g]) {
        if constexpr (together > 1) {
          taps[g] = {};
        }
        if (wanted &&
            !(depth < -spot.margin && own.fill.write(output, pixel + g * step, channels))) {
          unsettled |= 1U << (first + g);
        }
      }
    }
    if (!any) {
      continue;
    }
    Index at = pixel;
    int channel = 0;
#pragma unroll 1
    do {
      typename Sampler::Value value[together];
#pragma unroll
      for (int g = 0; g < together; ++g) {
        if (!sampler.read(taps[g], channel, value[g]) && placed[g]) {
          unsettled |= 1U << (first + g);
        }
      }
#pragma unroll
      for (int g = 0; g < together; ++g) {
        if (together == 1 || placed[g]) {
          sampler.write(at + g * step, value[g]);
        }
      }
      at += output.channel_stride;
    } while (++channel < channels);
  }
  return unsettled;
}

template <class Sampler>
__global__ void __launch_bounds__(threads_a_block, Sampler::resident)
    sample_columns(const __grid_constant__ typename Sampler::Source source,
                   const __grid_constant__ ColumnTask own, Origin origin) {
  using Real = typename Sampler::Real;
  constexpr int rank = Sampler::rank;
  const Task& task = Sampler::task_of(source);
  const Array& output = task.writer.array;
  const ColumnPlan& plan = own.plan;
  const Column<rank> column(plan.columns, origin);
  const int first_channel = (origin.item() & ((1 << plan.group_bits) - 1)) * plan.group_channels;
  const Share share{origin.item() >> plan.group_bits, first_channel,
                    min(plan.group_channels, static_cast<int>(output.channels) - first_channel)};
  if (column.count <= 0 || share.channels <= 0) {
    return;
  }
  const ColumnMap& map =
      plan.columns.each != nullptr ? plan.columns.each[share.item] : plan.columns.only;
  const auto follow = [&](const auto& walk) {
    return sample_column(Sampler(source, own, share), walk, own, output,
                         task.pixel({}, share.item) + column.offset_in(output, 0) +
                             first_channel * output.channel_stride,
                         column.count, share.channels);
  };
  unsigned unsettled = 0;
  if (Sampler::takes_affines && plan.columns.field.channels == 0) {
    unsettled = follow(AffineWalk<Real, rank>(map, column));
  } else if (plan.columns.field.type == ElementType::float32) {
    unsettled = follow(FieldWalk<Real, rank, float, Sampler::together>(plan, map, column));
  } else {
    unsettled = follow(FieldWalk<Real, rank, double, Sampler::together>(plan, map, column));
  }
  for (; unsettled != 0; unsettled &= unsettled - 1) {
    Triple<Index> at{{column.at[0], column.at[1], column.at[2]}};
    at[rank - 1] += __ffs(static_cast<int>(unsettled)) - 1;
    Sampler::settle(source, at, share);
  }
}

/// `cells(a)` gives the first and the last cell of an axis in which the sampler needs no boundary.
template <class Sampler, class Cells>
void run_columns(const typename Sampler::Source& source, const Request& request,
                 const Triple<double>& shift, const Cells& cells, const Queue& queue) {
  const Task& task = Sampler::task_of(source);
  const auto edges = [&](int a) {
    const auto [first, last] = cells(a);
    return Edges(task.domain, a, shift[a], first, last);
  };
  for_each_slab(request, shift, Sampler::block_width, queue, [&](const ColumnPlan& plan) {
    if (!queue.is_rehearsal()) {
      cover_columns(
          sample_columns<Sampler>, plan.columns, Sampler::rank, request.size() << plan.group_bits,
          queue, source,
          ColumnTask{
              plan, {{edges(0), edges(1), edges(2)}}, QuickFill(task), QuickStore(task.writer)});
    }
  });
}

}  // namespace texwarp::detail::cuda
