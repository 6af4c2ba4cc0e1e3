// A transform file as the user names it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <texwarp/transform.hpp>

#include "io/base/errors.hpp"

namespace texwarp::io {

/// Whose coordinates the numbers of a file are in, and which way they map.
enum class Convention {
  lps,
  ras,
  index,
  itk,
  fsl,
  fsl_relative,
  fsl_absolute,
  afni,
  spm,
  mrtrix,
  niftyreg,
  freesurfer,
  elastix,
  /// The file is no transform, but the image that lies between two.
  via,
};

/// As in a prefix.
std::string_view name_of(Convention convention);

struct TransformPath {
  fs::path path;
  bool inverse = false;
  /// If empty, the file has to show it.
  std::optional<Convention> convention;
  /// In place of the file: a transform in LPS, whose fields the caller keeps.
  std::optional<Transform> held;

  /// `FILE` or `CONVENTION:FILE`, alone or in `[...,0]` or `[...,1]`. The name of a file that
  /// exists is taken as it is. Throws a `UsageError`.
  static TransformPath parse(const std::string& typed);
};

}  // namespace texwarp::io
