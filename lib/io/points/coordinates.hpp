// Converts the coordinate cells of a table to millimetres, given their decimal mark and units.
#pragma once

#include "io/points/csv_layout.hpp"
#include "io/points/remarks.hpp"

namespace texwarp::io {

/// Returns a point for each row, along the file's own axes. A cell that is not a plain number is
/// rewritten in `rows` as one, in its column's unit. A coordinate without a unit is in millimetres,
/// but is an error if `other_unit` or the rows mention another unit.
std::vector<Vector> read_coordinates(std::vector<CsvRow>& rows, const CsvLayout& layout,
                                     std::optional<UnitMention> other_unit,
                                     const PointOptions& options);

}  // namespace texwarp::io
