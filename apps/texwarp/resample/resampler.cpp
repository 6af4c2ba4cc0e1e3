#include "resample/resampler.hpp"

#include <algorithm>
#include <iostream>

#include "api/inquiries.hpp"
#include "io/base/stopwatch.hpp"
#include "io/job/coverage.hpp"
#include "picture/preview.hpp"
#include "resample/orientation.hpp"

namespace texwarp::cli {
namespace {

namespace fs = std::filesystem;

// In voxels: a shift this small changes no value by as much as `exact` precision allows.
constexpr double unseen_shift = 1e-6;

bool moves(const TransformArguments& transform) {
  return transform.reads_files() || transform.degrees || transform.homography;
}

}  // namespace

Paths transform_paths(const TransformArguments& arguments) {
  Paths paths;
  for (const auto& file : arguments.files) {
    paths.push_back(file.path);
  }
  if (arguments.per_volume) {
    paths.push_back(arguments.per_volume->path);
  }
  return paths;
}

Resampler::Resampler(const ResampleArguments& arguments)
    : a_(arguments), transforms_(a_.transform, a_.input.form, a_.input.data_files) {
  if (a_.grid.reference) {
    reference_ = open_reference()->header();
    check_placement(*a_.grid.reference, *reference_);
    print_warnings(*a_.grid.reference, *reference_, a_.input.form);
  }
}

std::unique_ptr<ImageReader> Resampler::open_reference() const {
  ReadOptions reading = a_.input.reading();
  reading.series.clear();
  return open_image(*a_.grid.reference, reading);
}

void Resampler::check_placement(const fs::path& path, const ImageHeader& header) const {
  if (a_.transform.reads_files()) {
    expect_one_placement(path, header, a_.input.form);
  }
}

JobRequest Resampler::request_for(const fs::path& path, const ImageHeader& input) {
  const ImageHeader* reference = reference_ ? &*reference_ : nullptr;
  JobRequest request{
      .space = output_space(a_.grid, a_.transform, input, reference),
      .storage = {.type = a_.type, .saturate = a_.saturate},
      .values = a_.values,
      .warn = [path](const std::string& line) { print_warning(text(path.string(), ": ", line)); }};
  const Geometry& grid = request.space.geometry;
  request.samples = input_grid(a_.transform, input, reference, grid.size.rank());
  Space moving = input.space;
  moving.geometry = request.samples;
  Space fixed = reference_ ? reference_->regular_space() : moving;
  fixed.geometry = with_rank(fixed.geometry, grid.size.rank());
  request.transform = transforms_.between(grid, fixed, moving);
  request.frame_transforms = transforms_.for_frames(input);
  return request;
}

void Resampler::settle_kernel(Source& source, const JobRequest& request) const {
  const ImageHeader& input = source.header();
  const Geometry& grid = request.space.geometry;
  const Transform chain{request.transform, input.placement()};
  low_pass_if_shrunk(source, request.samples, chain, grid);
  // Flips and quarter turns only move values, which a spline would return with rounding errors.
  const bool reorders = !a_.grid.orientation.empty() || a_.transform.degrees;
  const Options& options = source.options;
  if (!a_.sampling.kernels.empty() || !request.frame_transforms.empty() || !options.prefilter ||
      options.antialias || options.precision == Precision::hardware ||
      (!reorders && !input.scaling.is_identity()) ||
      detail::shrink_factor(request.samples, chain, grid) > options.antialias_above ||
      !meets_samples(request.samples, chain, grid, reorders ? lattice_tolerance : unseen_shift)) {
    return;
  }
  source.options.kernel = Kernel::nearest();
  source.choice.clear();
  // Nothing lies outside a reordered copy, so any fill that the scaling can store will do.
  if (!moves(a_.transform) && a_.sampling.fill.empty() && !input.scaling.is_identity() &&
      !a_.type && grid.size.count() == request.samples.size.count()) {
    source.options.fill = input.scaling.intercept;
  }
}

/// A result may replace its own input, and under `--outside keep` the image that it is pasted on.
Paths Resampler::files_to_keep(const fs::path& path, const fs::path& output) const {
  Paths images = transform_paths(a_.transform);
  images.push_back(path);
  images.push_back(a_.grid.reference.value_or(path));
  const bool is_canvas =
      a_.sampling.options.outside == Outside::keep && is_same_image(images.back(), output);
  return files_of_all(images, is_canvas || is_same_image(path, output) ? output : fs::path{});
}

void Resampler::resample(const fs::path& path, const fs::path& output, ProgressBar& progress) {
  Stopwatch stopwatch;
  Source source = open_input(path, a_.input, a_.sampling,
                             [&](const ImageHeader& header) { check_placement(path, header); });
  JobRequest request = request_for(path, source.header());
  request.storage.format = &format_to_write(output);
  const std::unique_ptr<ImageReader> background =
      a_.sampling.options.outside == Outside::keep ? open_reference() : nullptr;
  if (background && background->header().regular_grid) {
    throw FileError(*a_.grid.reference, "--outside keep cannot keep tilted or uneven slices");
  }
  request.background = background.get();
  settle_kernel(source, request);
  source.options.progress = progress.listener();
  const std::string choice = source.choice;
  Job job(std::move(source), request);
  expect_room(output, job.header(), job.input());
  const int threads = a_.sampling.options.threads;
  const Paths kept = files_to_keep(path, output);
  ImageWriter writer(output, job.header(), {threads, kept, print_warning});
  const double open_ms = stopwatch.lap();

  std::unique_ptr<ImageWriter> preview;
  double write_ms = run_job(job, progress, [&](Buffer frames) {
    if (!preview && !a_.preview.empty()) {
      preview = draw_preview(job.header(), frames, threads).stage(a_.preview, kept);
    }
    writer.write(std::move(frames));
  });
  if (reference_ && a_.transform.files.empty()) {
    warn_of_other_coordinates(path, job.input().space, *a_.grid.reference, reference_->space);
  }
  warn_if_missed(path, job);
  stopwatch.lap();
  if (preview) {
    preview->commit();
  }
  writer.commit();
  write_ms += stopwatch.lap();

  print_choice(path, choice);
  if (a_.verbose) {
    clear_progress();
    std::cout << timing_line("read", open_ms + job.times().read_ms,
                             text(path.string(), ", ", job.input().summary()))
              << sampling_lines(job.times())
              << timing_line("write", write_ms, text(output.string(), ", ", job.header().summary()))
              << std::flush;
  }
}

}  // namespace texwarp::cli
