// NIfTI-1, NIfTI-2 and Analyze 7.5. Only the header's layout comes from the reference library. Its
// reader is not used, because it replaces NaN values, prints messages, and inflates slowly.
#include <algorithm>

#include "io/files/file.hpp"
#include "io/image/readers.hpp"
#include "io/nifti/nifti_header.hpp"
#include "io/nifti/spm_matrix.hpp"
#include "io/raw/raw_reader.hpp"

namespace texwarp::io {
namespace {

ImageHeader header_of(const fs::path& path, const StoredNifti& stored, const ReadOptions& options) {
  ImageHeader header;
  const nifti_2_header fields =
      stored.analyze ? analyze_as_nifti(path, stored, options, header.warnings) : stored.fields;
  decode_nifti(fields, options, header);
  if (stored.analyze) {
    // Analyze has one placement. An output stores it as both the sform and the qform.
    header.space.qform_code = header.space.sform_code;
  }
  if (options.reading == Reading::itk) {
    return header;
  }

  if (stored.has_damaged_extension) {
    header.warnings.emplace_back("an extension of the header is damaged, and is left out");
  }
  if (!stored.analyze && header.frames() > 1) {
    if (const auto spm = find_spm_matrix(path); spm && spm->varies) {
      header.warnings.push_back(varying_placement(path));
    }
  }
  Sidecars sidecars = read_sidecars(path, options.data_files, header);
  if (const int slice_dim = DIM_INFO_TO_SLICE_DIM(fields.dim_info); slice_dim > 0) {
    sidecars.slice_axis = slice_dim - 1;
  }
  if (!stored.extensions.empty()) {
    header.extras.push_back({"header extensions", "NIfTI"});
  }
  header.metadata = NiftiSource{.fields = fields,
                                .extensions = stored.extensions,
                                .sidecars = std::move(sidecars),
                                .geometry = header.geometry(),
                                .channels = header.channels,
                                .frames = header.frames()};
  return header;
}

/// Reorders each tensor from the file's xx xy yy xz yz zz to texwarp's xx xy xz yy yz zz.
Buffer read_tensors(ImageReader& file, Index count) {
  Buffer frames = file.read(count);
  const std::size_t width = size_of(file.header().type);
  for (std::byte* at = frames.data(); at < frames.data() + frames.size(); at += 6 * width) {
    std::swap_ranges(at + 2 * width, at + 3 * width, at + 3 * width);
  }
  return frames;
}

std::unique_ptr<ImageReader> open_nifti(const fs::path& path, const ReadOptions& options) {
  const NiftiContainer container = container_of(path);
  const bool is_pair = container == NiftiContainer::pair;
  InflatingReader file(is_pair ? existing_partner(path, "hdr") : path);
  const StoredNifti stored = read_stored_header(file, container);
  const ImageHeader header = header_of(path, stored, options);
  if (is_pair) {
    const fs::path voxels = existing_partner(path, "img");
    if (options.data_files == DataFiles::below_header && voxels != path) {
      expect_below_header(voxels, path);
    }
    file = InflatingReader(voxels);
  }
  RawData data = array_in(file, header, stored.data_offset, stored.byte_order);
  if (stored.fields.dim[0] >= 5 && stored.fields.dim[5] > 1) {
    data.axes = planar_order(header);
  }
  auto reader = open_raw(file.path(), header, std::move(data), DataFiles::anywhere);
  return std::ranges::is_sorted(stored_channels(header))
             ? std::move(reader)
             : changed(std::move(reader), header, read_tensors);
}

Paths nifti_companions(const fs::path& path) {
  Paths files = sidecar_files(path);
  if (container_of(path) == NiftiContainer::pair) {
    files.push_back(existing_partner(path, "hdr"));
    files.push_back(existing_partner(path, "img"));
  }
  if (find_spm_matrix(path)) {
    files.push_back(beside(path, ".mat"));
  }
  return files;
}

}  // namespace

const Format nifti_format{.name = "NIfTI",
                          .extensions = ".nii .nii.gz .hdr .img .hdr.gz .img.gz",
                          .places = {.scaling = true},
                          .open = open_nifti,
                          .create = create_nifti,
                          .companions = nifti_companions,
                          .basis = nifti_basis};

}  // namespace texwarp::io
