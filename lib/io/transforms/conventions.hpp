// What each program means by a matrix.
#pragma once

#include <texwarp/transform.hpp>
#include <vector>

#include "io/image/image_header.hpp"
#include "io/transforms/transform_path.hpp"

namespace texwarp::io {

/// Whether its coordinates come from the grid of each image, and not from the patient.
bool follows_grids(Convention convention);

/// The map from LPS points of `fixed` to those of `moving`.
Affine in_lps(const Affine& matrix, Convention convention, const Space& fixed, const Space& moving);

/// Throws unless a matrix of that convention can join these images.
void expect_usable(const std::filesystem::path& path, Convention convention, const Space& fixed,
                   const Space& moving);

/// For matrices that show no convention. Throws, naming the choices, unless every convention that
/// could be meant gives what `lps` does.
void expect_agreement(const std::filesystem::path& path, const std::vector<Affine>& matrices,
                      const Space& fixed, const Space& moving);

}  // namespace texwarp::io
