#include "io/nifti/sidecars/sidecars.hpp"

#include <algorithm>
#include <cmath>

#include "io/base/grid.hpp"
#include "io/base/vectors.hpp"
#include "io/base/words.hpp"
#include "io/nifti/nifti_space.hpp"

namespace texwarp::io {
namespace {

// Numbers are written to 8 decimals, which hides the rounding error of converting to LPS and back.
constexpr double steps_per_unit = 1e8;
// How much a direction's component may differ between two float32 headers of the same grid.
constexpr double table_tolerance = 1e-6;

using Table = std::vector<std::vector<double>>;

/// Returns `quantities` rows with a column per volume, transposing the file's table if necessary.
Table table_of(const Sidecar& sidecar, std::size_t quantities) {
  Table rows;
  const std::string spaced = replaced(sidecar.content, ",", " ");
  for (const std::string_view line : split(spaced, '\n')) {
    if (line.empty() || line.starts_with('#')) {
      continue;
    }
    rows.emplace_back();
    for (const std::string_view word : words(line)) {
      const std::optional<double> number = to_number(word);
      if (!number || std::isinf(*number)) {
        throw FileError(sidecar.name, "'", word.substr(0, 20), "' is not a number");
      }
      // Some converters give an unweighted volume the direction NaN.
      rows.back().push_back(std::isnan(*number) ? 0 : *number);
    }
    if (rows.back().size() != rows.front().size()) {
      throw FileError(sidecar.name, "its rows differ in length");
    }
  }
  if (rows.size() == quantities) {
    return rows;
  }
  if (rows.empty() || rows.front().size() != quantities) {
    throw FileError(sidecar.name, "it has neither ", quantities, " rows nor ", quantities,
                    " columns");
  }
  Table columns(quantities);
  for (const std::vector<double>& row : rows) {
    for (std::size_t i = 0; i < quantities; ++i) {
      columns[i].push_back(row[i]);
    }
  }
  return columns;
}

/// The axes that FSL's directions run along.
Geometry fsl_axes(const Space& space) {
  Geometry axes{.size = {1, 1, 1}, .direction = space.geometry.direction};
  if (fsl_reverses_x(space)) {
    set_axis(axes, 0, -axis_of(axes, 0));
  }
  return axes;
}

// Rescales `direction` to `model`'s length. Sheared axes change the length, which scales b-values.
Vector as_long_as(const Vector& model, const Vector& direction) {
  return length(direction) > 0 ? length(model) * unit(direction) : direction;
}

std::string rounded_text(double number) {
  return shortest_text(std::round(number * steps_per_unit) / steps_per_unit);
}

Sidecar sidecar_for(const Table& table, const std::optional<Sidecar>& source,
                    std::string_view extension) {
  const auto is_alike = [](const auto& a, const auto& b) {
    return std::ranges::equal(
        a, b, [](double x, double y) { return std::abs(x - y) <= table_tolerance; });
  };
  if (source && std::ranges::equal(table, table_of(*source, table.size()), is_alike)) {
    return *source;
  }
  Sidecar sidecar{source ? source->extension : std::string(extension)};
  for (const std::vector<double>& row : table) {
    sidecar.bytes += joined(row, " ", rounded_text) + '\n';
  }
  return sidecar;
}

}  // namespace

std::vector<Gradient> read_gradient_table(const Sidecars& sidecars, const ImageHeader& header) {
  const auto read = [&](const Sidecar& sidecar, std::size_t quantities) {
    Table table = table_of(sidecar, quantities);
    if (std::ssize(table[0]) != header.frames()) {
      throw FileError(sidecar.name, "it describes ", table[0].size(),
                      " volumes, but the image has ", header.frames());
    }
    return table;
  };
  const Table b_values = sidecars.b_values ? read(*sidecars.b_values, 1) : Table{};
  if (!sidecars.b_vectors) {
    return {};
  }
  const Table directions = read(*sidecars.b_vectors, max_rank);
  const Geometry axes = fsl_axes(header.space);
  std::vector<Gradient> gradients;
  for (Index frame = 0; frame < header.frames(); ++frame) {
    const Vector stored{directions[0][frame], directions[1][frame], directions[2][frame]};
    gradients.push_back(
        {b_values.empty() ? 0 : b_values[0][frame], as_long_as(stored, axes.point_at(stored))});
  }
  return gradients;
}

std::vector<Sidecar> gradient_table_of(const ImageHeader& header, const Sidecars& source) {
  if (header.gradients.empty()) {
    // Images that are averaged over all directions have b-values alone.
    if (source.b_values && !source.b_vectors &&
        std::ssize(table_of(*source.b_values, 1)[0]) == header.frames()) {
      return {*source.b_values};
    }
    return {};
  }
  Table b_values(1);
  std::ranges::transform(header.gradients, std::back_inserter(b_values[0]), &Gradient::b_value);
  return {sidecar_for(b_values, source.b_values, ".bval"),
          directions_file(header.gradients, header.space, source)};
}

Sidecar directions_file(const std::vector<Gradient>& gradients, const Space& space,
                        const Sidecars& source) {
  // Ignore the form codes of the file that gave the grid: a placed output always has a form.
  const Geometry axes = fsl_axes({.geometry = space.geometry, .placed = space.placed});
  Table directions(max_rank);
  for (const Gradient& gradient : gradients) {
    const Vector stored = as_long_as(gradient.direction, axes.index_at(gradient.direction));
    for (int axis = 0; axis < max_rank; ++axis) {
      directions[axis].push_back(stored[axis]);
    }
  }
  return sidecar_for(directions, source.b_vectors, ".bvec");
}

}  // namespace texwarp::io
