// The text files beside a scan: BIDS's NAME.json, and FSL's gradient table.
#pragma once

#include <optional>
#include <string>

#include "io/image/format.hpp"
#include "io/nifti/movement.hpp"

namespace texwarp::io {

struct Sidecar {
  /// Such as ".json".
  std::string extension;
  /// As stored.
  std::string bytes;
  /// Decoded.
  std::string content;
  /// Of the file that was read, for messages.
  std::string name;
};

struct Sidecars {
  std::optional<Sidecar> json;
  std::optional<Sidecar> b_values;
  std::optional<Sidecar> b_vectors;
  /// Those of a .bvec without a .bval, which BIDS allows to lie in a higher folder.
  std::vector<Gradient> lone_directions;
  /// The grid that they describe.
  Geometry geometry;
  /// The axis across which the header says that slices were taken.
  int slice_axis = 2;
};

/// Those that exist. Never throws.
Paths sidecar_files(const fs::path& image);

/// Sets the gradients of `header`. A warning names a file that is damaged or does not fit.
Sidecars read_sidecars(const fs::path& image, DataFiles allowed, ImageHeader& header);
/// Adds the sidecars of the new image, given those of its source.
void write_sidecars(const ImageHeader& header, const Destination& to);

// FSL's gradient table. Its directions run along the axes of the grid, with the first reversed if
// the grid is right-handed.

/// Empty unless there are directions. Throws if a file is damaged or does not fit the image.
std::vector<Gradient> read_gradient_table(const Sidecars& sidecars, const ImageHeader& header);

/// The files for the gradients of `header`. One of `source` that still holds is kept as it is.
std::vector<Sidecar> gradient_table_of(const ImageHeader& header, const Sidecars& source);
Sidecar directions_file(const std::vector<Gradient>& gradients, const Space& space,
                        const Sidecars& source);

// The keys of a BIDS sidecar that speak of the grid.

/// The bytes of the sidecar for the moved image, which are the old ones if no key has changed.
/// Throws if it has such keys and cannot be parsed. `slice_axis` counts unless it names another.
std::string rewritten_bids(const Sidecar& sidecar, int slice_axis, const Movement& movement,
                           std::vector<std::string>& warnings);

}  // namespace texwarp::io
