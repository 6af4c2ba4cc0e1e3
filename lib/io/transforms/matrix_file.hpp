// Matrices as plain text.
#pragma once

#include <optional>
#include <string_view>
#include <texwarp/transform.hpp>
#include <vector>

#include "io/transforms/open_transform.hpp"
#include "io/transforms/typed_numbers.hpp"

namespace texwarp::io {

/// Throws, naming the program, if the numbers would pass for a matrix but mean something else.
void refuse_foreign_text(const fs::path& path, std::string_view content);

/// The convention that the file's comments or its name reveal, if any.
std::optional<Convention> convention_shown(const fs::path& path, std::string_view content);

/// Splits rows of numbers into invertible affines for images of that rank. In 3-D each is four rows
/// of four, or one row of 12 or 16 numbers. A file's only matrix may lack its last row.
std::vector<Affine> affines_of(const NumberRows& rows, int rank);

// What each program means by a matrix.

struct Matrices {
  std::vector<Affine> affines;
  /// The one that the file shows or the user names; empty if there is neither.
  std::optional<Convention> convention;
};

/// Converts matrices to maps from LPS points of `fixed` to those of `moving`. Matrices without a
/// convention are accepted only if every plausible convention gives the same map as `lps`.
/// Otherwise the error lists the choices.
std::vector<Affine> maps_in_lps(Matrices matrices, bool inverse, const Space& fixed,
                                const Space& moving);

// FreeSurfer's linear transform arrays.

bool shows_lta(const fs::path& path, std::string_view content);

/// Each matrix takes RAS points of its source volume to those of its destination.
std::vector<Affine> parse_lta(std::string_view content);

}  // namespace texwarp::io
