// Draws the numbers and options that nobody means to pass.
#pragma once

#include "conformance/harness/cases.hpp"

namespace texwarp::test {

/// Finite, of either sign: 0, tiny, huge, or at the end of an integer type's range.
double wild_number(Cases& cases);
/// Also NaN and the infinities.
double wild_number_or_none(Cases& cases);

/// Draws the options that `Cases::draw` leaves alone, whether or not they go together. None of them
/// changes what a constant image gives.
void stir_options(Cases& cases, Options& options);

/// Makes some of the numbers wild that place the job's outputs in its image: in its points,
/// geometries and matrix, and in steps that it adds to the chain.
void derail(Cases& cases, Job& job);

}  // namespace texwarp::test
