// The vectorised `label` kernel for one channel.
#pragma once

#include "cpu/positions/locate.hpp"

namespace texwarp::detail::cpu {

/// Writes the outputs whose cell lies within the image and whose vote is clear. Returns the other
/// outputs, and leaves their positions in `positions`. The output must have the image's type.
RunMask vote(const DiscreteTask& task, Index ahead, const OutputRun& run, Positions& positions);

}  // namespace texwarp::detail::cpu
