#include <algorithm>
#include <cmath>
#include <map>

#include "io/base/errors.hpp"
#include "io/base/units.hpp"
#include "io/base/words.hpp"
#include "io/pictures/tiff/descriptions.hpp"
#include "io/pictures/xml.hpp"

namespace texwarp::io {
namespace {

/// The element `Pixels`, which describes one image.
struct OmePixels {
  const Pages& pages;
  pugi::xml_node pixels;

  [[nodiscard]] std::optional<double> number(pugi::xml_node node, const std::string& name) const {
    const pugi::xml_attribute attribute = node.attribute(name.c_str());
    const std::optional<double> value = to_number(trimmed(attribute.value()));
    if (!attribute.empty() && !value) {
      throw FileError(pages.path, "its description has ", name, "=\"", attribute.value(),
                      "\", which is no number");
    }
    return value;
  }
  [[nodiscard]] Index length(char axis) const {
    return stated_length(pages, number(pixels, text("Size", axis)).value_or(1));
  }

  /// The whole image's stack, including any planes in other files.
  [[nodiscard]] Stack stack() const {
    // SizeC counts samples, so an RGB page counts as three channels.
    Stack whole{{length('Z'), std::max<Index>(length('C') / pages.layout.samples, 1), length('T')}};
    const std::string order = pixels.attribute("DimensionOrder").as_string("XYCZT");
    if (!order.starts_with("XY") || !std::ranges::is_permutation(order.substr(2), whole.order)) {
      throw FileError(pages.path, "its description has the DimensionOrder '", order, "'");
    }
    whole.order = order.substr(2);
    stated_length(pages, static_cast<double>(whole.size.z * whole.size.c) *
                             static_cast<double>(whole.size.t));
    return whole;
  }

  /// The page of each plane that is in this file, by the plane's number in `whole`.
  [[nodiscard]] std::map<Index, Index> own_planes(const Stack& whole) const {
    const std::vector<pugi::xml_node> runs = children_named(pixels, "TiffData");
    const std::string_view own_id = pixels.parent().parent().attribute("UUID").value();
    const auto id_of = [](pugi::xml_node run) { return child_named(run, "UUID"); };
    // A file may have been renamed, so check its identity only if the image spans several files.
    const bool one_file = std::ranges::all_of(
        runs, [&](pugi::xml_node run) { return xml_text(id_of(run)) == xml_text(id_of(runs[0])); });
    std::map<Index, Index> planes;
    for (const pugi::xml_node run : runs) {
      const pugi::xml_node id = id_of(run);
      if (!one_file && !id.empty() &&
          (own_id.empty() ? pages.path.filename() != id.attribute("FileName").value()
                          : trimmed(id.child_value()) != own_id)) {
        continue;
      }
      const auto index = [&](const std::string& name) {
        return stated_length(pages, number(run, name).value_or(0) + 1) - 1;
      };
      const Plane first{index("FirstZ"), index("FirstC"), index("FirstT")};
      const bool counted = !run.attribute("PlaneCount").empty();
      const Index count = counted                        ? index("PlaneCount")
                          : run.attribute("IFD").empty() ? std::min(pages.count(), whole.count())
                                                         : 1;
      auto page = std::ranges::lower_bound(pages.numbers, index("IFD"));
      const bool inside =
          first.z < whole.size.z && first.c < whole.size.c && first.t < whole.size.t;
      for (Index at = 0; at < count; ++at, ++page) {
        if (page == pages.numbers.end() || !inside ||
            whole.number_of(first) + at >= whole.count() ||
            !planes.emplace(whole.number_of(first) + at, page - pages.numbers.begin()).second) {
          throw FileError(pages.path, "its description's TiffData does not fit its ", pages.count(),
                          " page(s); it is cut off, or the description is another file's");
        }
      }
    }
    return planes;
  }

  /// The element `Plane` of these indices, or an empty node.
  [[nodiscard]] pugi::xml_node plane(const Plane& at) const {
    return pixels.find_child([&](pugi::xml_node node) {
      return local_name(node.name()) == "Plane" && node.attribute("TheZ").as_llong() == at.z &&
             node.attribute("TheC").as_llong() == at.c && node.attribute("TheT").as_llong() == at.t;
    });
  }

  /// In millimetres. A position with no unit is in a frame that OME does not define.
  [[nodiscard]] std::optional<double> position(const Plane& at, char axis) const {
    const pugi::xml_node node = plane(at);
    const auto unit =
        millimetres_in(node.attribute(text("Position", axis, "Unit").c_str()).value());
    const std::optional<double> value = number(node, text("Position", axis));
    return unit && value && std::isfinite(*value) ? std::optional(*unit * *value) : std::nullopt;
  }

