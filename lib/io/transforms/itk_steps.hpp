// What the numbers of each of ITK's kinds of transform mean.
#pragma once

#include <string>
#include <vector>

#include "io/transforms/transform_chain.hpp"
#include "io/transforms/transform_record.hpp"

namespace texwarp::io {

/// A step for each, for images of that rank. Errors name `path`.
std::vector<TransformStep> itk_steps(const fs::path& path, TransformRecords members, int rank);

/// The type, in double, under which ITK's factory knows the same numbers.
std::string registered_type(const std::string& type);

// ITK's transforms whose parameters are a grid or a list of landmarks. The numbers are finite.

TransformStep spline_step(TransformRecord record, int rank);
TransformStep field_step(TransformRecord record, int rank);
/// For a kernel transform, such as a thin-plate spline.
TransformStep landmark_step(const TransformRecord& record, int rank);

Flaw unknown_type(const std::string& type);
/// `parameters` is a double, because a damaged grid may ask for more than an integer can count.
void expect_counts(const TransformRecord& record, std::size_t fixed_parameters, double parameters);

}  // namespace texwarp::io
