#include "cpu/grid/votes.hpp"

#include <array>
#include <cstring>

#define HWY_TARGET_INCLUDE "cpu/grid/votes.cpp"
#include "cpu/each_target.hpp"
// This must follow each_target.hpp, which selects the instruction set.
#include "cpu/positions/coordinates-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

/// The `label` vote for a run, one output per lane. Each of the 8 corners of an output's cell votes
/// for its id with its linear weight.
class Ballot {
 public:
  Ballot(const DiscreteTask& task, const OutputRun& run) : task_(task), run_(run) {}

  /// Finds each output's cell. Returns those whose cell is not within the image. On the axes where
  /// that is so, they get cell 0.
  RunMask place(const Positions& positions) {
    const CoordinateTag d;
    const hn::Rebind<float, CoordinateTag> narrow;
    RunMask astray = 0;
    for (int a = 0; a < max_rank; ++a) {
      const Index last = task_.domain.axis[a].size - 1;
      // An axis of one sample has no cell, so it accepts only positions on that sample.
      const Interval cells{0, last > 0 ? static_cast<double>(last) : 1e-300};
      step_[a] = last > 0 ? task_.image.stride[a] : 0;
      for (int i = 0; i < run_.padded(); i += hn::Lanes(d)) {
        const Coordinates given = hn::Load(d, positions.axis[a] + i);
        const Coordinates x = hn::IfThenElseZero(is_within(given, cells), given);
        astray |= bits_of(hn::Not(is_within(given, cells))) << i;
        add_to_offsets(a, hn::Floor(x), static_cast<double>(step_[a]), offset_ + i);
        hn::Store(hn::DemoteTo(narrow, hn::Sub(x, hn::Floor(x))), narrow, fraction_[a] + i);
      }
    }
    return astray;
  }

  /// Writes the `open` outputs whose vote is clear, and returns the rest. `Bits` has an id's size.
  template <class Bits>
  RunMask settle(RunMask open, Index ahead) {
    const auto* image = static_cast<const std::byte*>(task_.image.data);
    RunMask doubtful = read<Bits>(image, ahead);
    doubtful |= count();
    const Array& output = task_.writer.array;
    auto* const first = static_cast<Bits*>(output.data) + output.offset(run_.first);
    const Index stride = output.stride[0];
    for_each_in(open & ~doubtful, [&](int i) {
      if constexpr (sizeof(Bits) <= sizeof(Id)) {
        const auto id = static_cast<Bits>(winner_[i]);
        std::memcpy(first + i * stride, &id, sizeof id);
      } else {
        const int corner = winner_[i] == id_[0][i] ? 0 : corner_of(i);
        std::memcpy(first + i * stride, image + (offset_[i] + offset_of(corner)) * sizeof(Bits),
                    sizeof(Bits));
      }
    });
    return open & doubtful;
  }

 private:
  static constexpr int corners = 8;
  using Id = std::uint32_t;
  using Floats = hn::CappedTag<float, 16>;
  using Ids = hn::RebindToUnsigned<Floats>;

  [[nodiscard]] Index offset_of(int corner) const {
    return (corner & 1) * step_[0] + (corner >> 1 & 1) * step_[1] + (corner >> 2) * step_[2];
  }

  [[nodiscard]] int corner_of(int i) const {
    int corner = 0;
    while (id_[corner][i] != winner_[i]) {
      ++corner;
    }
    return corner;
  }

  /// Reads the corners' ids as 32 bits each. Returns the cells in which that may confuse two ids.
  template <class Bits>
  RunMask read(const std::byte* image, Index ahead) {
    constexpr auto bytes = static_cast<Index>(sizeof(Bits));
    std::array<Index, corners> apart{};
    for (int corner = 0; corner < corners; ++corner) {
      apart[corner] = offset_of(corner) * bytes;
    }
    RunMask confused = 0;
    for (int i = 0, padded = run_.padded(); i < padded; ++i) {
      const std::byte* cell = image + offset_[i] * bytes;
      __builtin_prefetch(cell + ahead * bytes, 0, 2);
      Bits ids[corners];
      std::uint64_t differences = 0;
      for (int corner = 0; corner < corners; ++corner) {
        std::memcpy(&ids[corner], cell + apart[corner], bytes);
        differences |= ids[corner] ^ ids[0];
        // XORs the halves of a 64-bit id. Small ids differ only in the low half as integers, and
        // only in the high half as doubles.
        id_[corner][i] = static_cast<Id>(ids[corner] ^ std::uint64_t{ids[corner]} >> 32U);
      }
      confused |= RunMask{differences >> 32U != 0 && static_cast<Id>(differences) != 0} << i;
    }
    return confused;
  }

