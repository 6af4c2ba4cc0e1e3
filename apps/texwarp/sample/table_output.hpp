#pragma once

#include "io/points/point_table.hpp"
#include "messages.hpp"

namespace texwarp::cli {

/// Writes CSV, or tab-separated text if `output` ends in .tsv. An empty `output` means standard
/// output.
void write_table(const PointTable& table, const fs::path& output, const Paths& inputs);

}  // namespace texwarp::cli
