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
  /// The file is not a transform, but the image that lies between two transforms of a chain.
  via,
};

/// The name that is typed as a prefix, such as "fsl-relative".
std::string_view name_of(Convention convention);

struct TransformPath {
  fs::path path;
  bool inverse = false;
  /// If empty, the convention is inferred from the file.
  std::optional<Convention> convention;
  /// If set, this transform in LPS is used instead of a file. The caller keeps its fields alive.
  std::optional<Transform> held;

  /// Parses `FILE` or `CONVENTION:FILE`, alone or in `[...,0]` or `[...,1]`, where 1 asks for the
  /// inverse. The name of a file that exists is taken literally. May throw a `UsageError`.
  static TransformPath parse(const std::string& typed);
};

}  // namespace texwarp::io
