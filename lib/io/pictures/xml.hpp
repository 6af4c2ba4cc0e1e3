// What XMP, OME-XML and GDAL's metadata need beyond pugixml.
#pragma once

#include <pugixml.hpp>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace texwarp::io {

/// The name without its namespace prefix, which each file is free to choose.
inline std::string_view local_name(std::string_view name) {
  return name.substr(name.find(':') + 1);
}

inline std::vector<pugi::xml_node> children_named(pugi::xml_node parent, std::string_view name) {
  std::vector<pugi::xml_node> found;
  for (const pugi::xml_node child : parent) {
    if (local_name(child.name()) == name) {
      found.push_back(child);
    }
  }
  return found;
}

/// The first child with this local name, or an empty node.
inline pugi::xml_node child_named(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node child) { return local_name(child.name()) == name; });
}

inline void set_attribute(pugi::xml_node node, const std::string& name, const std::string& value) {
  pugi::xml_attribute old = node.attribute(name.c_str());
  (old.empty() ? node.append_attribute(name.c_str()) : old).set_value(value.c_str());
}

inline std::string xml_text(pugi::xml_node node) {
  std::ostringstream stream;
  node.print(stream, "", pugi::format_raw);
  return stream.str();
}

}  // namespace texwarp::io
