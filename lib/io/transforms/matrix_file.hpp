// Matrices as plain text.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <texwarp/transform.hpp>
#include <vector>

#include "io/transforms/transform_path.hpp"
#include "io/transforms/typed_numbers.hpp"

namespace texwarp::io {

/// Throws, naming the program, if the numbers would pass for a matrix but mean something else.
void refuse_foreign_text(const std::filesystem::path& path, std::string_view content);

/// By the file's comments or its name.
std::optional<Convention> convention_shown(const std::filesystem::path& path,
                                           std::string_view content);

/// Invertible affines for images of that rank. In 3-D each is four rows of four, or one row of 12
/// or 16 numbers; a lone matrix may lack its last row.
std::vector<Affine> affines_of(const std::filesystem::path& path, const NumberRows& rows, int rank);

// FreeSurfer's linear transform arrays.

bool shows_lta(const std::filesystem::path& path, std::string_view content);

/// Each takes RAS points of its source volume to those of its destination. Errors name `path`.
std::vector<Affine> parse_lta(const std::filesystem::path& path, std::string_view content);

}  // namespace texwarp::io
