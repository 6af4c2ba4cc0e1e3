#include <map>

#include "io/base/errors.hpp"
#include "io/base/units.hpp"
#include "io/pictures/tiff/descriptions.hpp"
#include "io/pictures/xml.hpp"

namespace texwarp::io {
namespace {

constexpr const char* empty_ome =
    R"(<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06">)"
    R"(<Image ID="Image:0"><Pixels ID="Pixels:0"/></Image></OME>)";

/// Appends a child element with the same namespace prefix as its parent.
pugi::xml_node append_ome(pugi::xml_node parent, std::string_view name) {
  const std::string_view own = parent.name();
  return parent.append_child(text(own.substr(0, own.find(':') + 1), name).c_str());
}

void remove_children(pugi::xml_node parent, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    for (const pugi::xml_node child : children_named(parent, name)) {
      parent.remove_child(child);
    }
  }
}

/// Sets a length attribute and its unit, or removes both if `millimetres` is empty.
void set_ome_length(pugi::xml_node node, const std::string& name, std::optional<double> millimetres,
                    const std::string& unit) {
  node.remove_attribute(name.c_str());
  node.remove_attribute((name + "Unit").c_str());
  if (millimetres) {
    set_attribute(node, name, calibration_text(*millimetres / millimetres_in(unit).value_or(1)));
    set_attribute(node, name + "Unit", ome_symbol(unit));
  }
}

void write_ome_channels(pugi::xml_node pixels, const TiffOutput& output) {
  if (std::ssize(children_named(pixels, "Channel")) != output.stack.size.c) {
    remove_children(pixels, {"Channel"});
    for (Index number = 0; number < output.stack.size.c; ++number) {
      set_attribute(append_ome(pixels, "Channel"), "ID", text("Channel:0:", number));
    }
  }
  for (const pugi::xml_node channel : children_named(pixels, "Channel")) {
    set_attribute(channel, "SamplesPerPixel", text(output.page.samples));
  }
}

/// Each new plane has the exposure and the time of the nearest old one, and its own position.
void write_ome_planes(pugi::xml_node pixels, const std::vector<pugi::xml_node>& old,
                      const TiffOutput& output) {
  std::map<std::array<Index, 3>, pugi::xml_node> by_index;
  for (const pugi::xml_node node : old) {
    by_index[{node.attribute("TheZ").as_llong(), node.attribute("TheC").as_llong(),
              node.attribute("TheT").as_llong()}] = node;
  }
  const Calibration calibration = output.calibration.value_or(Calibration{});
  const bool placed = calibration.origin != Vector{} || output.image.space.placed;
  const Index slices = output.stack.size.z;
  for (Index number = 0; number < output.stack.count(); ++number) {
    const Plane plane = output.stack.plane_at(number);
    const auto nearest = by_index.find({output.source_slice(plane.z), plane.c, plane.t});
    if (nearest == by_index.end() && !placed) {
      continue;
    }
    pugi::xml_node node = nearest == by_index.end() ? append_ome(pixels, "Plane")
                                                    : pixels.append_copy(nearest->second);
    remove_children(node, {"HashSHA1"});
    for (const char axis : {'Z', 'C', 'T'}) {
      set_attribute(node, text("The", axis), text(plane[axis]));
    }
    Vector position = calibration.origin;
    position[2] += static_cast<double>(plane.z) * output.image.geometry().spacing[2];
    for (int axis = 0; axis < max_rank; ++axis) {
      if (const std::string name = text("Position", "XYZ"[axis]); placed && output.calibration) {
        set_ome_length(node, name, position[axis], calibration.unit);
      } else if (axis == 2 && slices != output.source.stack.size.z) {
        set_ome_length(node, name, std::nullopt, {});
      }
    }
  }
}

}  // namespace

std::string_view ome_type(const PageLayout& page) {
  const ElementType type = page.type().value();
  if (!is_integer(type)) {
    const bool wide = type == ElementType::float64;
    return page.is_complex() ? (wide ? "double-complex" : "complex") : (wide ? "double" : "float");
  }
  if (page.is_complex() || page.bits > 32) {
    return {};
  }
  return page.bits == 1 ? "bit" : name(type);
}

std::string ome_description(const TiffOutput& output) {
  pugi::xml_document document;
  document.load_string(output.source.flavour == Flavour::ome ? output.source.description.c_str()
                                                             : empty_ome);
  pugi::xml_node root = document.document_element();
  const pugi::xml_node image = child_named(root, "Image");
  pugi::xml_node pixels = child_named(image, "Pixels");
  // The UUID identifies the old file, and regions of interest lie on the old grid.
  root.remove_attribute("UUID");
  remove_children(root, {"ROI"});
  remove_children(image, {"ROIRef", "Thumbnail"});
  remove_children(pixels, {"TiffData", "BinData", "MetadataOnly"});

  if (pixels.attribute("Type").value() != ome_type(output.page)) {
    pixels.remove_attribute("SignificantBits");
  }
  const Plane& size = output.stack.size;
  const std::map<std::string, std::string> attributes{
      {"Type", text(ome_type(output.page))},
      {"DimensionOrder", "XY" + output.stack.order},
      {"SizeX", text(output.page.width)},
      {"SizeY", text(output.page.height)},
      {"SizeZ", text(size.z)},
      {"SizeC", text(size.c * output.page.samples)},
      {"SizeT", text(size.t)},
      {"BigEndian", "false"},
      {"Interleaved", output.page.samples > 1 && !output.page.is_planar() ? "true" : "false"}};
  for (const auto& [key, value] : attributes) {
    set_attribute(pixels, key, value);
  }
  const Calibration calibration = output.image.space.scale == Scale::physical
                                      ? output.calibration.value_or(Calibration{})
                                      : Calibration{};
  for (int axis = 0; axis < max_rank; ++axis) {
    set_ome_length(pixels, text("PhysicalSize", "XYZ"[axis]), calibration.spacing[axis],
                   calibration.unit);
  }
  if (const std::optional<double> interval = output.frame_interval()) {
    const auto unit = seconds_in(pixels.attribute("TimeIncrementUnit").value());
    set_attribute(pixels, "TimeIncrement", calibration_text(*interval / unit.value_or(1)));
  }

  // The schema has the channels first, then the data, then the planes.
  const std::vector<pugi::xml_node> old_planes = children_named(pixels, "Plane");
  write_ome_channels(pixels, output);
  const pugi::xml_node data = append_ome(pixels, "TiffData");
  set_attribute(data, "IFD", "0");
  set_attribute(data, "PlaneCount", text(output.stack.count()));
  write_ome_planes(pixels, old_planes, output);
  for (const pugi::xml_node plane : old_planes) {
    pixels.remove_child(plane);
  }
  return R"(<?xml version="1.0" encoding="UTF-8"?>)" + xml_text(root);
}

}  // namespace texwarp::io
