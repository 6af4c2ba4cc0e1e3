// Between a NIfTI header and ours.
#pragma once

#include "io/image/image_file.hpp"
#include "io/nifti/sidecars/sidecars.hpp"
#include "io/nifti/stored_header.hpp"

namespace texwarp::io {

/// The `metadata` of an image that was read from NIfTI.
struct NiftiSource {
  nifti_2_header fields{};
  std::vector<NiftiExtension> extensions;
  Sidecars sidecars;
  Geometry geometry;
  Index channels = 1;
  Index frames = 1;
};

ImageHeader decode_nifti(const std::filesystem::path& path, const nifti_2_header& fields,
                         const ReadOptions& options);
/// All but the signature, the data's offset and what `NiftiSource` adds.
nifti_2_header encode_nifti(const ImageHeader& header);

std::unique_ptr<FrameWriter> create_nifti(const ImageHeader& header, const Destination& to);

}  // namespace texwarp::io
