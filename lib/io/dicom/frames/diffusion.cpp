#include <cmath>

#include "io/dicom/file/tags.hpp"
#include "io/dicom/frames/makers.hpp"

namespace texwarp::io::dicom {
namespace {

/// The zero vector unless there are exactly three numbers.
Vector direction_of(const std::vector<double>& numbers) {
  return numbers.size() == max_rank ? Vector{numbers[0], numbers[1], numbers[2]} : Vector{};
}

/// Reads x, y and z from three consecutive tags, starting at `tag`.
Vector components_from(const Tags& tags, PrivateTag tag) {
  Vector direction{};
  for (double& component : direction) {
    component = tags.number(tags.key_of(tag)).value_or(0);
    ++tag.element;
  }
  return direction;
}

std::optional<Gradient> standard_diffusion(const Tags& tags) {
  const std::vector<Tags> nested = tags.items(DCM_DiffusionGradientDirectionSequence);
  const Tags& holder = nested.empty() ? tags : nested[0];
  const std::optional<double> b = tags.number(DCM_DiffusionBValue);
  const Vector direction = direction_of(holder.numbers(DCM_DiffusionGradientOrientation));
  return b ? std::optional<Gradient>({*b, direction}) : std::nullopt;
}

std::optional<Gradient> siemens_diffusion(const Tags& tags) {
  if (const std::optional<double> b = tags.number(tags.key_of(siemens::b_value))) {
    return Gradient{*b, direction_of(tags.numbers(tags.key_of(siemens::gradient)))};
  }
  if (tags.word(DCM_ImageType).find("DIFFUSION") == std::string::npos) {
    return std::nullopt;
  }
  auto header = read_csa_header(tags);
  if (header["B_value"].empty()) {
    return std::nullopt;
  }
  return Gradient{header["B_value"][0], direction_of(header["DiffusionGradientDirection"])};
}

std::optional<Gradient> philips_diffusion(const Tags& tags) {
  const std::optional<double> b =
      tags.number(tags.key_of({"Philips Imaging DD 001", 0x2001, 0x03}));
  const Vector direction = components_from(tags, {"Philips MR Imaging DD 001", 0x2005, 0xb0});
  return b ? std::optional<Gradient>({*b, direction}) : std::nullopt;
}

/// Reads only the b-value, so the reader warns that there is no gradient table. GE gives directions
/// along the encoding axes, with signs that depend on the software release and slice orientation.
std::optional<Gradient> ge_diffusion(const Tags& tags) {
  const std::optional<double> stored = tags.number(tags.key_of({"GEMS_PARM_01", 0x0043, 0x39}));
  if (!stored || tags.word(DCM_ScanningSequence).find("EP") == std::string::npos ||
      tags.word(DCM_ScanningSequence).find("SE") == std::string::npos) {
    return std::nullopt;
  }
  // Some software releases add 1e9 to the b-value.
  return Gradient{std::fmod(*stored, 1e9)};
}

}  // namespace

Gradient read_diffusion(const Tags& tags) {
  Gradient found;
  for (const auto read : {standard_diffusion, siemens_diffusion, philips_diffusion, ge_diffusion}) {
    const Gradient gradient = read(tags).value_or(Gradient{});
    if (gradient.direction != Vector{}) {
      return gradient;
    }
    found = found.b_value > 0 ? found : gradient;
  }
  return found;
}

}  // namespace texwarp::io::dicom
