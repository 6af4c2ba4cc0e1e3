// What the titles and comments of a table say about its points.
#pragma once

#include "io/points/csv.hpp"
#include "io/points/point_table.hpp"
#include "io/points/units.hpp"

namespace texwarp::io {

struct UnitMention {
  std::size_t line;
  Unit unit;
};

struct RasMention {
  std::size_t line;
  std::string word;
};

struct Remarks {
  /// From "# CoordinateSystem = RAS".
  std::optional<PatientAxes> axes;
  /// Whether the comments identify the file as a .fcsv file of 3D Slicer.
  bool fiducials = false;
  /// A unit other than millimetres that may be meant for the coordinates, as in "Tips (cm)".
  std::optional<UnitMention> other_unit;
  /// A word that suggests RAS coordinates without stating so, as in "Peaks in MNI space".
  std::optional<RasMention> ras_hint;

  void take(const CsvRow& row);
  /// Looks only for a word that suggests RAS.
  void look_for_ras(std::size_t line, std::string_view typed);
};

}  // namespace texwarp::io
