// -o DisplacementField[], Linear[] and CompositeTransform[]. As in ANTs, each may replace one of
// the transforms that it is made from.
#include <algorithm>
#include <texwarp/fields.hpp>
#include <texwarp/resample.hpp>

#include "ants/outputs.hpp"
#include "ants/reading.hpp"
#include "ants/transform_stack.hpp"
#include "io/base/grid.hpp"
#include "io/base/stopwatch.hpp"
#include "io/image/format.hpp"
#include "io/transforms/transform_record.hpp"
#include "messages.hpp"

namespace texwarp::cli::ants {
namespace {

/// A placeholder grid, for the outputs that need no reference image.
Geometry one_point(int rank) { return {Size::of_rank(rank, {1, 1, 1})}; }

}  // namespace

Report output_displacement_field(const Arguments& a) {
  Stopwatch stopwatch;
  const ImageHeader header{.space = reference_space(a),
                           .type = a.real_type,
                           .channels = a.rank,
                           .content = Content::vector};
  // HDF5 is written from a copy in double.
  expect_room(a.output, header, names_hdf5(a.output) ? 3 : 1);
  const auto writer = names_hdf5(a.output)
                          ? nullptr
                          : std::make_unique<ImageWriter>(
                                a.output, header,
                                WriteOptions{.threads = a.hardware.threads, .warn = print_warning});
  const TransformStack stack(a, header.geometry());
  Report report{.read_ms = stopwatch.lap(), .written = header.summary()};

  Buffer field(header.bytes(1));
  displacement_field(stack.transform(), header.view(field), a.hardware);
  report.path = path();
  report.compute_ms = stopwatch.lap();

  if (writer) {
    writer->write(std::move(field));
    writer->commit();
  } else {
    write_transform(a.output, record_of(DisplacementField{header.view(field)}));
  }
  report.write_ms = stopwatch.lap();
  return report;
}

Report output_linear(const Arguments& a) {
  Stopwatch stopwatch;
  const TransformStack stack(a, one_point(a.rank));
  Affine whole;
  for (const auto& [file, transform] : stack.entries()) {
    const std::optional<Affine> affine = as_affine(transform);
    if (!affine) {
      throw FileError(file.path, "is not linear, as -o Linear[] needs; DisplacementField[] and ",
                      "CompositeTransform[] take it");
    }
    whole = whole.then(*affine);
  }
  Report report{.read_ms = stopwatch.lap(), .written = "one affine transform"};
  const bool inverted = a.output_kind == OutputKind::inverse_linear;
  write_transform(a.output, record_of(inverted ? whole.inverse() : whole, a.rank));
  report.write_ms = stopwatch.lap();
  return report;
}

Report output_composite(const Arguments& a) {
  Stopwatch stopwatch;
  const TransformStack stack(a, one_point(a.rank));
  TransformRecords members;
  for (const auto& [file, transform] : stack.entries()) {
    const std::vector<detail::Step>& steps = detail::steps_of(transform);
    if (file.inverted) {
      members.push_back(record_of(std::get<Affine>(steps.front()), a.rank));
    } else if (format_by_extension(file.path)) {
      members.push_back(record_of(std::get<DisplacementField>(steps.front())));
    } else {
      std::ranges::move(read_itk_members(file.path), std::back_inserter(members));
    }
  }
  if (members.empty()) {
    members.push_back(record_of(Affine{}, a.rank));
  }
  Report report{.read_ms = stopwatch.lap(), .written = text("a composite of ", members.size())};
  write_composite(a.output, std::move(members), a.rank);
  report.write_ms = stopwatch.lap();
  return report;
}

}  // namespace texwarp::cli::ants
