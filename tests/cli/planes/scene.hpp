// Volumes that hold a formula, and the tables and images that come back from them.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "cli/devices.hpp"
#include "cli/nifti_file.hpp"

namespace texwarp::test {

/// LPS, millimetres.
using Point = std::array<double, 3>;
using Formula = std::function<double(const Point&)>;

/// Every kernel reproduces it, and no two axes or signs can be confused unseen.
double ramp(const Point& p);
constexpr Point ramp_slope{3, -5, 7};
/// `exact_tolerance` of the ramp's range over the volumes below, which is under 1000.
constexpr double ramp_tolerance = 1000 * exact_tolerance;
/// The rounding of a float32 header, over coordinates below 100 mm and 100 steps.
constexpr double header_tolerance = 1e-4;

/// 64 voxels a side around the origin: oblique, sheared, left-handed and anisotropic. Within
/// 12 mm of the origin, its edges are too far away for a B-spline to feel.
NiftiFile skewed_volume(const Formula& formula);
/// Voxels of 1 mm at the whole coordinates from -10 to 10.
NiftiFile cube(const Formula& formula);

/// The point of a voxel, by the sform.
Point point_of(const NiftiFile& file, const Point& index);
/// The formula at every voxel of one frame.
std::vector<double> evaluated(const NiftiFile& file, const Formula& formula);

/// The numbers under a name, in CSV text that has no quotes.
std::vector<double> column(const std::string& table, const std::string& name);
/// With the header "x,y,z".
std::string as_csv(const std::vector<Point>& points);

class CutTest : public DeviceTest {
 protected:
  /// Succeeds on this device, and writes `out.nii`.
  NiftiFile reslice(const std::string& arguments);
  /// Succeeds on this device; returns the table.
  std::string sample(const std::string& arguments);
};

}  // namespace texwarp::test
