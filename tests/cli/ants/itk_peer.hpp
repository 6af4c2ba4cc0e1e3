// ITK's own interpolators and transforms, set up as antsApplyTransforms sets them up.
#pragma once

#include <string>
#include <vector>

#include "cli/itk_files.hpp"

namespace texwarp::test {

struct ItkInterpolator {
  /// ANTs' name.
  std::string name = "Linear";
  unsigned order = 3;
  /// In millimetres; empty for the spacing.
  std::vector<double> sigma;
  double alpha = 1;
};

/// The values of a scalar volume at points, which lie end to end.
std::vector<double> itk_values(const ItkImage& image, const std::vector<double>& points,
                               const ItkInterpolator& interpolator = {}, double outside = 0);

/// Where the 3-D transform that ITK reads from a transform file takes the points.
std::vector<double> itk_moved(const std::string& path, std::vector<double> points);
/// The same for an image of displacements.
std::vector<double> itk_displaced(const ItkImage& field, std::vector<double> points);

}  // namespace texwarp::test
