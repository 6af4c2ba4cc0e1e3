#include <algorithm>

#include "io/base/grid.hpp"
#include "io/nrrd/nrrd_axes.hpp"
#include "io/nrrd/nrrd_keys.hpp"
#include "io/raw/placement.hpp"

namespace texwarp::io {
namespace {

std::unique_ptr<ImageReader> open_nrrd(const fs::path& path, const ReadOptions& options) {
  auto [fields, data] = read_nrrd_header(path);
  assign_roles(fields, options.reading);
  data.axes = fields.axis_order();
  ImageHeader header;
  header.type = fields.type;
  decode_placement(fields, options.reading, header);
  decode_channels(fields, header);
  if (options.reading == Reading::itk) {
    // As in ANTs, the user says what the channels are, and no other metadata is carried over.
    if (header.channels > 1 && header.content != Content::colour &&
        header.content != Content::complex) {
      header.content = Content::components;
      header.masked = false;
    }
    return open_raw(path, std::move(header), std::move(data), options.data_files);
  }

  // A single volume that was computed from a diffusion series may still have its keys.
  if (header.frames() > 1 && is_diffusion_series(fields)) {
    header.gradients = decode_gradients(path, fields, header);
  }
  if (is_singular(header.basis.to_lps) && (header.channels > 1 || !header.gradients.empty())) {
    throw Flaw("its measurement frame is singular");
  }
  if (std::ranges::any_of(fields.keys, is_users_key, &KeyValue::key)) {
    header.extras.push_back(
        {is_segmentation(fields) ? "names and colours of segments" : "key-value pairs", "NRRD"});
  }
  header.metadata = NrrdNotes{std::move(fields), std::any_cast<NrrdSpace>(header.space.metadata),
                              header.geometry(), header.content,
                              header.basis,      header.gradients};
  return open_raw(path, std::move(header), std::move(data), options.data_files);
}

Paths nrrd_companions(const fs::path& path) {
  return paths_of(read_nrrd_header(path).data.files, path);
}

// The output gets the input's measurement frame.
Basis nrrd_basis(const ImageHeader& header) {
  const auto* source = std::any_cast<NrrdNotes>(&header.metadata);
  return source != nullptr ? source->basis : Basis{};
}

}  // namespace

const Format nrrd_format{.name = "NRRD",
                         .extensions = ".nrrd .nhdr",
                         .signatures = "NRRD000 \xEF\xBB\xBFNRRD0",
                         .places = {.length_unit = true},
                         .open = open_nrrd,
                         .create = create_nrrd,
                         .companions = nrrd_companions,
                         .basis = nrrd_basis};

}  // namespace texwarp::io
