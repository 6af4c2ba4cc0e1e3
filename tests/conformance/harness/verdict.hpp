// Compares every element of a result with the reference.
#pragma once

#include <string>

#include "conformance/harness/job.hpp"

namespace texwarp::test {

struct Verdict {
  /// Empty if the result is right. Otherwise how many elements are wrong, where, and the worst.
  std::string faults;
  /// Of the values, as shares of the range.
  double largest_error = 0;
  double rms_error = 0;
};

Verdict judge(const Job& job, const Result& result);

}  // namespace texwarp::test
