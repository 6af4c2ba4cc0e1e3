// texwarp transform
#include <algorithm>
#include <cmath>
#include <texwarp/fields.hpp>

#include "io/base/words.hpp"
#include "io/request/transform_flags.hpp"
#include "io/transforms/folds.hpp"
#include "io/transforms/jacobian.hpp"
#include "io/transforms/transform_record.hpp"
#include "sample/point_flags.hpp"
#include "sample/table_output.hpp"
#include "subcommand.hpp"

namespace texwarp::cli {
namespace {

struct TransformCommand {
  std::vector<TransformPath> files;
  bool invert = false;
  fs::path reference;
  fs::path input;
  fs::path output;
  fs::path jacobian;
  fs::path points;
  PointOptions point_options;
  InputArguments reading;
  Options hardware;

  /// Whether `output` names an image. Otherwise it is for the table of points, or for a matrix.
  [[nodiscard]] bool writes_field() const { return format_by_extension(output) != nullptr; }
  [[nodiscard]] bool writes_matrix() const {
    return points.empty() && !output.empty() && !writes_field();
  }
};

std::vector<FlagGroup> flags_of(TransformCommand& a) {
  const auto into = [](fs::path& path) {
    return [&path](const std::string& word) { path = word; };
  };
  FlagGroup hardware = hardware_flags(a.hardware);
  std::erase_if(hardware.flags, [](const Flag& flag) { return flag.names == "--precision"; });
  return {
      {"Transform",
       {transform_flag(a.files),
        switch_flag("--invert", "Use the inverse of the whole chain", a.invert),
        {"-r,--reference", "IMAGE", "Where the points start, and the grid of the results",
         into(a.reference)},
        {"-i,--input", "IMAGE", "Where they end; FSL's and AFNI's transforms need it",
         into(a.input)},
        nifti_form_flag(a.reading.form),
        data_files_flag(a.reading.data_files)}},
      {"Results",
       {{"-o,--output", "FILE",
         "An image: one displacement field, as ITK and ANTs read it. A .mat, .tfm\n"
         "or .h5: one ITK matrix. With --points, any other name: their table",
         into(a.output)},
        {"--jacobian", "IMAGE", "The Jacobian's determinant: the change of volume",
         into(a.jacobian)},
        {"--points", "FILE", "Move the points of a CSV file or of Slicer's markups, and print them",
         into(a.points)}}},
      {"Coordinates", point_flags(a.point_options)},
      hardware};
}

void check(const TransformCommand& a) {
  if (a.files.empty()) {
    throw UsageError("--transform is needed");
  }
  if (a.output.empty() && a.jacobian.empty() && a.points.empty()) {
    throw UsageError("give at least one of --output, --jacobian and --points");
  }
  if (a.reference.empty() && (a.writes_field() || !a.jacobian.empty())) {
    throw UsageError("a field or a Jacobian needs --reference, whose grid it takes");
  }
  if (!a.jacobian.empty() && !a.output.empty() && place_of(a.jacobian) == place_of(a.output)) {
    throw UsageError("--jacobian would overwrite --output");
  }
  const bool names_matrix = is_one_of(extension_of(a.output), ".mat .tfm .h5 .hdf5");
  if (a.writes_matrix() ? !names_matrix && extension_of(a.output) != ".txt" : names_matrix) {
    throw UsageError(
        text("--output: ", a.output.string(), " is not named as ",
             a.points.empty() ? "an image or an ITK transform" : "a table or an image"));
  }
  if (is_one_of(extension_of(a.output), ".json .fcsv")) {
    throw UsageError("--output: points are written as a table, not as markups; name a .csv");
  }
  const Format* format = format_by_extension(a.output);
  if (format != nullptr && format != &nifti_format && format != &nrrd_format &&
      format != &metaimage_format) {
    throw UsageError(text("--output: no program takes ", format->name,
                          " for a displacement field; name a .nii.gz, .nrrd or .mha"));
  }
}

std::optional<NamedImage> image_at(const fs::path& path) {
  return path.empty() ? std::nullopt : std::optional(NamedImage{path});
}

std::vector<TransformPath> files_in_order(const TransformCommand& a) {
  std::vector<TransformPath> files = a.files;
  if (a.invert) {
    std::ranges::reverse(files);
    for (TransformPath& file : files) {
      file.inverse = file.inverse != (file.convention != Convention::via);
    }
  }
  return files;
}

void warn_of_lost(std::size_t lost, std::size_t all) {
  if (lost > 0) {
    print_warning(
        text("the transform takes ", lost, " of ", all, " points nowhere, so they are NaN"));
  }
}

void warn_of_lost(const ImageView& result) {
  const std::span values(static_cast<const float*>(result.data), elements_of(result));
  warn_of_lost(
      std::ranges::count_if(values, [](float v) { return std::isnan(v); }) / result.channels,
      result.size().count());
}

/// Writes an image whose values `fill(view)` sets. The caller must commit the returned writer.
std::unique_ptr<ImageWriter> stage(const fs::path& path, const ImageHeader& header,
                                   const WriteOptions& writing,
                                   const std::function<void(const ImageView&)>& fill) {
  auto writer = std::make_unique<ImageWriter>(path, header, writing);
  Buffer values(header.bytes(1));
  fill(header.view(values));
  writer->write(std::move(values));
  return writer;
}

void write_images(const TransformCommand& a, const TransformSteps& steps, const Space& space,
                  const WriteOptions& writing, std::vector<std::unique_ptr<ImageWriter>>& staged) {
  ImageHeader header{.space = space, .type = ElementType::float32};
  if (!a.jacobian.empty()) {
    staged.push_back(stage(a.jacobian, header, writing, [&](const ImageView& view) {
      jacobian_of(steps, view, a.hardware);
      warn_of_lost(view);
      warn_of_folds(view, print_warning);
    }));
  }
  if (a.writes_field()) {
    header.channels = header.rank();
    header.content = Content::vector;
    staged.push_back(stage(a.output, header, writing, [&](const ImageView& view) {
      displacement_field(chain_on(space.geometry, steps, a.hardware).transform(), view, a.hardware);
      warn_of_lost(view);
    }));
  }
}

void run(const TransformCommand& a) {
  check(a);
  const TransformContext context = context_between(image_at(a.reference), image_at(a.input),
                                                   a.reading, a.hardware, print_warning);
  const int rank = context.fixed.geometry.size.rank();
  const ReadTransforms read = read_transforms(files_in_order(a), context);
  const TransformSteps& steps = read.steps;
  Paths inputs = transform_paths({.files = a.files});
  std::ranges::copy(read.other_files, std::back_inserter(inputs));
  inputs.insert(inputs.end(), {a.reference, a.input, a.points});
  inputs = files_of_all(inputs);

  std::vector<std::unique_ptr<ImageWriter>> staged;
  if (a.writes_field() || !a.jacobian.empty()) {
    write_images(a, steps, context.fixed, {a.hardware.threads, inputs, print_warning}, staged);
  }
  if (a.writes_matrix()) {
    const std::optional<Affine> affine = as_one_affine(steps);
    if (!affine) {
      throw FileError(a.output, "the chain has a warp, so it is no matrix; name an image");
    }
    if (is_among(a.output, inputs)) {
      throw FileError(a.output, "it would overwrite a file that the job reads");
    }
    write_transform(a.output, record_of(*affine, rank));
  }
  if (!a.points.empty()) {
    PointTable table = read_points(a.points, rank, a.point_options);
    std::vector<Vector> points = table.points;
    move_points(steps, points, rank, a.hardware);
    warn_of_lost(std::ranges::count_if(points, [](const Vector& p) { return std::isnan(p[0]); }),
                 points.size());
    table.replace_points(std::move(points));
    write_table(table, a.writes_field() ? "" : a.output, inputs);
  }
  for (const std::unique_ptr<ImageWriter>& writer : staged) {
    writer->commit();
  }
}

}  // namespace

Subcommand transform_subcommand() {
  const auto arguments = std::make_shared<TransformCommand>();
  return {
      "transform", "Compose or invert transforms, find their Jacobian, and move points",
      "  texwarp transform -t warp.nii.gz -t affine.mat -r atlas.nii.gz -o whole.nii.gz\n"
      "  texwarp transform -t warp.nii.gz -t affine.mat -r t1.nii.gz --invert -o back.nii.gz\n"
      "  texwarp transform -t fnirt_coef.nii.gz -r atlas.nii.gz -i t1.nii.gz --jacobian j.nii.gz\n"
      "  texwarp transform -t TransformParameters.1.txt --points landmarks.csv -o moved.csv",
      flags_of(*arguments), [arguments] { run(*arguments); }};
}

}  // namespace texwarp::cli
