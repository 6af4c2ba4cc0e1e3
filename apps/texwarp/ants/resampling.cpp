#include "ants/resampling.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <texwarp/detail/load_time.hpp>
#include <texwarp/resample.hpp>

#include "ants/reading.hpp"
#include "ants/reorientation.hpp"
#include "messages.hpp"

namespace texwarp::cli::ants {
namespace {

// Volumes of a series go through as channels, to share their positions, until they fill this much.
constexpr double batch_bytes = 64U << 20U;

/// The default value as it is stored in that type.
double fill_for(double value, ElementType type) {
  const bool fits = visit_type(type, [&]<class T>(T) {
    return !is_integer(type) ||
           (value > static_cast<double>(std::numeric_limits<T>::lowest()) - 1 &&
            value < static_cast<double>(std::numeric_limits<T>::max()) + 1);
  });
  if (!fits) {
    throw UsageError(text("--default-value ", value, " does not fit ", name(type)));
  }
  return is_integer(type) ? std::trunc(value) : value;
}

}  // namespace

Resampling::Resampling(const Arguments& arguments, const ImageHeader& file, const Space& space,
                       Transform transform)
    : arguments_(arguments),
      file_(file),
      transform_(std::move(transform)),
      options_(arguments.hardware) {
  const bool vectors = arguments.holds_vectors();
  source_ = {.space = {in_rank(arguments.input, file.geometry(), arguments.rank)},
             .type = vectors || file.vectors_are_ras() ? ElementType::float64 : arguments.real_type,
             .channels = file.channels};
  result_ = {.space = space,
             .type = vectors ? ElementType::float64 : arguments.stored_type(),
             .channels = file.channels};
  expect_room(arguments.input, file, 1);
  expect_room(arguments.output, result_, source_);
  arguments.interpolator.configure(options_, source_.geometry());
  options_.outside = Outside::fill;
  options_.rounding = Rounding::truncate;
  const double stored_fill = fill_for(arguments.default_value, arguments.stored_type());
  options_.fill = vectors ? arguments.default_value : stored_fill;
}

Index Resampling::frames_per_batch() const {
  const double bytes = std::max(source_.frame_bytes(), result_.frame_bytes());
  return std::max<Index>(1, static_cast<Index>(batch_bytes / bytes));
}

Buffer Resampling::run(Buffer frames, Report& report) const {
  if (file_.type != source_.type || !file_.scaling.is_identity()) {
    frames = real_values(frames, file_.type, file_.scaling, source_.type);
  }
  const ImageView source = source_.view(frames);
  if (file_.vectors_are_ras()) {
    flip_x_and_y(source);
  }
  if (arguments_.input_kind == InputKind::index_vector) {
    rebase(source, result_.geometry());
  }
  Buffer result(result_.bytes(source.channels / source_.channels));
  resample(source, transform_, result_.view(result), prepare(result));
  report.path = path();
  report.prefilter_ms += detail::latest_load_ms();
  return arguments_.holds_vectors() ? reoriented(result) : std::move(result);
}

// A sinc reads zeros past the edge whatever the default value, but the library has one fill.
Options Resampling::prepare(const Buffer& result) const {
  Options options = options_;
  const double fill = options.fill.values[0];
  if (options.boundary[0] == Boundary::constant && fill != 0) {
    visit_type(result_.type, [&]<class T>(T) {
      std::fill_n(result.as<T>(), result.size() / sizeof(T), static_cast<T>(fill));
    });
    options.fill = 0;
    options.outside = Outside::keep;
  }
  return options;
}

Buffer Resampling::reoriented(const Buffer& vectors) const {
  const bool physical = arguments_.input_kind == InputKind::physical_vector;
  reorient(result_.view(vectors), physical ? Basis::physical : Basis::grid_axes, transform_,
           options_.threads);
  ImageHeader stored = result_;
  stored.type = arguments_.stored_type();
  Buffer converted(stored.bytes(1));
  convert(result_.view(vectors), stored.view(converted), Rounding::truncate, options_.threads);
  return converted;
}

}  // namespace texwarp::cli::ants
