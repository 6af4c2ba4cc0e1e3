// Splines on the CPU.
#include <texwarp/math/writer.hpp>

#include "platform/thread_pool.hpp"
#include "splines/lookup.hpp"
#include "splines/table.hpp"

namespace texwarp::detail::cpu {
namespace {

/// The outputs per work item: enough to be worth waking a thread, and few enough to stay in cache
/// while each spline of a set writes its column.
constexpr Index outputs_an_item = 16384;
constexpr Index least_rows = 64;

/// `Plain` selects the commonest case: no derivative, one channel, and no conversion of types.
template <class T, bool Plain>
void sample_rows(const SplineLookup& lookup, int spline, Index begin, Index end) {
  // Local copies, so that the compiler knows that the stores below cannot change them.
  const Curve<T> curve = lookup.curve<T>(spline);
  const Array queries = lookup.queries;
  const Array values = lookup.values;
  const char* table = lookup.table;
  const bool native = Plain || lookup.is_native();
  const int channels = Plain ? 1 : curve.channels;
  const int derivative = Plain ? 0 : lookup.derivative;
  for (Index row = begin; row < end; ++row) {
    const Index from = row * queries.stride[0] + spline * queries.channel_stride;
    const T x = native ? static_cast<const T*>(queries.data)[from] : queries.load<T>(from);
    const CurvePlace<T> place = curve.locate(table, x);
    for (int channel = 0; channel < channels; ++channel) {
      const Index to = row * values.stride[0] + (curve.target + channel) * values.channel_stride;
      const T value = curve.evaluate(table, place, channel, derivative);
      if (native) {
        static_cast<T*>(values.data)[to] = value;
      } else {
        Writer{values}.write(to, value, Finish<T>{});
      }
    }
  }
}

}  // namespace

void sample_splines(const SplineLookup& lookup, const Threads& threads) {
  const bool plain = lookup.is_native() && lookup.channels == 1 && lookup.derivative == 0;
  const auto sample = with_real(lookup.type, [&]<class T>(T) {
    return plain ? sample_rows<T, true> : sample_rows<T, false>;
  });
  const Index share = max_of(outputs_an_item / lookup.splines / lookup.channels, least_rows);
  for_each_line(lookup, [&](const SplineLookup& line) {
    const Index rows = line.queries.size[0];
    parallel_for(divide_up(rows, share), threads, [&](Index item, int /*worker*/) {
      for (int spline = 0; spline < line.splines; ++spline) {
        sample(line, spline, item * share, min_of((item + 1) * share, rows));
      }
    });
  });
}

}  // namespace texwarp::detail::cpu
