#include <cmath>

#include "io/base/words.hpp"
#include "io/points/point_table.hpp"

#include <set>

#include "io/base/words.hpp"
#include "io/files/text_file.hpp"

namespace texwarp::io {

Vector as_lps(const Vector& vector, PatientAxes axes) {
  return axes == PatientAxes::ras ? Vector{-vector[0], -vector[1], vector[2]} : vector;
}

void PointTable::replace_points(std::vector<Vector> moved) {
  points = std::move(moved);
  for (std::size_t axis = 0; axis < columns.size(); ++axis) {
    const auto [column, millimetres] = columns[axis];
    for (std::size_t i = 0; i < points.size(); ++i) {
      // Rounding to a picometre, far below any scan's resolution, hides the rounding errors of
      // doubles.
      const double rounded = std::round(as_lps(points[i], axes)[axis] * 1e9) / 1e9;
      rows[i][column] = shortest_text(rounded / millimetres);
    }
  }
}

PointTable read_points(const fs::path& path, int rank, const PointOptions& options) {
  if (!options.columns.empty() && std::ssize(options.columns) != rank) {
    throw UsageError(text("--columns: ", options.columns.size(), " for a ", rank, "-D image"));
  }
  if (std::ssize(std::set(options.columns.begin(), options.columns.end())) <
      std::ssize(options.columns)) {
    throw UsageError("--columns: each coordinate needs a column of its own");
  }
  const TextFile file = read_text_file(path);
  const bool json =
      lower_case(path.extension().string()) == ".json" || trimmed(file.content).starts_with('{');
  PointTable table =
      json ? read_markups(path, file.content) : read_point_csv(path, file.content, rank, options);
  if (table.points.empty()) {
    throw FileError(path, "holds no points", table.unplaced > 0 ? " that are placed" : "");
  }
  if (table.unplaced > 0) {
    options.warn(text(path.string(), ": left out ", table.unplaced, " of ",
                      table.unplaced + table.points.size(),
                      " control points, which are not placed"));
  }
  table.had_byte_order_mark = file.had_byte_order_mark;
  return table;
}

}  // namespace texwarp::io
