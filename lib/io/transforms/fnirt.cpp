// FNIRT's warps. Each leads from FSL's coordinates of its reference to those of its input.
#include <algorithm>
#include <cmath>

#include "io/base/memory.hpp"
#include "io/nifti/nifti_header.hpp"
#include "io/transforms/field_image.hpp"
#include "io/transforms/vector_image.hpp"

namespace texwarp::io {
namespace {

constexpr int fnirt_field_intent = 2006;
constexpr int fnirt_cubic_intent = 2007;

/// The mean change of the stored vectors for a step of 1 along each axis of the points, as columns.
/// It is taken across the middle half of the grid, where the anatomy is.
Square mean_slopes(const VectorImage& field) {
  const Geometry& grid = field.view.geometry;
  Square slopes{};
  for (int axis = 0; axis < max_rank; ++axis) {
    const Index low = grid.size[axis] / 4;
    const Index high = grid.size[axis] - 1 - low;
    // FSL's axes are those of the grid, though x may be reversed.
    const double run = static_cast<double>(high - low) * step_along(grid, axis)[axis];
    constexpr int lines = 5;
    for (int line = 0; line < lines * lines; ++line) {
      std::array<Index, max_rank> index{};
      for (const auto& [other, n] : {std::pair{(axis + 1) % max_rank, line % lines},
                                     std::pair{(axis + 2) % max_rank, line / lines}}) {
        index[other] = grid.size[other] * (n + 2) / (lines + 3);
      }
      index[axis] = high;
      const Vector last = field.at(index);
      index[axis] = low;
      slopes[axis] = slopes[axis] + (1 / (run * lines * lines)) * (last - field.at(index));
    }
  }
  return slopes;
}

/// What a field does to the middle of its grid, if it is read as positions or as displacements. No
/// header records which it holds.
struct Reading {
  bool as_positions;
  /// The factor by which volumes change.
  double volume;
  Vector middle;

  Reading(const VectorImage& field, bool positions) : as_positions(positions) {
    Square slopes = mean_slopes(field);
    const Size& size = field.view.size();
    middle = field.at({size[0] / 2, size[1] / 2, size[2] / 2});
    if (!positions) {
      middle = middle + centre_of(field.view.geometry);
      for (int axis = 0; axis < max_rank; ++axis) {
        slopes[axis][axis] += 1;
      }
    }
    volume = determinant(slopes);
  }

