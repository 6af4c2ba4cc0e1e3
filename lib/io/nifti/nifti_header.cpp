#include "io/nifti/nifti_header.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "io/base/errors.hpp"
#include "io/nifti/nifti_space.hpp"

namespace texwarp::io {
namespace {

struct Datatype {
  short code;
  ElementType type;
  Index channels = 1;
  Content content = Content::intensity;
};

// Multi-channel types come first, so that `datatype_for` prefers them.
constexpr std::array datatypes{
    Datatype{DT_RGB24, ElementType::uint8, 3, Content::colour},
    Datatype{DT_RGBA32, ElementType::uint8, 4, Content::colour},
    Datatype{DT_COMPLEX64, ElementType::float32, 2, Content::complex},
    Datatype{DT_COMPLEX128, ElementType::float64, 2, Content::complex},
    Datatype{DT_UINT8, ElementType::uint8},
    Datatype{DT_INT8, ElementType::int8},
    Datatype{DT_UINT16, ElementType::uint16},
    Datatype{DT_INT16, ElementType::int16},
    Datatype{DT_UINT32, ElementType::uint32},
    Datatype{DT_INT32, ElementType::int32},
    Datatype{DT_UINT64, ElementType::uint64},
    Datatype{DT_INT64, ElementType::int64},
    Datatype{DT_FLOAT32, ElementType::float32},
    Datatype{DT_FLOAT64, ElementType::float64},
};

// Element 0 is the number of axes. Lengths beyond that number are 1.
std::array<Index, 8> checked_lengths(const nifti_2_header& fields) {
  std::array<Index, 8> lengths{fields.dim[0], 1, 1, 1, 1, 1, 1, 1};
  if (lengths[0] < 1 || lengths[0] > 7) {
    throw Flaw("the header gives ", lengths[0], " axes");
  }
  for (int axis = 1; axis <= lengths[0]; ++axis) {
    lengths[axis] = fields.dim[axis];
    if (lengths[axis] < 1 || (axis > 5 && lengths[axis] > 1)) {
      throw Flaw("cannot read an image whose axis ", axis, " has length ", lengths[axis]);
    }
  }
  return lengths;
}

const Datatype& datatype_for(const ImageHeader& header) {
  // NIfTI's RGB types are never scaled, so scaled colours go on the fifth axis instead.
  const bool packs = header.content != Content::colour || header.scaling.is_identity();
  return *std::ranges::find_if(datatypes, [&](const Datatype& d) {
    return d.type == header.type && (d.channels == 1 || (packs && d.channels == header.channels &&
                                                         d.content == header.content));
  });
}

}  // namespace

void decode_nifti(const nifti_2_header& fields, const ReadOptions& options, ImageHeader& header) {
  const auto [axes, x, y, z, frames, components, v, w] = checked_lengths(fields);
  const short code = fields.datatype;
  const auto* datatype = std::ranges::find(datatypes, code, &Datatype::code);
  if (datatype == datatypes.end() || (datatype->channels > 1 && components > 1)) {
    throw Flaw("cannot read datatype ", code, components > 1 ? " with a fifth axis" : "");
  }
  header.type = datatype->type;
  header.channels = datatype->channels * components;
  header.nifti = {
      .version = fields.sizeof_hdr == sizeof(nifti_2_header) ? 2 : 1,
      .intent_code = fields.intent_code,
      .intent_parameters = {fields.intent_p1, fields.intent_p2, fields.intent_p3},
      .intent_name = {fields.intent_name, strnlen(fields.intent_name, sizeof fields.intent_name)},
      .description = {fields.descrip, strnlen(fields.descrip, sizeof fields.descrip)}};
  header.content =
      datatype->channels > 1 ? datatype->content : content_of(header.nifti, components);
  if (header.content == Content::colour && header.channels % 2 == 0) {
    header.alpha = Alpha::straight;
  }
  header.basis = nifti_basis(header);
  if (options.reading == Reading::itk && header.content == Content::vector &&
      !header.vectors_are_ras()) {
    header.basis = {};
  }

  // Components are always on the fifth axis, so z and t of length 1 may only pad a 2-D image.
  const bool needs_three_axes =
      options.reading == Reading::own && ((header.content == Content::vector && components == 3) ||
                                          (header.content == Content::tensor && components == 6));
  const bool flat = components > 1 && frames == 1 && z == 1 && !needs_three_axes;
  header.space.geometry.size =
      Size::of_rank(flat ? 2 : static_cast<int>(std::min<Index>(axes, max_rank)), {x, y, z});
  decode_space(fields, options, header);
  if (axes == 4 || frames > 1) {
    header.time = {frames, fields.pixdim[4], fields.toffset, XYZT_TO_TIME(fields.xyzt_units)};
  }
  // A slope of 0 or NaN means that there is no scaling, and colours are never scaled.
  if (std::isfinite(fields.scl_slope) && fields.scl_slope != 0 &&
      datatype->content != Content::colour) {
    header.scaling = {fields.scl_slope, std::isfinite(fields.scl_inter) ? fields.scl_inter : 0};
  }
}

nifti_2_header encode_nifti(const ImageHeader& header) {
  const Datatype& datatype = datatype_for(header);
  nifti_2_header fields{};
  fields.sizeof_hdr = header.nifti.version == 2 ? sizeof(nifti_2_header) : sizeof(nifti_1_header);
  fields.datatype = datatype.code;
  fields.bitpix = static_cast<short>(8 * size_of(header.type) * datatype.channels);
  for (int i = 1; i < 8; ++i) {
    fields.dim[i] = i <= max_rank ? header.geometry().size[i - 1] : 1;
    fields.pixdim[i] = 1;
  }
  fields.dim[0] = header.rank();
  encode_space(header.space, fields);
  if (header.time) {
    fields.dim[0] = 4;
    fields.dim[4] = header.time->frames;
    fields.pixdim[4] = header.time->step;
    fields.toffset = header.time->start;
    fields.xyzt_units += header.time->nifti_unit;
  }
  if (header.channels > datatype.channels) {
    fields.dim[0] = 5;
    fields.dim[5] = std::ssize(stored_channels(header));
  }
  fields.scl_slope = header.scaling.slope;
  fields.scl_inter = header.scaling.intercept;
  if (header.greys && !header.greys->is_inverted()) {
    fields.cal_min = header.greys->black;
    fields.cal_max = header.greys->white;
  }

  const NiftiContent intent = intent_for(header, fields.dim[5]);
  fields.intent_code = intent.intent_code;
  fields.intent_p1 = intent.intent_parameters[0];
  fields.intent_p2 = intent.intent_parameters[1];
  fields.intent_p3 = intent.intent_parameters[2];
  intent.intent_name.copy(fields.intent_name, sizeof fields.intent_name);
  header.nifti.description.copy(fields.descrip, sizeof fields.descrip);
  return fields;
}

}  // namespace texwarp::io
