// Reads images as ANTs does, which means by the rules of ITK's readers.
#pragma once

#include <filesystem>
#include <memory>

#include "ants/arguments.hpp"
#include "io/image/image_file.hpp"
#include "messages.hpp"

namespace texwarp::cli::ants {

/// Opens an image. As in ITK, a NIfTI's NaN and infinite values are read as 0, and by default ITK's
/// rule chooses between its qform and sform.
std::unique_ptr<ImageReader> open(const std::filesystem::path& path, const Arguments& arguments);

/// The grid with `rank` axes. For rank 2, that is the first slice of a volume.
Geometry in_rank(const std::filesystem::path& path, const Geometry& grid, int rank);

Space reference_space(const Arguments& arguments);

}  // namespace texwarp::cli::ants
