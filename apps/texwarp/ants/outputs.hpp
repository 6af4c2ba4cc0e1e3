// One function for each form of `-o`.
#pragma once

#include <string>

#include "ants/arguments.hpp"

namespace texwarp::cli::ants {

struct Report {
  double read_ms = 0;
  double compute_ms = 0;
  /// A part of `compute_ms`.
  double prefilter_ms = 0;
  double write_ms = 0;
  /// The library's `path()`, or empty if it ran nothing.
  std::string path;
  std::string written;
};

Report output_image(const Arguments& arguments);
Report output_displacement_field(const Arguments& arguments);
Report output_linear(const Arguments& arguments);
Report output_composite(const Arguments& arguments);

}  // namespace texwarp::cli::ants
