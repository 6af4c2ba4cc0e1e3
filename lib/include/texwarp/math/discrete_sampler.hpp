// The kernels that read the image's samples in their own type, instead of coefficients. All but
// `gaussian` choose one sample and copy it bit for bit.
#pragma once

#include <texwarp/math/gaussian_sampler.hpp>
#include <texwarp/math/task.hpp>

namespace texwarp::detail {

struct DiscreteTask : Task {
  Array image;
  Method method;
  Triple<GaussianShape> gaussian;
  LabelTies ties;
  /// For `Method::rim`: the taps per axis, and the width of the band that it writes, measured
  /// inward from the ends of `domain.inside`.
  int taps;
  double rim_width;
  /// For `Method::label`: one bit for each axis that takes the nearest sample instead of voting.
  int nearest_axes;
};

/// A marker offset for a tap that reads the fill value. It stays below `fill_offset / 2` when the
/// offsets of the other axes are added.
constexpr Index fill_offset = -(1LL << 60);

TEXWARP_INLINE bool is_fill(Index offset) { return offset < fill_offset / 2; }

TEXWARP_INLINE Index tap_offset(const DiscreteTask& task, int a, Index lattice) {
  const Index sample = task.domain.axis[a].sample_at(lattice);
  return sample < 0 ? fill_offset : sample * task.image.stride[a];
}

TEXWARP_INLINE Index nearest_offset(const DiscreteTask& task, const Triple<double>& p) {
  Index offset = 0;
  TEXWARP_UNROLL
  for (int a = 0; a < max_rank; ++a) {
    const double cell = nearest_sample(p[a]);
    const Axis& axis = task.domain.axis[a];
    offset += cell >= 0 && cell < static_cast<double>(axis.size)
                  ? static_cast<Index>(cell) * task.image.stride[a]
                  : tap_offset(task, a, axis.index_of(cell));
  }
  return offset;
}

/// The corners of the cell around a position, with their linear weights.
struct LabelCell {
  static constexpr int corners = 8;
  Index offset[max_rank][2];
  double weight[max_rank][2];

  TEXWARP_INLINE LabelCell(const DiscreteTask& task, const Triple<double>& p) {
    TEXWARP_UNROLL
    for (int a = 0; a < max_rank; ++a) {
      const double x = (task.nearest_axes >> a & 1) != 0 ? nearest_sample(p[a]) : p[a];
      const double cell = floor_of(x);
      const Index first = task.domain.axis[a].index_of(cell);
      weight[a][1] = x - cell;
      weight[a][0] = 1 - weight[a][1];
      offset[a][0] = tap_offset(task, a, first);
      offset[a][1] = weight[a][1] == 0 ? offset[a][0] : tap_offset(task, a, first + 1);
    }
  }
  [[nodiscard]] TEXWARP_INLINE Index offset_of(int corner) const {
    return offset[0][corner & 1] + offset[1][corner >> 1 & 1] + offset[2][corner >> 2];
  }
  [[nodiscard]] TEXWARP_INLINE double weight_of(int corner) const {
    return weight[0][corner & 1] * weight[1][corner >> 1 & 1] * weight[2][corner >> 2];
  }
  [[nodiscard]] TEXWARP_INLINE double squared_distance_of(int corner) const {
    // On each axis, the distance to a corner equals the weight of the opposite corner.
    const double x = weight[0][~corner & 1];
    const double y = weight[1][~corner >> 1 & 1];
    const double z = weight[2][~corner >> 2 & 1];
    return x * x + y * y + z * z;
  }

  /// Returns the offset of a corner that holds the id with the largest total weight.
  template <class E>
  TEXWARP_INLINE Index winner(const E* image, double fill, LabelTies ties) const {
    const E held = convert<E>(fill);
    LabelId<E> id[corners];
    bool uniform = true;
    TEXWARP_UNROLL
    for (int i = 0; i < corners; ++i) {
      id[i] = is_fill(offset_of(i)) ? LabelId<E>{held, convert<double>(held) != fill}
                                    : LabelId<E>{image[offset_of(i)], false};
      uniform = uniform && id[i].equals(id[0], fill);
    }
    int best = 0;
    double best_share = -1;
    TEXWARP_NO_UNROLL
    for (int i = 0; !uniform && i < corners; ++i) {
      double share = 0;
      for (int j = 0; j < corners; ++j) {
        share += id[j].equals(id[i], fill) ? weight_of(j) : 0;
      }
      // Moving the position by d changes the difference of two shares by 2 d, hence the factor on
      // the tolerance.
      bool wins = share > best_share;
      if (abs_of(share - best_share) <= 2 * tie_tolerance) {
        wins = ties == LabelTies::smallest
                   ? id[i].precedes(id[best], fill)
                   : later_is_nearer(squared_distance_of(best), squared_distance_of(i));
      }
      if (wins) {
        best = i;
        best_share = share;
      }
    }
    return offset_of(best);
  }
};

/// Writes the output at the offset `pixel`, whose position in `samples` is `p`. A `Kind` of
/// `Method::gaussian` also handles `multi_label`.
template <class E, Method Kind>
TEXWARP_INLINE void sample_discrete(const DiscreteTask& task, const E* samples, Index pixel,
                                    Triple<double> p) {
  const Array& output = task.writer.array;
  const Verdict verdict = judge(task.domain, p);
  if (verdict == Verdict::fill) {
    task.writer.write_fill(pixel);
  }
  if (verdict == Verdict::fill || verdict == Verdict::keep) {
    return;
  }
  const auto carry = [&](auto choose) {
    TEXWARP_NO_UNROLL
    for (Index channel = 0; channel < task.domain.channels; ++channel) {
      const E* image = samples + channel * task.image.channel_stride;
      const Index from = choose(image, channel);
      const Index to = pixel + channel * output.channel_stride;
      if (is_fill(from)) {
        task.writer.write_plain(to, task.writer.fill[channel]);
      } else if (output.type == task.image.type) {
        static_cast<E*>(output.data)[to] = image[from];
      } else if constexpr (Element<E>::is_integer && sizeof(E) == sizeof(double)) {
        output.store(to, image[from]);
      } else {
        task.writer.write_plain(to, convert<double>(image[from]));
      }
    }
  };
  if constexpr (Kind == Method::gaussian) {
    const GaussianFootprint footprint(task.image, task.gaussian, p);
    if (task.method == Method::multi_label) {
      carry([&](const E* image, Index /*channel*/) { return footprint.winner(image, task.ties); });
      return;
    }
    TEXWARP_NO_UNROLL
    for (Index c = 0; c < task.domain.channels; ++c) {
      const double mean = footprint.mean(samples + c * task.image.channel_stride);
      task.writer.write(pixel + c * output.channel_stride, mean,
                        Finish<double>{false, task.writer.rounding, 0, 0, 1e-12 * abs_of(mean)});
    }
  } else if constexpr (Kind == Method::label) {
    const LabelCell cell(task, p);
    carry([&](const E* image, Index c) {
      return cell.winner(image, task.writer.fill[c], task.ties);
    });
  } else {
    const Index from = nearest_offset(task, p);
    carry([&](const E* /*image*/, Index /*channel*/) { return from; });
  }
}

}  // namespace texwarp::detail
