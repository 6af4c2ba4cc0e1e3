#include "io/nifti/nifti_header.hpp"

#include <cstring>

namespace texwarp::io {
namespace {

/// The result's axis that runs along the source's `dim`. As in dim_info, axes count from 1, and 0
/// means unknown.
int moved_dim(const Movement& movement, int dim) {
  const auto now = dim > 0 ? movement.along(dim - 1) : std::nullopt;
  return now ? now->axis + 1 : 0;
}

// Each ascending slice order has an odd code, and the next code is its descending counterpart.
int reversed_pattern(int code) {
  if (code < NIFTI_SLICE_SEQ_INC || code > NIFTI_SLICE_ALT_DEC2) {
    return NIFTI_SLICE_UNKNOWN;
  }
  return code % 2 == 1 ? code + 1 : code - 1;
}

void carry_slice_timing(const nifti_2_header& old, Index old_count, const Movement::Slices& slices,
                        nifti_2_header& fields) {
  // An end of 0 stands for the last slice.
  const Index old_end = old.slice_end > 0 ? old.slice_end : old_count - 1;
  if (old.slice_start < 0 || old.slice_start > old_end || old_end >= old_count) {
    return;
  }
  const auto [start, end] = std::minmax(
      {(old.slice_start - slices.first) * slices.step, (old_end - slices.first) * slices.step});
  // No code describes a slice order that has lost some of its slices.
  if (start < 0 || end >= slices.count) {
    return;
  }
  fields.slice_duration = old.slice_duration;
  fields.slice_code = slices.step < 0 ? reversed_pattern(old.slice_code) : old.slice_code;
  if (old.slice_code != NIFTI_SLICE_UNKNOWN || old.slice_end > 0) {
    fields.slice_start = start;
    fields.slice_end = end;
  }
}

}  // namespace

void carry_fields(const NiftiSource& source, const Movement& movement, nifti_2_header& fields) {
  const nifti_2_header& old = source.fields;
  const int old_slice_dim = DIM_INFO_TO_SLICE_DIM(old.dim_info);
  const int slice_axis = old_slice_dim > 0 ? old_slice_dim - 1 : 2;
  int slice_dim = moved_dim(movement, old_slice_dim);
  if (const auto slices = movement.slices(slice_axis)) {
    carry_slice_timing(old, source.geometry.size[slice_axis], *slices, fields);
    if (old_slice_dim > 0 || (fields.slice_code != 0 && slices->axis != slice_axis)) {
      slice_dim = slices->axis + 1;
    }
  }
  const int frequency_dim = moved_dim(movement, DIM_INFO_TO_FREQ_DIM(old.dim_info));
  const int phase_dim = moved_dim(movement, DIM_INFO_TO_PHASE_DIM(old.dim_info));
  fields.dim_info = FPS_INTO_DIM_INFO(frequency_dim, phase_dim, slice_dim);

  // A single volume also has a repetition time, and a time unit for that and for slice_duration.
  if (fields.dim[4] == 1 && source.frames == 1) {
    fields.pixdim[4] = old.pixdim[4];
    fields.toffset = old.toffset;
    fields.xyzt_units = XYZT_TO_SPACE(fields.xyzt_units) | XYZT_TO_TIME(old.xyzt_units);
  }
  if (fields.dim[4] == source.frames) {
    fields.cal_min = old.cal_min;
    fields.cal_max = old.cal_max;
  }
  std::memcpy(fields.aux_file, old.aux_file, sizeof fields.aux_file);
}

}  // namespace texwarp::io
