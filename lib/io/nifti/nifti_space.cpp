#include "io/nifti/nifti_space.hpp"

#include <algorithm>
#include <cmath>

#include "io/base/errors.hpp"
#include "io/base/grid.hpp"
#include "io/base/vectors.hpp"

namespace texwarp::io {
namespace {

constexpr Vector ras_to_lps{-1, -1, 1};

// How far the sform and qform may differ, in units of the smallest spacing. Near 180 degrees a
// float32 quaternion gives the angle only to about 3e-4 radian, which moves the far corner of a
// 256-voxel grid by nearly this much.
constexpr double agreement_tolerance = 0.1;

/// Marks a space that was read from NIfTI, so that its unit is written back even if it is unknown.
struct FromNifti {};

// Writers often leave 0 on an axis of one sample.
Vector pixdim_of(const nifti_2_header& fields, const Size& size) {
  Vector pixdim{};
  for (int axis = 0; axis < max_rank; ++axis) {
    pixdim[axis] = std::abs(fields.pixdim[axis + 1]);
    if (size[axis] == 1 && !std::isnormal(pixdim[axis])) {
      pixdim[axis] = 1;
    }
  }
  return pixdim;
}

// Fills in the sform's zero columns, which writers of a single slice or line often leave.
void complete_axes(Geometry& grid) {
  for (int axis = 0; axis < max_rank; ++axis) {
    if (length(axis_of(grid, axis)) != 0) {
      continue;
    }
    const Vector next = axis_of(grid, (axis + 1) % max_rank);
    const Vector last = axis_of(grid, (axis + 2) % max_rank);
    Vector free = cross(next, last);
    for (int tried = 0; tried < max_rank && length(free) == 0; ++tried) {
      free[(axis + tried) % max_rank] = 1;
      free = across(free, next + last);
    }
    set_axis(grid, axis, free);
  }
}

Geometry from_matrix(const nifti_dmat44& matrix, const Size& size, double millimetres) {
  Geometry grid{size};
  for (int axis = 0; axis < max_rank; ++axis) {
    // Adding 0 turns -0 into 0.
    grid.origin[axis] = ras_to_lps[axis] * matrix.m[axis][3] * millimetres + 0.0;
    const double length = std::hypot(matrix.m[0][axis], matrix.m[1][axis], matrix.m[2][axis]);
    if (length == 0 && size[axis] == 1) {
      grid.direction[axis][axis] = 0;
      continue;
    }
    grid.spacing[axis] = length * millimetres;
    for (int row = 0; row < max_rank; ++row) {
      grid.direction[row][axis] = ras_to_lps[row] * matrix.m[row][axis] / length + 0.0;
    }
  }
  complete_axes(grid);
  return grid;
}

nifti_dmat44 sform_of(const nifti_2_header& fields) {
  nifti_dmat44 matrix{};
  for (int column = 0; column < 4; ++column) {
    matrix.m[0][column] = fields.srow_x[column];
    matrix.m[1][column] = fields.srow_y[column];
    matrix.m[2][column] = fields.srow_z[column];
  }
  return matrix;
}

// Flips axes to point as `model`'s do. ITK 5.4 ignores their signs when it compares the two forms.
Geometry with_axes_toward(Geometry grid, const Geometry& model) {
  for (int axis = 0; axis < max_rank; ++axis) {
    const double cosine = dot(axis_of(grid, axis), axis_of(model, axis));
    for (Vector& row : grid.direction) {
      row[axis] *= cosine < 0 ? -1 : 1;
    }
  }
  return grid;
}

// A 2-D image that leaves the xy plane can only be described as one slice of a volume.
Geometry with_enough_axes(const Geometry& grid) {
  return leaves_plane(grid, grid.size.rank()) ? with_rank(grid, max_rank) : grid;
}

}  // namespace

double millimetres_per(int unit) {
  if (unit == NIFTI_UNITS_METER) {
    return 1e3;
  }
  return unit == NIFTI_UNITS_MICRON ? 1e-3 : 1;
}

nifti_dmat44 index_to_ras(const Geometry& grid, double millimetres) {
  nifti_dmat44 matrix{};
  for (int row = 0; row < max_rank; ++row) {
    for (int axis = 0; axis < max_rank; ++axis) {
      matrix.m[row][axis] =
          ras_to_lps[row] * grid.direction[row][axis] * grid.spacing[axis] / millimetres + 0.0;
    }
    matrix.m[row][3] = ras_to_lps[row] * grid.origin[row] / millimetres + 0.0;
  }
  matrix.m[3][3] = 1;
  return matrix;
}

void set_sform(const nifti_dmat44& matrix, nifti_2_header& fields) {
  for (int column = 0; column < 4; ++column) {
    fields.srow_x[column] = matrix.m[0][column];
    fields.srow_y[column] = matrix.m[1][column];
    fields.srow_z[column] = matrix.m[2][column];
  }
}

void decode_space(const nifti_2_header& fields, const ReadOptions& options, ImageHeader& header) {
  const NiftiForm form = options.form;
  Space& space = header.space;
  space.placed = true;
  space.metadata = FromNifti{};
  space.qform_code = std::max(0, +fields.qform_code);
  space.sform_code = std::max(0, +fields.sform_code);
  space.nifti_unit = XYZT_TO_SPACE(fields.xyzt_units);
  const bool has_qform = space.qform_code > 0;
  const bool has_sform = space.sform_code > 0;
  const double millimetres = millimetres_per(space.nifti_unit);
  const Size size = space.geometry.size;

  const auto with_pixdim = [&](Geometry grid) {
    grid.spacing = millimetres * pixdim_of(fields, size);
    return grid;
  };
  if (!has_sform && !has_qform) {
    space.geometry = with_pixdim(Geometry{size});
    space.placed = is_placed_as_in_itk(options);
    // ITK takes the axes as LPS from the origin, and a negative pixdim as a reversed axis.
    for (int axis = 0; space.placed && axis < size.rank(); ++axis) {
      space.geometry.direction[axis][axis] = fields.pixdim[axis + 1] < 0 ? -1 : 1;
    }
    header.warnings.emplace_back(
        "the header has neither sform nor qform; taking the axes as LPS from the origin");
    return;
  }
  const Geometry sform = from_matrix(sform_of(fields), size, millimetres);
  const Geometry other =
      with_pixdim(has_qform ? from_matrix(qform_of(fields), size, millimetres) : sform);
  if (!has_sform) {
    space.geometry = with_enough_axes(other);
    return;
  }

  const double distance = corner_distance(sform, other);
  const double allowed = agreement_tolerance * std::ranges::min(sform.spacing);
  if (distance > allowed) {
    space.disagreement = text("the sform and the ", has_qform ? "qform" : "pixdim",
                              " disagree by up to ", distance, " mm");
  }
  Geometry chosen = sform;
  if (form == NiftiForm::qform && (has_qform || !space.disagreement.empty())) {
    chosen = other;
  } else if (form == NiftiForm::itk) {
    if (is_sheared(sform) && !has_qform) {
      throw Flaw("ITK refuses a sheared sform without a qform; use --xform sform");
    }
    const bool trusted = space.sform_code == NIFTI_XFORM_SCANNER_ANAT ||
                         corner_distance(sform, with_axes_toward(other, sform)) <= allowed;
    chosen = trusted && !is_sheared(sform) ? with_pixdim(sform) : other;
  }
  space.geometry = with_enough_axes(chosen);
}

bool fsl_reverses_x(const Space& space) {
  const bool lacks_forms = std::any_cast<FromNifti>(&space.metadata) != nullptr &&
                           space.qform_code == 0 && space.sform_code == 0;
  const Geometry& grid = space.geometry;
  return space.placed && !lacks_forms && determinant(grid.direction) > 0;
}

void encode_space(const Space& space, nifti_2_header& fields) {
  const Geometry& grid = space.geometry;
  if (std::any_cast<FromNifti>(&space.metadata) != nullptr) {
    fields.xyzt_units = space.nifti_unit;
  } else if (space.placed || space.scale != Scale::none) {
    fields.xyzt_units = NIFTI_UNITS_MM;
  }
  const double millimetres = millimetres_per(fields.xyzt_units);
  fields.pixdim[0] = 1;
  for (int axis = 0; axis < max_rank; ++axis) {
    fields.pixdim[axis + 1] = grid.spacing[axis] / millimetres;
  }
  if (!space.placed) {
    return;
  }

  const bool has_codes = space.qform_code > 0 || space.sform_code > 0;
  fields.qform_code = has_codes ? space.qform_code : NIFTI_XFORM_SCANNER_ANAT;
  fields.sform_code = has_codes ? space.sform_code : NIFTI_XFORM_SCANNER_ANAT;
  // A qform cannot express shear, so mark it as absent. ITK would believe a wrong one.
  if (is_sheared(grid)) {
    fields.sform_code = fields.sform_code > 0 ? fields.sform_code : fields.qform_code;
    fields.qform_code = NIFTI_XFORM_UNKNOWN;
  }
  const nifti_dmat44 matrix = index_to_ras(grid, millimetres);
  set_sform(matrix, fields);
  set_qform(matrix, fields);
}

}  // namespace texwarp::io
