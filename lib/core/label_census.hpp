// Guesses from an image's values whether it is a label map, or a scan or photograph, since few
// files say which they are. It counts how often neighbouring samples are equal, and which values
// border each other: labels form flat regions, and their ids are in no particular order.
#pragma once

#include <algorithm>
#include <map>
#include <numeric>
#include <texwarp/geometry.hpp>

namespace texwarp::detail {

/// Statistics of neighbouring samples, over the rows that have been examined so far.
class LabelCensus {
 public:
  /// Counts of pairs of neighbouring samples. Their flatness is the fraction that are equal.
  struct Pairs {
    double all = 0;
    double equal = 0;

    [[nodiscard]] double flatness() const { return all > 0 ? equal / all : 1; }
    [[nodiscard]] double changes() const { return all - equal; }
  };

  /// Examines rows of an image, or of a part of one, until `is_settled()`. `value(i)` returns
  /// sample number i.
  template <class Value>
  void add(const Size& size, const Value& value) {
    const Index rows = size[1] * size[2];
    const Index step = scattering_step(rows);
    for (int axis = 0; axis < max_rank; ++axis) {
      lengths_.at(axis) = std::max(lengths_.at(axis), size[axis]);
    }
    for (Index visit = 0, row = 0; visit < rows && !is_settled(); ++visit) {
      const std::array<Index, max_rank> strides{1, size[0], size[0] * size[1]};
      const std::array<Index, max_rank> pairs{size[0] - 1,
                                              row % size[1] + 1 < size[1] ? size[0] : 0,
                                              row / size[1] + 1 < size[2] ? size[0] : 0};
      for (int axis = 0; axis < max_rank; ++axis) {
        const Index end = row * size[0] + pairs[axis];
        const auto has_previous = [&](Index i) { return i / strides[axis] % size[axis] > 0; };
        for (Index i = row * size[0]; i < end;) {
          const Index first = i;
          const auto here = value(i);
          while (i < end && value(i) == here && value(i + strides[axis]) == here) {
            ++i;
          }
          if (i > first) {
            add_equal(static_cast<double>(here), axis, static_cast<double>(i - first));
          } else {
            add_change(static_cast<double>(has_previous(i) ? value(i - strides[axis]) : here),
                       static_cast<double>(here), static_cast<double>(value(i + strides[axis])),
                       axis);
            ++i;
          }
        }
      }
      row = (row + step) % rows;
    }
  }

  /// Whether to stop: either enough changes have been seen, or a few rows have already shown noise.
  [[nodiscard]] bool is_settled() const {
    const double changes = foreground_.changes();
    return changes > enough_changes ||
           (changes > enough_changes / 20 && of_value_.size() > 4 * few_ids &&
            foreground_.flatness() < 0.25);
  }

  [[nodiscard]] const std::map<double, Pairs>& values() const { return of_value_; }

  /// Whether the values look like labels: they form flat regions, and are in no particular order.
  [[nodiscard]] bool are_regions(const Vector& spacing) const {
    const std::size_t ids = of_value_.size();
    if (ids < 2 || is_texture(spacing)) {
      return false;
    }
    if (ids > 2 && are_islands()) {
      return true;
    }
    // A region that is k samples wide has a flatness of about 1 - 1 / k. The grey levels of a scan
    // are scattered, even where most of it is a flat background or a plateau.
    const bool may_be_thin = ids <= few_ids / 2;
    const auto compact = std::ranges::count_if(of_value_, [&](const auto& entry) {
      return entry.second.flatness() >= (may_be_thin ? 0.1 : 0.2);
    });
    if (foreground_.flatness() < (may_be_thin ? 0.1 : 0.35) ||
        2 * compact <= std::ssize(of_value_)) {
      return false;
    }
    // A smoothed edge is not a set of regions, though its intermediate values are flat along it.
    // They are one sample wide across it, so many changes continue a slope.
    if (!may_be_thin && slopes_ > 0.4 * foreground_.changes()) {
      return false;
    }
    // A narrow region borders a dozen others. A grey level of an enlarged scan borders far more.
    const bool is_enlarged = borders_.size() > 12 * ids && foreground_.flatness() < 0.72;
    return ids <= few_ids || (!is_enlarged && share_of_steps() < 0.6);
  }

 private:
  // With this few values, regions may be thin (vessels) and their ids in order (nested tissues).
  static constexpr std::size_t few_ids = 16;
  // Examining more changes than this does not alter the ratios that are tested.
  static constexpr double enough_changes = 1e5;

  /// A step between rows, modulo their number, that visits each row once. Any series of consecutive
  /// visits is spread over the whole image.
  static Index scattering_step(Index rows) {
    constexpr double golden_share = 0.618;
    auto step = static_cast<Index>(golden_share * static_cast<double>(rows)) + 1;
    while (std::gcd(step, rows) != 1) {
      ++step;
    }
    return step;
  }

  /// Records `count` pairs along `axis` in which both samples are `value`.
  void add_equal(double value, int axis, double count) {
    for (Pairs* pairs : {&of_axis_.at(axis), &of_value_[value], &foreground_}) {
      if (pairs != &foreground_ || value != 0) {
        pairs->all += count;
        pairs->equal += count;
      }
    }
  }

  /// Records a change from `a` to its neighbour `b`. `before` is the sample that precedes `a`.
  void add_change(double before, double a, double b, int axis) {
    slopes_ += before != a && (before < a) == (a < b) ? 1 : 0;
    ++of_axis_.at(axis).all;
    ++foreground_.all;
    // The pair counts half for each of its two values.
    of_value_[a].all += 0.5;
    of_value_[b].all += 0.5;
    ++borders_[std::minmax(a, b)];
  }

  /// Whether values change too often along some axis, as in stripes, a steep ramp or a halftone.
  /// The z axis is ignored if slices are thick, since those may differ as much even in a label map.
  [[nodiscard]] bool is_texture(const Vector& spacing) const {
    const double least = of_value_.size() == 2 ? 0.8 : 0.55;
    const auto is_busy = [&](int axis) {
      // A line through one region changes twice, however short it is.
      const double flatness = of_axis_.at(axis).flatness();
      return flatness < least && (1 - flatness) * static_cast<double>(lengths_.at(axis) - 1) > 2;
    };
    return is_busy(0) || is_busy(1) ||
           (is_busy(2) && spacing[2] < 2 * std::min(spacing[0], spacing[1]));
  }

  /// Whether each value borders only 0, as landmarks and numbered components of any size do.
  [[nodiscard]] bool are_islands() const {
    return std::ranges::all_of(borders_, [](const auto& border) {
      return border.first.first == 0 || border.first.second == 0;
    });
  }

  /// The fraction of changes that go to the next higher or lower value, as in a smooth image.
  [[nodiscard]] double share_of_steps() const {
    double steps = 0;
    for (const auto& [ends, count] : borders_) {
      steps += of_value_.upper_bound(ends.first)->first == ends.second ? count : 0;
    }
    return steps / foreground_.changes();
  }

  std::array<Index, max_rank> lengths_{};
  std::array<Pairs, max_rank> of_axis_;
  std::map<double, Pairs> of_value_;
  /// All pairs, except those in which both samples are 0.
  Pairs foreground_;
  std::map<std::pair<double, double>, double> borders_;
  /// The number of changes that go in the same direction as a change just before them.
  double slopes_ = 0;
};

}  // namespace texwarp::detail
