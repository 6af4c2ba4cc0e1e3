// Checking views, and reasoning about the memory of arrays.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <texwarp/image_view.hpp>
#include <texwarp/math/array.hpp>
#include <vector>

namespace texwarp::detail {

/// `what` names the view in errors.
Array input_array(const ImageView& view, std::string_view what);
Array output_array(const ImageView& view, std::string_view what);

/// The first item of a view that may be a batch, checked as a whole.
Array first_input(const ImageView& view, std::string_view what);
Array first_output(const ImageView& view, std::string_view what);

/// The same layout, `offset` elements further on.
Array moved_by(Array array, Index offset);

/// Planar, x fastest, with no data yet. Throws if it is too large to count.
Array planar_array(ElementType type, const Triple<Index>& size, Index channels);

/// Of the same shape, with no gaps and no data yet, and with the axes in the same order in memory.
Array packed_like(const Array& array);

/// In the order of `packed_like`.
Runs runs_of(const Array& array);

/// Of the elements, without gaps.
std::size_t bytes_of(const Array& array);

/// The address of the element at `offset`.
std::byte* address_of(const Array& array, Index offset);

/// All but the address.
bool same_layout(const Array& a, const Array& b);
/// The same elements of the same memory.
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

/// Whether the arrays may share an element. Interleaved arrays with equal strides that take turns
/// in the same memory do not.
bool overlap(const Array& a, const Array& b);

/// Finds which of many arrays another one overlaps, without a look at all of them.
class ArraySet {
 public:
  explicit ArraySet(const std::vector<Array>& arrays);

  /// Whether one of the first `count` overlaps `array`.
  [[nodiscard]] bool overlaps(const Array& array, std::size_t count = SIZE_MAX) const;

 private:
  struct Member {
    Array array;
    std::size_t number;
    /// From its own first address to the last of it and of all that begin earlier.
    Span reach;
  };
  std::vector<Member> sorted_;
};

/// Copies the elements [begin, end) of `packed_like(array)` between `array` and `packed`, which
/// points at element `begin`.
void pack(const Array& array, Index begin, Index end, std::byte* packed);
void unpack(const std::byte* packed, Index begin, Index end, const Array& array);

}  // namespace texwarp::detail
