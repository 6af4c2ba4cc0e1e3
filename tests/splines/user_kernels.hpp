// Kernels such as a user would write. Each writes the value and two derivatives of each query.
#pragma once

#include <texwarp/device.hpp>
#include <texwarp/device/spline_samplers.hpp>

namespace texwarp::test {

void run_user_kernel(SplineSampler<double> spline, int channel, const double* queries, int count,
                     double* triples, Stream stream);
/// Evaluates the spline whose target is `column`.
void run_user_kernel(SplineSetSampler<float> set, int column, const double* queries, int count,
                     double* triples, Stream stream);

}  // namespace texwarp::test
