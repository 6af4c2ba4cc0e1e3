// Points from a CSV file or from 3D Slicer's markups, with whatever else the file says of each.
#pragma once

#include <optional>
#include <string>
#include <texwarp/geometry.hpp>
#include <vector>

#include "io/base/errors.hpp"
#include "io/points/decimals.hpp"

namespace texwarp::io {

/// Where x and y point: left and posterior, or right and anterior.
enum class PatientAxes { lps, ras };

/// Converts a point or a direction to LPS, and equally from LPS.
Vector as_lps(const Vector& vector, PatientAxes axes);

/// What a first row of numbers is, such as pandas' "0,1,2".
enum class FirstRow { names, point };

/// What the command line says about a file of points.
struct PointOptions {
  bool ras = false;
  /// Names, or numbers from 1.
  std::vector<std::string> columns;
  std::optional<DecimalMark> decimal;
  std::optional<FirstRow> first_row;
  /// Set if the image's voxel indices equal its coordinates, so `columns` may name columns of
  /// indices.
  bool indices_are_coordinates = false;
  /// Gets a warning if points are left out.
  Tell warn = tell_nobody;
};

struct PointTable {
  std::vector<std::string> names;
  /// A row for each point, as long as `names`. Coordinates are plain numbers with a decimal point,
  /// and other cells are as typed.
  std::vector<std::vector<std::string>> rows;
  /// LPS, millimetres.
  std::vector<Vector> points;
  /// The axes that the file names, or else those of the options.
  PatientAxes axes = PatientAxes::lps;
  /// How many separate lists or curves the file holds.
  std::size_t lists = 1;
  /// How many points were left out, as 3D Slicer marks them as not placed.
  std::size_t unplaced = 0;
  bool closed_curve = false;
  bool had_byte_order_mark = false;
  /// For each of x, y and z: its column, and the millimetres in that column's unit.
  std::vector<std::pair<std::size_t, double>> columns;

  /// Replaces `points` with `moved` (LPS, mm), and rewrites their cells in the table's axes and
  /// units.
  void replace_points(std::vector<Vector> moved);
};

/// Reads a file of either kind. The result has at least one point, with `rank` coordinates.
PointTable read_points(const fs::path& path, int rank, const PointOptions& options);

/// Delimited text, 3D Slicer's .fcsv included.
PointTable read_point_csv(const fs::path& path, const std::string& content, int rank,
                          const PointOptions& options);

/// The control points of a .mrk.json file of 3D Slicer, less those that were never placed.
PointTable read_markups(const fs::path& path, const std::string& content);

}  // namespace texwarp::io
