// The prefilter, with one line in each SIMD lane. It filters along x from the source into the
// output, and then along y and z in place.
#include "cpu/prefilter/prefilter.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "core/arrays.hpp"
#include "cpu/rows.hpp"
#include "platform/thread_pool.hpp"

#define HWY_TARGET_INCLUDE "cpu/prefilter/prefilter.cpp"
#include "cpu/each_target.hpp"

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

constexpr int vector_bytes = std::clamp<int>(HWY_MAX_BYTES, 16, 64);

/// One sample from each of several lines. More vectors hide the latency of the recursion.
template <class T, int Vectors>
struct Lanes {
  static constexpr int count = Vectors * vector_bytes / sizeof(T);
  // NOLINTNEXTLINE(modernize-use-using): g++ drops the attribute from an alias in a template
  typedef T Native __attribute__((vector_size(vector_bytes), may_alias, aligned(sizeof(T))));
  alignas(vector_bytes) Native v[Vectors];

  T* values() { return reinterpret_cast<T*>(v); }
  void load(const T* from) {
    for (int i = 0; i < Vectors; ++i) {
      v[i] = reinterpret_cast<const Native*>(from)[i];
    }
  }
  void store(T* to) const {
    for (int i = 0; i < Vectors; ++i) {
      reinterpret_cast<Native*>(to)[i] = v[i];
    }
  }
  Lanes operator*(T factor) const {
    Lanes product;
    for (int i = 0; i < Vectors; ++i) {
      product.v[i] = v[i] * factor;
    }
    return product;
  }
  Lanes operator+(const Lanes& other) const {
    Lanes sum;
    for (int i = 0; i < Vectors; ++i) {
      sum.v[i] = v[i] + other.v[i];
    }
    return sum;
  }
};

/// Element c of row r of `from` becomes element r of row c of `to`. Both counts are multiples of 4.
/// The transposition leaves the memory bus idle, so it also prefetches as many bytes from `wanted`.
template <class T>
void transpose(const T* from, Index from_pitch, Index rows, Index columns, T* to, Index to_pitch,
               const void* wanted) {
#if HWY_TARGET == HWY_SCALAR
  constexpr Index side = 1;
#else
  namespace hn = hwy::HWY_NAMESPACE;
  constexpr Index side = 16 / sizeof(T);
  const hn::CappedTag<T, side> d;
#endif
  for (Index r = 0; r < rows; r += side) {
    for (Index c = 0; c < columns; c += side) {
      __builtin_prefetch(static_cast<const T*>(wanted) + r * columns + c * side, 0, 2);
      const T* in = from + r * from_pitch + c;
      T* out = to + c * to_pitch + r;
#if HWY_TARGET == HWY_SCALAR
      *out = *in;
#else
      const auto load = [&](Index row) { return hn::LoadU(d, in + row * from_pitch); };
      const auto store_pair = [&](auto even, auto odd, Index row) {
        hn::StoreU(hn::InterleaveLower(d, even, odd), d, out + row * to_pitch);
        hn::StoreU(hn::InterleaveUpper(d, even, odd), d, out + (row + 1) * to_pitch);
      };
      const auto first = load(0);
      const auto second = load(1);
      if constexpr (side == 2) {
        store_pair(first, second, 0);
      } else {
        const auto third = load(2);
        const auto fourth = load(3);
        store_pair(hn::InterleaveLower(d, first, third), hn::InterleaveLower(d, second, fourth), 0);
        store_pair(hn::InterleaveUpper(d, first, third), hn::InterleaveUpper(d, second, fourth), 2);
      }
#endif
    }
  }
}

template <class T, int Vectors>
__attribute__((flatten)) void filter_bundle(std::span<Lanes<T, Vectors>> lines,
                                            const Poles& poles) {
  using Bundle = Lanes<T, Vectors>;
  const auto length = static_cast<int>(lines.size());
  T* values = lines.front().values();
  Bundle probe{};
  for (const Bundle& sample : lines) {
    probe = probe + sample * 0;
  }
  std::vector<Index> gaps;
  for (int lane = 0; lane < Bundle::count; ++lane) {
    if (probe.values()[lane] != 0) {
      for (Index i = lane; i < Index{length} * Bundle::count; i += Bundle::count) {
        if (!is_finite(values[i])) {
          gaps.push_back(i);
        }
      }
      bridge_gaps(values + lane, length, Bundle::count);
    }
  }
  for (int p = 0; p < poles.count; ++p) {
    filter_pole(lines.data(), length, static_cast<T>(poles.at[p]));
  }
  for (const Index gap : gaps) {
    values[gap] = not_a_number<T>();
  }
}

