#include "io/job/prepared.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace texwarp::io {
namespace {

// The widest kernel reaches 5 samples, times any stretch for antialiasing. The cubic prefilter
// spreads a sample's influence 8 samples further before it falls below 3e-5.
constexpr double kernel_reach = 5;
constexpr int prefilter_reach = 8;

template <class Factor>
void scale_colours(const ImageView& pixels, const Factor& factor_of) {
  visit_reals(pixels, [&]<class T>(std::span<T> values) {
    for (T* pixel = values.data(); pixel != values.data() + values.size();
         pixel += pixels.channels) {
      const auto factor = static_cast<T>(factor_of(pixel[pixels.channels - 1]));
      std::for_each_n(pixel, pixels.channels - 1, [&](T& level) { level *= factor; });
    }
  });
}

bool has_holes(const ImageView& image, bool are_scores) {
  return visit_reals(image, [=](auto values) {
    return std::ranges::any_of(values, [=](auto value) { return is_hole(value, are_scores); });
  });
}

}  // namespace

bool copies_values(const Options& options) {
  const PerAxis<Kernel>& kernel = options.kernel;
  return takes_votes(options) ||
         (kernel[0] == Kernel::nearest() && kernel[0] == kernel[1] && kernel[1] == kernel[2]);
}

bool takes_votes(const Options& options) {
  return std::ranges::any_of(std::array{0, 1, 2}, [&](int a) {
    const Kernel::Family family = options.kernel[a].family();
    return family == Kernel::Family::multi_label || family == Kernel::Family::label;
  });
}

ElementType real_type_of(const ImageHeader& header) {
  const bool wide =
      header.type == ElementType::float64 ||
      (is_integer(header.type) && size_of(header.type) > 2 && header.scaling.is_identity());
  return wide ? ElementType::float64 : ElementType::float32;
}

Buffer real_frames(const Buffer& stored, const ImageHeader& header, ElementType type) {
  Buffer real = real_values(stored, header.type, header.scaling, type);
  if (header.missing) {
    const auto count = static_cast<Index>(real.size() / size_of(type));
    visit_type(header.type, [&]<class Stored>(Stored) {
      const double mark = header.missing_as<Stored>();
      visit_reals({real.as<void>(), type, Size{count}}, [&](auto values) {
        for (Index i = 0; i < count; ++i) {
          values[i] = static_cast<double>(stored.as<Stored>()[i]) == mark ? NAN : values[i];
        }
      });
    });
  }
  return real;
}

double opaque_in(ElementType type) {
  return visit_type(type, []<class T>(T) {
    return std::is_integral_v<T> ? static_cast<double>(std::numeric_limits<T>::max()) : 1.0;
  });
}

void divide_by_alpha(const ImageView& pixels, double opaque) {
  // Below half a level of 16 bits, the quotient would be rounding noise that nobody can see.
  const double least = opaque * 0.5 / 0xffff;
  scale_colours(pixels, [&](double alpha) { return alpha > least ? opaque / alpha : 0; });
}

PreparedFrames::PreparedFrames(Buffer stored, const ImageHeader& header, const Options& options,
                               const Preparation& how)
    : header_{.space = {header.geometry()}, .type = header.type, .channels = header.channels},
      options_(options),
      values_(std::move(stored)),
      opaque_(opaque_in(header.type)) {
  const bool blends = !copies_values(options);
  multiplied_ = blends && !options.argmax && header.alpha == Alpha::straight;
  if (multiplied_ || header.missing || !header.scaling.is_identity()) {
    values_ = real_frames(values_, header, how.real_type);
    header_.type = how.real_type;
  }
  if ((blends || takes_votes(options)) && how.holes == Holes::keep_their_place &&
      !is_integer(header_.type) && has_holes(view(), options.argmax)) {
    holes_ = Buffer(values_.size());
    std::copy_n(values_.data(), values_.size(), holes_.data());
  }
  if (blends && holes_.size() > 0) {
    const double reach = std::min(kernel_reach * how.shrink, 1e6);
    close_holes(view(), static_cast<int>(reach) + prefilter_reach, options.argmax);
  }
  if (multiplied_) {
    const auto share = [&](double alpha) { return alpha / opaque_; };
    scale_colours(view(), share);
    std::vector<double>& fill = options_.fill.values;
    fill.resize(header.channels, fill[0]);
    scale_colours({fill, Size{1}, header.channels}, share);
  }
}

ImageView PreparedFrames::view() const {
  ImageView frames = header_.view(values_);
  if (options_.argmax && frames.items > 1) {
    frames.channels = std::exchange(frames.items, 1);
    frames.channel_stride = frames.item_stride;
  }
  return frames;
}

void PreparedFrames::restore(const ImageView& result, const Sampler& sampler) const {
  if (multiplied_) {
    divide_by_alpha(result, opaque_);
  }
  if (holes_.size() == 0) {
    return;
  }
  Options options = options_;
  options.kernel = Kernel::nearest();
  options.precision = Precision::exact;
  options.antialias = options.clip = options.argmax = false;
  const Buffer values(elements_of(result) * size_of(result.type));
  ImageView nearest = result;
  nearest.data = values.data();
  // Under `argmax` the result has one channel, so only the first class's holes count.
  ImageView holes = header_.view(holes_);
  holes.channels = result.channels;
  holes.items = result.items;
  sampler(holes, nearest, options);
  visit_reals(result, [&]<class T>(std::span<T> blended) {
    std::transform(blended.begin(), blended.end(), values.as<T>(), blended.begin(),
                   [&](T value, T near) {
                     return std::isfinite(value) && !is_hole(near, options_.argmax) ? value : near;
                   });
  });
}

}  // namespace texwarp::io
