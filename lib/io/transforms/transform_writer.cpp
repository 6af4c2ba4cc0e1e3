#include "io/transforms/transform_record.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "io/base/elements.hpp"
#include "io/base/errors.hpp"
#include "io/base/words.hpp"
#include "io/files/staging.hpp"
#include "io/image/format.hpp"
#include "io/transforms/itk_steps.hpp"

namespace texwarp::io {
namespace {

std::string type_name(std::string_view kind, int rank) {
  return text(kind, "Transform_double_", rank, "_", rank);
}

// ITK's own writers of text and MATLAB files do not notice a full disk.
std::string as_text(std::span<const TransformRecord> records) {
  std::string content = "#Insight Transform File V1.0\n";
  const auto add_line = [&](std::string_view key, const std::vector<double>& numbers) {
    content += key;
    for (const double number : numbers) {
      content.append(" ").append(shortest_text(number));
    }
    content += '\n';
  };
  for (std::size_t i = 0; i < records.size(); ++i) {
    content += text("#Transform ", i, "\nTransform: ", records[i].type, '\n');
    if (!records[i].is_composite()) {
      add_line("Parameters:", records[i].parameters);
      add_line("FixedParameters:", records[i].fixed_parameters);
    }
  }
  return content;
}

/// A column of doubles in a MATLAB level 4 file.
std::string as_variable(const std::string& name, const std::vector<double>& numbers) {
  const std::array<std::uint32_t, 5> header{std::endian::native == std::endian::big ? 1000U : 0U,
                                            static_cast<std::uint32_t>(numbers.size()), 1, 0,
                                            static_cast<std::uint32_t>(name.size() + 1)};
  std::string bytes(reinterpret_cast<const char*>(header.data()), sizeof header);
  bytes += name + '\0';
  return bytes.append(reinterpret_cast<const char*>(numbers.data()),
                      numbers.size() * sizeof(double));
}

/// `records` are in the order of the file.
void write_records(const fs::path& path, std::span<const TransformRecord> records) {
  const std::string extension = extension_of(path);
  const bool is_text = extension == ".txt" || extension == ".tfm";
  const TransformRecord& first = records.front();
  if (!is_text && !names_hdf5(path) && (extension != ".mat" || first.is_composite())) {
    throw UsageError(text(path.string(), ": this transform can be written as ",
                          first.is_composite() ? "" : ".mat, ", ".txt, .tfm, .h5 or .hdf5"));
  }
  if (names_hdf5(path)) {
    write_whole_file(path, as_hdf5(path, records));
  } else if (is_text) {
    write_whole_file(path, as_text(records));
  } else {
    write_whole_file(path, as_variable(first.type, first.parameters) +
                               as_variable("fixed", first.fixed_parameters));
  }
}

}  // namespace

TransformRecord record_of(const Affine& affine, int rank) {
  // The fixed parameters are the centre. With that at the origin, ITK's translation is the offset.
  TransformRecord record{type_name("Affine", rank), {}, std::vector<double>(rank)};
  const auto rows = std::span(affine.matrix()).first(rank);
  for (const auto& row : rows) {
    record.parameters.insert(record.parameters.end(), row.begin(), row.begin() + rank);
  }
  for (const auto& row : rows) {
    record.parameters.push_back(row.back());
  }
  return record;
}

TransformRecord record_of(const DisplacementField& displacements) {
  const ImageView& field = displacements.field;
  const Geometry& grid = field.geometry;
  const int rank = field.rank();
  TransformRecord record{type_name("DisplacementField", rank)};
  std::vector<double>& fixed = record.fixed_parameters;
  for (int axis = 0; axis < rank; ++axis) {
    fixed.push_back(static_cast<double>(grid.size[axis]));
  }
  const auto add = [&](const Vector& v) { fixed.insert(fixed.end(), v.begin(), v.begin() + rank); };
  add(grid.origin);
  add(grid.spacing);
  std::for_each_n(grid.direction.begin(), rank, add);
  record.parameters.resize(grid.size.count() * rank);
  convert(field, ImageView(record.parameters, grid.size, rank), Rounding::nearest, 0);
  return record;
}

void write_transform(const fs::path& path, const TransformRecord& record) {
  write_records(path, {&record, 1});
}

void write_composite(const fs::path& path, TransformRecords members, int rank) {
  for (TransformRecord& member : members) {
    member.type = registered_type(member.type);
  }
  // A file lists the composite first, and then its members from the last to act to the first.
  members.push_back({type_name("Composite", rank)});
  std::ranges::reverse(members);
  write_records(path, members);
}

}  // namespace texwarp::io
