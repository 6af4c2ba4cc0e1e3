#include "ants/transform_writer.hpp"

#include <itkCompositeTransformIOHelper.h>
#include <itkHDF5TransformIO.h>
#include <itkTransformFactoryBase.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <span>

#include "elements.hpp"
#include "io/file.hpp"
#include "io/format.hpp"
#include "io/itk_call.hpp"
#include "io/itk_transform_file.hpp"
#include "io/staging.hpp"
#include "messages.hpp"

namespace texwarp::cli::ants {
namespace {

namespace fs = std::filesystem;
using Records = std::vector<TransformRecord>;

std::string type_name(std::string_view kind, int rank) {
  return text(kind, "Transform_double_", rank, "_", rank);
}

bool is_composite(const TransformRecord& record) { return record.type.starts_with("Composite"); }

// ITK's own writers of text and MATLAB files do not notice a full disk.
std::string as_text(const Records& records) {
  std::string content = "#Insight Transform File V1.0\n";
  const auto add_line = [&](std::string_view key, const std::vector<double>& numbers) {
    content += key;
    for (const double number : numbers) {
      std::array<char, 32> digits{' '};
      content.append(digits.data(), std::to_chars(&digits[1], digits.end(), number).ptr);
    }
    content += '\n';
  };
  for (std::size_t i = 0; i < records.size(); ++i) {
    content += text("#Transform ", i, "\nTransform: ", records[i].type, '\n');
    if (!is_composite(records[i])) {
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

itk::TransformBase::Pointer instance_of(const TransformRecord& record) {
  itk::TransformFactoryBase::RegisterDefaultTransforms();
  const itk::LightObject::Pointer object =
      itk::ObjectFactoryBase::CreateInstance(record.type.c_str());
  itk::TransformBase::Pointer transform = &dynamic_cast<itk::TransformBase&>(*object);
  // The factory hands an object over with one reference too many.
  transform->UnRegister();
  if (!is_composite(record)) {
    using Parameters = itk::TransformBase::ParametersType;
    transform->SetFixedParameters(
        Parameters(record.fixed_parameters.data(), record.fixed_parameters.size()));
    transform->SetParametersByValue(Parameters(record.parameters.data(), record.parameters.size()));
  }
  return transform;
}

void write_hdf5(const fs::path& staged, const Records& records) {
  itk::HDF5TransformIO::TransformListType list;
  for (const TransformRecord& record : records) {
    list.push_back(instance_of(record));
  }
  if (is_composite(records.front())) {
    itk::CompositeTransformIOHelper().SetTransformList(list.front(), list);
  }
  itk::HDF5TransformIO::ConstTransformListType whole{list.front().GetPointer()};
  const auto io = itk::HDF5TransformIO::New();
  io->SetFileName(staged.string());
  io->SetTransformList(whole);
  io->Write();
}

/// `records` are in the order of the file.
void write_records(const fs::path& path, const Records& records) {
  const std::string extension = extension_of(path);
  const bool is_text = extension == ".txt" || extension == ".tfm";
  const TransformRecord& first = records.front();
  if (!is_text && !names_hdf5(path) && (extension != ".mat" || is_composite(first))) {
    throw UsageError(text(path.string(), ": this transform can be written as ",
                          is_composite(first) ? "" : ".mat, ", ".txt, .tfm, .h5 or .hdf5"));
  }
  Staging staging(path);
  const fs::path staged = staging.add(path);
  if (names_hdf5(path)) {
    call_itk(path, "cannot be written", [&] { write_hdf5(staged, records); });
  } else {
    const std::string content = is_text ? as_text(records)
                                        : as_variable(first.type, first.parameters) +
                                              as_variable("fixed", first.fixed_parameters);
    OutputFile file(staged, path);
    file.write(std::as_bytes(std::span(content)));
    file.close();
  }
  staging.commit();
}

}  // namespace

TransformRecord record_of(const Affine& affine, int rank) {
  // The fixed parameters are the centre, and about the origin the translation is the offset.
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
  visit_type(field.type, [&]<class T>(T) {
    const auto* first = static_cast<const T*>(field.data);
    record.parameters.assign(first, first + grid.size.count() * rank);
  });
  return record;
}

Records records_in(const fs::path& path) {
  Records records;
  for (const itk::TransformBase::Pointer& member : read_itk_transforms(path)) {
    const auto& parameters = member->GetParameters();
    const auto& fixed = member->GetFixedParameters();
    records.push_back({member->GetTransformTypeAsString(),
                       {parameters.begin(), parameters.end()},
                       {fixed.begin(), fixed.end()}});
  }
  return records;
}

bool names_hdf5(const fs::path& path) {
  return extension_of(path) == ".h5" || extension_of(path) == ".hdf5";
}

void write_transform(const fs::path& path, TransformRecord record) {
  Records records;
  records.push_back(std::move(record));
  write_records(path, records);
}

void write_composite(const fs::path& path, Records members, int rank) {
  // A file lists the composite first, and then the member that acts last.
  members.push_back({type_name("Composite", rank)});
  std::ranges::reverse(members);
  write_records(path, members);
}

}  // namespace texwarp::cli::ants
