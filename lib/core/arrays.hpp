// Checking views, and reasoning about the memory of arrays.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <texwarp/image_view.hpp>
#include <texwarp/math/array.hpp>
#include <vector>

namespace texwarp::detail {

/// Validates a view of a single item, and converts it to an `Array`. `what` names it in errors.
Array input_array(const ImageView& view, std::string_view what);
Array output_array(const ImageView& view, std::string_view what);

/// Validates a view that may be a batch, and returns its first item.
Array first_input(const ImageView& view, std::string_view what);
Array first_output(const ImageView& view, std::string_view what);

/// The same layout, `offset` elements further on.
Array moved_by(Array array, Index offset);

/// A planar layout, x fastest, with a null data pointer. Throws if the element count overflows.
Array planar_array(ElementType type, const Triple<Index>& size, Index channels);

/// A layout with the shape and the axis order of `array`, but no gaps and a null data pointer.
Array packed_like(const Array& array);

/// The array's elements as strided runs, in the order that they have in `packed_like(array)`.
Runs runs_of(const Array& array);

/// The size of the elements in bytes, not counting gaps between them.
std::size_t bytes_of(const Array& array);

/// The address of the element at `offset`.
std::byte* address_of(const Array& array, Index offset);

/// Whether the arrays agree in type, size and strides. Their addresses may differ.
bool same_layout(const Array& a, const Array& b);
/// Whether the arrays have the same layout and the same address.
bool same_array(const Array& a, const Array& b);

/// Addresses [begin, end).
struct Span {
  std::uintptr_t begin;
  std::uintptr_t end;

  [[nodiscard]] bool meets(const Span& other) const {
    return begin < other.end && other.begin < end;
  }
};

/// From the array's lowest address to its highest.
Span span_of(const Array& array);

/// Whether the arrays may share an element. It is false for interleaved arrays with equal strides
/// that occupy different slots, such as two columns of one table.
bool overlap(const Array& a, const Array& b);

/// Tests an array for overlap with many others, without comparing it with each of them.
class ArraySet {
 public:
  explicit ArraySet(const std::vector<Array>& arrays);

  /// Whether `array` overlaps one of the first `count` arrays given to the constructor.
  [[nodiscard]] bool overlaps(const Array& array, std::size_t count = SIZE_MAX) const;

 private:
  struct Member {
    Array array;
    std::size_t number;
    /// From this array's first address to the highest address of it or of any earlier member.
    Span reach;
  };
  std::vector<Member> sorted_;
};

/// Copies the elements [begin, end) of `packed_like(array)` between `array` and `packed`, which
/// points at element `begin`.
void pack(const Array& array, Index begin, Index end, std::byte* packed);
void unpack(const std::byte* packed, Index begin, Index end, const Array& array);

}  // namespace texwarp::detail
