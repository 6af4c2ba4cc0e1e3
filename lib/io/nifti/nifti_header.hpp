// Converts between a NIfTI header and `ImageHeader`.
#pragma once

#include "io/image/image_file.hpp"
#include "io/nifti/movement.hpp"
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

void decode_nifti(const nifti_2_header& fields, const ReadOptions& options, ImageHeader& header);
/// Sets all fields but the signature, the data offset, and those that `carry_fields` adds.
nifti_2_header encode_nifti(const ImageHeader& header);

std::unique_ptr<FrameWriter> create_nifti(const ImageHeader& header, const Destination& to);

// Conversions between NIfTI's intent codes and `Content`.

/// `components` is the length of the fifth axis.
Content content_of(const NiftiContent& intent, Index components);
/// The header's own intent if that still describes its values, or else one that does.
NiftiContent intent_for(const ImageHeader& header, Index components);

/// The axes that the vectors or tensors of this image run along in a NIfTI file.
Basis nifti_basis(const ImageHeader& header);
/// For each index along the fifth axis, the channel that is stored there.
std::vector<Index> stored_channels(const ImageHeader& header);

// The parts of a NIfTI header that are carried over only to another NIfTI file.

/// Adds the encoding directions, the slice timing, the display range and the auxiliary file.
void carry_fields(const NiftiSource& source, const Movement& movement, nifti_2_header& fields);

/// The source's extensions, without what is no longer true of an output with these fields.
std::vector<NiftiExtension> carried_extensions(const NiftiSource& source, const Movement& movement,
                                               const nifti_2_header& fields,
                                               std::vector<std::string>& warnings);

// Analyze 7.5, the header that NIfTI grew from, as SPM and nibabel read it.

/// Builds the NIfTI header that is equivalent to `stored` and any .mat file beside `image`.
nifti_2_header analyze_as_nifti(const fs::path& image, const StoredNifti& stored,
                                const ReadOptions& options, std::vector<std::string>& warnings);

}  // namespace texwarp::io
