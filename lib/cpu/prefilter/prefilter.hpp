#pragma once

#include "core/spec.hpp"
#include "platform/progress.hpp"

namespace texwarp::detail::cpu {

/// Writes the stored part of the spec's lattice to `to`, which does not overlap the source.
void prefilter(const Spec& spec, const Source& source, const Array& to, const Threads& threads);

}  // namespace texwarp::detail::cpu
