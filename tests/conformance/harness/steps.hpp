// Draws the steps of a chain, and other data for a job that keeps its layouts and kinds of steps.
#pragma once

#include <bitset>

#include "conformance/harness/cases.hpp"

namespace texwarp::test {

enum class Step { affine, projective, displacement, deformation, map };

inline constexpr std::array all_steps{Step::affine, Step::projective, Step::displacement,
                                      Step::deformation, Step::map};

/// One that moves a position by a few samples.
void append(Cases& cases, Job& job, Step step);

/// Its samples are drawn from those of the old one, and it may have another alignment.
Job with_new_image(Cases& cases, Job job);

using StepSet = std::bitset<16>;

/// In those steps that `which` names, or in all. An axis-aligned grid stays so.
Job with_new_numbers(Cases& cases, Job job, StepSet which = StepSet().set());

}  // namespace texwarp::test
