#include "cpu/separable/taps.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace texwarp::detail::cpu {

template <class T>
Taps<T>::Taps(const Spec& spec, const Pass& pass, const Interval& inside, int axis)
    : end(pass.outputs), slot(pass.taps * pass.outputs, no_slot), weight(slot.size()), pass_(pass) {
  while (end > 0 && !inside.holds(pass.position(end - 1))) {
    --end;
  }
  while (begin < end && !inside.holds(pass.position(begin))) {
    ++begin;
  }
  const AxisKernel<T> kernel = pass_kernel<T>(spec, pass.shape, axis);
  const bool is_short = pass.shape == Pass::Shape::kernel && pass.taps == spec.width &&
                        pass.taps <= 4 && kernel.degree < pass.taps;
  for (Index o = begin; o < end; ++o) {
    const bool is_placed =
        is_short && (spec.width == 2 ? place_within<2>(kernel, o) : place_within<4>(kernel, o));
    count = std::max(count, is_placed ? spec.width : place(kernel, spec.width, o));
  }
  for (Index o = std::max<Index>(begin, 1); count < pass.taps && o < end; ++o) {
    for (int k = 0; k < count; ++k) {
      slot[o * count + k] = slot[o * pass.taps + k];
      weight[o * count + k] = weight[o * pass.taps + k];
    }
  }
}

/// A shortcut for `place` in the usual case of a short kernel: all the output's taps are stored,
/// and none has weight 0. Returns false in any other case.
template <class T>
template <int Width>
bool Taps<T>::place_within(const AxisKernel<T>& kernel, Index o) {
  constexpr double margin = 1e-4;
  const double x = pass_.position(o);
  const double entry = x - static_cast<double>(lead_of(Width) + pass_.axis.first);
  if (!(x >= 0 && entry >= 0 && entry < static_cast<double>(pass_.axis.count - Width))) {
    return false;
  }
  const auto cell = static_cast<int>(x);
  const double fraction = x - cell;
  T weights[Width];
  kernel.template horner<Width - 1>(static_cast<T>(fraction), weights);
  if (fraction < margin || fraction > 1 - margin || std::ranges::count(weights, 0) > 0) {
    return false;
  }
  for (int k = 0; k < Width; ++k) {
    slot[o * Width + k] = cell - lead_of(Width) - static_cast<int>(pass_.axis.first) + k;
    weight[o * Width + k] = weights[k];
  }
  return true;
}

/// Writes the taps of output `o` that have a non-zero weight, and returns how many there are.
template <class T>
int Taps<T>::place(const AxisKernel<T>& kernel, int width, Index o) {
  const PassTaps<T> taps(pass_, kernel, width, o);
  const Index first = taps.first();
  int* entries = &slot[o * pass_.taps];
  T* weights = &weight[o * pass_.taps];
  int found = 0;
  double sum = 0;
  for (int k = 0; k < pass_.taps; ++k) {
    if (const T share = taps.weight(k); share != 0) {
      entries[found] = static_cast<int>(pass_.axis.stored_at(first + k));
      weights[found++] = share;
      sum += share;
    }
  }
  for (int k = 0; !taps.is_plain() && k < found; ++k) {
    weights[k] = static_cast<T>(weights[k] / sum);
  }
  return found;
}

template <class T>
Index Taps<T>::outputs_within(Index slots) const {
  const double steps = static_cast<double>(slots - count - 1) / (std::abs(pass_.scale) + 1e-9);
  return static_cast<Index>(std::clamp(steps, 0.0, static_cast<double>(end - begin))) + 1;
}

template <class T>
void Taps<T>::cut(Index outputs_a_piece, Index gap) {
  const double step = std::min(std::abs(pass_.scale), static_cast<double>(count + gap));
  const Index most_dense =
      static_cast<Index>(step * static_cast<double>(outputs_a_piece)) + pass_.taps + 2;
  std::vector<std::size_t> starts{0};
  for (Index o = begin; o < end; o += outputs_a_piece) {
    const Index outputs = std::min(outputs_a_piece, end - o);
    const Index slots =
        list_inputs(std::span(slot).subspan(o * count, outputs * count), most_dense, gap);
    pieces.push_back({o, o + outputs, slots, {}});
    starts.push_back(stretches_.size());
    most_slots = std::max(most_slots, slots);
    most_outputs = std::max(most_outputs, outputs);
  }
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    pieces[i].inputs = std::span(stretches_).subspan(starts[i], starts[i + 1] - starts[i]);
  }
}

/// Appends the stretches that cover `entries`, and replaces each entry by its slot number. Returns
/// the number of slots.
template <class T>
Index Taps<T>::list_inputs(std::span<int> entries, Index most_dense, Index gap) {
  // As unsigned, `no_slot` is never the lowest.
  auto low = static_cast<unsigned>(std::numeric_limits<int>::max());
  int high = 0;
  for (const int entry : entries) {
    low = std::min(low, static_cast<unsigned>(entry));
    high = std::max(high, entry);
  }
  if (const int first = std::min(static_cast<int>(low), high); high - first < most_dense) {
    stretches_.push_back({first, high - first + 1});
    for (int& entry : entries) {
      entry = entry == no_slot ? no_slot : entry - first;
    }
    return stretches_.back().count;
  }
  // The entries are far apart, because the piece skips rows or wraps around.
  std::vector<int> read(entries.begin(), entries.end());
  std::erase(read, no_slot);
  std::ranges::sort(read);
  std::vector<int> slot_of(read.size());
  Index slots = 0;
  for (std::size_t i = 0; i < read.size(); ++i) {
    if (i == 0 || read[i] - read[i - 1] > gap + 1) {
      stretches_.push_back({read[i], 0});
    }
    Stretch& last = stretches_.back();
    slots += read[i] - last.first + 1 - last.count;
    last.count = read[i] - last.first + 1;
    slot_of[i] = static_cast<int>(slots - 1);
  }
  for (int& entry : entries) {
    entry =
        entry == no_slot ? no_slot : slot_of[std::ranges::lower_bound(read, entry) - read.begin()];
  }
  return slots;
}

template class Taps<float>;
template class Taps<double>;

}  // namespace texwarp::detail::cpu
