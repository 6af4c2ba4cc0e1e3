// The transpose of one separable pass. The table of taps is transposed first, so that each sum can
// gather its own terms.
#include <numeric>

#include "cpu/adjoint/steps.hpp"
#include "cpu/rows.hpp"
#include "cpu/separable/taps.hpp"

namespace texwarp::detail::cpu {
namespace {

template <class T>
struct Terms {
  /// The terms of entry j are at [start[j], start[j + 1]), as in a sparse matrix in CSR format.
  std::vector<Index> start;
  std::vector<Index> output;
  std::vector<T> weight;

  Terms(const Taps<T>& taps, Index entries) : start(entries + 2) {
    const auto for_each_tap = [&](const auto& visit) {
      for (Index k = taps.begin * taps.count; k < taps.end * taps.count; ++k) {
        if (taps.weight[k] != 0) {
          visit(k, taps.slot[k]);
        }
      }
    };
    for_each_tap([&](Index /*k*/, Index entry) { ++start[entry + 2]; });
    std::partial_sum(start.begin(), start.end(), start.begin());
    output.resize(start.back());
    weight.resize(start.back());
    for_each_tap([&](Index k, Index entry) {
      output[start[entry + 1]] = k / taps.count;
      weight[start[entry + 1]++] = taps.weight[k];
    });
  }
};

/// The transposed pass along x. It sums in double, since one sum may cover a whole row.
template <class T, class E>
void sum_along(const Terms<T>& terms, const E* row, Index stride, Index first, Index count,
               T* values) {
  for (Index j = first; j < first + count; ++j) {
    double sum = 0;
    for (Index k = terms.start[j]; k < terms.start[j + 1]; ++k) {
      sum += terms.weight[k] * convert<T>(row[terms.output[k] * stride]);
    }
    values[j - first] = static_cast<T>(sum);
  }
}

}  // namespace

template <class T>
void spread_pass(const Spec& spec, const Array& from, const Pass& pass, const Interval& inside,
                 int axis, const Destination& to, const Threads& threads) {
  const Terms<T> terms(Taps<T>(spec, pass, inside, axis), pass.axis.count);
  fill_rows<T>(to, threads, [&](Triple<Index> at, Index channel, Index count, T* values) {
    const Index entry = std::exchange(at[axis], 0);
    const Index offset = from.offset(at) + channel * from.channel_stride;
    if (axis == 0) {
      with_element(from.type, [&]<class Traits>(Traits) {
        sum_along(terms, static_cast<const typename Traits::Type*>(from.data) + offset,
                  from.stride[0], entry, count, values);
      });
      return;
    }
    double sums[row_piece];
    T converted[row_piece];
    std::fill_n(sums, count, 0);
    for (Index k = terms.start[entry]; k < terms.start[entry + 1]; ++k) {
      const Run run{offset + terms.output[k] * from.stride[axis], from.stride[0], count};
      const T* row = converted;
      if (from.type == spec.compute_type && run.stride == 1) {
        row = static_cast<const T*>(from.data) + run.offset;
      } else {
        read_run(from, run, converted);
      }
      const T weight = terms.weight[k];
      for (Index i = 0; i < count; ++i) {
        sums[i] += weight * row[i];
      }
    }
    std::transform(sums, sums + count, values, [](double sum) { return static_cast<T>(sum); });
  });
}

template void spread_pass<float>(const Spec&, const Array&, const Pass&, const Interval&, int,
                                 const Destination&, const Threads&);
template void spread_pass<double>(const Spec&, const Array&, const Pass&, const Interval&, int,
                                  const Destination&, const Threads&);

}  // namespace texwarp::detail::cpu
