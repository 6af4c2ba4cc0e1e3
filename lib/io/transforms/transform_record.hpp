// Reads and writes ITK's text, MATLAB and HDF5 transform files, as lists of numbers. ITK's own
// readers are not used, because they accept a short or garbled list and then read past its end.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <texwarp/transform.hpp>
#include <vector>

#include "io/base/errors.hpp"

namespace texwarp::io {

struct TransformRecord {
  /// Such as "AffineTransform_double_3_3".
  std::string type;
  std::vector<double> parameters;
  std::vector<double> fixed_parameters;

  /// The first part of `type`, such as "AffineTransform".
  [[nodiscard]] std::string kind() const { return type.substr(0, type.find('_')); }
  /// The members of a composite are the records that follow it.
  [[nodiscard]] bool is_composite() const { return kind() == "CompositeTransform"; }
};

using TransformRecords = std::vector<TransformRecord>;

/// Whether the text is in ITK's format.
bool shows_itk(std::string_view content);
TransformRecords parse_text_transforms(std::string_view content);
/// Reads a MATLAB or HDF5 file. Empty if the file starts like neither.
std::optional<TransformRecords> read_binary_transforms(const fs::path& path);

/// The one transform of a file; for a composite, its members in the order in which they act.
TransformRecords members_of(TransformRecords records);
/// Reads a file in any of the three formats, and returns its `members_of`.
TransformRecords read_itk_members(const fs::path& path);

// ITK's transforms in HDF5: a group for each, with its type and its two lists of numbers.

/// Reads no file but this one, whatever links it holds.
TransformRecords read_hdf5_transforms(const fs::path& path);

/// The bytes of such a file. Errors name `path`.
std::string as_hdf5(const fs::path& path, std::span<const TransformRecord> records);

// Writes ITK's transform files: text, MATLAB and HDF5, by the extension.

TransformRecord record_of(const Affine& affine, int rank);
/// The field is dense; its components may be interleaved or planar.
TransformRecord record_of(const DisplacementField& displacements);

void write_transform(const fs::path& path, const TransformRecord& record);
/// `members` are in the order in which they act.
void write_composite(const fs::path& path, TransformRecords members, int rank);

}  // namespace texwarp::io
