#include "io/request/resampler.hpp"

#include <algorithm>

#include "api/inquiries.hpp"
#include "io/job/coverage.hpp"
#include "io/request/fitting.hpp"
#include "io/request/orientation.hpp"

namespace texwarp::io {
namespace {

// In voxels: a shift this small changes no value by as much as `exact` precision allows.
constexpr double unseen_shift = 1e-6;

/// The DICOM frame of reference of the result; empty if its coordinates are new.
std::string frame_of_reference(const TransformArguments& transform, const Space& input,
                               const std::optional<ImageHeader>& reference) {
  if (transform.files.empty() && !transform.degrees && !transform.homography) {
    return input.frame_of_reference;
  }
  return reference ? reference->space.frame_of_reference : "";
}

}  // namespace

Resampler::Resampler(const ResampleArguments& arguments, Audience audience)
    : a_(arguments), audience_(std::move(audience)), transforms_(a_.transform, [&] {
        TransformContext context = context_for(a_.input, a_.sampling.options, audience_.warn);
        context.reference = a_.grid.reference ? Named::yes : Named::stands_in;
        return context;
      }()) {
  if (a_.grid.reference) {
    reference_ = open_reference()->header();
    check_placement(a_.grid.reference->path, *reference_);
    tell_warnings(a_.grid.reference->path, *reference_, a_.input.form, audience_.warn);
  }
}

std::unique_ptr<ImageReader> Resampler::open_reference() const {
  ReadOptions reading = a_.input.reading();
  reading.series.clear();
  return a_.grid.reference ? a_.grid.reference->open(reading) : nullptr;
}

void Resampler::check_placement(const fs::path& path, const ImageHeader& header) const {
  if (a_.transform.reads_files()) {
    expect_one_placement(path, header, a_.input.form);
  }
}

JobRequest Resampler::request_for(const fs::path& path, const ImageHeader& stored) {
  const ImageHeader input = as_told(a_.grid, stored);
  const ImageHeader* reference = reference_ ? &*reference_ : nullptr;
  JobRequest request{.space = output_space(a_.grid, a_.transform, input, reference),
                     .storage = {.type = a_.type, .saturate = a_.saturate},
                     .values = a_.values,
                     .warn = [path, warn = audience_.warn](const std::string& line) {
                       warn(text(path.string(), ": ", line));
                     }};
  request.space.frame_of_reference = frame_of_reference(a_.transform, input.space, reference_);
  Geometry& grid = request.space.geometry;
  request.samples = input_grid(
      a_.transform, input, a_.grid.input_spacing.empty() ? reference : nullptr, grid.size.rank());
  Space moving = input.space;
  moving.geometry = request.samples;
  Space fixed = reference_ ? reference_->regular_space() : moving;
  fixed.geometry = with_rank(fixed.geometry, grid.size.rank());
  request.transform = transforms_.between(grid, fixed, moving);
  if (a_.grid.fit && !a_.transform.degrees) {
    if (a_.transform.homography) {
      expect_no_horizon(request.transform, request.samples);
    }
    grid = fitted(grid, input.regular_grid.value_or(request.samples), transforms_.latest().steps,
                  {.device = a_.sampling.options.device, .threads = a_.sampling.options.threads},
                  request.warn);
    // A homography refers to the pixels of the grid before fitting, so it is not rebuilt.
    request.transform =
        a_.transform.homography ? request.transform : transforms_.between(grid, fixed, moving);
  }
  if (a_.modulate) {
    request.modulating = transforms_.latest().steps;
  }
  request.frame_transforms = transforms_.for_frames(input);
  return request;
}

void Resampler::settle_kernel(Source& source, const JobRequest& request) const {
  const ImageHeader& input = source.header();
  const Geometry& grid = request.space.geometry;
  const Transform chain{request.transform, input.placement()};
  low_pass_if_shrunk(source, request.samples, chain, grid);
  // If the output's points fall on the input's samples, as in flips and quarter turns, use
  // `nearest`. A spline would return the same values, but with rounding errors.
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
  if (!a_.transform.moves() && a_.sampling.fill.empty() && !input.scaling.is_identity() &&
      !a_.type && grid.size.count() == request.samples.size.count()) {
    source.options.fill = input.scaling.intercept;
  }
}

Resampling Resampler::prepare(const NamedImage& image, const Format& format) {
  SamplingWishes sampling = a_.sampling;
  sampling.may_guess_labels = !a_.modulate;
  Source source =
      open_input(image, a_.input, sampling, audience_.warn,
                 [&](const ImageHeader& header) { check_placement(image.path, header); });
  JobRequest request = request_for(image.path, source.header());
  request.storage.format = &format;
  std::unique_ptr<ImageReader> background =
      a_.sampling.options.outside == Outside::keep ? open_reference() : nullptr;
  if (background && background->header().regular_grid) {
    throw FileError(a_.grid.reference.value_or(image).path,
                    "--outside keep cannot keep tilted or uneven slices");
  }
  request.background = background.get();
  settle_kernel(source, request);
  source.options.progress = audience_.listener;
  const std::string choice = source.choice;
  auto job = std::make_unique<Job>(std::move(source), request);
  expect_room(image.path, job->header(), job->input());
  return {image, std::move(background), std::move(job), choice};
}

double Resampler::run(const Resampling& resampling,
                      const std::function<void(Buffer frames)>& write) const {
  const fs::path& path = resampling.image.path;
  Job& job = *resampling.job;
  const double write_ms = run_job(job, audience_, write);
  if (a_.grid.reference && reference_ && a_.transform.files.empty()) {
    warn_of_other_coordinates(path, job.input().space, a_.grid.reference->path, reference_->space,
                              audience_.warn);
  }
  warn_if_missed(path, job, audience_.warn);
  tell_choice(path, resampling.choice, audience_.note);
  return write_ms;
}

/// A result may replace its own input, and under `--outside keep` the image that it is pasted on.
WriteOptions Resampler::writing(const Resampling& resampling, const fs::path& output) const {
  const fs::path path = resampling.image.file();
  Paths images = transform_paths(a_.transform);
  std::ranges::copy(transforms_.latest().other_files, std::back_inserter(images));
  images.push_back(path);
  images.push_back(a_.grid.reference.value_or(resampling.image).file());
  const bool is_canvas =
      a_.sampling.options.outside == Outside::keep && is_same_image(images.back(), output);
  return {a_.sampling.options.threads,
          files_of_all(images, is_canvas || is_same_image(path, output) ? output : fs::path{}),
          audience_.warn, a_.format};
}

}  // namespace texwarp::io
