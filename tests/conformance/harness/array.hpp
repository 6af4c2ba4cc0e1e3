// Host memory for an image in any layout, with poison around and between its elements.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "reference/elements.hpp"

namespace texwarp::test {

using reference::Cell;
using reference::Exact;

enum class Layout {
  interleaved,  ///< Dense, channels fastest.
  planar,       ///< Dense, channels slowest.
  cropped,      ///< From (1, 1, 1) of a larger image, so neither aligned nor dense.
  spread,       ///< Every second element.
  reversed,     ///< Every stride negative.
  flipped,      ///< Planar, with only y backward.
  transposed,   ///< The last axis fastest.
};

inline constexpr std::array all_layouts{Layout::interleaved, Layout::planar,   Layout::cropped,
                                        Layout::spread,      Layout::reversed, Layout::flipped,
                                        Layout::transposed};

/// How the items of a batch lie in memory.
enum class ItemOrder {
  outermost,
  innermost,  ///< The items' elements alternate.
  backward,   ///< The last comes first.
  padded,     ///< With three elements after each, so that they differ in alignment.
};

inline constexpr std::array all_item_orders{ItemOrder::outermost, ItemOrder::innermost,
                                            ItemOrder::backward, ItemOrder::padded};

/// Inputs have none, so that a memory checker sees a read past their ends.
enum class Guards { none, around };

/// Copies share their memory. Every byte starts as poison, which reads as a large number.
class Array {
 public:
  Array() = default;
  Array(const Size& size, ElementType type, Index channels = 1, Layout layout = Layout::interleaved,
        Guards guards = Guards::none);

  [[nodiscard]] Array clone() const;
  /// New memory for `count` items that each have the layout of this array.
  [[nodiscard]] Array batch_like(Index count, ItemOrder order, Guards guards = Guards::none) const;
  /// Shares the batch's memory. The members that take a cell reach only the first item.
  [[nodiscard]] Array item(Index number) const;
  /// Bit for bit, from an array of the same size, type and channels.
  void copy_from(const Array& other) const;
  [[nodiscard]] bool has_the_bits_of(const Array& other) const;
  [[nodiscard]] std::span<unsigned char> bytes() const { return *bytes_; }
  [[nodiscard]] const Size& size() const { return view.size(); }

  [[nodiscard]] Exact at(const Cell& cell, Index channel = 0) const {
    return reference::read(view, cell, channel);
  }
  void set(const Cell& cell, Exact value, Index channel = 0) const {
    reference::write(view, cell, channel, value);
  }
  void generate(const std::function<Exact(const Vector& index, Index channel)>& value_at) const;
  /// In the order of an interleaved array, whatever the layout.
  [[nodiscard]] std::vector<Exact> elements() const;
  /// How many bytes that belong to no element are no longer poison.
  [[nodiscard]] Index damaged_guards() const;

  ImageView view;

 private:
  std::shared_ptr<std::vector<unsigned char>> bytes_;
};

/// What an element of `type` holds until something is written to it.
Exact poison_of(ElementType type);

}  // namespace texwarp::test
