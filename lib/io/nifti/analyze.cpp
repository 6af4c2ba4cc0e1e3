#include "io/nifti/nifti_header.hpp"

#include <cmath>
#include <cstring>

#include "io/nifti/nifti_space.hpp"
#include "io/nifti/spm_matrix.hpp"

namespace texwarp::io {
namespace {

// SPM adds 128 to the code of a type to give it the other signedness.
short nifti_datatype(short code) {
  switch (code - 128) {
    case DT_UINT8:
      return DT_INT8;
    case DT_INT16:
      return DT_UINT16;
    case DT_INT32:
      return DT_UINT32;
    default:
      return code;
  }
}

// Copies the fields that Analyze shares with NIfTI. Its other bytes have different meanings.
nifti_2_header shared_fields(const nifti_2_header& all) {
  nifti_2_header fields{};
  fields.sizeof_hdr = all.sizeof_hdr;
  fields.datatype = nifti_datatype(all.datatype);
  fields.cal_min = all.cal_min;
  fields.cal_max = all.cal_max;
  for (int i = 0; i < 8; ++i) {
    // Analyze writers always declare four axes, and may leave the fourth's length 0.
    const bool unused = i > 0 && (i > all.dim[0] || (i > max_rank && all.dim[i] == 0));
    fields.dim[i] = unused ? 1 : all.dim[i];
    fields.pixdim[i] = all.pixdim[i];
  }
  std::memcpy(fields.descrip, all.descrip, sizeof fields.descrip);
  std::memcpy(fields.aux_file, all.aux_file, sizeof fields.aux_file);
  return fields;
}

// Without a slope of its own, SPM maps the range of stored values to the calibrated range.
Scaling spm_scaling(const nifti_2_header& fields, const AnalyzeFields& analyze) {
  if (std::isfinite(fields.scl_slope) && fields.scl_slope != 0) {
    return {fields.scl_slope, fields.scl_inter};
  }
  const double stored_range = static_cast<double>(analyze.highest_stored) - analyze.lowest_stored;
  if (stored_range == 0 || fields.cal_max == fields.cal_min) {
    return {};
  }
  const double slope = (fields.cal_max - fields.cal_min) / stored_range;
  return {slope, fields.cal_min - slope * analyze.lowest_stored};
}

// The axes point left, anterior and superior. If the origin is unset or far outside the image, the
// image's centre is used.
nifti_dmat44 matrix_of_origin(const nifti_2_header& fields, const AnalyzeFields& analyze) {
  bool has_origin = analyze.origin != decltype(analyze.origin){};
  for (int axis = 0; axis < max_rank; ++axis) {
    const Index samples = fields.dim[axis + 1];
    has_origin &= analyze.origin[axis] > -samples && analyze.origin[axis] < 2 * samples;
  }
  nifti_dmat44 matrix{};
  for (int axis = 0; axis < max_rank; ++axis) {
    const double centre = static_cast<double>(fields.dim[axis + 1] - 1) / 2;
    matrix.m[axis][axis] = std::abs(fields.pixdim[axis + 1]) * (axis == 0 ? -1 : 1);
    matrix.m[axis][3] = -matrix.m[axis][axis] * (has_origin ? analyze.origin[axis] - 1 : centre);
  }
  return matrix;
}

}  // namespace

nifti_2_header analyze_as_nifti(const fs::path& image, const StoredNifti& stored,
                                const ReadOptions& options, std::vector<std::string>& warnings) {
  nifti_2_header fields = shared_fields(stored.fields);
  if (options.reading == Reading::own) {
    const Scaling scaling = spm_scaling(stored.fields, *stored.analyze);
    fields.scl_slope = scaling.slope;
    fields.scl_inter = scaling.intercept;
  }
  if (is_placed_as_in_itk(options)) {
    return fields;
  }

  const std::optional<SpmMatrix> spm = read_spm_matrix(image);
  if (spm && spm->varies) {
    warnings.push_back(varying_placement(image));
  }
  const nifti_dmat44 matrix = spm ? spm->first : matrix_of_origin(fields, *stored.analyze);
  set_sform(matrix, fields);
  for (int axis = 0; axis < max_rank; ++axis) {
    fields.pixdim[axis + 1] = std::hypot(matrix.m[0][axis], matrix.m[1][axis], matrix.m[2][axis]);
  }
  fields.sform_code = NIFTI_XFORM_ALIGNED_ANAT;
  fields.xyzt_units = NIFTI_UNITS_MM;
  return fields;
}

}  // namespace texwarp::io
