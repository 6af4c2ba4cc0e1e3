#include "ants/reading.hpp"

#include <cmath>
#include <span>
#include <utility>

#include "io/base/grid.hpp"
#include "io/image/format.hpp"
#include "io/image/readers.hpp"
#include "messages.hpp"

namespace texwarp::cli::ants {
namespace {

namespace fs = std::filesystem;

std::unique_ptr<ImageReader> with_finite_values(const fs::path& path,
                                                std::unique_ptr<ImageReader> file) {
  const ImageHeader header = file->header();
  return changed(
      std::move(file), header, [path, warned = false](ImageReader& stored, Index count) mutable {
        Buffer frames = stored.read(count);
        bool found = false;
        visit_reals(stored.header().view(frames), [&](auto values) {
          for (auto& value : values) {
            if (!std::isfinite(value)) {
              value = 0;
              found = true;
            }
          }
        });
        if (found && !std::exchange(warned, true)) {
          print_warning(text(path.string(), ": as in ANTs, NaN and infinite values are read as 0; ",
                             "`texwarp resample` keeps them"));
        }
        return frames;
      });
}

}  // namespace

std::unique_ptr<ImageReader> open(const fs::path& path, const Arguments& arguments) {
  if (is_directory(path)) {
    throw FileError(path, "is a folder; `texwarp resample` reads a DICOM series");
  }
  std::unique_ptr<ImageReader> file =
      open_image(path, {.form = arguments.form.value_or(NiftiForm::itk),
                        .reading = Reading::itk,
                        .data_files = arguments.data_files});
  const ImageHeader& header = file->header();
  if (!header.space.disagreement.empty() && !arguments.form) {
    print_warning(text(path.string(), ": ", header.space.disagreement, "; choosing as ANTs does"));
  }
  for (const std::string& warning : header.warnings) {
    print_warning(text(path.string(), ": ", warning));
  }
  if (is_integer(header.type) || &format_to_read(path) != &nifti_format) {
    return file;
  }
  return with_finite_values(path, std::move(file));
}

Geometry in_rank(const fs::path& path, const Geometry& grid, int rank) {
  if (leaves_plane(grid, rank)) {
    throw FileError(path, "its slices do not lie in the xy plane, so -d 2 cannot place them");
  }
  Geometry result = grid;
  result.size = Size::of_rank(rank, {grid.size[0], grid.size[1], rank == 2 ? 1 : grid.size[2]});
  return result;
}

Space reference_space(const Arguments& arguments) {
  if (arguments.reference.empty()) {
    throw UsageError("--reference-image is required for this output");
  }
  const ImageHeader header = open(arguments.reference, arguments)->header();
  Space space = header.space;
  if (header.frames() > 1 || header.rank() > arguments.rank) {
    space.geometry.direction = Geometry{}.direction;
    if (corner_distance(space.geometry, header.geometry()) > 0) {
      print_warning(text(arguments.reference.string(), ": as in ANTs, a reference with more axes ",
                         "than -d loses its direction; `texwarp resample` keeps it"));
    }
  }
  space.geometry = in_rank(arguments.reference, space.geometry, arguments.rank);
  return space;
}

}  // namespace texwarp::cli::ants
