// The stages of the gather sampler that other samplers also use.
#pragma once

#include "cpu/positions/locate.hpp"

namespace texwarp::detail::cpu {

template <class T>
using TakeSums = FunctionRef<void(Index channel, const T* values)>;

/// Sums the taps of a run for each channel in [begin, end), and passes the sums to `take`. The sums
/// of the outputs in `cells.settled` are meaningless. Returns the outputs with a non-finite sum.
RunMask sum_taps(const Sampling<float>& sampling, const OutputRun& run, const Cells<float>& cells,
                 Index begin, Index end, TakeSums<float> take);
RunMask sum_taps(const Sampling<double>& sampling, const OutputRun& run, const Cells<double>& cells,
                 Index begin, Index end, TakeSums<double> take);

/// Writes one channel of the outputs whose bits are set in `open`.
void write_values(const Writer& writer, Index channel, const OutputRun& run, RunMask open,
                  const float* values);
void write_values(const Writer& writer, Index channel, const OutputRun& run, RunMask open,
                  const double* values);

}  // namespace texwarp::detail::cpu
