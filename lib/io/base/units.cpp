#include "io/base/units.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "io/base/words.hpp"

namespace texwarp::io {
namespace {

struct KnownUnit {
  /// In millimetres or in seconds.
  std::optional<double> size;
  /// OME's symbol, then other spellings in lower case, separated by spaces. ImageJ writes symbols
  /// in Latin-1, or as backslash escapes.
  std::string_view names;
};

constexpr std::array<KnownUnit, 11> length_units{
    {{1e-9, "pm picometer picometers picometre picometres"},
     {1e-7, "\u00c5 \u212b \xc5 \\u00c5 \\u212b a angstrom angstroms"},
     {1e-6, "nm nanometer nanometers nanometre nanometres"},
     {1e-3,
      "\u00b5m \u03bcm \xb5m \\u00b5m \\u03bcm um micron microns micrometer micrometers micrometre "
      "micrometres"},
     {1, "mm millimeter millimeters millimetre millimetres"},
     {10, "cm centimeter centimeters centimetre centimetres"},
     {25.4, "in inch inches"},
     {100, "dm"},
     {304.8, "ft foot feet"},
     {1e3, "m meter meters metre metres"},
     {1e6, "km kilometer kilometers kilometre kilometres"}}};

constexpr std::array<KnownUnit, 8> time_units{
    {{1e-12, "ps"},
     {1e-9, "ns nsec"},
     {1e-6, "\u00b5s \u03bcs \xb5s \\u00b5s us usec microsecond microseconds"},
     {1e-3, "ms msec millisecond milliseconds"},
     {1, "s sec second seconds"},
     {60, "min minute minutes"},
     {3600, "h hr hour hours"},
     {86400, "d day days"}}};

KnownUnit find_unit(std::span<const KnownUnit> units, std::string_view word) {
  const std::string name = lower_case(trimmed(word));
  const auto found = std::ranges::find_if(
      units, [&](const KnownUnit& unit) { return is_one_of(name, unit.names); });
  return found == units.end() ? KnownUnit{std::nullopt, "pixel"} : *found;
}

}  // namespace

std::optional<double> millimetres_in(std::string_view unit) {
  return find_unit(length_units, unit).size;
}

std::optional<double> seconds_in(std::string_view unit) { return find_unit(time_units, unit).size; }

std::string ome_symbol(std::string_view unit) {
  return std::string(words(find_unit(length_units, unit).names)[0]);
}

}  // namespace texwarp::io
