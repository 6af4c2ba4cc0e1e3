// Between NIfTI's sform and qform (RAS, in the header's unit) and a geometry (LPS, millimetres).
#pragma once

#include <nifti2_io.h>

#include "io/image/image_file.hpp"

namespace texwarp::io {

inline bool is_placed_as_in_itk(const ReadOptions& options) {
  return options.reading == Reading::itk || options.form == NiftiForm::itk;
}

/// Sets the space of `header`, whose size is already known, from the sform and qform.
void decode_space(const nifti_2_header& fields, const ReadOptions& options, ImageHeader& header);
/// A space that is not `placed` gets neither form.
void encode_space(const Space& space, nifti_2_header& fields);

/// Whether FSL, reading the file that gave this space, counts x from the far end. It does so in a
/// right-handed grid, and takes one without forms as left-handed, wherever ITK puts it.
bool fsl_reverses_x(const Space& space);

/// Of NIfTI's code for a unit of length.
double millimetres_per(int unit);
/// In a unit of that many millimetres.
nifti_dmat44 index_to_ras(const Geometry& grid, double millimetres = 1);
void set_sform(const nifti_dmat44& matrix, nifti_2_header& fields);

// NIfTI's qform: a rotation as three parts of a unit quaternion, a handedness and an offset.

/// With unit spacing.
nifti_dmat44 qform_of(const nifti_2_header& fields);
/// The columns of `matrix` are at right angles, and may have any length.
void set_qform(const nifti_dmat44& matrix, nifti_2_header& fields);

}  // namespace texwarp::io
