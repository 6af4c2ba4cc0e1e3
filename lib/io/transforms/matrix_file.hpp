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

/// By the file's comments or its name.
std::optional<Convention> convention_shown(const fs::path& path, std::string_view content);

/// Invertible affines for images of that rank. In 3-D each is four rows of four, or one row of 12
/// or 16 numbers; a lone matrix may lack its last row.
std::vector<Affine> affines_of(const NumberRows& rows, int rank);

// What each program means by a matrix.

struct Matrices {
  std::vector<Affine> affines;
  /// As the file shows it or the user names it.
  std::optional<Convention> convention;
};

/// The maps from LPS points of `fixed` to those of `moving`. Matrices without a convention are
/// refused, with the choices, unless every one that could be meant gives what `lps` does.
std::vector<Affine> maps_in_lps(Matrices matrices, bool inverse, const Space& fixed,
                                const Space& moving);

// FreeSurfer's linear transform arrays.

bool shows_lta(const fs::path& path, std::string_view content);

/// Each takes RAS points of its source volume to those of its destination.
std::vector<Affine> parse_lta(std::string_view content);

}  // namespace texwarp::io