template <class T>
class Prefilter {
 public:
  Prefilter(const Spec& spec, const Source& source, const Array& to)
      : spec_(spec), from_(source.array), to_(to), out_(static_cast<T*>(to.data)) {
    for (int a = 0; a < max_rank; ++a) {
      axis_[a] = source.axis(a, spec.domain.axis[a]);
    }
  }

  void run(const Threads& allowed) const {
    const Threads threads = allowed.at_most(to_.elements() < least_for_threads ? 1 : allowed.count);
    const int rank = spec_.domain.rank;
    const Index planes = from_.size[2] * from_.channels;
    const Index pieces = divide_up(axis_[0].count, piece_length) * from_.size[1];
    const Index strips = divide_up(axis_[0].count, strip_width);
    // If there are enough planes for the threads, each is filtered along y right after x, while it
    // is still in cache.
    const bool by_planes =
        rank > 1 && pieces >= pieces_an_item && planes >= Index{4} * threads.count;
    const Index share = by_planes ? pieces : pieces_an_item;
    parallel_for(
        divide_up(pieces * planes, share), threads.during(0, (by_planes ? 2.0 : 1.0) / rank),
        [&](Index item, int /*worker*/) {
          along_x(item * share, std::min(pieces * planes, (item + 1) * share));
          for (Index strip = 0; by_planes && strip < strips; ++strip) {
            across_rows(1, strip * strip_width, item % from_.size[2], item / from_.size[2]);
          }
        });
    for (int a = by_planes ? 2 : 1; a < rank; ++a) {
      const Index slices = a == 1 ? from_.size[2] : axis_[1].count;
      parallel_for(slices * strips * to_.channels, threads.for_part(a, rank),
                   [&](Index item, int /*worker*/) {
                     across_rows(a, item % strips * strip_width, item / strips % slices,
                                 item / strips / slices);
                   });
    }
  }

 private:
  static constexpr Index least_for_threads = 1 << 15;
  /// A long row is cut into pieces, so that a bundle of lines stays in cache, and so that even a
  /// single row can fill all the lanes.
  static constexpr Index piece_length = 1024;
  static constexpr Index pieces_an_item = 64;
  static constexpr Index strip_width = 512;

  [[nodiscard]] T fill(Index channel) const {
    return static_cast<T>(spec_.fill[spec_.fill.size() > 1 ? channel : 0]);
  }

  /// Reads lattice entries [first, first + length) of the source's row at `offset` into `line`.
  void read_row(Index offset, Index channel, Index first, Index length, T* line) const {
    const Index begin = std::clamp<Index>(-first, 0, length);
    const Index end = std::clamp<Index>(axis_[0].size - first, begin, length);
    if (begin < end) {
      read_run(from_, {offset + (first + begin) * from_.stride[0], from_.stride[0], end - begin},
               line + begin);
    }
    const Axis axis = axis_[0];
    for (Index i = begin > 0 ? 0 : end; i < length; i = i + 1 == begin ? end : i + 1) {
      const Index sample = axis.sample_at(first + i);
      if (sample >= first + begin && sample < first + end) {
        line[i] = line[sample - first];
      } else {
        line[i] = sample < 0 ? fill(channel) : from_.load<T>(offset + sample * from_.stride[0]);
      }
    }
  }

  void along_x(Index begin, Index end) const {
    using Bundle = Lanes<T, std::max<int>(1, 4 * sizeof(T) / vector_bytes)>;
    const Poles& poles = spec_.poles[0];
    const Index pieces_a_row = divide_up(axis_[0].count, piece_length);
    const Index length = divide_up(axis_[0].count, pieces_a_row);
    const Index window = length + 2 * poles.horizon;
    const Index pitch = round_up(window, 4);
    std::vector<T> rows(poles.count > 0 ? pitch * Bundle::count : window);
    std::vector<Bundle> lines(poles.count > 0 ? pitch : 0);
    for (Index group = begin; group < end; group += Bundle::count) {
      const auto lanes = static_cast<int>(std::min<Index>(Bundle::count, end - group));
      Run runs[Bundle::count];
      Index next_row = 0;
      for (int lane = 0; lane < lanes; ++lane) {
        const Index x = (group + lane) % pieces_a_row * length;
        const Index row = (group + lane) / pieces_a_row;
        const Index y = row % from_.size[1];
        const Index z = row / from_.size[1] % from_.size[2];
        const Index c = row / from_.size[1] / from_.size[2];
        T* line = rows.data() + (poles.count > 0 ? lane * pitch : 0);
        const Index offset = from_.offset({{0, y, z}}) + c * from_.channel_stride;
        next_row = offset + from_.stride[1];
        read_row(offset, c, axis_[0].first + x - poles.horizon, window, line);
        runs[lane] = {
            to_.offset({{x, y - axis_[1].first, z - axis_[2].first}}) + c * to_.channel_stride,
            to_.stride[0], std::clamp<Index>(axis_[0].count - x, 0, length)};
        if (poles.count == 0) {
          copy_line(line, 1, out_ + runs[lane].offset, runs[lane].stride, runs[lane].count);
        }
      }
      if (poles.count > 0) {
        const Index used = round_up(lanes, 4);
        transpose(rows.data(), pitch, used, pitch, lines[0].values(), Bundle::count,
                  out_ + runs[0].offset);
        filter_bundle(std::span(lines).first(window), poles);
        transpose(lines[poles.horizon].values(), Bundle::count, round_up(length, 4), used,
                  rows.data(), pitch, address_of(from_, next_row));
        for (int lane = 0; lane < lanes; ++lane) {
          copy_line(&rows[lane * pitch], 1, out_ + runs[lane].offset, runs[lane].stride,
                    runs[lane].count);
        }
      }
    }
  }

