// The stage of the quick sampler that others share.
#pragma once

#include "cpu/positions/locate.hpp"

namespace texwarp::detail::cpu {

template <class T>
using TakeSums = FunctionRef<void(Index channel, const T* values)>;

/// Sums the taps of a run for channels [begin, end) in turn. The values of settled outputs mean
/// nothing. Returns the outputs with a sum that is not finite.
RunMask sum_taps(const Sampling<float>& sampling, const OutputRun& run, const Cells<float>& cells,
                 Index begin, Index end, TakeSums<float> take);
RunMask sum_taps(const Sampling<double>& sampling, const OutputRun& run, const Cells<double>& cells,
                 Index begin, Index end, TakeSums<double> take);

/// Writes the `open` outputs of one channel.
void write_values(const Writer& writer, Index channel, const OutputRun& run, RunMask open,
                  const float* values);
void write_values(const Writer& writer, Index channel, const OutputRun& run, RunMask open,
                  const double* values);

}  // namespace texwarp::detail::cpu
