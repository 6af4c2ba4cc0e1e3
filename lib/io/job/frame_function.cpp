#include "io/job/frame_function.hpp"

#include <cmath>
#include <texwarp/resample.hpp>

namespace texwarp::io {

FrameFunction::FrameFunction(PreparedFrames frame)
    : frame_(std::move(frame)), function_(frame_.view(), frame_.options()) {
  frame_.release_values();
}

void FrameFunction::restored(const ImageView& output,
                             const std::function<void(const ImageView&)>& evaluate,
                             const PreparedFrames::Sampler& sampler) const {
  if (!frame_.needs_restoring()) {
    return evaluate(output);
  }
  const Buffer values(output.size().count() * output.channels * sizeof(double));
  const ImageView real =
      ImageView(values.as<double>(), output.size(), output.channels).with_geometry(output.geometry);
  evaluate(real);
  frame_.restore(real, sampler);
  convert(real, output, Rounding::nearest, frame_.options().threads);
}

void FrameFunction::resample(const Transform& transform, const ImageView& output) const {
  restored(
      output, [&](const ImageView& into) { function_.resample(transform, into); },
      [&](const ImageView& image, const ImageView& into, const Options& options) {
        texwarp::resample(image, transform, into, options);
      });
}

void FrameFunction::sample(const Points& points, const ImageView& values) const {
  restored(
      values, [&](const ImageView& into) { function_.sample(points, into); },
      [&](const ImageView& image, const ImageView& into, const Options& options) {
        texwarp::sample(image, points, into, options);
      });
}

void FrameFunction::gradient(const Points& points, const ImageView& values,
                             const ImageView& slopes) const {
  function_.gradient(points, values, slopes);
  if (!frame_.needs_restoring()) {
    return;
  }
  sample(points, values);
  const Index channels = values.channels;
  visit_reals(values, [&](auto value) {
    visit_reals(slopes, [&](auto slope) {
      for (Index i = 0; i < std::ssize(slope); ++i) {
        const Index point = i / channels / points.rank;
        slope[i] = std::isfinite(value[point * channels + i % channels]) ? slope[i] : NAN;
      }
    });
  });
}

}  // namespace texwarp::io
