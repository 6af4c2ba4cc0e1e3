#include "core/arrays.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <iterator>
#include <tuple>
#include <utility>

#include "core/fail.hpp"
#include "platform/gpu_driver.hpp"

namespace texwarp::detail {
namespace {

/// The most elements that one axis may span in memory, so that sums of offsets cannot overflow.
constexpr double longest_reach = 0x1p56;

struct Dimension {
  Index size;
  Index stride;
  /// The axis number, or `max_rank` for the channel dimension.
  int axis;
};
using Dimensions = std::array<Dimension, max_rank + 1>;

Dimensions dimensions_of(const Array& array) {
  Dimensions all{};
  for (int a = 0; a < max_rank; ++a) {
    all[a] = {array.size[a], array.stride[a], a};
  }
  all[max_rank] = {array.channels, array.channel_stride, max_rank};
  return all;
}

/// The dimensions from the smallest stride to the largest. Those of length 1 come last.
Dimensions in_memory_order(const Array& array) {
  Dimensions order = dimensions_of(array);
  std::ranges::sort(order, {}, [](const Dimension& d) {
    return std::tuple(d.size <= 1, std::abs(d.stride), d.axis);
  });
  return order;
}

/// The addresses that the first `count` dimensions of `order` cover.
Span span_of(const Array& array, const Dimensions& order, std::size_t count) {
  const auto bytes = static_cast<Index>(size_of(array.type));
  const auto first = reinterpret_cast<std::uintptr_t>(array.data);
  Span span{first, first + bytes};
  for (std::size_t d = 0; d < count; ++d) {
    const Index reach = (order[d].size - 1) * order[d].stride * bytes;
    (reach < 0 ? span.begin : span.end) += reach;
  }
  return span;
}

/// Splits the elements [begin, end) into evenly strided runs, and calls
/// `copy(offset in array, stride, elements done, run length)` for each.
template <class Copy>
void for_each_run(const Array& array, Index begin, Index end, Copy copy) {
  const Runs runs = runs_of(array);
  for (Index i = begin; i < end;) {
    const Index length = std::min(end - i, runs.size[0] - i % runs.size[0]);
    copy(runs.offset_of(i), runs.stride[0], i - begin, length);
    i += length;
  }
}

void copy_run(ElementType type, const std::byte* from, Index from_stride, std::byte* to,
              Index to_stride, Index length) {
  with_element(type, [&](auto element) {
    constexpr Index bytes = sizeof(typename decltype(element)::Type);
    if (from_stride == 1 && to_stride == 1) {
      std::memcpy(to, from, length * bytes);
      return;
    }
    for (Index i = 0; i < length; ++i) {
      std::memcpy(to + i * to_stride * bytes, from + i * from_stride * bytes, bytes);
    }
  });
}

ImageView single(const ImageView& view, std::string_view what) {
  if (view.items != 1) {
    reject(what, " is a batch of ", view.items, " items, which this call does not take");
  }
  return view;
}

}  // namespace

Array input_array(const ImageView& view, std::string_view what) {
  return first_input(single(view, what), what);
}

Array output_array(const ImageView& view, std::string_view what) {
  return first_output(single(view, what), what);
}

Array first_input(const ImageView& view, std::string_view what) {
  if (view.items < 0) {
    reject(what, " has ", view.items, " items");
  }
  if (view.rank() == 0) {
    reject(what, " is a view with no size");
  }
  // The fields are public, so the constructor's checks are made again.
  if (view.channels < 1) {
    reject(what, " has ", view.channels, " channels; it must have at least 1");
  }
  const ImageView checked(view.data, view.type, view.size(), view.channels);
  Array array{view.data, view.type, {}, {}, view.channels, view.channel_stride};
  for (int a = 0; a < max_rank; ++a) {
    array.size[a] = checked.size()[a];
    array.stride[a] = array.size[a] > 1 ? view.strides[a] : 0;
  }
  array.channel_stride = array.channels > 1 ? array.channel_stride : 0;
  if (view.data == nullptr && array.elements() > 0 && view.items > 0) {
    reject(what, " has size ", view.size(), " but its data pointer is null");
  }
  if (reinterpret_cast<std::uintptr_t>(view.data) % size_of(view.type) != 0) {
    reject(what, " at address ", view.data, " is not aligned for ", name(view.type));
  }
  const auto check_reach = [&](Index stride, Index size) {
    if (size > 1 &&
        abs_of(static_cast<double>(stride)) * static_cast<double>(size) > longest_reach) {
      reject(what, " has a stride of ", stride, ", which overflows");
    }
  };
  for (int a = 0; a < max_rank; ++a) {
    check_reach(array.stride[a], array.size[a]);
  }
  check_reach(array.channel_stride, array.channels);
  check_reach(view.item_stride, view.items);
  if (array.elements() > 0 && view.items > 0) {
    array.residence = residence_of(array.data);
  }
  return array;
}

Array first_output(const ImageView& view, std::string_view what) {
  const Array array = first_input(view, what);
  if (!view.writable) {
    reject(what, " is a read-only view of const data");
  }
  std::array<Dimension, max_rank + 2> all{{{view.items, view.items > 1 ? view.item_stride : 0, 0}}};
  std::ranges::copy(in_memory_order(array), all.begin() + 1);
  std::ranges::sort(all, {}, [](const Dimension& d) { return std::abs(d.stride); });
  Index reach = 0;
  for (const Dimension& d : all) {
    if (array.elements() > 0 && view.items > 0 && d.size > 1 && std::abs(d.stride) <= reach) {
      reject(what, " has a stride of ", d.stride, ", which makes its elements overlap");
    }
    reach += (d.size - 1) * std::abs(d.stride);
  }
  return array;
}

Array moved_by(Array array, Index offset) {
  array.data = address_of(array, offset);
  return array;
}

Array planar_array(ElementType type, const Triple<Index>& size, Index channels) {
  const ImageView view =
      ImageView(static_cast<void*>(nullptr), type, {size[0], size[1], size[2]}, channels).planar();
  return {
      nullptr, type, size, {{1, view.strides[1], view.strides[2]}}, channels, view.channel_stride};
}

Array packed_like(const Array& array) {
  Array packed = array;
  packed.data = nullptr;
  packed.residence = {};
  Index stride = 1;
  for (const Dimension& d : in_memory_order(array)) {
    (d.axis < max_rank ? packed.stride[d.axis] : packed.channel_stride) = stride;
    stride *= d.size;
  }
  return packed;
}

Runs runs_of(const Array& array) {
  Dimensions order = in_memory_order(array);
  for (std::size_t d = 1; d < order.size() && order[d].stride == order[0].stride * order[0].size;
       ++d) {
    order[0].size *= std::exchange(order[d].size, 1);
  }
  Runs runs{};
  for (std::size_t d = 0; d < order.size(); ++d) {
    runs.size[d] = order[d].size;
    runs.stride[d] = order[d].stride;
  }
  return runs;
}

std::size_t bytes_of(const Array& array) { return array.elements() * size_of(array.type); }

std::byte* address_of(const Array& array, Index offset) {
  return static_cast<std::byte*>(array.data) + offset * static_cast<Index>(size_of(array.type));
}

bool same_array(const Array& a, const Array& b) { return a.data == b.data && same_layout(a, b); }

bool same_layout(const Array& a, const Array& b) {
  return a.type == b.type && a.channels == b.channels && a.channel_stride == b.channel_stride &&
         std::ranges::equal(a.size.at, b.size.at) && std::ranges::equal(a.stride.at, b.stride.at);
}

Span span_of(const Array& array) { return span_of(array, dimensions_of(array), max_rank + 1); }

bool overlap(const Array& a, const Array& b) {
  if (a.elements() == 0 || b.elements() == 0 || !span_of(a).meets(span_of(b))) {
    return false;
  }
  const Dimensions order_a = in_memory_order(a);
  const Dimensions order_b = in_memory_order(b);
  // The arrays may be different columns of one table. If both repeat a short span of addresses with
  // the same period, they overlap only if those spans do, modulo the period.
  const auto outermost = [](const Dimensions& order) {
    const auto used = std::ranges::count_if(order, [](const Dimension& d) { return d.size > 1; });
    return static_cast<std::size_t>(std::max<Index>(used, 1) - 1);
  };
  const std::size_t outer_a = outermost(order_a);
  const std::size_t outer_b = outermost(order_b);
  const std::uintptr_t period = std::abs(order_a[outer_a].stride) * size_of(a.type);
  if (period == 0 || period != std::abs(order_b[outer_b].stride) * size_of(b.type)) {
    return true;
  }
  const Span row_a = span_of(a, order_a, outer_a);
  const Span row_b = span_of(b, order_b, outer_b);
  const std::uintptr_t gap = (row_b.begin % period + period - row_a.begin % period) % period;
  return gap < row_a.end - row_a.begin || gap + (row_b.end - row_b.begin) > period;
}

ArraySet::ArraySet(const std::vector<Array>& arrays) {
  sorted_.reserve(arrays.size());
  for (const Array& array : arrays) {
    sorted_.push_back({array, sorted_.size(), span_of(array)});
  }
  std::ranges::sort(sorted_, {}, [](const Member& member) { return member.reach.begin; });
  for (std::size_t i = 1; i < sorted_.size(); ++i) {
    sorted_[i].reach.end = std::max(sorted_[i].reach.end, sorted_[i - 1].reach.end);
  }
}

bool ArraySet::overlaps(const Array& array, std::size_t count) const {
  const Span span = span_of(array);
  const auto past = std::ranges::partition_point(
      sorted_, [&](const Member& member) { return member.reach.begin < span.end; });
  for (std::reverse_iterator each(past); each != sorted_.rend() && each->reach.meets(span);
       ++each) {
    if (each->number < count && overlap(each->array, array)) {
      return true;
    }
  }
  return false;
}

void pack(const Array& array, Index begin, Index end, std::byte* packed) {
  for_each_run(array, begin, end, [&](Index offset, Index stride, Index done, Index length) {
    copy_run(array.type, address_of(array, offset), stride, packed + done * size_of(array.type), 1,
             length);
  });
}

void unpack(const std::byte* packed, Index begin, Index end, const Array& array) {
  for_each_run(array, begin, end, [&](Index offset, Index stride, Index done, Index length) {
    copy_run(array.type, packed + done * size_of(array.type), 1, address_of(array, offset), stride,
             length);
  });
}

}  // namespace texwarp::detail
