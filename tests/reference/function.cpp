#include "reference/function.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "reference/spline_system.hpp"

namespace texwarp::reference {
namespace {

using Source = Sample::Source;

Vector snapped_to_samples(Vector index) {
  for (double& x : index) {
    x = std::abs(x - std::rint(x)) <= tie_width ? std::rint(x) : x;
  }
  return index;
}

/// With what an unnamed boundary and an unnamed outside rule stand for.
Options spelled_out(Options options, int rank) {
  int unnamed = 0;
  for (int a = 0; a < rank; ++a) {
    if (options.boundary[a] == Boundary::automatic) {
      options.boundary[a] = Boundary::mirror;
      ++unnamed;
    }
  }
  if (options.outside == Outside::automatic) {
    options.outside = unnamed == rank ? Outside::fill : Outside::extend;
  }
  return options;
}

struct Vote {
  Exact id;
  double weight;
  double squared_distance;
};

/// `votes` are in the order of the lattice.
Exact winner_of(std::vector<Vote> votes, LabelTies ties) {
  // A position that is tie_width past a tie leaves two shares, or squared distances, twice that
  // apart.
  constexpr double tied = 2 * tie_width;
  const auto share_of = [all = votes](const Vote& candidate) {
    double share = 0;
    for (const Vote& vote : all) {
      const bool same =
          vote.id == candidate.id || (std::isnan(vote.id) && std::isnan(candidate.id));
      share += same ? vote.weight : 0;
    }
    return share;
  };
  const double largest = share_of(std::ranges::max(votes, {}, share_of));
  std::erase_if(votes, [&](const Vote& vote) { return share_of(vote) < largest - tied; });
  if (ties == LabelTies::smallest) {
    return std::ranges::min(votes, {}, &Vote::id).id;
  }
  const double least = std::ranges::min(votes, {}, &Vote::squared_distance).squared_distance;
  std::erase_if(votes, [&](const Vote& vote) { return vote.squared_distance > least + tied; });
  return votes.back().id;
}

}  // namespace

bool is_discrete(const Options& options, int rank) {
  bool discrete = true;
  for (int a = 0; a < rank; ++a) {
    const Kernel& kernel = options.kernel[a];
    discrete = discrete && (is_nearest(kernel) || kernel.family() == Kernel::Family::label);
  }
  return discrete;
}

bool is_axis_aligned(const Linear& index_matrix) {
  constexpr double noise = 1e-13;
  for (int i = 0; i < max_rank; ++i) {
    int in_row = 0;
    int in_column = 0;
    for (int k = 0; k < max_rank; ++k) {
      in_row += std::abs(index_matrix[i][k]) > noise ? 1 : 0;
      in_column += std::abs(index_matrix[k][i]) > noise ? 1 : 0;
    }
    if (in_row > 1 || in_column > 1) {
      return false;
    }
  }
  return true;
}

Index argmax(const std::vector<Exact>& values) {
  Index best = 0;
  for (Index channel = 1; channel < std::ssize(values); ++channel) {
    const Exact value = values[channel];
    if (value > values[best] || (std::isnan(values[best]) && !std::isnan(value))) {
      best = channel;
    }
  }
  return best;
}

Function::Function(const ImageView& image, const Options& options, const Linear& index_matrix)
    : options_(spelled_out(options, image.rank())), rank_(image.rank()), channels_(image.channels) {
  if (options.clip) {
    clip_ = interval_of(image);
  }
  for (int a = 0; a < rank_; ++a) {
    axes_[a] = {image.size()[a], options.kernel[a], options_.boundary[a]};
    axes_[a].padding = options.prefilter ? padding_for(options.kernel[a], options_.boundary[a]) : 0;
    if (options.boundary[a] == Boundary::constant) {
      for (const double value : options.fill.values) {
        clip_.include(value);
      }
    }
  }
  antialias(index_matrix);
  for (Index channel = 0; channel < channels_; ++channel) {
    load(image, channel);
  }
}

void Function::antialias(const Linear& index_matrix) {
  for (int a = 0; a < rank_; ++a) {
    double shrink = std::hypot(index_matrix[a][0], index_matrix[a][1], index_matrix[a][2]);
    if (!options_.antialias && std::isfinite(options_.antialias_above)) {
      // One over the distance in the output between two neighbours along this axis.
      const Space output({.size = Size::of_rank(rank_, {1, 1, 1}), .direction = index_matrix});
      const Linear& back = output.to_index();
      const double apart = std::hypot(back[0][a], back[1][a], back[2][a]);
      // A plane through a volume has no inverse.
      shrink = std::isfinite(apart) ? 1 / apart : shrink;
    }
    const bool asked = options_.antialias || (shrink > options_.antialias_above * 1.00001 &&
                                              !is_discrete(options_, rank_));
    if (!asked || shrink <= 1 + tie_width) {
      continue;
    }
    if (is_axis_aligned(index_matrix)) {
      axes_[a].stretch = shrink;
    } else {
      axes_[a].sigma = 0.5 * std::sqrt(shrink * shrink - 1);
    }
  }
}

void Function::load(const ImageView& image, Index channel) {
  if (is_discrete(options_, rank_)) {
    std::vector<Exact>& ids = ids_.emplace_back();
    for_each_cell(image.size(), [&](const Cell& at) { ids.push_back(read(image, at, channel)); });
    return;
  }
  std::vector<double>& values = coefficients_.emplace_back();
  for_each_cell(image.size(), [&](const Cell& at) {
    values.push_back(static_cast<double>(read(image, at, channel)));
  });
  Index inner = 1;
  for (const Axis& axis : axes_) {
    if (options_.prefilter && needs_prefilter(axis.kernel)) {
      values = solve_spline(values, inner, axis, fill(channel));
    }
    inner *= axis.stored_length();
  }
}

double Function::fill(Index channel) const {
  return options_.fill.values[options_.fill.values.size() == 1 ? 0 : channel];
}

Source Function::source_at(const Vector& index) const {
  bool inside = true;
  for (int a = 0; a < rank_; ++a) {
    const double x = index[a];
    if (!std::isfinite(x)) {
      return options_.outside == Outside::keep ? Source::kept : Source::fill;
    }
    const auto last = static_cast<double>(axes_[a].length - 1);
    inside = inside && (options_.outside == Outside::fill_centres
                            ? x >= -tie_width && x <= last + tie_width
                            : x >= -0.5 - tie_width && x < last + 0.5 - tie_width);
  }
  if (inside || options_.outside == Outside::extend) {
    return Source::interpolated;
  }
  if (options_.outside == Outside::nearest) {
    return Source::edge;
  }
  return options_.outside == Outside::keep ? Source::kept : Source::fill;
}

Function::Taps Function::taps_at(const Vector& index, Source source) const {
  Taps taps;
  for (int a = 0; a < max_rank; ++a) {
    Axis axis = axes_[a];
    axis.stretch = source == Source::edge ? 1 : axis.stretch;
    taps[a] = axis.taps(a < rank_ ? index[a] : 0);
  }
  return taps;
}

Index Function::offset_of(Index x, Index y, Index z) const {
  if (x == filled || y == filled || z == filled) {
    return filled;
  }
  return x + axes_[0].stored_length() * (y + axes_[1].stored_length() * z);
}

double Function::weighted_sum(const Taps& taps, const std::array<int, max_rank>& orders,
                              Index channel) const {
  const std::vector<double>& coefficients = coefficients_[channel];
  const double outside = fill(channel);
  double sum = 0;
  for (const Tap& z : taps[2]) {
    for (const Tap& y : taps[1]) {
      for (const Tap& x : taps[0]) {
        const double weight = z.weight.d[orders[2]] * y.weight.d[orders[1]] * x.weight.d[orders[0]];
        if (weight != 0) {
          const Index offset = offset_of(x.stored, y.stored, z.stored);
          sum += weight * (offset == filled ? outside : coefficients[offset]);
        }
      }
    }
  }
  return sum;
}

Exact Function::vote(const Taps& taps, Index channel) const {
  std::vector<Vote> votes;
  for (const Tap& z : taps[2]) {
    for (const Tap& y : taps[1]) {
      for (const Tap& x : taps[0]) {
        const Index offset = offset_of(x.stored, y.stored, z.stored);
        votes.push_back({offset == filled ? fill(channel) : ids_[channel][offset],
                         z.weight.d[0] * y.weight.d[0] * x.weight.d[0],
                         std::pow(std::hypot(x.distance, y.distance, z.distance), 2)});
      }
    }
  }
  int voting = 0;
  while (voting < rank_ - 1 && is_nearest(options_.kernel[voting])) {
    ++voting;
  }
  return winner_of(std::move(votes), options_.kernel[voting].ties());
}

Sample Function::at(const Vector& index) const {
  Sample sample{source_at(index), {}};
  if (sample.source == Source::fill || sample.source == Source::kept) {
    for (Index channel = 0; channel < channels_; ++channel) {
      sample.values.push_back(fill(channel));
    }
    return sample;
  }
  Vector position = index;
  for (int a = 0; a < rank_ && sample.source == Source::edge; ++a) {
    const auto last = static_cast<double>(axes_[a].length - 1);
    position[a] = std::clamp(std::floor(index[a] + 0.5 + tie_width), 0.0, last);
  }
  const Taps taps = taps_at(position, sample.source);
  for (Index channel = 0; channel < channels_; ++channel) {
    Exact value = ids_.empty() ? weighted_sum(taps, {}, channel) : vote(taps, channel);
    if (ids_.empty() && !std::isfinite(value)) {
      value = weighted_sum(taps_at(snapped_to_samples(position), sample.source), {}, channel);
    }
    if (options_.clip && !std::isnan(value)) {
      value = std::min(std::max(value, clip_.low), clip_.high);
    }
    sample.values.push_back(value);
  }
  return sample;
}

std::vector<double> Function::derivative(const Vector& index,
                                         const std::array<int, max_rank>& orders) const {
  std::vector<double> values(channels_);
  if (source_at(index) == Source::interpolated && ids_.empty()) {
    const Taps taps = taps_at(index, Source::interpolated);
    for (Index channel = 0; channel < channels_; ++channel) {
      values[channel] = weighted_sum(taps, orders, channel);
    }
  }
  return values;
}

double Function::coefficient(const Cell& cell, Index channel) const {
  const Index offset =
      offset_of(axes_[0].stored(cell[0]), axes_[1].stored(cell[1]), axes_[2].stored(cell[2]));
  return offset == filled ? fill(channel) : coefficients_[channel][offset];
}

}  // namespace texwarp::reference
