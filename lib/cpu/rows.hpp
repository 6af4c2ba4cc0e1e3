// Converts runs of elements to and from the type that is computed in.
#pragma once

#include <texwarp/math/writer.hpp>

namespace texwarp::detail::cpu {

/// Elements `offset + i * stride` of an array, for i in [0, count).
struct Run {
  Index offset;
  Index stride;
  Index count;
};

void read_run(const Array& from, const Run& run, float* values);
void read_run(const Array& from, const Run& run, double* values);

void write_run(const float* values, const Finish<float>& finish, const Array& to, const Run& run);
void write_run(const double* values, const Finish<double>& finish, const Array& to, const Run& run);

}  // namespace texwarp::detail::cpu
