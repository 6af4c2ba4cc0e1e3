#include "io/dicom/series/values.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace texwarp::io::dicom {
namespace {

// In Hounsfield units: the lowest value that scanners give, just below air. 0 would be water.
constexpr double ct_fill = -1024;

/// The first frame, and each frame that does not share its predecessor's `ValueMap`.
std::vector<const Frame*> with_own_map(const std::vector<Frame>& frames) {
  std::vector<const Frame*> some;
  for (const Frame& frame : frames) {
    if (some.empty() || some.back()->values != frame.values) {
      some.push_back(&frame);
    }
  }
  return some;
}

Range possible_values(const std::vector<Frame>& frames) {
  Range range;
  for (const Frame* frame : with_own_map(frames)) {
    range = frame->values->bounds(frame->instance->layout, range);
  }
  return range;
}

/// The range of the finite real values in the pixels, without the padding.
Range actual_values(const std::vector<Frame>& frames, FrameStore& store) {
  Range range;
  std::vector<double> row;
  const Frame* previous = nullptr;
  for (const Frame& frame : frames) {
    if (const Frame* last = std::exchange(previous, &frame);
        last != nullptr && last->instance == frame.instance && last->number == frame.number) {
      continue;
    }
    const Samples& samples = store.keep(frame);
    row.resize(samples.layout.columns);
    for (Index y = 0; y < samples.layout.rows; ++y) {
      samples.read_row(y, row);
      frame.values->make_real(row, NAN);
      for (const double value : row) {
        if (!range.holds(value) && std::isfinite(value)) {
          range.include(value);
        }
      }
    }
  }
  return range;
}

template <class T>
bool fits(const Range& range) {
  return range.low >= std::numeric_limits<T>::min() && range.high <= std::numeric_limits<T>::max();
}

ElementType grey_type(const std::vector<Frame>& frames, FrameStore& store, double fill) {
  int bits = 0;
  bool is_floating = false;
  bool is_whole = fill == std::floor(fill);
  for (const Frame* frame : with_own_map(frames)) {
    bits = std::max(bits, frame->instance->layout.bits_allocated);
    is_floating = is_floating || frame->instance->layout.number == Number::floating;
    is_whole = is_whole && frame->values->is_whole();
  }
  if (is_floating || !is_whole) {
    return bits == 64 ? ElementType::float64 : ElementType::float32;
  }
  Range range = possible_values(frames);
  range.include(fill);
  if (bits <= 8 && fits<std::uint8_t>(range)) {
    return ElementType::uint8;
  }
  if (!fits<std::int16_t>(range)) {
    range = actual_values(frames, store);
    range.include(fill);
  }
  if (fits<std::int16_t>(range)) {
    return ElementType::int16;
  }
  if (fits<std::uint16_t>(range)) {
    return ElementType::uint16;
  }
  const double whole_in_float = std::ldexp(1, std::numeric_limits<float>::digits);
  return std::max(-range.low, range.high) <= whole_in_float ? ElementType::float32
                                                            : ElementType::float64;
}

/// The range that covers all frames' display windows, or else the range of possible values.
std::optional<GreyRange> greys_of(const std::vector<Frame>& frames, FrameStore& store) {
  Range range;
  bool is_inverted = frames[0].values->is_inverted;
  for (const Frame* frame : with_own_map(frames)) {
    if (const std::optional<GreyRange>& window = frame->values->window) {
      range.include(window->black);
      range.include(window->white);
      is_inverted = frame->values->is_inverted != window->is_inverted();
    }
  }
  if (range.is_empty()) {
    // Floats and 32-bit doses use only part of their type's range, so measure their values.
    range = frames[0].instance->layout.bits_stored > 16 ? actual_values(frames, store)
                                                        : possible_values(frames);
  }
  if (!(range.low < range.high)) {
    return std::nullopt;
  }
  return is_inverted ? GreyRange{range.high, range.low} : GreyRange{range.low, range.high};
}

ElementType unsigned_type(double highest) {
  return highest <= UINT8_MAX    ? ElementType::uint8
         : highest <= UINT16_MAX ? ElementType::uint16
                                 : ElementType::uint32;
}

}  // namespace

double describe_values(const std::vector<Frame>& frames, FrameStore& store,
                       std::optional<double> padding, ImageHeader& header) {
  const Instance& first = *frames[0].instance;
  if (first.segmentation == Segmentation::binary) {
    const auto segment = [](const Frame& frame) { return frame.place.segment; };
    header.content = Content::labels;
    header.type = unsigned_type(segment(std::ranges::max(frames, {}, segment)));
    return 0;
  }
  if (first.segmentation == Segmentation::label_map || first.layout.colours != Colours::grey) {
    for (const Frame* frame : with_own_map(frames)) {
      if (frame->instance->palette != first.palette) {
        throw FileError(frame->name(), "has another palette than ", frames[0].name());
      }
    }
    header.channels = first.layout.channels();
    header.content = header.channels > 1 ? Content::colour : Content::labels;
    header.palette = first.palette;
    header.type = unsigned_type(possible_values(frames).high);
    // Without a grey range, colours with fewer bits than their type, such as 12, would look dark.
    if (const int bits = first.layout.bits_stored; header.channels > 1 && bits % 8 != 0) {
      header.greys = GreyRange{0, first.layout.highest()};
    }
    return 0;
  }

  header.greys = greys_of(frames, store);
  if (first.series.modality == "CT" && !frames[0].values->is_derived_quantity) {
    header.default_fill = ct_fill;
  } else if (frames[0].values->is_inverted && first.layout.bits_stored <= 16) {
    header.default_fill = possible_values(frames).high;
  }
  const double fill = padding.value_or(header.default_fill);
  header.type = grey_type(frames, store, fill);
  return first.segmentation == Segmentation::none ? fill : 0;
}

}  // namespace texwarp::io::dicom
