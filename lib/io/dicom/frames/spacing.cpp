#include "io/dicom/frames/placement.hpp"

#include <cmath>

#include "io/dicom/file/tags.hpp"

namespace texwarp::io::dicom {
namespace {

/// Each such tag has the distance between rows first. Zeros stand for an unknown spacing.
std::optional<PixelSpacing> pair_in(const Tags& tags, const DcmTagKey& tag, double factor = 1) {
  const std::vector<double> pair = tags.exactly(tag, 2);
  if (pair.empty() || (pair[0] == 0 && pair[1] == 0)) {
    return std::nullopt;
  }
  return PixelSpacing{factor * pair[1], factor * pair[0], Scale::physical};
}

/// The scale of the regions that show tissue. There is none if they differ, as in a split screen.
std::optional<PixelSpacing> ultrasound_spacing(const Tags& tags) {
  constexpr double centimetres = 3;
  std::optional<PixelSpacing> found;
  for (const Tags& region : tags.items(DCM_SequenceOfUltrasoundRegions)) {
    const double x = 10 * std::abs(region.number(DCM_PhysicalDeltaX).value_or(0));
    const double y = 10 * std::abs(region.number(DCM_PhysicalDeltaY).value_or(0));
    if (region.number(DCM_PhysicalUnitsXDirection) != centimetres ||
        region.number(DCM_PhysicalUnitsYDirection) != centimetres || x == 0 || y == 0) {
      continue;
    }
    constexpr double rounding = 1e-3;
    if (!found) {
      found = {x, y, Scale::physical};
    } else if (std::hypot(x / found->between_columns - 1, y / found->between_rows - 1) > rounding) {
      return std::nullopt;
    }
  }
  return found;
}

}  // namespace

PixelSpacing read_pixel_spacing(const Tags& tags, Reading reading) {
  if (reading == Reading::itk && tags.has(DCM_ImagerPixelSpacing)) {
    return pair_in(tags, DCM_ImagerPixelSpacing).value_or(PixelSpacing{});
  }
  // An X-ray's shadow on the detector is larger than the patient.
  const double stated = tags.number(DCM_EstimatedRadiographicMagnificationFactor).value_or(0);
  const double magnification = stated > 0 ? stated : 1;
  for (const auto& [tag, factor] : {std::pair{DCM_PixelSpacing, 1.0},
                                    {DCM_ObjectPixelSpacingInCenterOfBeam, 1.0},
                                    {DCM_ImagerPixelSpacing, 1 / magnification},
                                    {DCM_ImagePlanePixelSpacing, 1.0},
                                    {DCM_NominalScannedPixelSpacing, 1.0}}) {
    if (const auto spacing = pair_in(tags, tag, factor)) {
      return *spacing;
    }
  }
  if (const auto spacing = ultrasound_spacing(tags)) {
    return *spacing;
  }
  const std::vector<double> aspect = tags.numbers(DCM_PixelAspectRatio);
  if (aspect.size() == 2 && aspect[0] > 0 && aspect[1] > 0) {
    return {1, aspect[0] / aspect[1]};
  }
  return {};
}

}  // namespace texwarp::io::dicom
