#include "io/dicom/series/values.hpp"

#include <algorithm>

namespace texwarp::io::dicom {
namespace {

template <class T>
void paint_frame(const Frame& frame, const Samples& samples, const ImageHeader& header, double fill,
                 T* slice) {
  const Size& size = header.geometry().size;
  const Index channels = header.channels;
  const auto [left, top] = frame.place.corner;
  // Crop the frame to the slice: an edge tile reaches past it, and a mosaic holds other slices too.
  const Index skipped = std::max<Index>(-left, 0) * channels;
  const Index count = std::min(samples.layout.columns, size[0] - left) * channels - skipped;
  const bool is_mask = frame.instance->segmentation == Segmentation::binary;
  const auto label = static_cast<T>(header.time ? 1 : std::max(frame.place.segment, 1));

  std::vector<double> row(samples.layout.columns * channels);
  for (Index y = std::max<Index>(-top, 0);
       count > 0 && y < std::min(samples.layout.rows, size[1] - top); ++y) {
    if (is_mask && samples.row_is_blank(y)) {
      continue;
    }
    samples.read_row(y, row);
    frame.values->make_real(row, fill);
    const double* from = row.data() + skipped;
    T* to = slice + ((top + y) * size[0] + left) * channels + skipped;
    if (is_mask) {
      std::transform(from, from + count, to, to,
                     [=](double in, T old) { return in != 0 ? label : old; });
    } else {
      // Saturate, because a codec's precision may exceed the bits that the type was chosen for.
      std::transform(from, from + count, to,
                     [](double value) { return detail::convert<T>(value); });
    }
  }
}

/// Whether any pixel is non-zero in two of these frames, which all have the same position.
bool overlap(const std::vector<const Frame*>& frames, FrameStore& store) {
  const Layout& layout = frames[0]->instance->layout;
  std::vector<bool> taken(layout.columns * layout.rows);
  std::vector<double> row(layout.columns);
  for (const Frame* frame : frames) {
    const Samples& samples = store.take(*frame);
    if (samples.layout.columns != layout.columns || samples.layout.rows != layout.rows) {
      return true;
    }
    for (Index y = 0; y < layout.rows; ++y) {
      if (samples.row_is_blank(y)) {
        continue;
      }
      samples.read_row(y, row);
      for (Index x = 0; x < layout.columns; ++x) {
        if (row[x] != 0) {
          if (taken[y * layout.columns + x]) {
            return true;
          }
          taken[y * layout.columns + x] = true;
        }
      }
    }
  }
  return false;
}

}  // namespace

std::optional<Volume> merge_segments(const std::vector<Volume>& segments, FrameStore& store) {
  Volume merged;
  std::map<std::pair<Index, std::array<Index, 2>>, std::vector<const Frame*>> by_place;
  for (const Volume& segment : segments) {
    for (const Part& part : segment) {
      merged.push_back(part);
      by_place[{part.slice, part.frame->place.corner}].push_back(part.frame);
    }
  }
  for (const auto& [place, frames] : by_place) {
    if (frames.size() > 1 && overlap(frames, store)) {
      return std::nullopt;
    }
  }
  return merged;
}

void paint(const Volume& volume, const ImageHeader& header, double fill, FrameStore& store,
           std::byte* to) {
  const Size& size = header.geometry().size;
  const Index slice_length = size[0] * size[1] * header.channels;
  const Frame* first = volume.empty() ? nullptr : volume[0].frame;
  visit_type(header.type, [&]<class T>(T) {
    T* values = reinterpret_cast<T*>(to);
    if (first == nullptr || first->instance->segmentation != Segmentation::none) {
      std::fill_n(values, slice_length * size[2], T{});
    } else if (first->place.anchor == Anchor::slide) {
      std::fill_n(
          values, slice_length * size[2],
          detail::convert<T>(header.channels > 1 ? first->instance->layout.highest() : fill));
    }
    for (const auto& [frame, slice] : volume) {
      paint_frame(*frame, store.take(*frame), header, fill, values + slice * slice_length);
    }
  });
}

}  // namespace texwarp::io::dicom
