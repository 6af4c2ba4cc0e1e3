#include "io/transforms/field_image.hpp"

#include <nifti1.h>

#include "io/base/grid.hpp"
#include "io/base/units.hpp"
#include "io/base/vectors.hpp"
#include "io/image/format.hpp"

namespace texwarp::io {
namespace {

bool has_fnirt_intent(const NiftiContent& nifti) {
  // Fields and coefficients of FNIRT, and those of TOPUP.
  const int code = nifti.intent_code;
  return (code >= 2006 && code <= 2009) || (code >= 2016 && code <= 2018);
}

/// No prefix makes these readable.
void refuse_foreign_field(const fs::path& path, const NiftiContent& nifti) {
  if (has_fnirt_intent(nifti)) {
    throw FileError(path, "is a warp of FSL's FNIRT or TOPUP, which is not supported; it is not a ",
                    "displacement field in ITK's form");
  }
  if (nifti.intent_name == "NREG_TRANS") {
    throw FileError(path, "is a warp of NiftyReg, which is not supported; it is not a ",
                    "displacement field in ITK's form");
  }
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

/// `matrix[row][component]`
Square components_to_lps(const ImageHeader& header, Convention convention) {
  if (convention == Convention::lps) {
    return Basis{}.to_lps;
  }
  if (convention != Convention::itk) {
    return Basis::ras().to_lps;
  }
  return header.basis.follows_grid ? header.geometry().direction : header.basis.to_lps;
}

template <class T>
void turn_components(const ImageView& field, const Square& matrix) {
  const Index count = field.size().count();
  for (Index voxel = 0; voxel < count; ++voxel) {
    T* first = static_cast<T*>(field.data) + voxel * field.strides[0];
    Vector stored{};
    for (int axis = 0; axis < field.channels; ++axis) {
      stored[axis] = first[axis * field.channel_stride];
    }
    for (int axis = 0; axis < field.channels; ++axis) {
      first[axis * field.channel_stride] = static_cast<T>(dot(matrix[axis], stored));
    }
  }
}

}  // namespace

void expect_itk_field(const fs::path& path, const ImageHeader& header) {
  const NiftiContent& nifti = header.nifti;
  refuse_foreign_field(path, nifti);
  // ITK takes an axis of NRRD's kind "list" as components too.
  if (format_by_extension(path) == &nrrd_format && header.channels == 1 && header.time &&
      header.time->kind == FrameKind::list) {
    return;
  }
  if (header.channels == 1 && header.frames() == max_rank) {
    throw not_a_field(path, header,
                      "; FSL's warps, of three volumes, are not supported, and `texwarp resample` "
                      "reads MRtrix's with mrtrix: before the name");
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
                      " and a vector intent. AFNI's warps, which have none, are not supported. "
                      "`texwarp resample` reads displacements with lps: or ras: before the name, "
                      "and positions with spm:");
  }
}

Convention field_convention(const fs::path& path, const ImageHeader& header) {
  refuse_foreign_field(path, header.nifti);
  if (format_by_extension(path) == &nifti_format && header.channels == max_rank &&
      shows_spm(path, header.nifti)) {
    return Convention::spm;
  }
  expect_itk_field(path, header);
  return Convention::itk;
}

TransformStep read_field(const fs::path& path, ImageReader& reader, Convention convention,
                         int rank) {
  const ImageHeader& header = reader.header();
  refuse_foreign_field(path, header.nifti);
  const bool holds_positions = convention == Convention::spm || convention == Convention::mrtrix;
  if (!holds_positions && convention != Convention::itk && convention != Convention::lps &&
      convention != Convention::ras) {
    throw FileError(path, name_of(convention), ": is supported for matrices, but not for warps");
  }
  const Index components = header.channels * header.frames();
  if (components < 2 || components > max_rank ||
      (components == 2 && header.geometry().size[2] > 1)) {
    throw FileError(path, "a displacement field needs one component for each axis; this is ",
                    header.summary());
  }
  if (components != rank) {
    throw FileError(path, "is a ", components, "-D transform, but the image is ", rank, "-D");
  }

  expect_room(path, header, header.frames());
  const auto values = std::make_shared<Buffer>(reader.read(header.frames()));
  ElementType type = header.type;
  if (is_integer(type) || !header.scaling.is_identity()) {
    expect_room(path, {.space = header.space, .type = ElementType::float64}, rank);
    *values = real_values(*values, type, header.scaling, ElementType::float64);
    type = ElementType::float64;
  }
  const Geometry grid = with_rank(header.geometry(), rank);
  ImageView field = ImageView(values->as<void>(), type, grid.size, rank).with_geometry(grid);
  if (header.frames() > 1) {
    field = field.planar();
  }
  Square matrix = components_to_lps(header, convention);
  for (Vector& row : matrix) {
    row = millimetres_in(header.length_unit).value_or(1) * row;
  }
  if (matrix != Basis{}.to_lps) {
    (type == ElementType::float32 ? turn_components<float> : turn_components<double>)(field,
                                                                                      matrix);
  }
  return {holds_positions ? Transform(CoordinateMap{field}) : DisplacementField{field}, values};
}

}  // namespace texwarp::io