  /// Filters axis `a`, for a strip of x in one slice of the remaining axis.
  void across_rows(int a, Index x_begin, Index slice, Index channel) const {
    using Bundle = Lanes<T, 4>;
    const Axis& axis = axis_[a];
    const Poles& poles = spec_.poles[a];
    const Index x_end = std::min(x_begin + strip_width, axis_[0].count);
    const Index step = to_.stride[0];
    T* const base = out_ + channel * to_.channel_stride +
                    (a == 1 ? (slice - axis_[2].first) * to_.stride[2] : slice * to_.stride[1]);
    const auto row = [&](Index lattice, Index x) {
      return base + (lattice - axis.first) * to_.stride[a] + x * step;
    };
    const T outside = fill(channel);
    const auto fetch = [&](Index lattice, Index x, T* values, Index stride, Index count) {
      const Index sample = axis.sample_at(lattice);
      copy_line(sample < 0 ? &outside : row(sample, x), sample < 0 ? 0 : step, values, stride,
                count);
    };
    if (poles.count == 0) {
      for (Index i = axis.first; i < axis.first + axis.count; ++i) {
        if (i < 0 || i >= axis.size) {
          fetch(i, x_begin, row(i, x_begin), step, x_end - x_begin);
        }
      }
      return;
    }
    std::vector<Bundle> lines(axis.count + 2 * poles.horizon);
    for (Index x = x_begin; x < x_end; x += Bundle::count) {
      const Index lanes = std::min<Index>(Bundle::count, x_end - x);
      const bool whole = lanes == Bundle::count && step == 1;
      for (Index i = 0; i < std::ssize(lines); ++i) {
        const Index lattice = axis.first - poles.horizon + i;
        if (whole && lattice >= 0 && lattice < axis.size) {
          lines[i].load(row(lattice, x));
          // Planes lie too far apart for the hardware prefetcher.
          for (int ahead = 0; a == 2 && ahead < Bundle::count; ahead += 64 / sizeof(T)) {
            __builtin_prefetch(row(lattice, x) + Bundle::count + ahead, 0, 2);
          }
        } else {
          fetch(lattice, x, lines[i].values(), 1, lanes);
        }
      }
      filter_bundle(std::span(lines), poles);
      for (Index i = 0; i < axis.count; ++i) {
        if (whole) {
          lines[poles.horizon + i].store(row(axis.first + i, x));
        } else {
          copy_line(lines[poles.horizon + i].values(), 1, row(axis.first + i, x), step, lanes);
        }
      }
    }
  }

  static void copy_line(const T* __restrict from, Index from_stride, T* __restrict to,
                        Index to_stride, Index count) {
    if (from_stride == 1 && to_stride == 1) {
      std::copy_n(from, count, to);
      return;
    }
    for (Index i = 0; i < count; ++i) {
      to[i * to_stride] = from[i * from_stride];
    }
  }

  const Spec& spec_;
  const Array& from_;
  const Array& to_;
  T* out_;
  Triple<Axis> axis_{};
};

void run_prefilter(const Spec& spec, const Source& source, const Array& to,
                   const Threads& threads) {
  if (spec.is_wide()) {
    Prefilter<double>(spec, source, to).run(threads);
  } else {
    Prefilter<float>(spec, source, to).run(threads);
  }
}

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texwarp::detail::cpu {

HWY_EXPORT(run_prefilter);

void prefilter(const Spec& spec, const Source& source, const Array& to, const Threads& threads) {
  HWY_DYNAMIC_DISPATCH(run_prefilter)(spec, source, to, threads);
}

}  // namespace texwarp::detail::cpu
#endif
