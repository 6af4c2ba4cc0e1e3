// Runs calls, alone and in batches.
#include <algorithm>
#include <cmath>
#include <utility>

#include "api/one_call.hpp"
#include "compat/opencv/settings.hpp"
#include "core/arrays.hpp"
#include "core/fail.hpp"

namespace texwarp::detail::compat {
namespace {

Conventions conventions_of(const Call& call) {
  Conventions conventions{.area = call.area};
  if (const auto& box = call.inside) {
    conventions.inside = {
        {{(*box)[0], (*box)[1]}, {(*box)[2], (*box)[3]}, inside_of(1, Outside::extend)}};
  }
  conventions.always_a_sample = call.options.outside == Outside::nearest;
  return conventions;
}

Frame frame_of(const Call& call, const ImageView& output) {
  if (output.size() != call.size || output.type != call.image.type) {
    reject("dst is ", output.size(), ' ', name(output.type), " but must be ", call.size, ' ',
           name(call.image.type));
  }
  return {call.image, call.transform, output};
}

/// Draws the interior, where all taps are in the image, with the optimised samplers. A second pass
/// then draws the rim around it, which is blended with the output's old values.
void draw_with_rim(const Frame& frame, const Call& call) {
  const Conventions conventions = conventions_of(call);
  Triple<Interval> box = conventions.inside.value_or(Triple<Interval>{});
  // In place, the first pass would overwrite what the second reads, so the second draws everything.
  const bool has_interior =
      box[0].low < box[0].high && box[1].low < box[1].high &&
      !overlap(input_array(frame.image, "src"), input_array(frame.output, "dst"));
  if (has_interior) {
    resample_frames({&frame, 1}, call.options, conventions);
  }
  const double width = call.options.kernel[0].taps() - 1;
  for (int a = 0; a < 2; ++a) {
    box[a] = {box[a].low - width, box[a].high + width};
  }
  Options options = call.options;
  options.precision = Precision::exact;
  resample_frames({&frame, 1}, options,
                  {.inside = box, .rim_width = has_interior ? width : HUGE_VAL});
}

void run_frames(std::span<const Frame> frames, const Call& call) {
  if (!call.blends_rim) {
    resample_frames(frames, call.options, conventions_of(call));
    return;
  }
  for (const Frame& frame : frames) {
    draw_with_rim(frame, call);
  }
}

bool share_options(const Call& a, const Call& b) {
  const auto same = [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); };
  return a.inside == b.inside && a.area == b.area && a.blends_rim == b.blends_rim &&
         a.options.outside == b.options.outside && a.options.device == b.options.device &&
         std::ranges::equal(a.options.fill.values, b.options.fill.values, same);
}

/// Replaces host images that overlap any output of the batch by copies. Frames run in order, so a
/// copy is needed if an earlier frame writes to the image; in the other cases it keeps the batch on
/// the quickest path. A device image that an earlier frame writes to is an error.
std::vector<ResidentCopy> copy_overwritten_images(std::vector<Frame>& frames) {
  std::vector<Array> arrays(frames.size());
  std::ranges::transform(frames, arrays.begin(),
                         [](const Frame& frame) { return input_array(frame.output, "dst"); });
  const ArraySet outputs(arrays);
  std::vector<ResidentCopy> copies;
  Array later{};
  for (std::size_t i = frames.size(); i-- > 0;) {
    const Array image = input_array(frames[i].image, "src");
    if (same_array(image, std::exchange(later, image))) {
      frames[i].image = frames[i + 1].image;
    } else if (outputs.overlaps(image, image.residence.on_gpu ? i : frames.size())) {
      if (image.residence.on_gpu) {
        reject("src ", i, " is in device memory that an earlier frame of the batch writes to");
      }
      frames[i].image = copies.emplace_back(frames[i].image, Device::cpu()).view();
    }
  }
  return copies;
}

}  // namespace

void run(const Call& call, const ImageView& output) {
  Frame frame = frame_of(call, output);
  // Like OpenCV, a call in place reads a copy. That keeps it on the library's quickest path.
  std::optional<ResidentCopy> copy;
  const Array to = input_array(output, "dst");
  if (overlap(input_array(frame.image, "src"), to) && !to.residence.on_gpu) {
    frame.image = copy.emplace(frame.image, Device::cpu()).view();
  }
  run_frames({&frame, 1}, call);
}

void run(const std::vector<Call>& calls, const std::vector<ImageView>& outputs) {
  // Affine frames can share a launch with perspective ones only under the same outside rule.
  std::vector<Call> alike = calls;
  const auto rule = [](const Call& call) { return call.options.outside; };
  if (std::ranges::count(alike, Outside::nearest, rule) > 0) {
    std::ranges::for_each(alike, bound_positions);
  }
  std::vector<Frame> frames;
  frames.reserve(alike.size());
  for (std::size_t i = 0; i < alike.size(); ++i) {
    frames.push_back(frame_of(alike[i], outputs[i]));
  }
  const std::vector<ResidentCopy> copies = copy_overwritten_images(frames);
  for (std::size_t first = 0, end = 0; first < alike.size(); first = end) {
    do {
      ++end;
    } while (end < alike.size() && share_options(alike[first], alike[end]));
    run_frames(std::span(frames).subspan(first, end - first), alike[first]);
  }
}

}  // namespace texwarp::detail::compat
