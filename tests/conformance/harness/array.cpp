#include "conformance/harness/array.hpp"

#include <algorithm>
#include <cstdlib>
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

template <class Visit>
void for_each_element(const ImageView& view, Visit visit) {
  reference::for_each_cell(view.size(), [&](const Cell& cell) {
    for (Index channel = 0; channel < view.channels; ++channel) {
      visit(cell, channel);
    }
  });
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

Array Array::batch_like(Index count, ItemOrder order, Guards guards) const {
  ImageView items = view;
  const Index spread = order == ItemOrder::innermost ? count : 1;
  Index first = 0;
  Index extent = 1;
  for (int axis = 0; axis <= channel_axis; ++axis) {
    Index& stride = axis == channel_axis ? items.channel_stride : items.strides[axis];
    const Index reach = stride * ((axis == channel_axis ? view.channels : size()[axis]) - 1);
    first -= spread * std::min<Index>(reach, 0);
    extent += std::abs(reach);
    stride *= spread;
  }
  extent += order == ItemOrder::padded ? 3 : 0;
  first += order == ItemOrder::backward ? extent * (count - 1) : 0;
  Array batch(extent * count, view.type, 1, Layout::interleaved, guards);
  items.data = reference::address_of(batch.view, {first, 0, 0}, 0);
  batch.view = items.batch(count, order == ItemOrder::innermost  ? 1
                                  : order == ItemOrder::backward ? -extent
                                                                 : extent);
  return batch;
}

Array Array::item(Index number) const {
  Array one = *this;
  one.view = view.batch(1, 0);
  one.view.data = static_cast<unsigned char*>(view.data) +
                  number * view.item_stride * reference::bytes_of(view.type);
  return one;
}

void Array::copy_from(const Array& other) const {
  for_each_element(view, [&](const Cell& cell, Index channel) {
    std::memcpy(reference::address_of(view, cell, channel),
                reference::address_of(other.view, cell, channel), reference::bytes_of(view.type));
  });
}

bool Array::has_the_bits_of(const Array& other) const {
  bool same = true;
  for_each_element(view, [&](const Cell& cell, Index channel) {
    same = same && std::memcmp(reference::address_of(view, cell, channel),
                               reference::address_of(other.view, cell, channel),
                               reference::bytes_of(view.type)) == 0;
  });
  return same;
}

void Array::generate(const std::function<Exact(const Vector&, Index)>& value_at) const {
  for_each_element(view, [&](const Cell& cell, Index channel) {
    set(cell, value_at(reference::centre_of(cell), channel), channel);
  });
}

std::vector<Exact> Array::elements() const {
  std::vector<Exact> values;
  for_each_element(view,
                   [&](const Cell& cell, Index channel) { values.push_back(at(cell, channel)); });
  return values;
}

Index Array::damaged_guards() const {
  const Array copy = clone();
  const Index element = reference::bytes_of(view.type);
  for (Index number = 0; number < view.items; ++number) {
    const ImageView one = copy.item(number).view;
    for_each_element(one, [&](const Cell& cell, Index channel) {
      std::memset(reference::address_of(one, cell, channel), poison, element);
    });
  }
  return std::ssize(*copy.bytes_) - std::ranges::count(*copy.bytes_, poison);
}

Exact poison_of(ElementType type) { return Array(1, type).at({}); }

}  // namespace texwarp::test