  /// Finds the winners. Returns the outputs that are too near a tie for a float to tell.
  HWY_NOINLINE RunMask count() {
    constexpr float clearly = 1e-5F;
    const Floats d;
    const Ids di;
    const auto one = hn::Set(d, 1);
    // Float ids with different bits can be equal, so the winner needs over half the weight.
    const bool outright =
        !with_element(task_.image.type, []<class Traits>(Traits) { return Traits::is_integer; });
    RunMask doubtful = 0;
    for (int i = 0; i < run_.padded(); i += hn::Lanes(d)) {
      const auto id = [&](int corner) HWY_ATTR { return hn::Load(di, id_[corner] + i); };
      auto leader = id(0);
      auto differences = hn::Zero(di);
      for (int corner = 1; corner < corners; ++corner) {
        differences = hn::Or(differences, hn::Xor(id(corner), leader));
      }
      auto is_clear = hn::RebindMask(d, hn::Eq(differences, hn::Zero(di)));
      if (task_.nearest_axes == 0 && !hn::AllTrue(d, is_clear)) {
        hn::Vec<Floats> weight[corners];
        for (int corner = 0; corner < corners; ++corner) {
          const auto on = [&](int a) HWY_ATTR {
            const auto t = hn::Load(d, fraction_[a] + i);
            return (corner >> a & 1) != 0 ? t : hn::Sub(one, t);
          };
          weight[corner] = hn::Mul(hn::Mul(on(0), on(1)), on(2));
        }
        auto best = hn::Zero(d);
        auto second = hn::Zero(d);
        // An id's first corner collects the id's whole weight. Its later corners collect less.
#pragma GCC unroll 8
        for (int corner = 0; corner < corners; ++corner) {
          auto share = weight[corner];
          for (int later = corner + 1; later < corners; ++later) {
            const auto same = hn::RebindMask(d, hn::Eq(id(later), id(corner)));
            share = hn::Add(share, hn::IfThenElseZero(same, weight[later]));
          }
          if (corner > 0) {
            share = hn::IfThenZeroElse(hn::RebindMask(d, hn::Eq(id(corner), leader)), share);
          }
          second = hn::Max(second, hn::Min(share, best));
          leader = hn::IfThenElse(hn::RebindMask(di, hn::Gt(share, best)), id(corner), leader);
          best = hn::Max(best, share);
        }
        is_clear =
            hn::Gt(hn::Sub(best, outright ? hn::Sub(one, best) : second), hn::Set(d, clearly));
      }
      hn::Store(leader, di, winner_ + i);
      std::uint8_t bits[8] = {};
      hn::StoreMaskBits(d, hn::Not(is_clear), bits);
      doubtful |= (bits[0] | RunMask{bits[1]} << 8U) << i;
    }
    return doubtful;
  }

  const DiscreteTask& task_;
  const OutputRun run_;
  Triple<Index> step_{};
  HWY_ALIGN_MAX std::int64_t offset_[run_length];
  HWY_ALIGN_MAX float fraction_[max_rank][run_length];
  HWY_ALIGN_MAX Id id_[corners][run_length];
  HWY_ALIGN_MAX Id winner_[run_length];
};

RunMask vote_run(const DiscreteTask& task, Index ahead, const OutputRun& run,
                 Positions& positions) {
  constexpr std::array by_size{&Ballot::settle<std::uint8_t>, &Ballot::settle<std::uint16_t>,
                               &Ballot::settle<std::uint32_t>, &Ballot::settle<std::uint64_t>};
  find_positions(task.mapping, run, positions);
  const RunMask open = run.all() & ~fold_in(task, run, positions);
  if (open == 0) {
    return 0;
  }
  Ballot ballot(task, run);
  const RunMask astray = open & ballot.place(positions);
  const auto settle = by_size[std::countr_zero(size_of(task.image.type))];
  const RunMask left = astray | (ballot.*settle)(open & ~astray, ahead);
  if (left != 0) {
    // Restores the unfolded positions, because a tie may depend on a side that folding has swapped.
    find_positions(task.mapping, run, positions);
  }
  return left;
}

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texwarp::detail::cpu {

HWY_EXPORT(vote_run);

RunMask vote(const DiscreteTask& task, Index ahead, const OutputRun& run, Positions& positions) {
  return HWY_DYNAMIC_DISPATCH(vote_run)(task, ahead, run, positions);
}

}  // namespace texwarp::detail::cpu
#endif
