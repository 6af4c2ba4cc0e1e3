#include "io/dicom/frames/placement.hpp"

#include <cmath>

#include "io/dicom/file/tags.hpp"

namespace texwarp::io::dicom {
namespace {

/// Reads a spacing tag as (x, y, 1). The tag has the distance between rows, y, first. Two zeros
/// mean that the spacing is unknown.
std::optional<Vector> pair_in(const Tags& tags, const DcmTagKey& tag, double factor = 1) {
  const std::vector<double> pair = tags.exactly(tag, 2);
  if (pair.empty() || (pair[0] == 0 && pair[1] == 0)) {
    return std::nullopt;
  }
  return Vector{factor * pair[1], factor * pair[0], 1};
}

/// The spacing in mm of the regions that show tissue. Empty if they differ, as in a split screen.
std::optional<Vector> ultrasound_spacing(const Tags& tags) {
  constexpr double centimetres = 3;
  std::optional<Vector> found;
  for (const Tags& region : tags.items(DCM_SequenceOfUltrasoundRegions)) {
    const double x = 10 * std::abs(region.number(DCM_PhysicalDeltaX).value_or(0));
    const double y = 10 * std::abs(region.number(DCM_PhysicalDeltaY).value_or(0));
    if (region.number(DCM_PhysicalUnitsXDirection) != centimetres ||
        region.number(DCM_PhysicalUnitsYDirection) != centimetres || x == 0 || y == 0) {
      continue;
    }
    constexpr double rounding = 1e-3;
    if (!found) {
      found = {x, y, 1};
    } else if (std::hypot(x / (*found)[0] - 1, y / (*found)[1] - 1) > rounding) {
      return std::nullopt;
    }
  }
  return found;
}

std::optional<Vector> spacing_in_patient(const Tags& tags) {
  // ImagerPixelSpacing is measured at the detector, where an X-ray image is magnified.
  const double stated = tags.number(DCM_EstimatedRadiographicMagnificationFactor).value_or(0);
  const double magnification = stated > 0 ? stated : 1;
  for (const auto& [tag, factor] : {std::pair{DCM_PixelSpacing, 1.0},
                                    {DCM_ObjectPixelSpacingInCenterOfBeam, 1.0},
                                    {DCM_ImagerPixelSpacing, 1 / magnification},
                                    {DCM_ImagePlanePixelSpacing, 1.0},
                                    {DCM_NominalScannedPixelSpacing, 1.0}}) {
    if (const auto spacing = pair_in(tags, tag, factor)) {
      return spacing;
    }
  }
  return ultrasound_spacing(tags);
}

}  // namespace

void read_pixel_spacing(const Tags& tags, Reading reading, Placement& place) {
  const bool at_detector = reading == Reading::itk && tags.has(DCM_ImagerPixelSpacing);
  const std::vector<double> aspect = tags.numbers(DCM_PixelAspectRatio);
  if (const auto spacing =
          at_detector ? pair_in(tags, DCM_ImagerPixelSpacing) : spacing_in_patient(tags)) {
    place.plane.spacing = *spacing;
    place.scale = Scale::physical;
  } else if (!at_detector && aspect.size() == 2 && aspect[0] > 0 && aspect[1] > 0) {
    place.plane.spacing[1] = aspect[0] / aspect[1];
  }
}

}  // namespace texwarp::io::dicom
