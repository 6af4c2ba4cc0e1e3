#include "io/pictures/tiff/descriptions.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "io/base/units.hpp"
#include "io/base/words.hpp"

namespace texwarp::io {
namespace {

class ImagejKeys {
 public:
  ImagejKeys(std::filesystem::path path, std::string_view description) : path_(std::move(path)) {
    for (const std::string_view line : split(description, '\n')) {
      if (const std::size_t sign = line.find('='); sign != std::string_view::npos) {
        values[std::string(trimmed(line.substr(0, sign)))] = trimmed(line.substr(sign + 1));
      }
    }
  }

  [[nodiscard]] std::string word(const std::string& key, const std::string& absent = {}) const {
    return values.contains(key) ? values.at(key) : absent;
  }
  [[nodiscard]] std::optional<double> number(const std::string& key) const {
    const std::optional<double> found = to_number(word(key));
    if (values.contains(key) && !(found && std::isfinite(*found))) {
      throw FileError(path_, "its description has ", key, "=", word(key), ", which is no number");
    }
    return found;
  }
  /// Whether the calibration function from stored to real values is c0 + c1 x, which has code 0.
  [[nodiscard]] bool has_straight_line() const { return word("cf") == "0"; }

  void erase(std::string_view keys) {
    for (const std::string_view key : words(keys)) {
      values.erase(std::string(key));
    }
  }

  std::map<std::string, std::string> values;

 private:
  std::filesystem::path path_;
};

Stack imagej_stack(const ImagejKeys& keys, const Pages& pages) {
  const auto length = [&](const char* key) {
    return stated_length(pages, keys.number(key).value_or(1));
  };
  Stack stack{{length("slices"), length("channels"), length("frames")}};
  // Some programs count red, green and blue as channels.
  if (stack.size.c == pages.layout.samples && stack.size.z * stack.size.t == pages.count()) {
    stack.size.c = 1;
  }
  if (std::max({stack.size.z, stack.size.c, stack.size.t}) == 1) {
    stack.size.z = length("images");
  }
  if (const std::string order = lower_case(keys.word("order"));
      std::ranges::is_permutation(order, std::string("czt"))) {
    std::ranges::transform(order, stack.order.begin(),
                           [](char letter) { return letter - 'a' + 'A'; });
  }
  return fit_to_pages(stack, pages);
}

void read_imagej_calibration(const ImagejKeys& keys, const Pages& pages, ImageHeader& header) {
  Calibration calibration{keys.word("unit", pages.resolution_unit)};
  const std::optional<double> gap = keys.number("spacing");
  // A microscope that steps downwards gives a negative gap, and one that does not step gives 0.
  const bool has_gap = gap.value_or(0) != 0;
  const Vector steps{1 / pages.resolution[0], 1 / pages.resolution[1],
                     has_gap ? std::abs(*gap) : 1};
  for (int axis = 0; axis < max_rank; ++axis) {
    const std::string letter(1, "xyz"[axis]);
    const std::string unit = keys.word(letter + "unit", calibration.unit);
    const double spacing = steps[axis] * millimetres_in(unit).value_or(1);
    if (axis < 2 || has_gap) {
      calibration.spacing[axis] = spacing;
    }
    // The key's value is the index of the sample at coordinate 0.
    calibration.origin[axis] = 0 - keys.number(letter + "origin").value_or(0) * spacing;
  }
  const std::optional<double> length = millimetres_in(calibration.unit);
  // A photograph keeps its dpi when ImageJ saves it, and that is not a physical calibration.
  const bool printed = length == millimetres_per_inch && pages.resolution_unit == "inch";
  if (has_gap || calibration.origin != Vector{} || (length ? !printed : steps != Vector{1, 1, 1})) {
    calibrate(calibration, pages, header);
  }
}

void write_imagej_calibration(const Calibration& calibration, ImagejKeys& keys) {
  const double unit = millimetres_in(calibration.unit).value_or(1);
  if (!calibration.unit.empty()) {
    // The description is ASCII.
    keys.values["unit"] = unit == 1e-3 && calibration.unit != "um" ? "micron"
                          : unit == 1e-7                           ? "\\u00C5"
                                                                   : calibration.unit;
  }
  if (calibration.spacing[2]) {
    keys.values["spacing"] = calibration_text(*calibration.spacing[2] / unit);
  }
  for (int axis = 0; axis < max_rank; ++axis) {
    const double index = -calibration.origin[axis] / calibration.spacing[axis].value_or(unit);
    // A smaller offset is only rounding error.
    if (std::abs(index) > 1e-9) {
      keys.values[text("xyz"[axis], "origin")] = calibration_text(index);
    }
  }
}

}  // namespace

void read_imagej(const Pages& pages, TiffSource& source, ImageHeader& header) {
  const ImagejKeys keys(pages.path, source.description);
  source.stack = imagej_stack(keys, pages);
  read_imagej_calibration(keys, pages, header);
  const std::optional<double> second = seconds_in(keys.word("tunit", "s"));
  set_frames(source.stack.size.t, keys.number("finterval").value_or(0) * second.value_or(0),
             header);
  if (keys.has_straight_line()) {
    header.scaling = {keys.number("c1").value_or(1), keys.number("c0").value_or(0)};
  }
}

std::string imagej_description(const TiffOutput& output) {
  ImagejKeys keys({}, output.source.flavour == Flavour::imagej ? output.source.description : "");
  std::string description =
      text("ImageJ=", keys.word("ImageJ", "1.11a"), "\nimages=", output.stack.count(), "\n");
  keys.erase("ImageJ images channels slices frames hyperstack order unit xunit yunit zunit");
  keys.erase("spacing xorigin yorigin zorigin");
  const Plane& size = output.stack.size;
  for (const auto& [key, length] :
       {std::pair{"channels", size.c}, {"slices", size.z}, {"frames", size.t}}) {
    description += length > 1 ? text(key, "=", length, "\n") : "";
  }
  if (size.c > 1 || size.t > 1) {
    description += "hyperstack=true\n";
  }
  if (size.c > 1) {
    keys.values.try_emplace("mode", "grayscale");
  }
  if (output.calibration) {
    write_imagej_calibration(*output.calibration, keys);
  }
  if (const std::optional<double> interval = output.frame_interval()) {
    keys.values["finterval"] =
        calibration_text(*interval / seconds_in(keys.word("tunit")).value_or(1));
  }
  if (keys.has_straight_line()) {
    // The job has already applied the scaling. The display range was in stored values, so drop it.
    keys.erase("cf c0 c1 min max");
  }
  for (const auto& [key, value] : keys.values) {
    description += text(key, "=", value, "\n");
  }
  return description;
}

}  // namespace texwarp::io
