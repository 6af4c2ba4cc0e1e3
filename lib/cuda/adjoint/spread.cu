// The transpose of one separable pass. Each sum gathers from the outputs that read its entry, so
// nothing is scattered.
#include <climits>

#include "cuda/adjoint/steps.cuh"

namespace texwarp::detail::cuda {
namespace {

template <class T>
struct Spreading {
  Pass pass;
  TapTable<T> table;
  /// For each entry, the first and the last output that may read it.
  int2* readers;
};

__global__ void forget_readers(int2* readers, Index count, Origin origin) {
  if (Triple<Index> at; own_output(origin, {{count, 1, 1}}, at)) {
    readers[at[0]] = {INT_MAX, -1};
  }
}

template <class T>
__global__ void find_readers(const __grid_constant__ Spreading<T> spreading,
                             const __grid_constant__ AxisKernel<T> kernel, int width,
                             Interval inside, Origin origin) {
  const Pass& pass = spreading.pass;
  if (Triple<Index> at; own_output(origin, {{pass.outputs, 1, 1}}, at)) {
    const auto o = static_cast<int>(at[0]);
    place_taps(pass, kernel, width, o, spreading.table);
    for (Index k = o; k < pass.taps * pass.outputs; k += pass.outputs) {
      if (!inside.holds(pass.position(o))) {
        spreading.table.weight[k] = 0;
      } else if (spreading.table.weight[k] != 0) {
        atomicMin(&spreading.readers[spreading.table.index[k]].x, o);
        atomicMax(&spreading.readers[spreading.table.index[k]].y, o);
      }
    }
  }
}

/// If `is_values`, `from` is the first item's values. Otherwise it holds the channels of all items.
template <class T>
__global__ void __launch_bounds__(threads_a_block)
    spread(const __grid_constant__ Spreading<T> spreading, const __grid_constant__ Array from,
           bool is_values, int axis, const __grid_constant__ Landing landing, Origin origin) {
  Triple<Index> at;
  if (!own_output(origin, landing.to.array.size, at)) {
    return;
  }
  const Triple<Index> place = landing.entry(at);
  const auto entry = static_cast<int>(select(place.at, axis));
  const Index stride = select(from.stride.at, axis);
  const int plane = origin.item();
  const int item = is_values && landing.items.list != nullptr ? plane / landing.channels : 0;
  const Index line = from.offset(place) - entry * stride +
                     (plane - item * landing.channels) * from.channel_stride +
                     (item > 0 ? landing.items.list[item].output : 0);
  const auto outputs = static_cast<int>(spreading.pass.outputs);
  const int taps = spreading.pass.taps;
  const int2 readers = __ldg(spreading.readers + entry);
  const bool is_plain =
      from.type == (is_same<T, float> ? ElementType::float32 : ElementType::float64);
  // Sum in groups of 64 terms, to limit the rounding error of a long sum.
  constexpr int stage = 64;
  T total = 0;
  for (int first = min(readers.x, readers.y + 1); first <= readers.y; first += stage) {
    T sum = 0;
    for (int o = first; o <= min(readers.y, first + stage - 1); ++o) {
      const int* index = spreading.table.index + o;
      const T* weights = spreading.table.weight + o;
      const int tap = entry - __ldg(index);
      T weight = 0;
      if (__ldg(index + (taps - 1) * outputs) - __ldg(index) == taps - 1) {
        weight = tap >= 0 && tap < taps ? __ldg(weights + tap * outputs) : 0;
      } else {
        for (int k = 0; k < taps; ++k) {
          weight += __ldg(index + k * outputs) == entry ? __ldg(weights + k * outputs) : 0;
        }
      }
      const Index offset = line + o * stride;
      const T value =
          is_plain ? __ldg(static_cast<const T*>(from.data) + offset) : from.load<T>(offset);
      sum += weight != 0 ? weight * value : 0;
    }
    total += sum;
  }
  landing.put(at, plane, total);
}

}  // namespace

template <class T>
void spread_pass(const Backward& job, const Array& from, bool is_values, const Pass& pass,
                 const Interval& inside, int axis, const Destination& to) {
  const Queue& queue = job.queue;
  const Spec& spec = job.request.spec;
  const Scratch::Scope scope(*queue.scratch);
  const Index entries = pass.taps * pass.outputs;
  const Spreading<T> spreading{pass,
                               {queue.scratch->take<int>(entries), queue.scratch->take<T>(entries)},
                               queue.scratch->take<int2>(pass.count)};
  if (queue.is_rehearsal()) {
    return;
  }
  const Blocks line{{{threads_a_block, 1, 1}}};
  cover(forget_readers, {{pass.count, 1, 1}}, 1, line, queue, spreading.readers, pass.count);
  cover(find_readers<T>, {{pass.outputs, 1, 1}}, 1, line, queue, spreading,
        pass_kernel<T>(spec, pass.shape, axis), spec.width, inside);
  cover(spread<T>, to.array.size, job.planes(), row_blocks(to.array.size), queue, spreading, from,
        is_values, axis, job.landing(to));
}

template void spread_pass<float>(const Backward&, const Array&, bool, const Pass&, const Interval&,
                                 int, const Destination&);
template void spread_pass<double>(const Backward&, const Array&, bool, const Pass&, const Interval&,
                                  int, const Destination&);

}  // namespace texwarp::detail::cuda
