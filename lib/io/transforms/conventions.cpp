// Converts other programs' coordinates and matrices to maps between LPS points.
#include "io/transforms/matrix_file.hpp"

#include <algorithm>

#include "io/base/errors.hpp"
#include "io/base/grid.hpp"
#include "io/base/vectors.hpp"
#include "io/base/words.hpp"
#include "io/nifti/nifti_space.hpp"

namespace texwarp::io {
namespace {

// In voxels. Two headers of one grid differ by the rounding of float32, 1e-7 of 1000 voxels.
constexpr double convention_tolerance = 1e-3;

/// From LPS to FSL's coordinates: voxel indices times the spacing, in the header's own unit, with x
/// reversed if `fsl_reverses_x`.
Affine to_fsl(const Space& space) {
  const Geometry& grid = space.geometry;
  Vector factors = (1 / millimetres_per(space.nifti_unit)) * grid.spacing;
  Vector offset{};
  if (fsl_reverses_x(space)) {
    offset[0] = static_cast<double>(grid.size[0] - 1) * factors[0];
    factors[0] = -factors[0];
  }
  return index_to_point(grid).inverse().then(Affine::scaling(factors, offset));
}

/// From LPS to AFNI's coordinates. AFNI rotates an oblique grid about its first voxel onto the
/// nearest axes of the patient.
Affine to_afni(const Geometry& grid) {
  Geometry cardinal = grid;
  const std::array<Heading, max_rank> nearest = headings(grid);
  for (int axis = 0; axis < max_rank; ++axis) {
    Vector along{};
    along[nearest[axis].world_axis] = nearest[axis].reversed ? -1 : 1;
    set_axis(cardinal, axis, along);
  }
  return index_to_point(grid).inverse().then(index_to_point(cardinal));
}

/// From LPS to elastix's coordinates under (UseDirectionCosines "false").
Affine without_direction(const Geometry& grid) {
  return index_to_point(grid).inverse().then(
      index_to_point({grid.size, grid.spacing, grid.origin}));
}

/// The conventions other than `lps` that an unlabelled matrix between these images could be in.
/// `ras` also stands for MRtrix and NiftyReg, which mean the same.
std::vector<Convention> possible_conventions(const Space& fixed, const Space& moving) {
  const bool is_volume = moving.geometry.size.rank() == max_rank;
  if (fixed.placed || moving.placed) {
    return is_volume ? std::vector{Convention::ras, Convention::fsl, Convention::afni}
                     : std::vector{Convention::ras};
  }
  // A volume without a placement may still have been registered by FLIRT, but a 2-D picture cannot.
  if (is_volume) {
    return {Convention::index, Convention::ras, Convention::fsl};
  }
  return {Convention::index};
}

std::string_view explanation_of(Convention convention) {
  switch (convention) {
    case Convention::ras:
      return "ras: (RAS millimetres, as in MRtrix, NiftyReg, ITK-SNAP and nibabel)";
    case Convention::fsl:
      return "fsl: (FSL's FLIRT)";
    case Convention::afni:
      return "afni: (AFNI)";
    default:
      return "index: (pixels or voxels)";
  }
}

/// The largest distance between the points to which `a` and `b` take a corner of the grid.
double corner_gap(const Affine& a, const Affine& b, const Geometry& grid) {
  double gap = 0;
  for (const Vector& index : corners_up_to(as_vector(grid.size))) {
    const Vector point = grid.point_at(index);
    gap = std::max(gap, length(a(point) - b(point)));
  }
  return gap;
}

Affine in_lps(const Affine& matrix, Convention convention, const Space& fixed,
              const Space& moving) {
  const bool maps_moving_to_fixed =
      convention == Convention::fsl || convention == Convention::freesurfer;
  return to_coordinates(convention, fixed)
      .then(maps_moving_to_fixed ? matrix.inverse() : matrix)
      .then(to_coordinates(convention, moving).inverse());
}

void expect_agreement(const std::vector<Affine>& matrices, const Space& fixed,
                      const Space& moving) {
  const Geometry& input = moving.geometry;
  const double allowed =
      convention_tolerance *
      *std::min_element(input.spacing.begin(), input.spacing.begin() + input.size.rank());
  const std::vector<Convention> others = possible_conventions(fixed, moving);
  const auto is_unambiguous = [&](const Affine& matrix) {
    return std::ranges::all_of(others, [&](Convention other) {
      return corner_gap(matrix, in_lps(matrix, other, fixed, moving), fixed.geometry) <= allowed;
    });
  };
  if (!std::ranges::all_of(matrices, is_unambiguous)) {
    throw Flaw("does not show which coordinates its matrix is in, and the result ",
               "depends on it; put one of these before its name: ",
               "lps: (LPS millimetres, as in ITK), ", joined(others, ", ", explanation_of));
  }
}

}  // namespace

Affine to_coordinates(Convention convention, const Space& space) {
  switch (convention) {
    case Convention::lps:
    case Convention::itk:
      return {};
    case Convention::index:
      return index_to_point(space.geometry).inverse();
    case Convention::fsl:
      return to_fsl(space);
    case Convention::afni:
      return to_afni(space.geometry);
    case Convention::elastix:
      return without_direction(space.geometry);
    default:
      return Affine::scaling(Vector{-1, -1, 1});
  }
}

void expect_usable(Convention convention, const Space& fixed, const Space& moving) {
  const bool needs_volumes = convention == Convention::fsl || convention == Convention::afni;
  if (needs_volumes && moving.geometry.size.rank() != max_rank) {
    throw Flaw("a transform of ", name_of(convention), " needs 3-D images");
  }
  const auto is_dicom_space = [](const Space& space) {
    return !space.frame_of_reference.empty() || !space.patient.empty();
  };
  if (convention == Convention::fsl && (is_dicom_space(fixed) || is_dicom_space(moving))) {
    throw Flaw("FSL's coordinates count the voxels of a NIfTI file, and converters put ",
               "DICOM's in different orders; give the images that FSL was given");
  }
}

bool follows_grids(Convention convention) {
  return convention == Convention::fsl || convention == Convention::afni ||
         convention == Convention::index || convention == Convention::elastix;
}

std::vector<Affine> maps_in_lps(Matrices matrices, bool inverse, const Space& fixed,
                                const Space& moving) {
  const Convention convention = matrices.convention.value_or(Convention::lps);
  if (convention == Convention::spm) {
    throw Flaw("spm: is for SPM's y_ images; give a matrix of world points as ras:");
  }
  if (convention == Convention::elastix) {
    throw Flaw("is not one of elastix's parameter files");
  }
  if (convention == Convention::fsl_relative || convention == Convention::fsl_absolute) {
    throw Flaw(name_of(convention), ": is for FNIRT's fields; give FLIRT's matrix as fsl:");
  }
  expect_usable(convention, fixed, moving);
  if (inverse) {
    std::ranges::transform(matrices.affines, matrices.affines.begin(), &Affine::inverse);
  }
  if (!matrices.convention) {
    expect_agreement(matrices.affines, fixed, moving);
  }
  for (Affine& affine : matrices.affines) {
    affine = in_lps(affine, convention, fixed, moving);
  }
  return matrices.affines;
}

}  // namespace texwarp::io
