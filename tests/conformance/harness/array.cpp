#include "conformance/harness/array.hpp"

#include <algorithm>
#include <cstring>

namespace texwarp::test {
namespace {

constexpr unsigned char poison = 0x7b;
/// A multiple of any alignment that a vector load may want.
constexpr Index guard_bytes = 256;
constexpr int channel_axis = max_rank;

/// Fastest first.
std::array<int, max_rank + 1> axis_order(Layout layout) {
  if (layout == Layout::planar || layout == Layout::flipped) {
    return {0, 1, 2, channel_axis};
  }
  return layout == Layout::transposed ? std::array{2, 1, channel_axis, 0}
                                      : std::array{channel_axis, 0, 1, 2};
}

}  // namespace

Array::Array(const Size& size, ElementType type, Index channels, Layout layout, Guards guards) {
  view.type = type;
  view.geometry.size = size;
  view.channels = channels;
  Index step = layout == Layout::spread ? 2 : 1;
  Index first = 0;
  for (const int axis : axis_order(layout)) {
    const Index length = axis == channel_axis ? channels : std::max<Index>(size[axis], 1);
    const bool backward = layout == Layout::reversed || (layout == Layout::flipped && axis == 1);
    const Index margin = layout == Layout::cropped && axis < size.rank() ? 1 : 0;
    (axis == channel_axis ? view.channel_stride : view.strides[axis]) = backward ? -step : step;
    first += step * (backward ? length - 1 : margin);
    step *= length + 2 * margin;
  }
  const Index guard = guards == Guards::around ? guard_bytes : 0;
  const Index element = reference::bytes_of(type);
  bytes_ = std::make_shared<std::vector<unsigned char>>(step * element + 2 * guard, poison);
  view.data = bytes_->data() + guard + first * element;
}

Array Array::clone() const {
  Array copy = *this;
  copy.bytes_ = std::make_shared<std::vector<unsigned char>>(*bytes_);
  copy.view.data = copy.bytes_->data() + (static_cast<unsigned char*>(view.data) - bytes_->data());
  return copy;
}

void Array::generate(const std::function<Exact(const Vector&, Index)>& value_at) const {
  reference::for_each_cell(size(), [&](const Cell& cell) {
    for (Index channel = 0; channel < view.channels; ++channel) {
      set(cell, value_at(reference::centre_of(cell), channel), channel);
    }
  });
}

std::vector<Exact> Array::elements() const {
  std::vector<Exact> values;
  reference::for_each_cell(size(), [&](const Cell& cell) {
    for (Index channel = 0; channel < view.channels; ++channel) {
      values.push_back(at(cell, channel));
    }
  });
  return values;
}

Index Array::damaged_guards() const {
  const Array copy = clone();
  const Index element = reference::bytes_of(view.type);
  reference::for_each_cell(size(), [&](const Cell& cell) {
    for (Index channel = 0; channel < view.channels; ++channel) {
      std::memset(reference::address_of(copy.view, cell, channel), poison, element);
    }
  });
  return std::ssize(*copy.bytes_) - std::ranges::count(*copy.bytes_, poison);
}

Exact poison_of(ElementType type) { return Array(1, type).at({}); }

}  // namespace texwarp::test
