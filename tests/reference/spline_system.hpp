// B-spline coefficients as the solution of a linear system, with no recursive filter.
#pragma once

#include <vector>

#include "reference/axis.hpp"

namespace texwarp::reference {

/// How far past the samples the coefficients of `kernel` are worth storing: 0 if they repeat.
Index padding_for(const Kernel& kernel, Boundary boundary);

/// `samples` is an array [outer][axis.length][inner]. The result, [outer][axis.stored_length()]
/// [inner], makes the spline along the middle axis meet each sample of the extended signal.
/// A sample that is not finite enters as the nearest finite one, and its coefficient is NaN.
std::vector<double> solve_spline(const std::vector<double>& samples, Index inner, const Axis& axis,
                                 double fill);

}  // namespace texwarp::reference
