// NAME.mat, in which SPM keeps a placement that overrides the header's.
#pragma once

#include <nifti2_io.h>

#include <optional>

#include "io/image/format.hpp"

namespace texwarp::io {

struct SpmMatrix {
  /// From the indices of the first volume, counted from 0, to RAS.
  nifti_dmat44 first{};
  /// Whether other volumes lie elsewhere, as they do after SPM's realignment.
  bool varies = false;
};

/// Empty if there is no such file, or if it is another program's. Throws if it is damaged.
std::optional<SpmMatrix> read_spm_matrix(const fs::path& image);
/// Like `read_spm_matrix`, but never throws. It is empty for a damaged file, and for a .nii.gz,
/// which SPM does not read.
std::optional<SpmMatrix> find_spm_matrix(const fs::path& image);
/// The warning for a matrix that `varies`.
std::string varying_placement(const fs::path& image);

/// Rewrites an existing .mat file that would make SPM misplace the output. Throws unless that file
/// holds only a single placement, and belongs only to the image that is being replaced.
void mend_spm_matrix(const Geometry& grid, const Destination& to);

}  // namespace texwarp::io
