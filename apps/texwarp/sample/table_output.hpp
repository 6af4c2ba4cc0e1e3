#pragma once

#include "io/points/point_table.hpp"
#include "messages.hpp"

namespace texwarp::cli {

/// As CSV, or with tabs if `output` is named .tsv; with no `output`, to standard output.
void write_table(const PointTable& table, const fs::path& output, const Paths& inputs);

}  // namespace texwarp::cli
