// Converts the parameters of ITK's transform types into steps.
#pragma once

#include <string>
#include <vector>

#include "io/transforms/transform_chain.hpp"
#include "io/transforms/transform_record.hpp"

namespace texwarp::io {

/// One step for each member, for images of that rank. Errors name `path`.
std::vector<TransformStep> itk_steps(const fs::path& path, TransformRecords members, int rank);

/// The name, in double precision, under which ITK's factory registers this type or its equivalent.
std::string registered_type(const std::string& type);

// ITK's transforms whose parameters are a grid or a list of landmarks. The caller must have checked
// that all numbers are finite.

TransformStep spline_step(TransformRecord record, int rank);
TransformStep field_step(TransformRecord record, int rank);
/// For a kernel transform, such as a thin-plate spline.
TransformStep landmark_step(const TransformRecord& record, int rank);

Flaw unknown_type(const std::string& type);
/// Throws unless the record has that many fixed parameters and parameters. `parameters` is a
/// double, because a damaged grid may ask for more than an integer can count.
void expect_counts(const TransformRecord& record, std::size_t fixed_parameters, double parameters);

}  // namespace texwarp::io
