#include "io/nifti/nifti_header.hpp"
#include "io/nifti/spm_matrix.hpp"
#include "io/raw/raw_writer.hpp"

namespace texwarp::io {
namespace {

/// Writes the header, and returns a writer positioned at the start of the voxels.
DeflatingWriter start_nifti(const Destination& to, const nifti_2_header& fields,
                            const std::vector<NiftiExtension>& extensions) {
  const NiftiContainer container = container_of(to.path);
  const std::string start = stored_header(fields, extensions, container);
  if (container == NiftiContainer::single) {
    return start_file(to, to.path, start);
  }
  DeflatingWriter voxels = start_file(to, partner(to.path, "img"), "");
  start_file(to, partner(to.path, "hdr"), start).close();
  return voxels;
}

}  // namespace

std::unique_ptr<FrameWriter> create_nifti(const ImageHeader& header, const Destination& to) {
  nifti_2_header fields = encode_nifti(header);
  std::vector<NiftiExtension> extensions;
  if (const auto* source = std::any_cast<NiftiSource>(&header.metadata)) {
    const Movement movement(source->geometry, header.space);
    carry_fields(*source, movement, fields);
    extensions = carried_extensions(*source, movement, fields, to.warnings);
  }
  write_sidecars(header, to);
  mend_spm_matrix(header.geometry(), to);
  if (fields.dim[5] == 1) {
    return create_array(header, to, start_nifti(to, fields, extensions), {}, write_as_is);
  }
  if (fields.dim[5] < header.channels) {
    to.warnings.emplace_back("NIfTI has no place for the mask of the tensors");
  }
  const auto write_planes = [header](const Buffer& planes, bool, DeflatingWriter& file) {
    const std::size_t plane_bytes = planes.size() / header.channels;
    for (const Index channel : stored_channels(header)) {
      file.write(planes.bytes().subspan(channel * plane_bytes, plane_bytes));
    }
  };
  return create_array(header, to, start_nifti(to, fields, extensions), planar_order(header),
                      write_planes);
}

}  // namespace texwarp::io
