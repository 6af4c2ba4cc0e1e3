#pragma once

#include <itkTransformBase.h>

#include <filesystem>
#include <vector>

namespace texwarp::cli {

/// The transform in a .tfm, .txt, .mat or .h5 file; for a composite, its members in the order in
/// which they act on a point. All are in double and have the same rank.
std::vector<itk::TransformBase::Pointer> read_itk_transforms(const std::filesystem::path& path);

}  // namespace texwarp::cli
