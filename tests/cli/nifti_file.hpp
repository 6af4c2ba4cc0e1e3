// NIfTI-1 files made and read field by field, sharing no code with the program.
#pragma once

#include <nifti1.h>

#include <array>
#include <string>
#include <vector>

namespace texwarp::test {

using Rows = std::array<std::array<double, 4>, 3>;

struct NiftiFile {
  nifti_1_header header{};
  /// As stored, before any scaling.
  std::vector<double> values;

  /// Noise, placed by an identity sform alone. The types are uint8, int16 and float32.
  static NiftiFile make(const std::vector<int>& lengths, short datatype = DT_FLOAT32);
  static NiftiFile load(const std::string& path);
  /// Compressed if the name ends in "z" or "Z".
  void save(const std::string& path) const;
  [[nodiscard]] std::string bytes() const;

  /// Sets pixdim to match.
  void set_sform(const Rows& rows);
  [[nodiscard]] std::vector<double> sform() const;
  [[nodiscard]] std::vector<int> lengths() const;
};

std::vector<double> flat(const Rows& rows);
/// One gzip member, from zlib.
std::string gzipped(const std::string& bytes);

}  // namespace texwarp::test
