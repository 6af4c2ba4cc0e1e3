// What the numbers of each of ITK's kinds of transform mean.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/transforms/transform_chain.hpp"
#include "io/transforms/transform_record.hpp"

namespace texwarp::io {

/// A step for each, for images of that rank. Errors name `path`.
std::vector<TransformStep> itk_steps(const std::filesystem::path& path, TransformRecords members,
                                     int rank);

/// The type, in double, under which ITK's factory knows the same numbers.
std::string registered_type(const std::string& type);

// ITK's transforms whose parameters are a grid or a list of landmarks.

bool is_warp(const TransformRecord& record);

/// The numbers are finite. Errors name `path`.
TransformStep warp_step(const std::filesystem::path& path, TransformRecord record, int rank);
/// The same for a kernel transform, such as a thin-plate spline.
TransformStep landmark_step(const std::filesystem::path& path, const TransformRecord& record,
                            int rank);

/// `parameters` is a double, because a damaged grid may ask for more than an integer can count.
void expect_counts(const std::filesystem::path& path, const TransformRecord& record,
                   std::size_t fixed_parameters, double parameters);

}  // namespace texwarp::io
