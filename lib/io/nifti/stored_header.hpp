// The bytes before a NIfTI's voxels. Both versions are handled as the wider, version 2.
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

/// The header of a pair is read to its end, so that its checksum counts.
StoredNifti read_stored_header(InflatingReader& file, NiftiContainer container);
/// In version 2 if `sizeof_hdr` says so, or if version 1 is too narrow.
std::string stored_header(const nifti_2_header& fields,
                          const std::vector<NiftiExtension>& extensions, NiftiContainer container);

}  // namespace texwarp::io
