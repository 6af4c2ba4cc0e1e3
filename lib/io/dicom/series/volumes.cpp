#include "io/dicom/series/volumes.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace texwarp::io::dicom {
namespace {

/// The sort key. Component and echo come first, so that each gives a run of volumes in time order.
auto order_of(const Frame* frame) {
  const Acquisition& it = frame->acquisition;
  return std::tie(it.contrast.component, it.contrast.echo_number, it.contrast.echo_time,
                  it.temporal_position, it.indices, it.percent_of_cycle, it.offset, it.clock,
                  it.acquisition_number, it.trigger, it.instance_number,
                  it.contrast.diffusion.b_value, it.contrast.diffusion.direction);
}

[[noreturn]] void refuse_twins(const Frame& second, const Frame& first) {
  throw FileError(second.name(), "lies at the same position as ", first.name(),
                  ", and no tag tells them apart");
}

void expect_equal_counts(const std::vector<Slice>& slices) {
  const auto count = [](const Slice& slice) { return slice.frames.size(); };
  const Slice& fewest = *std::ranges::min_element(slices, {}, count);
  const Slice& most = *std::ranges::max_element(slices, {}, count);
  if (count(fewest) != count(most)) {
    throw FileError(most.frames[1]->name(), "lies at the same position as ", most.frames[0]->name(),
                    ", and a volume is incomplete: there are ", count(most), " images there, but ",
                    count(fewest), " at the position of ", fewest.frames[0]->name());
  }
}

void sort_in_time(std::vector<const Frame*>& frames) {
  std::ranges::sort(frames, [](const Frame* a, const Frame* b) {
    return std::pair(order_of(a), a->number) < std::pair(order_of(b), b->number);
  });
  for (std::size_t i = 1; i < frames.size(); ++i) {
    // Ties within one file are allowed, because its frames are stored in time order.
    if (frames[i]->instance != frames[i - 1]->instance &&
        order_of(frames[i]) == order_of(frames[i - 1])) {
      refuse_twins(*frames[i], *frames[i - 1]);
    }
  }
}

/// Reorders one slice's frames to match the contrasts and time points of `model`. Some scanners
/// acquire the diffusion weightings or inversion times in a different order for each slice.
void follow_order(const std::vector<const Frame*>& model, std::vector<const Frame*>& frames) {
  const auto inversion = [](const Frame* frame) { return frame->acquisition.inversion_time; };
  const bool same_inversions = std::ranges::is_permutation(model, frames, {}, inversion, inversion);
  for (auto place = frames.begin(); const Frame* wanted : model) {
    const auto found = std::find_if(place, frames.end(), [&](const Frame* frame) {
      return frame->acquisition.contrast.matches(wanted->acquisition.contrast) &&
             (!same_inversions || inversion(frame) == inversion(wanted)) &&
             frame->acquisition.temporal_position == wanted->acquisition.temporal_position;
    });
    if (found == frames.end()) {
      throw FileError(wanted->name(), "its volume is incomplete: no image of the same time point, ",
                      "echo and weighting lies at the position of ", (*place)->name());
    }
    std::rotate(place++, found, found + 1);
  }
}

}  // namespace

std::vector<Volume> volumes_in_time(std::vector<Slice> slices) {
  for (Slice& slice : slices) {
    sort_in_time(slice.frames);
  }
  expect_equal_counts(slices);
  std::vector<Volume> volumes(slices[0].frames.size());
  for (Index k = 0; k < std::ssize(slices); ++k) {
    if (k > 0 && volumes.size() > 1) {
      follow_order(slices[0].frames, slices[k].frames);
    }
    for (std::size_t i = 0; i < volumes.size(); ++i) {
      volumes[i].push_back({slices[k].frames[i], k});
    }
  }
  return volumes;
}

std::vector<Volume> volumes_by_layer(const std::vector<Slice>& slices) {
  // The segment, the optical path's length, and the path. The length sorts path "2" before "10".
  using Layer = std::tuple<int, std::size_t, std::string>;
  const Frame& first = *slices[0].frames[0];
  const std::vector<int>& segments = first.instance->segments;
  std::map<Layer, Volume> layers;
  double count = 0;
  for (Index k = 0; k < std::ssize(slices); ++k) {
    std::map<std::pair<Layer, std::array<Index, 2>>, const Frame*> taken;
    for (const Frame* frame : slices[k].frames) {
      const std::string& path = frame->place.optical_path;
      const Layer layer{frame->place.segment, path.size(), path};
      const auto [other, is_new] = taken.emplace(std::pair(layer, frame->place.corner), frame);
      if (!is_new) {
        refuse_twins(*frame, *other->second);
      }
      layers[layer].push_back({frame, k});
      ++count;
    }
  }
  if (const double whole = first.place.whole_tiling; whole > 0 && std::fmod(count, whole) != 0) {
    throw FileError(first.instance->path, "the image is incomplete: it has ", count, " of its ",
                    whole, " tiles");
  }
  // A segment with no frames still gets a volume, so that later segments keep their index.
  if (const std::string& path = first.place.optical_path; first.place.segment != 0) {
    for (const int segment : segments) {
      layers.try_emplace({segment, path.size(), path});
    }
  }
  std::vector<Volume> volumes;
  volumes.reserve(layers.size());
  for (auto& [layer, volume] : layers) {
    volumes.push_back(std::move(volume));
  }
  return volumes;
}

}  // namespace texwarp::io::dicom