  /// Read the wrong way, a registration of images of like scale would give about 8, or about 0.
  [[nodiscard]] bool keeps_the_scale() const {
    constexpr double most_change = 3;
    return volume > 1 / most_change && volume < most_change;
  }
};

double volume_of(const Geometry& grid) {
  return static_cast<double>(grid.size.count()) * grid.spacing[0] * grid.spacing[1] *
         grid.spacing[2];
}

/// Takes the reading that keeps the scale. Throws if both do, or neither, or if the other reading
/// suits the moving image better, as it does when the two images differ in scale.
bool holds_positions(const VectorImage& field, const Space& moving) {
  Reading taken(field, true);
  Reading other(field, false);
  if (other.keeps_the_scale()) {
    std::swap(taken, other);
  }
  const Vector centre = to_coordinates(Convention::fsl, moving)(centre_of(moving.geometry));
  const double ratio = volume_of(moving.geometry) / volume_of(field.view.geometry);
  const auto misfit = [&](const Reading& each) { return std::abs(std::log(each.volume / ratio)); };
  const bool other_suits = moving.placed && misfit(other) < misfit(taken) &&
                           length(other.middle - centre) < length(taken.middle - centre);
  if (taken.keeps_the_scale() == other.keeps_the_scale() || other_suits) {
    throw Flaw("does not show whether it holds displacements or positions; put fsl-relative: or ",
               "fsl-absolute: before its name");
  }
  return taken.as_positions;
}

/// Turns vectors on a grid in FSL's coordinates into a `CoordinateMap` between LPS points; a point
/// goes to `added(point)` plus its vector. Past its edge a map gives the fill value, whereas
/// displacements would jump there by the whole affine that they include.
TransformSteps as_map(VectorImage field, const Affine& added, const Space& fixed,
                      const Space& moving) {
  expect_usable(Convention::fsl, fixed, moving);
  const Affine to_lps = to_coordinates(Convention::fsl, moving).inverse();
  field.change_each([&](const Vector& point, const Vector& v) { return to_lps(added(point) + v); });
  field.view.geometry =
      moved_by(to_coordinates(Convention::fsl, fixed).inverse(), field.view.geometry);
  return {{CoordinateMap{field.view}, field.storage}};
}

OpenTransform open_fnirt_field(const fs::path& path, ImageReader& reader, Convention convention) {
  const Space& own = reader.header().space;
  VectorImage field = VectorImage::read(path, reader, max_rank);
  field.view.geometry = moved_by(to_coordinates(Convention::fsl, own), field.view.geometry);
  const auto between = [=](const Space& fixed, const Space& moving) {
    const bool is_absolute = convention == Convention::fsl ? holds_positions(field, moving)
                                                           : convention == Convention::fsl_absolute;
    return as_map(field, is_absolute ? Affine::scaling({0, 0, 0}) : Affine{}, fixed, moving);
  };
  return {between, Convention::fsl, own.placed ? std::optional(own) : std::nullopt};
}

/// The grid of FNIRT's reference image. A file of coefficients keeps its size in the qform's
/// offsets, and its spacing in the intent's parameters.
Geometry reference_of_coefficients(const nifti_2_header& fields) {
  const Vector size{fields.qoffset_x, fields.qoffset_y, fields.qoffset_z};
  const Vector spacing{fields.intent_p1, fields.intent_p2, fields.intent_p3};
  for (int axis = 0; axis < max_rank; ++axis) {
    const double knots = fields.pixdim[axis + 1];
    const double needed = knots == 1 ? size[axis] : std::ceil(size[axis] / knots) + 1;
    if (!(size[axis] >= 1 && size[axis] == std::floor(size[axis]) && knots >= 1 &&
          needed <= static_cast<double>(fields.dim[axis + 1]) && spacing[axis] > 0 &&
          std::isfinite(spacing[axis]))) {
      throw Flaw("its header does not give the size and spacing of a reference that its ",
                 "coefficients cover; was it saved again by a program other than FSL's?");
    }
  }
  expect_memory(sizeof(Vector) * size[0] * size[1] * size[2], "the field of FNIRT's coefficients");
  return {{static_cast<Index>(size[0]), static_cast<Index>(size[1]), static_cast<Index>(size[2])},
          spacing};
}

void expect_same_extent(const Geometry& stated, const Geometry& given) {
  for (int axis = 0; axis < max_rank; ++axis) {
    const auto extent = [&](const Geometry& grid) {
      return static_cast<double>(grid.size[axis]) * grid.spacing[axis];
    };
    if (std::abs(extent(stated) - extent(given)) >
        1.01 * std::max(stated.spacing[axis], given.spacing[axis])) {
      throw Flaw("FNIRT's reference had ", to_text(stated.size), " voxels of ", stated.spacing[0],
                 " mm, which the image at that end does not match; name that reference with via:");
    }
  }
}

/// Evaluates the cubic spline into a field on the reference's grid. The spacing of the knots is in
/// `pixdim`, in voxels, and the sform holds FLIRT's initial matrix.
OpenTransform open_fnirt_coefficients(const fs::path& path, ImageReader& reader) {
  const nifti_2_header fields = std::any_cast<const NiftiSource&>(reader.header().metadata).fields;
  const Geometry grid = reference_of_coefficients(fields);
  const Affine initial{Matrix(std::array{std::to_array(fields.srow_x), std::to_array(fields.srow_y),
                                         std::to_array(fields.srow_z)})};
  if (is_singular(initial)) {
    throw Flaw("its initial matrix is singular");
  }
  const VectorImage coefficients = VectorImage::read(path, reader, max_rank);
  ImageView knots = coefficients.view;
  knots.geometry = {knots.size()};
  for (int axis = 0; axis < max_rank; ++axis) {
    knots.geometry.spacing[axis] = fields.pixdim[axis + 1] * grid.spacing[axis];
    // The second knot lies on the first voxel, unless each voxel has one.
    knots.geometry.origin[axis] = fields.pixdim[axis + 1] == 1 ? 0 : -knots.geometry.spacing[axis];
  }
  const auto values = std::make_shared<Buffer>(grid.size.count() * max_rank * sizeof(float));
  const VectorImage field{ImageView(values->as<float>(), grid.size, max_rank).with_geometry(grid),
                          values};
  resample(knots, {}, field.view,
           {.boundary = Boundary::constant, .device = Device::cpu(), .prefilter = false});
  return {[=](const Space& fixed, const Space& moving) {
            // An unknown image has an unplaced stand-in, whose extent means nothing.
            if (fixed.placed) {
              expect_same_extent(grid, fixed.geometry);
            }
            return as_map(field, initial.inverse(), fixed, moving);
          },
          Convention::fsl};
}

}  // namespace

bool has_fnirt_coefficients(const NiftiContent& nifti) {
  const int code = nifti.intent_code;
  return (code > fnirt_field_intent && code <= 2009) || code == 2016 || code == 2017;
}

OpenTransform open_fnirt(const fs::path& path, ImageReader& reader, Convention convention) {
  const NiftiContent& nifti = reader.header().nifti;
  if (nifti.intent_code == fnirt_cubic_intent) {
    return open_fnirt_coefficients(path, reader);
  }
  if (nifti.intent_code >= 2016 && nifti.intent_code <= 2018) {
    throw Flaw("is TOPUP's map of frequencies, and no warp; `topup --dfout` writes those");
  }
  if (has_fnirt_coefficients(nifti)) {
    throw Flaw("only FNIRT's cubic coefficients are supported; `fnirtfileutils --withaff` makes a ",
               "field of others");
  }
  return open_fnirt_field(path, reader, convention);
}

}  // namespace texwarp::io
