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
  /// The file exactly as stored.
  std::string bytes;
  /// The decoded text.
  std::string content;
  /// The name of the file that was read, for messages.
  std::string name;
};

struct Sidecars {
  std::optional<Sidecar> json;
  std::optional<Sidecar> b_values;
  std::optional<Sidecar> b_vectors;
  /// The directions of a .bvec that has no .bval beside it. BIDS allows that in a parent folder.
  std::vector<Gradient> lone_directions;
  /// The grid that the sidecars describe.
  Geometry geometry;
  /// The slice axis, according to the image's header.
  int slice_axis = 2;
};

/// The image's sidecars that exist. Never throws.
Paths sidecar_files(const fs::path& image);

/// Also sets `header.gradients`, and adds a warning if a file is damaged or does not fit the image.
Sidecars read_sidecars(const fs::path& image, DataFiles allowed, ImageHeader& header);
/// Stages the output's sidecars, from its gradients and the source's sidecars.
void write_sidecars(const ImageHeader& header, const Destination& to);

// FSL's gradient table. Its directions run along the axes of the grid, with the first reversed if
// the grid is right-handed.

/// Empty unless there are directions. Throws if a file is damaged or does not fit the image.
std::vector<Gradient> read_gradient_table(const Sidecars& sidecars, const ImageHeader& header);

/// The .bval and .bvec for `header.gradients`. A file of `source` that is still right is reused.
std::vector<Sidecar> gradient_table_of(const ImageHeader& header, const Sidecars& source);
Sidecar directions_file(const std::vector<Gradient>& gradients, const Space& space,
                        const Sidecars& source);

// The keys of a BIDS sidecar that depend on the grid.

/// Returns the sidecar for the resampled image: the original bytes if no key changes. Throws if the
/// grid has changed and the file has such keys but cannot be parsed. `slice_axis` applies if the
/// sidecar has no SliceEncodingDirection.
std::string rewritten_bids(const Sidecar& sidecar, int slice_axis, const Movement& movement,
                           std::vector<std::string>& warnings);

}  // namespace texwarp::io
