// The vote of `label` for one channel, in the cells that lie wholly within the image.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <texwarp/math/discrete_sampler.hpp>
#include <tuple>

namespace texwarp::detail::cpu {

template <class E>
class InnerVote {
 public:
  explicit InnerVote(const DiscreteTask& task)
      : image_(static_cast<const E*>(task.image.data)),
        stride_(task.image.stride),
        votes_(task.nearest_axes == 0) {
    for (int a = 0; a < max_rank; ++a) {
      const Index last = task.domain.axis[a].size - 1;
      // An axis of one sample has no cell, and so takes only positions on that sample.
      end_[a] = last > 0 ? static_cast<double>(last) : 1e-300;
      for (int i = 0; i < corners; ++i) {
        offset_[i] += last > 0 && (i >> a & 1) != 0 ? stride_[a] : 0;
      }
    }
  }

  /// `p` has passed the outside rule. Null if the cell is another, or the vote is near a tie.
  [[nodiscard]] const E* winner(const Triple<double>& p) const {
    const auto within = [&](int a) { return p[a] >= 0 && p[a] < end_[a]; };
    if (!(within(0) && within(1) && within(2))) {
      return nullptr;
    }
    const Triple<Index> cell{
        {static_cast<Index>(p[0]), static_cast<Index>(p[1]), static_cast<Index>(p[2])}};
    const E* first = image_ + (cell[0] * stride_[0] + cell[1] * stride_[1] + cell[2] * stride_[2]);
    Bits id[corners];
    Bits differences = 0;
    for (int i = 0; i < corners; ++i) {
      id[i] = std::bit_cast<Bits>(first[offset_[i]]);
      differences |= id[i] ^ id[0];
    }
    // So it is nearly everywhere in a label map.
    if (differences == 0) {
      return first;
    }
    const Triple<double> whole = to_double(cell);
    const int corner =
        votes_ ? vote(id, {{p[0] - whole[0], p[1] - whole[1], p[2] - whole[2]}}) : -1;
    return corner >= 0 ? first + offset_[corner] : nullptr;
  }

 private:
  static constexpr int corners = 8;
  using Bits =
      std::tuple_element_t<std::countr_zero(sizeof(E)),
                           std::tuple<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>>;

  /// A corner with the id that wins clearly, or -1.
  static int vote(const Bits (&id)[corners], const Triple<double>& fraction) {
    constexpr double clearly = 8 * tie_tolerance;
    double weight[corners];
#pragma GCC unroll 8
    for (int i = 0; i < corners; ++i) {
      const auto on = [&](int a) { return (i >> a & 1) != 0 ? fraction[a] : 1 - fraction[a]; };
      weight[i] = on(0) * on(1) * on(2);
    }
    int leader = -1;
    double best = 0;
    double second = 0;
    double left = 1;
    // The nearest corner's id mostly wins at once.
    int i =
        (fraction[0] >= 0.5 ? 1 : 0) | (fraction[1] >= 0.5 ? 2 : 0) | (fraction[2] >= 0.5 ? 4 : 0);
    for (unsigned open = (1U << corners) - 1; open != 0 && best <= left + clearly;
         i = std::countr_zero(open)) {
      double share = 0;
#pragma GCC unroll 8
      for (int j = 0; j < corners; ++j) {
        const unsigned same = id[j] == id[i] ? 1 : 0;
        share += weight[j] * same;
        open &= ~(same << j);
      }
      left -= share;
      second = std::max(second, std::min(share, best));
      leader = share > best ? i : leader;
      best = std::max(best, share);
    }
    // Numbers with other bits can be equal, so one of those must win outright.
    const double rival = Element<E>::is_integer ? std::max(second, left) : 1 - best;
    return best - rival > clearly ? leader : -1;
  }

  const E* image_;
  Triple<Index> stride_;
  bool votes_;
  Triple<double> end_{};
  Index offset_[corners] = {};
};

}  // namespace texwarp::detail::cpu
