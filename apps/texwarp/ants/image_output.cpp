// -o IMAGE: runs the same job as `texwarp resample`, with ANTs' conventions.
#include <cmath>

#include "ants/frames.hpp"
#include "ants/outputs.hpp"
#include "ants/reading.hpp"
#include "ants/reorientation.hpp"
#include "ants/transform_stack.hpp"
#include "io/base/stopwatch.hpp"
#include "io/image/readers.hpp"
#include "io/image/whole_image.hpp"
#include "io/job/label_guess.hpp"
#include "io/job/storage.hpp"
#include "io/pictures/colours.hpp"
#include "io/request/run_job.hpp"
#include "progress.hpp"

namespace texwarp::cli::ants {
namespace {

/// --default-value as the output's type stores it. Throws if it does not fit.
double stored_default(const Arguments& a) {
  const ElementType type = a.stored_type();
  const double value = is_integer(type) ? std::trunc(a.default_value) : a.default_value;
  if (!holds_exactly(type, value)) {
    throw UsageError(text("--default-value ", a.default_value, " does not fit ", name(type)));
  }
  return value;
}

Job make_job(const Arguments& a, std::unique_ptr<ImageReader> frames, const Space& space,
             const Transform& transform, ProgressBar& progress) {
  Source source{.reader = std::move(frames), .options = a.hardware};
  JobRequest request{
      .space = space,
      .samples = source.header().geometry(),
      .transform = transform,
      .storage = {.format = &format_to_write(a.output), .type = a.stored_type(), .saturate = true},
      .values = a.holds_vectors() ? Values::vectors : Values::channels,
      .maps = a.input_kind == InputKind::index_vector ? rotations_along_grid : rotations,
      .holes = Holes::spread};
  Options& options = source.options;
  a.interpolator.configure(options, request.samples);
  options.outside = Outside::fill;
  options.rounding = Rounding::truncate;
  options.progress = progress.listener();
  const double fill = stored_default(a);
  // The default value cannot be the fill in two cases. A sinc must read zeros past the edge
  // whatever the default value is, and vectors are reoriented before they are truncated to the
  // output's type.
  if (a.default_value != 0 && (options.boundary[0] == Boundary::constant || a.holds_vectors())) {
    request.beyond = a.holds_vectors() ? a.default_value : fill;
  } else {
    options.fill = fill;
  }
  return {std::move(source), request};
}

/// The header for stacking the output's frames as slices, when they were slices in the input.
ImageHeader as_slices(ImageHeader output, const Geometry& file) {
  Geometry& grid = output.space.geometry;
  grid.size = {grid.size[0], grid.size[1], file.size[2]};
  grid.spacing[2] = file.spacing[2];
  grid.origin[2] = file.origin[2];
  grid.direction[2] = file.direction[2];
  output.time.reset();
  return output;
}

/// The files that the output must not overwrite. It may replace the input or the reference, as
/// ANTs' scripts often do, but not a transform.
Paths files_to_keep(const Arguments& a) {
  Paths images{a.input, a.reference};
  for (const TransformFile& file : a.transforms) {
    images.push_back(file.path);
  }
  const bool in_place = is_same_image(a.input, a.output) || is_same_image(a.reference, a.output);
  return files_of_all(images, in_place ? a.output : std::filesystem::path{});
}

}  // namespace

Report output_image(const Arguments& a) {
  if (a.input.empty()) {
    throw UsageError("--input is required for this output");
  }
  Stopwatch stopwatch;
  const Space space = reference_space(a);
  std::unique_ptr<ImageReader> input = without_palette(open(a.input, a));
  const ImageHeader file = input->header();
  auto frames = std::make_unique<PeekingReader>(frames_of(std::move(input), a, space.geometry));
  const bool blends_labels = a.interpolator.blends() && file.channels == 1 &&
                             looks_like_labels(frames->header(), frames->first_frame());
  const TransformStack stack(a, space.geometry);
  if (a.holds_vectors()) {
    expect_jacobians(stack);
  }
  ProgressBar progress;
  Job job = make_job(a, std::move(frames), space, stack.transform(), progress);
  const bool stacks = slices_are_frames(a) && !a.time_index && file.frames() == 1;
  const ImageHeader output = stacks ? as_slices(job.header(), file.geometry()) : job.header();
  expect_room(a.output, output, job.input());
  ImageWriter writer(a.output, output, {a.hardware.threads, files_to_keep(a), print_warning});
  const double open_ms = stopwatch.lap();

  FrameSink slices(output);
  double write_ms = run_job(job, progress.audience(), [&](Buffer result) {
    if (!stacks) {
      writer.write(std::move(result));
    } else if (slices.put(std::move(result))) {
      writer.write(slices.release());
    }
  });
  stopwatch.lap();
  writer.commit();
  write_ms += stopwatch.lap();
  if (a.transforms.empty()) {
    warn_of_other_coordinates(a.input, file.space, a.reference, space, print_warning);
  }
  warn_if_missed(a.input, job, print_warning);
  if (blends_labels) {
    print_note(
        "the input looks like a label map, whose ids are blended; -n GenericLabel keeps them");
  }
  const JobTimes& times = job.times();
  return {.read_ms = open_ms + times.read_ms,
          .compute_ms = times.resample_ms,
          .prefilter_ms = times.prefilter_ms,
          .write_ms = write_ms,
          .path = times.path,
          .written = output.summary()};
}

}  // namespace texwarp::cli::ants