  /// Reads the spacing and origin of the planes from `first` to `last`.
  void read_calibration(const Plane& first, const Plane& last, ImageHeader& header) const {
    Calibration calibration;
    for (int axis = max_rank; axis-- > 0;) {
      const std::string name = text("PhysicalSize", "XYZ"[axis]);
      // Some programs write 0 for a size that they do not know.
      if (const double size = number(pixels, name).value_or(0); size != 0) {
        calibration.unit = pixels.attribute((name + "Unit").c_str()).as_string("\u00b5m");
        calibration.spacing[axis] = std::abs(size) * millimetres_in(calibration.unit).value_or(1);
      }
      calibration.origin[axis] = position(first, "XYZ"[axis]).value_or(0);
    }
    const auto near = position(first, 'Z');
    const auto far = position({last.z, first.c, first.t}, 'Z');
    if (!calibration.spacing[2] && near && far && *near != *far) {
      calibration.spacing[2] = std::abs(*far - *near) / static_cast<double>(last.z - first.z);
    }
    if (!calibration.unit.empty()) {
      calibrate(calibration, pages, header);
    }
  }

  /// In seconds: TimeIncrement, or else the mean step between the planes' DeltaT.
  [[nodiscard]] double frame_interval(const Plane& first, const Plane& last) const {
    const auto seconds = [&](pugi::xml_node node, const std::string& name) {
      return number(node, name).value_or(NAN) *
             seconds_in(node.attribute((name + "Unit").c_str()).as_string("s")).value_or(NAN);
    };
    const double stated = seconds(pixels, "TimeIncrement");
    return stated > 0 ? stated
                      : (seconds(plane({first.z, first.c, last.t}), "DeltaT") -
                         seconds(plane(first), "DeltaT")) /
                            static_cast<double>(std::max<Index>(last.t - first.t, 1));
  }
};

pugi::xml_node only_pixels(const Pages& pages, const pugi::xml_document& document) {
  const std::vector<pugi::xml_node> images = children_named(document.document_element(), "Image");
  if (images.size() > 1) {
    throw FileError(pages.path, "it is an OME-TIFF of ", images.size(),
                    " images; save the one that you want as a file of its own");
  }
  if (images.empty() && pages.count() > 1) {
    throw FileError(pages.path, "it is an OME-TIFF that leaves it to another file to say what its ",
                    "pages are; save the image as one file");
  }
  if (!document.select_node("//*[local-name() = 'ModuloAlongZ']").node().empty()) {
    throw FileError(pages.path, "its slices run through a second axis (ModuloAlongZ); save one ",
                    "angle, phase or tile as a file of its own");
  }
  return images.empty() ? pugi::xml_node() : child_named(images[0], "Pixels");
}

}  // namespace

bool is_ome(std::string_view description) {
  return trimmed(description).starts_with('<') && (description.find("<OME") != std::string::npos ||
                                                   description.find(":OME") != std::string::npos);
}

void read_ome(const Pages& pages, TiffSource& source, ImageHeader& header) {
  pugi::xml_document document;
  if (const auto parsed = document.load_string(source.description.c_str()); !parsed) {
    throw FileError(pages.path, "its OME description is damaged (", parsed.description(), ")");
  }
  const OmePixels pixels{pages, only_pixels(pages, document)};
  if (pixels.length('X') != pages.layout.width || pixels.length('Y') != pages.layout.height) {
    header.warnings.emplace_back("its OME description is not of these pages, and is passed over");
    source.flavour = Flavour::plain;
    return;
  }
  const Stack whole = pixels.stack();
  // Ignore TiffData for a single page, which may have been cut from a stack with its description.
  const std::map<Index, Index> planes =
      pages.count() > 1 ? pixels.own_planes(whole) : std::map<Index, Index>{};
  Plane first;
  Plane last;
  Stack& stack = source.stack;
  if (planes.empty()) {
    stack = fit_to_pages(whole, pages);
    last = stack.plane_at(stack.count() - 1);
  } else {
    first = whole.plane_at(planes.begin()->first);
    last = whole.plane_at(planes.rbegin()->first);
    stack = {{last.z - first.z + 1, last.c - first.c + 1, last.t - first.t + 1}, whole.order};
    for (const auto& [number, page] : planes) {
      const Plane plane = whole.plane_at(number);
      if (std::ranges::any_of(whole.order,
                              [&](char a) { return plane[a] < first[a] || plane[a] > last[a]; }) ||
          std::ssize(planes) != stack.count()) {
        throw FileError(
            pages.path, "it has ", planes.size(), " of the ", whole.count(),
            " planes of an OME image, and they are no whole stack; save it as one file");
      }
      stack.pages.push_back(page);
    }
  }
  if (stack.count() < whole.count()) {
    header.warnings.push_back(text("it has ", stack.count(), " of the ", whole.count(),
                                   " planes of an OME image; those in other files are not read"));
  }
  pixels.read_calibration(first, last, header);
  set_frames(stack.size.t, pixels.frame_interval(first, last), header);
}

}  // namespace texwarp::io
