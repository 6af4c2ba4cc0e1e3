#include "sample/probe.hpp"

#include <algorithm>
#include <span>
#include <texwarp/math/boundary.hpp>
#include <texwarp/resample.hpp>

#include "io/base/stopwatch.hpp"
#include "io/job/value_range.hpp"
#include "io/request/flags.hpp"
#include "messages.hpp"

namespace texwarp::cli {
namespace {

using detail::tie_tolerance;

ElementType type_for_values(const ImageHeader& image, const Options& options) {
  const bool wide = image.type != ElementType::float32 && size_of(image.type) >= 4;
  if (size_of(image.type) == 8 && copies_values(options) && image.scaling.is_identity() &&
      !image.missing &&
      std::ranges::all_of(options.fill.values, [](double fill) { return fill == 0; })) {
    return image.type;
  }
  return wide ? ElementType::float64 : ElementType::float32;
}

/// The chain rule, from the last step back to the first.
Vector pulled_back(std::span<const detail::Step> steps, Vector point, Vector gradient) {
  if (steps.empty()) {
    return gradient;
  }
  if (const auto* affine = std::get_if<Affine>(&steps.front())) {
    const Vector later = pulled_back(steps.subspan(1), (*affine)(point), gradient);
    const auto& m = affine->matrix();
    for (int axis = 0; axis < max_rank; ++axis) {
      gradient[axis] = m[0][axis] * later[0] + m[1][axis] * later[1] + m[2][axis] * later[2];
    }
    return gradient;
  }
  // For a point exactly on a slice, the kernel takes its slope from the gap above. Use the same
  // gap.
  const std::vector<double>& z = std::get<SlicePositions>(steps.front()).positions;
  std::size_t below = std::upper_bound(z.begin() + 1, z.end() - 1, point[2]) - z.begin() - 1;
  if (below + 2 < z.size() &&
      z[below + 1] - point[2] <= tie_tolerance * (z[below + 1] - z[below])) {
    ++below;
  }
  const double gap = z[below + 1] - z[below];
  point[2] = static_cast<double>(below) + (point[2] - z[below]) / gap;
  gradient = pulled_back(steps.subspan(1), point, gradient);
  gradient[2] /= gap;
  return gradient;
}

}  // namespace

std::vector<Flag> image_flags(ProbeArguments& arguments) {
  return {
      {"-i,--input", "IMAGE", "An image file or a folder of DICOM slices",
       [&arguments](const std::string& value) { arguments.image = value; }, Flag::Use::required},
      series_flag(arguments.input.series),
      nifti_form_flag(arguments.input.form),
      data_files_flag(arguments.input.data_files)};
}

FlagGroup interpolation_flags(ProbeArguments& arguments) {
  FlagGroup group = sampling_flags(arguments.sampling);
  std::erase_if(group.flags, [](const Flag& flag) {
    return flag.names == "--antialias" || flag.names == "--argmax";
  });
  std::ranges::find(group.flags, "--outside", &Flag::names)->help =
      "Beyond the image: fill (default), fill-centres, extend or nearest";
  return group;
}

Source open_input(const ProbeArguments& arguments) {
  if (arguments.sampling.options.outside == Outside::keep) {
    throw UsageError("--outside keep: there is no reference whose values could be kept");
  }
  return io::open_input({arguments.image}, arguments.input, arguments.sampling, print_warning);
}

Probe::Probe(ImageReader& reader, Options options, std::optional<ElementType> checked_type)
    : reader_(&reader),
      options_(std::move(options)),
      value_type_(type_for_values(reader.header(), options_)),
      checked_type_(checked_type) {
  // A label kernel votes in each channel separately, which could give colours that the mask lacks.
  if (reader.header().content == Content::colour && copies_values(options_)) {
    options_.kernel = Kernel::nearest();
  }
}

const FrameFunction& Probe::next_frame() {
  Stopwatch stopwatch;
  function_.reset();
  Buffer frame = reader_->read(1);
  if (checked_type_) {
    expect_type_holds(*checked_type_, frame, reader_->header());
  }
  read_ms += stopwatch.lap();
  const ElementType real_type = is_integer(value_type_) ? ElementType::float64 : value_type_;
  function_.emplace(PreparedFrames(std::move(frame), reader_->header(), options_, {real_type}));
  prefilter_ms += stopwatch.lap();
  return *function_;
}

std::string Probe::timing_lines(const std::filesystem::path& file) const {
  return timing_line("read", read_ms, text(file.string(), ", ", reader_->header().summary())) +
         timing_line("prefilter", prefilter_ms, "");
}

std::vector<Vector> placed(const ImageHeader& image, const std::vector<Vector>& points) {
  const Transform placement = image.placement();
  std::vector<Vector> moved = points;
  if (!detail::steps_of(placement).empty()) {
    transform_points(placement, points, {moved.front().data(), {max_rank, points.size()}},
                     {.device = Device::cpu()});
  }
  return moved;
}

std::size_t count_outside(const ImageHeader& image, const std::vector<Vector>& points,
                          Outside rule) {
  return std::ranges::count_if(placed(image, points), [&](const Vector& point) {
    const Vector index = image.geometry().index_at(point);
    for (int axis = 0; axis < image.rank(); ++axis) {
      if (!detail::inside_of(image.geometry().size[axis], rule).holds(index[axis])) {
        return true;
      }
    }
    return false;
  });
}

Vector patient_gradient(const Transform& placement, const Vector& point, const Vector& gradient) {
  return pulled_back(detail::steps_of(placement), point, gradient);
}

}  // namespace texwarp::cli
