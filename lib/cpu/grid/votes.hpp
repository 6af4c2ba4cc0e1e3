// The vote of `label` for one channel, a run at a time.
#pragma once

#include "cpu/positions/locate.hpp"

namespace texwarp::detail::cpu {

/// The output has the image's type. Writes those outputs whose cell lies within the image and whose
/// vote is clear. Returns the others, for which it gives `positions`.
RunMask vote(const DiscreteTask& task, Index ahead, const OutputRun& run, Positions& positions);

}  // namespace texwarp::detail::cpu
