#include "io/transforms/field_image.hpp"

#include <nifti1.h>

#include <algorithm>

#include "io/base/units.hpp"
#include "io/image/format.hpp"
#include "io/nifti/nifti_header.hpp"
#include "io/transforms/vector_image.hpp"

namespace texwarp::io {
namespace {

/// What NiftyReg puts in the first parameter of the intent.
enum class NiftyRegKind : std::uint8_t { positions, displacements, cubic_spline };

/// The program that wrote the file, if the header has an intent that only that program sets.
std::optional<Convention> program_shown(const NiftiContent& nifti) {
  // Fields and coefficients of FNIRT, and those of TOPUP.
  const int code = nifti.intent_code;
  if ((code >= 2006 && code <= 2009) || (code >= 2016 && code <= 2018)) {
    return Convention::fsl;
  }
  return nifti.intent_name == "NREG_TRANS" ? std::optional(Convention::niftyreg) : std::nullopt;
}

std::span<const NiftiExtension> extensions_of(const ImageHeader& header) {
  const auto* source = std::any_cast<NiftiSource>(&header.metadata);
  return source != nullptr ? source->extensions : std::span<const NiftiExtension>{};
}

bool shows_afni(const ImageHeader& header) {
  return header.nifti.intent_code == NIFTI_INTENT_NONE && header.channels == max_rank &&
         std::ranges::count(extensions_of(header), NIFTI_ECODE_AFNI, &NiftiExtension::code) > 0;
}

NiftyRegKind niftyreg_kind(const fs::path& path, const ImageHeader& header) {
  if (!program_shown(header.nifti)) {
    return NiftyRegKind::positions;
  }
  const double kind = header.nifti.intent_parameters[0];
  // In a spline's file, a header extension holds an affine that acts first, which is not supported.
  if (kind == 0 || kind == 1 || (kind == 2 && extensions_of(header).empty())) {
    return static_cast<NiftyRegKind>(kind);
  }
  throw FileError(path, "this kind of NiftyReg's warps, such as a velocity, is not supported; ",
                  "`reg_transform -def` makes a deformation of it");
}

/// A B-spline step whose control grid is padded by repeating its edges. NiftyReg's spline starts
/// exactly on the first voxel, so without padding, rounding could put that voxel outside it.
TransformStep with_a_rim(const ImageView& control_points) {
  Geometry grid = control_points.geometry;
  const int rank = grid.size.rank();
  grid.origin = grid.point_at({-1, -1, -1});
  grid.size = Size::of_rank(rank, {grid.size[0] + 2, grid.size[1] + 2, grid.size[2] + 2});
  const auto values = std::make_shared<std::vector<double>>(grid.size.count() * rank);
  const ImageView wider = ImageView(*values, grid.size, rank).with_geometry(grid);
  resample(control_points, {}, wider,
           {.kernel = Kernel::nearest(), .boundary = Boundary::clamp, .device = Device::cpu()});
  return {BSplineDeformation{wider}, values};
}

FileError not_a_field(const fs::path& path, const ImageHeader& header, std::string_view remark) {
  return FileError(path, "an image of ", header.summary(), " is not a displacement field in ITK's ",
                   "form, with one vector a voxel", remark);
}

/// SPM's Normalise and Segment set no intent; its Deformations tool sets VECTOR, named Mapping.
bool shows_spm(const fs::path& path, const NiftiContent& nifti) {
  if (nifti.intent_code == NIFTI_INTENT_DISPVECT) {
    return false;
  }
  const std::string name = path.filename().string();
  const bool named = name.starts_with("y_") || name.starts_with("iy_");
  const bool described = nifti.description.starts_with("Deformation") ||
                         nifti.description.starts_with("Inverse Deformation");
  if (nifti.intent_name == "Mapping") {
    return true;
  }
  if (nifti.intent_code == NIFTI_INTENT_VECTOR && named != described) {
    throw FileError(path, "has ITK's intent but SPM's ", named ? "name" : "description",
                    "; put itk: before its name if it holds displacements, or spm: if positions");
  }
  return named || described;
}

/// The matrix that takes a stored vector to LPS, indexed `[row][component]`.
Square components_to_lps(const ImageHeader& header, Convention convention) {
  if (convention == Convention::lps || convention == Convention::afni) {
    return Basis{}.to_lps;
  }
  if (convention != Convention::itk) {
    return Basis::ras().to_lps;
  }
  return header.basis.on(header.geometry());
}

}  // namespace

void expect_itk_field(const fs::path& path, const ImageHeader& header) {
  const NiftiContent& nifti = header.nifti;
  if (const std::optional<Convention> program = program_shown(nifti)) {
    throw FileError(
        path, "is a warp of ", program == Convention::fsl ? "FSL's FNIRT or TOPUP" : "NiftyReg",
        ", and not a displacement field in ITK's form; `texwarp transform` converts it");
  }
  // ITK takes an axis of NRRD's kind "list" as components too.
  if (format_by_extension(path) == &nrrd_format && header.channels == 1 && header.time &&
      header.time->kind == FrameKind::list) {
    return;
  }
  if (header.channels == 1 && header.frames() == max_rank) {
    throw not_a_field(path, header,
                      "; `texwarp resample` reads FSL's warps with fsl: before the name, and "
                      "MRtrix's with mrtrix:");
  }
  const bool has_vectors =
      header.content == Content::components || header.content == Content::vector;
  if (!has_vectors || header.frames() > 1) {
    throw not_a_field(path, header, "");
  }
  if (nifti.intent_name == "Mapping") {
    throw not_a_field(path, header, "; `texwarp resample` reads SPM's positions");
  }
  if (format_by_extension(path) == &nifti_format && nifti.intent_code != NIFTI_INTENT_VECTOR &&
      nifti.intent_code != NIFTI_INTENT_DISPVECT) {
    throw not_a_field(path, header,
                      " and a vector intent. `texwarp resample` reads AFNI's warps with afni: "
                      "before the name, other displacements with lps: or ras:, and positions with "
                      "spm:");
  }
}

Convention field_convention(const TransformPath& file, const ImageHeader& header) {
  const std::optional<Convention> shown = program_shown(header.nifti);
  if (file.convention) {
    if (shown && !name_of(*file.convention).starts_with(name_of(*shown))) {
      throw Flaw("shows that its convention is ", name_of(*shown), ", so it is not ",
                 name_of(*file.convention));
    }
    return *file.convention;
  }
  if (shown) {
    return *shown;
  }
  if (format_by_extension(file.path) == &nifti_format && header.channels == max_rank &&
      shows_spm(file.path, header.nifti)) {
    return Convention::spm;
  }
  if (shows_afni(header)) {
    return Convention::afni;
  }
  expect_itk_field(file.path, header);
  return Convention::itk;
}

TransformStep read_field(const fs::path& path, ImageReader& reader, Convention convention,
                         int rank) {
  const ImageHeader& header = reader.header();
  const bool is_niftyreg = convention == Convention::niftyreg;
  const NiftyRegKind kind = is_niftyreg ? niftyreg_kind(path, header) : NiftyRegKind::positions;
  const VectorImage vectors = VectorImage::read(path, reader, rank);
  const auto& [field, storage] = vectors;
  Square matrix = components_to_lps(header, convention);
  for (Vector& row : matrix) {
    row = millimetres_in(header.length_unit).value_or(1) * row;
  }
  if (kind == NiftyRegKind::cubic_spline) {
    vectors.change_each([&](const Vector& point, const Vector& v) { return matrix * v - point; });
    return with_a_rim(field);
  }
  if (matrix != Basis{}.to_lps) {
    vectors.change_each([&](const Vector& /*point*/, const Vector& v) { return matrix * v; });
  }
  const bool holds_positions = convention == Convention::spm || convention == Convention::mrtrix ||
                               (is_niftyreg && kind == NiftyRegKind::positions);
  return {holds_positions ? Transform(CoordinateMap{field}) : DisplacementField{field}, storage};
}

OpenTransform open_field(const fs::path& path, ImageReader& reader, Convention convention,
                         int rank) {
  using enum Convention;
  if (convention == index || convention == freesurfer) {
    throw Flaw(name_of(convention), ": is supported for matrices, but not for warps");
  }
  const bool is_fsl = name_of(convention).starts_with("fsl");
  if ((is_fsl || convention == afni) && rank != max_rank) {
    throw Flaw(rank_mismatch("3", rank));
  }
  if (is_fsl) {
    return open_fnirt(path, reader, convention);
  }
  // transformix writes its fields as ITK does.
  TransformStep step = read_field(path, reader, convention == elastix ? itk : convention, rank);
  if (convention != afni) {
    return OpenTransform::of({step});
  }
  ImageView field = std::get<DisplacementField>(detail::steps_of(step.transform).front()).field;
  field.geometry = moved_by(to_coordinates(afni, reader.header().space), field.geometry);
  step.transform = DisplacementField{field};
  return {[step](const Space& fixed, const Space& moving) -> TransformSteps {
            return {{to_coordinates(afni, fixed)}, step, {to_coordinates(afni, moving).inverse()}};
          },
          afni};
}

}  // namespace texwarp::io
