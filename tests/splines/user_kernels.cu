#include "splines/user_kernels.hpp"

namespace texwarp::test {
namespace {

__global__ void one(SplineSampler<double> spline, int channel, const double* queries,
                    double* triples) {
  const double x = queries[threadIdx.x];
  triples += 3 * threadIdx.x;
  triples[0] = spline(x, channel);
  triples[1] = spline.derivative(x, channel);
  triples[2] = spline.second_derivative(x, channel);
}

__global__ void many(SplineSetSampler<float> set, int column, const double* queries,
                     double* triples) {
  const auto x = static_cast<float>(queries[threadIdx.x]);
  triples += 3 * threadIdx.x;
  for (int spline = 0; spline < set.size(); ++spline) {
    if (set.target(spline) == column) {
      triples[0] = set(spline, x);
      triples[1] = set.derivative(spline, x);
      triples[2] = set.second_derivative(spline, x);
    }
  }
}

}  // namespace

void run_user_kernel(SplineSampler<double> spline, int channel, const double* queries, int count,
                     double* triples, Stream stream) {
  one<<<1, count, 0, stream>>>(spline, channel, queries, triples);
}

void run_user_kernel(SplineSetSampler<float> set, int column, const double* queries, int count,
                     double* triples, Stream stream) {
  many<<<1, count, 0, stream>>>(set, column, queries, triples);
}

}  // namespace texwarp::test
