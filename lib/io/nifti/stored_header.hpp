// The bytes before a NIfTI file's voxels. In memory, both versions use the wider NIfTI-2 struct.
#pragma once

#include <nifti2_io.h>

#include <array>
#include <optional>
#include <string>
#include <texwarp/geometry.hpp>
#include <vector>

#include "io/files/gzip.hpp"
#include "io/nifti/names.hpp"

namespace texwarp::io {

struct NiftiExtension {
  std::int32_t code = 0;
  std::string content;
};

/// What an Analyze 7.5 header has and NIfTI's lacks.
struct AnalyzeFields {
  /// The voxel at the origin, counted from 1.
  std::array<std::int16_t, max_rank> origin{};
  int lowest_stored = 0;
  int highest_stored = 0;
};

struct StoredNifti {
  nifti_2_header fields{};
  std::endian byte_order = std::endian::native;
  double data_offset = 0;
  std::optional<AnalyzeFields> analyze;
  std::vector<NiftiExtension> extensions;
  bool has_damaged_extension = false;
};

/// A separate .hdr file is read to its end, so that any gzip checksum is verified.
StoredNifti read_stored_header(InflatingReader& file, NiftiContainer container);
/// Encodes the header as NIfTI-1, unless that cannot hold it or `sizeof_hdr` asks for NIfTI-2.
std::string stored_header(const nifti_2_header& fields,
                          const std::vector<NiftiExtension>& extensions, NiftiContainer container);

}  // namespace texwarp::io
