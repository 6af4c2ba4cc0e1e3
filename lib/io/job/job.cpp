#include "io/job/job.hpp"

#include <algorithm>
#include <cmath>
#include <texwarp/resample.hpp>

#include "api/inquiries.hpp"
#include "io/base/grid.hpp"
#include "io/base/stopwatch.hpp"
#include "io/job/coverage.hpp"
#include "io/job/value_range.hpp"
#include "io/pictures/colours.hpp"

namespace texwarp::io {
namespace {

// The frames of a series are resampled in batches of up to this many bytes, within which they share
// positions and weights. A warp's positions cost far more than an affine's, so it gets more.
constexpr double affine_batch_bytes = 16U << 20U;
constexpr double warp_batch_bytes = 64U << 20U;

/// Throws unless `type` holds this pixel of the reference. Its values may be rounded only if the
/// user has chosen the type, and cut off only if they have allowed that.
void expect_to_keep(const ImageView& reference, Index pixel, ElementType type,
                    const StorageWishes& wishes) {
  if (!is_integer(type) || type == reference.type || wishes.saturate) {
    return;
  }
  visit_type(reference.type, [&]<class T>(T) {
    for (Index i = pixel * reference.channels; i < (pixel + 1) * reference.channels; ++i) {
      const auto value = static_cast<double>(static_cast<const T*>(reference.data)[i]);
      if (!std::isnan(value) && !holds_exactly(type, wishes.type ? std::nearbyint(value) : value)) {
        throw std::runtime_error(text("--outside keep: ", name(type),
                                      " cannot hold the reference's value ", value,
                                      "; choose a wider type with -u"));
      }
    }
  });
}

}  // namespace

Job::Job(Source source, JobRequest request)
    : request_(std::move(request)), source_(std::move(source)) {
  const Format& format = *request_.storage.format;
  if (format.is_for_viewing && !format.places.palette) {
    source_.reader = without_palette(std::move(source_.reader));
  }
  if (source_.options.argmax && !request_.frame_transforms.empty()) {
    throw UsageError("--argmax does not go with --volume-transforms");
  }
  const std::optional<Basis> basis = choose_turning();
  if (request_.modulating) {
    modulation_.emplace(input(), *request_.modulating, request_.space.geometry, source_.options);
    request_.storage.type = request_.storage.type.value_or(real_type_of(input()));
  }
  request_.storage.must_convert = request_.background != nullptr || turning_ || modulation_;
  storage_ = choose_storage(source_, request_.space, request_.storage, request_.warn);
  storage_.input.space.geometry = request_.samples;
  header_ = storage_.output;
  header_.basis = basis.value_or(header_.basis);
  turn_gradients();

  const Transform shared{request_.transform, input().placement()};
  shrink_ = detail::shrink_factor(request_.samples, shared, header_.geometry());
  const std::optional<Affine> affine = as_affine(shared);
  if (affine && request_.frame_transforms.empty()) {
    header_.space.from_source = index_to_point(header().geometry())
                                    .then(*affine)
                                    .then(index_to_point(request_.samples).inverse());
  }
  if (const ImageReader* kept = request_.background;
      kept != nullptr && (kept->header().channels != header().channels ||
                          kept->header().frames() != header().frames())) {
    throw std::runtime_error(text("--outside keep: the reference is ", kept->header().summary(),
                                  " but the output is ", header().summary()));
  }
}

Transform Job::motion_of(Index first, Index count) const {
  if (request_.frame_transforms.empty()) {
    return request_.transform;
  }
  const auto own = request_.frame_transforms.begin() + first;
  return {request_.transform, count == 1 ? Transform(*own) : PerItem<Affine>{{own, own + count}}};
}

std::optional<Basis> Job::choose_turning() {
  const ImageHeader& image = input();
  const int rank = request_.samples.size.rank();
  const bool fits_vectors = image.channels >= std::max(rank, 2) && image.channels <= max_rank;
  if (request_.values == Values::vectors && !fits_vectors) {
    throw UsageError(
        text("--values vectors needs a channel for each axis, but the input is ", image.summary()));
  }
  const bool may_be_vectors =
      image.content == Content::components && image.channels == rank && fits_vectors;
  const Content content = request_.values == Values::vectors ? Content::vector : image.content;
  const bool known = request_.values == Values::vectors || is_directed(image);
  if (source_.options.argmax || request_.values == Values::channels ||
      (!known && !may_be_vectors)) {
    return std::nullopt;
  }
  if (const Format& format = *request_.storage.format;
      content != Content::tensor && !image.length_unit.empty() && !format.places.length_unit) {
    throw UsageError(text("its channels may be displacements in ", image.length_unit, ", but a ",
                          format.name, " field is in mm; write .nrrd or .mha, or keep the numbers ",
                          "as they are with --values channels"));
  }
  const auto basis_in = request_.storage.format->basis;
  const Basis basis = basis_in != nullptr ? basis_in(image) : Basis{};
  const Turning turning{content, image.basis.on(request_.samples),
                        basis.on(request_.space.geometry), image.masked, request_.maps};
  if (turning.from == turning.to && !turns_directions(request_.transform) &&
      std::ranges::none_of(request_.frame_transforms, turns_directions)) {
    return basis;
  }
  if (!known) {
    throw UsageError(text("the file does not say whether its ", image.channels,
                          " channels are vectors, which turn with the image; give --values vectors "
                          "or --values channels"));
  }
  turning_ = turning;
  return basis;
}

void Job::turn_gradients() {
  if (header().lost_gradients) {
    throw std::runtime_error(
        "the result would lack its gradient table; mend the .bval and .bvec, or move them away");
  }
  std::vector<Gradient>& gradients = header_.gradients;
  std::optional<Square> rotation;
  for (std::size_t frame = 0; frame < gradients.size(); ++frame) {
    if (frame == 0 || !request_.frame_transforms.empty()) {
      const Transform motion = motion_of(static_cast<Index>(frame));
      rotation = turns_directions(motion)
                     ? std::optional(mean_rotation(motion, header().geometry()))
                     : std::nullopt;
    }
    if (rotation) {
      gradients[frame].direction = *rotation * gradients[frame].direction;
    }
  }
  if (!gradients.empty() && !as_affine(request_.transform)) {
    request_.warn(
        "a warp turns each voxel its own way, but a gradient table holds only their mean rotation");
  }
}

bool Job::meets_input() const {
  return overlaps(request_.samples, {motion_of(0), input().placement()}, header().geometry(),
                  source_.options.threads);
}

Index Job::frames_per_batch() const {
  // These are dealt with a frame at a time.
  if (input().channels > 1 || request_.background != nullptr || modulation_) {
    return 1;
  }
  ImageHeader real = storage_.input;
  real.type = real.scaling.is_identity() && !real.missing ? real.type : storage_.real_type;
  const double bytes = std::max(real.frame_bytes(), header().frame_bytes());
  const double most = as_affine(request_.transform) ? affine_batch_bytes : warp_batch_bytes;
  return std::max<Index>(1, static_cast<Index>(most / bytes));
}

Buffer Job::read(Index count, const std::function<void()>& on_sampling) {
  Stopwatch stopwatch;
  Buffer stored = source_.reader->read(source_.options.argmax ? input().frames() : count);
  times_.read_ms += stopwatch.lap();
  on_sampling();
  if (storage_.checks_range) {
    expect_type_holds(header().type, stored, storage_.input);
  }
  const PreparedFrames frames(std::move(stored), storage_.input, storage_.options,
                              {storage_.real_type, request_.holes, shrink_});
  Buffer result = resampled(frames, count);
  if (request_.background != nullptr) {
    paste_background(result);
  }
  next_frame_ += count;
  times_.resample_ms += stopwatch.lap();
  return result;
}

Buffer Job::resampled(const PreparedFrames& frames, Index count) {
  const bool is_direct =
      !frames.needs_restoring() && !turning_ && !modulation_ && !storage_.needs_finishing();
  ImageHeader working{
      .space = {header().geometry()}, .type = header().type, .channels = header().channels};
  if (!is_direct) {
    working.type = turning_ || real_type_of(header()) == ElementType::float64 ? ElementType::float64
                                                                              : storage_.real_type;
  }
  Buffer result(working.bytes(count));
  const ImageView view = working.view(result);
  const auto sampler = [this](const ImageView& image, const ImageView& into,
                              const Options& options) { sample(image, into, options); };
  if (input().content == Content::colour) {
    sample_colours(frames.view(), view, frames.options(), sampler);
  } else {
    sample(frames.view(), view, frames.options());
  }
  times_.prefilter_ms += detail::latest_load_ms();
  times_.path = path();
  if (is_direct) {
    return result;
  }
  frames.restore(view, sampler);
  if (turning_) {
    turn(view, *turning_, motion_of(next_frame_), source_.options.threads);
  }
  if (modulation_) {
    const std::vector<Affine>& own = request_.frame_transforms;
    modulation_->apply(view, own.empty() ? Affine{} : own[next_frame_], inside());
  }
  // Turning and modulation can enlarge a value or change its sign, so check the range again.
  if ((turning_ || modulation_) && !request_.storage.saturate) {
    expect_type_holds(header().type, result, working);
  }
  return storage_.finished(std::move(result), working, request_.warn);
}

void Job::sample(const ImageView& image, const ImageView& result, Options options) {
  options.outside = options.outside == Outside::keep ? Outside::fill : options.outside;
  if (request_.beyond) {
    visit_type(result.type, [&]<class T>(T) {
      std::fill_n(static_cast<T*>(result.data), elements_of(result),
                  static_cast<T>(*request_.beyond));
    });
    options.outside = Outside::keep;
  }
  resample(image, {motion_of(next_frame_, result.items), input().placement()}, result, options);
}

Buffer Job::inside() const {
  return inside_mask(request_.samples, {motion_of(next_frame_), input().placement()},
                     header().geometry(), source_.options.threads);
}

void Job::paste_background(const Buffer& result) {
  ImageHeader ground = request_.background->header();
  ground.space.geometry = header().geometry();
  const PreparedFrames real(request_.background->read(1), ground, {.kernel = Kernel::nearest()},
                            {ElementType::float64});
  const Buffer kept(result.size());
  const int threads = source_.options.threads;
  const ImageView values = real.view();
  convert(values, header().view(kept), Rounding::nearest, threads);
  const Buffer mask = inside();
  const std::size_t pixel = result.size() / mask.size();
  for (std::size_t i = 0; i < mask.size(); ++i) {
    if (mask.data()[i] == std::byte{}) {
      expect_to_keep(values, static_cast<Index>(i), header().type, request_.storage);
      std::copy_n(kept.data() + i * pixel, pixel, result.data() + i * pixel);
    }
  }
}

}  // namespace texwarp::io
