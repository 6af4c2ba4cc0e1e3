#include "io/pictures/tiff/descriptions.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "io/base/errors.hpp"
#include "io/base/units.hpp"

namespace texwarp::io {
namespace {

/// Drops deeply nested values, since writing the JSON out again is recursive.
nlohmann::json parse_shaped(const std::string& description) {
  constexpr int deepest = 64;
  return nlohmann::json::parse(
      description, [](int depth, auto /*event*/, auto& /*value*/) { return depth < deepest; },
      false);
}

/// The letters and lengths of the axes within a page, the fastest first.
std::vector<std::pair<char, Index>> axes_in_page(const PageLayout& page) {
  if (page.is_planar()) {
    return {{'X', page.width}, {'Y', page.height}, {'S', page.samples}};
  }
  return {{'S', page.samples}, {'X', page.width}, {'Y', page.height}};
}

/// Matches the last axes of `shape` to the page's, and stores their letters. Returns the number of
/// axes left over, or -1 if the shape does not match the page.
Index match_page(const std::vector<Index>& shape, const PageLayout& page, std::string& letters) {
  auto left = std::ssize(shape);
  for (const auto& [letter, length] : axes_in_page(page)) {
    if (length == 1 && (letter == 'S' || left == 0 || shape[left - 1] != 1)) {
      continue;
    }
    while (length > 1 && left > 0 && shape[left - 1] == 1) {
      --left;
    }
    if (left == 0 || shape[left - 1] != length) {
      return -1;
    }
    letters[--left] = letter;
  }
  return left;
}

/// Treats each sample of a page as a plane of the stack, which an output writes as its own page.
void split_pages(const Stack& stack, const Pages& pages, TiffSource& source, ImageHeader& header) {
  const Index samples = pages.layout.samples;
  source.stack = stack;
  Stack of_pages = stack;
  of_pages.size[stack.order[0]] = 1;
  if (fit_to_pages(of_pages, pages).count() != of_pages.count()) {
    throw FileError(pages.path, "its description does not fit its ", pages.count(), " page(s)");
  }
  header.channels /= samples;
  PageLayout& page = source.page;
  page.samples = 1;
  page.extra_samples.clear();
  page.planar_configuration = PLANARCONFIG_CONTIG;
  page.photometric = PHOTOMETRIC_MINISBLACK;
}

}  // namespace

bool is_shaped(const std::string& description) {
  const nlohmann::json json = parse_shaped(description);
  return json.contains("shape") && json["shape"].is_array() &&
         std::ranges::all_of(json["shape"], &nlohmann::json::is_number);
}

void read_shaped(const Pages& pages, TiffSource& source, ImageHeader& header) {
  nlohmann::json json = parse_shaped(source.description);
  std::vector<Index> shape;
  for (const nlohmann::json& length : json["shape"]) {
    shape.push_back(stated_length(pages, length.get<double>()));
  }
  std::string& letters = source.shape_axes;
  letters.assign(shape.size(), '1');
  const Index outer = match_page(shape, pages.layout, letters);
  if (outer < 0) {
    source.flavour = Flavour::plain;
    return;
  }
  std::string names = json["axes"].is_string() ? json["axes"].get<std::string>() : "";
  names = names.size() == shape.size() ? names : std::string(shape.size(), 'Q');
  const std::size_t samples_axis = letters.find('S');
  const char samples_name = pages.layout.is_planar() && pages.layout.photometric == PHOTOMETRIC_RGB
                                ? names[samples_axis]
                                : 'S';
  // tifffile stores any three or four planes as red, green, blue and alpha, whatever their axis.
  source.samples_are_planes = samples_name == 'Z' || samples_name == 'T';
  // Unnamed planes of over 8 bits are taken as microscope channels, so the fourth is not alpha.
  if (source.samples_are_planes || samples_name == 'C' ||
      (samples_name == 'Q' && pages.layout.bits > 8 && header.alpha == Alpha::straight)) {
    header.content = Content::intensity;
    header.alpha = Alpha::none;
  }
  Stack stack{.order = ""};
  for (Index axis = source.samples_are_planes ? static_cast<Index>(samples_axis) + 1 : outer;
       axis-- > 0;) {
    const char letter = names[axis] == 'C' || names[axis] == 'T' ? names[axis] : 'Z';
    if (shape[axis] == 1) {
      continue;
    }
    if (stack.order.find(letter) != std::string::npos) {
      throw FileError(pages.path, "its ", pages.count(), " pages run through several axes, and it ",
                      "does not say which is Z, C or T; save it with its axes named");
    }
    stack.order += letters[axis] = letter;
    stack.size[letter] = shape[axis];
  }
  for (const char letter : {'C', 'Z', 'T'}) {
    stack.order.append(stack.order.find(letter) == std::string::npos ? 1 : 0, letter);
  }
  if (source.samples_are_planes) {
    split_pages(stack, pages, source, header);
  } else {
    source.stack = fit_to_pages(stack, pages);
  }
  set_frames(source.stack.size.t, std::nullopt, header);

  // tifffile's users often add ImageJ's keys. A resolution "per inch" is only tifffile's default,
  // and then means per `unit`.
  const std::string unit = json["unit"].is_string() ? json["unit"].get<std::string>() : "";
  if (const auto length = millimetres_in(unit); length && json["spacing"].is_number()) {
    const double across = pages.resolution_unit == "inch"
                              ? *length
                              : millimetres_in(pages.resolution_unit).value_or(*length);
    calibrate({unit,
               {across / pages.resolution[0], across / pages.resolution[1],
                json["spacing"].get<double>() * *length}},
              pages, header);
  }
}

bool fits_shape(const TiffOutput& output) {
  const auto fits = [&](char letter, Index length) {
    return length == 1 || output.source.shape_axes.find(letter) != std::string::npos;
  };
  const Plane& size = output.stack.size;
  return fits('Z', size.z) && fits('C', size.c) && fits('T', size.t) &&
         std::ranges::all_of(axes_in_page(output.page),
                             [&](const auto& axis) { return fits(axis.first, axis.second); });
}

std::string shaped_description(const TiffOutput& output) {
  nlohmann::json json = parse_shaped(output.source.description);
  json["shape"].clear();
  const auto in_page = axes_in_page(output.page);
  for (const char letter : output.source.shape_axes) {
    const auto axis = std::ranges::find(in_page, letter, &std::pair<char, Index>::first);
    json["shape"].push_back(axis != in_page.end() ? axis->second
                            : letter == '1'       ? 1
                                                  : output.stack.size[letter]);
  }
  json.erase("truncated");
  json.erase("spacing");
  if (output.calibration && output.calibration->spacing[2]) {
    const Calibration& calibration = *output.calibration;
    json["unit"] = calibration.unit;
    json["spacing"] = *calibration.spacing[2] / millimetres_in(calibration.unit).value_or(1);
  }
  // tifffile recognises its description by the text `"shape":`.
  return json.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

}  // namespace texwarp::io
