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

/// Whether FSL reverses the x axis of the file that this space came from. It does for a
/// right-handed grid. A file with neither sform nor qform is left-handed to FSL, however ITK places
/// it.
bool fsl_reverses_x(const Space& space);

/// `unit` is a NIfTI code for a unit of length.
double millimetres_per(int unit);
/// The matrix from indices to RAS coordinates, in a unit that is `millimetres` long.
nifti_dmat44 index_to_ras(const Geometry& grid, double millimetres = 1);
void set_sform(const nifti_dmat44& matrix, nifti_2_header& fields);

// NIfTI's qform: a rotation (three components of a unit quaternion), a handedness and an offset.

/// The qform as a matrix with unit spacing.
nifti_dmat44 qform_of(const nifti_2_header& fields);
/// The columns of `matrix` must be orthogonal, but may have any length.
void set_qform(const nifti_dmat44& matrix, nifti_2_header& fields);

}  // namespace texwarp::io
