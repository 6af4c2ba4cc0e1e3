// Runs a separable job tile by tile, so that each tile goes through all three passes while it is in
// cache. A tile is a band of rows by a strip of columns, in one plane of the output.
// Highway's include guard, which lets the header be included once for each instruction set.
#if defined(TEXWARP_CPU_TILES) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXWARP_CPU_TILES
#undef TEXWARP_CPU_TILES
#else
#define TEXWARP_CPU_TILES
#endif

#include <utility>
#include <vector>

#include "cpu/paths.hpp"
#include "cpu/rows.hpp"
#include "cpu/separable/across-inl.hpp"
#include "cpu/separable/down-inl.hpp"
#include "platform/host_memory.hpp"

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

/// What the tiles of a job share.
template <class T>
struct Tiling {
  static constexpr Index lanes = Across<T>::lanes;

  /// `from` either holds T, or is an interleaved 2-D image, and then the output is interleaved too.
  Tiling(const Task& job, const Array& from, const Spec& spec, const Separable& plan, int threads)
      : task(job),
        source(from),
        interleaved(from.stride[0]),
        is_frame(job.domain.channels != from.channels || from.type != spec.compute_type),
        is_in_cache(static_cast<double>(spec.domain.stored_size()[0] * spec.domain.channels *
                                        size_of(from.type)) *
                        static_cast<double>(plan.pass[1].axis.count * plan.pass[2].axis.count) <
                    0x1p20),
        x(spec, plan.pass[0], job.domain.inside[0], 0),
        y(spec, plan.pass[1], job.domain.inside[1], 1),
        z(spec, plan.pass[2], job.domain.inside[2], 2),
        // The x pass costs the most, so it runs where there are fewer rows.
        x_first(std::abs(plan.pass[1].scale) < 1) {
    constexpr Index strip_elements = 2048;
    constexpr Index most_rows = 64;
    constexpr Index widest_gap = 16;
    const Index pixels = strip_elements / interleaved;
    // Neighbouring strips both read the taps at their seam.
    const Index widest =
        std::min(x.outputs_within(std::max<Index>(pixels, 4 * x.count)), 2 * pixels);
    const Index width = std::max<Index>(x.end - x.begin, 1);
    x.cut(divide_up(width, divide_up(width, widest)), widest_gap);
    Index rows = x_first ? y.outputs_within(most_rows) : 2 * lanes;
    const Index others = std::ssize(x.pieces) * (z.end - z.begin);
    for (Index slots = most_rows / 2;
         x_first && threads > 1 && slots >= 16 && others * (y.end - y.begin) < 4 * rows * threads;
         slots /= 2) {
      rows = y.outputs_within(slots);
    }
    // Limits a band's height, because under argmax its results are held until the last channel.
    y.cut(std::min(rows, 16 * most_rows), 0);
    z.cut(std::max<Index>(z.end - z.begin, 1), plan.pass[2].axis.count);
  }

  const Task& task;
  Array source;
  Index interleaved;
  bool is_frame;
  /// The source is under 1 MiB, so it is probably in cache and is not prefetched.
  bool is_in_cache;
  Taps<T> x;
  Taps<T> y;
  Taps<T> z;
  bool x_first;
};

/// One thread's work and memory.
template <class T>
class TileWorker {
 public:
  explicit TileWorker(const Tiling<T>& tiling)
      : tiling_(tiling),
        writer_(tiling.task.writer),
        in_pitch_(pitch_for(tiling.x.most_slots)),
        out_pitch_(pitch_for(tiling.x.most_outputs)),
        blends_planes_(tiling.z.count > 1 ||
                       !std::ranges::all_of(tiling.z.weight,
                                            [](T weight) { return weight == 1 || weight == 0; })),
        stores_lanes_(has_lanes(writer_.array.type) &&
                      writer_.array.stride[0] == tiling.interleaved && !writer_.argmax &&
                      !writer_.clip &&
                      (tiling.is_frame || writer_.array.type == ElementType::float32)),
        kept_(tiling.x_first ? tiling.y.most_slots * out_pitch_
                             : (blends_planes_ ? tiling.y.most_slots * in_pitch_ : 0)),
        memory_(
            allocate_on_host(sizeof(T) * (kept_ + lanes * (in_pitch_ + out_pitch_) +
                                          Across<T>::scratch_for(tiling.x, tiling.interleaved)))),
        rows_(static_cast<T*>(memory_.get())),
        lines_(rows_ + kept_),
        values_(lines_ + lanes * in_pitch_),
        across_(tiling.x, tiling.interleaved, values_ + lanes * out_pitch_),
        row_at_(tiling.y.most_slots),
        blended_(std::max(tiling.y.count, tiling.z.count)),
        best_(writer_.argmax ? tiling.y.most_outputs * tiling.x.most_outputs : 0) {}

  void run(const Piece& strip, const Piece& band, Index z) {
    strip_ = &strip;
    band_ = &band;
    z_ = z;
    std::ranges::fill(best_, BestChannel<T>{});
    for (channel_ = 0; channel_ < tiling_.task.domain.channels; ++channel_) {
      find_rows();
      foreseen_ = 0;
      tiling_.x_first ? across_then_down() : down_then_across();
    }
    for (Index y = band.begin; writer_.argmax && y < band.end; ++y) {
      for (Index x = strip.begin; x < strip.end; ++x) {
        writer_.write_plain(writer_.array.offset({{x, y, z}}), best_of(y)[x - strip.begin].channel);
      }
    }
  }

 private:
  static constexpr Index lanes = Across<T>::lanes;
  using Blend = std::span<const WeightedRow<T>>;

  /// The row pitch in elements: an odd number of cache lines, so that rows map to different sets.
  [[nodiscard]] Index pitch_for(Index pixels) const {
    constexpr Index line = 64 / sizeof(T);
    return (divide_up(pixels * tiling_.interleaved, line) | 1) * line;
  }

  /// The rows that output `o` blends, with their weights. Taps of weight 0 are left out.
  template <class RowAt>
  Blend blend_of(const Taps<T>& taps, Index o, const RowAt& row_at) {
    int found = 0;
    for (Index k = o * taps.count; found < taps.count && taps.weight[k] != 0; ++k) {
      blended_[found++] = {row_at(taps.slot[k]), taps.weight[k]};
    }
    return std::span(blended_).first(found);
  }

  /// Sets `row_at_` to the addresses of the band's rows, in the first plane that the tile reads.
  void find_rows() {
    const Array& source = tiling_.source;
    const Index plane = tiling_.z.pieces[0].inputs[0].first + tiling_.z.slot[z_ * tiling_.z.count];
    const std::byte* first =
        address_of(source, plane * source.stride[2] + channel_ * source.channel_stride);
    const Index pitch = source.stride[1] * static_cast<Index>(size_of(source.type));
    auto to = row_at_.begin();
    for (const Stretch& rows : band_->inputs) {
      for (Index y = rows.first; y < rows.first + rows.count; ++y) {
        *to++ = first + y * pitch;
      }
    }
  }

  /// Prefetches the source's rows up to slot `last`. The part of a row that a strip reads is too
  /// short for the hardware prefetcher.
  void look_ahead(Index last) {
    const auto pixel = tiling_.interleaved * static_cast<Index>(size_of(tiling_.source.type));
    const Stretch& pixels = strip_->inputs[0];
    for (; !tiling_.is_in_cache && foreseen_ <= std::min(last, band_->slots - 1); ++foreseen_) {
      const auto* row = static_cast<const std::byte*>(row_at_[foreseen_]) + pixels.first * pixel;
      for (Index byte = 0; byte < pixels.count * pixel; byte += 64) {
        __builtin_prefetch(row + byte, 0, 2);
      }
    }
  }

  /// Blends rows of the source into the strip's slots.
  void read(Blend rows, T* line) const {
    for (const Stretch& pixels : strip_->inputs) {
      const Index first = pixels.first * tiling_.interleaved;
      const Index length = pixels.count * tiling_.interleaved;
      if constexpr (is_same<T, float>) {
        with_lane_element(tiling_.source.type, [&](auto element) {
          blend_rows<typename decltype(element)::Type>(rows, first, length, line);
        });
      } else {
        blend_rows<T>(rows, first, length, line);
      }
      line += length;
    }
  }

  /// The z pass of one of the band's rows.
  void read_row(Index slot, T* line) {
    const Taps<T>& z = tiling_.z;
    const auto in_plane = [&, first = z.slot[z_ * z.count]](int plane) {
      return static_cast<const T*>(row_at_[slot]) + (plane - first) * tiling_.source.stride[2];
    };
    read(blend_of(z, z_, in_plane), line);
  }

  /// One pointer per lane, to `count` rows that are `pitch` apart. Spare lanes repeat the last row.
  template <class Pointer>
  static auto lanes_of(Pointer first, Index pitch, Index count) {
    typename Across<T>::template Rows<Pointer> rows;
    for (Index r = 0; r < lanes; ++r) {
      rows[r] = first + std::min(r, count - 1) * pitch;
    }
    return rows;
  }

  void across_then_down() {
    const bool reads_source = !blends_planes_ && size_of(tiling_.source.type) == sizeof(T);
    for (Index first = 0; first < band_->slots; first += lanes) {
      const Index count = std::min(lanes, band_->slots - first);
      auto lines = lanes_of<const T*>(lines_, in_pitch_, count);
      if (reads_source) {
        for (Index r = 0; r < lanes; ++r) {
          lines[r] = static_cast<const T*>(row_at_[first + std::min(r, count - 1)]);
        }
        Index slot = 0;
        for (const Stretch& pixels : strip_->inputs) {
          across_.load(lines, pixels.first, pixels.count, std::exchange(slot, slot + pixels.count));
        }
      } else {
        for (Index r = 0; r < count; ++r) {
          look_ahead(first + r + 3);
          read_row(first + r, lines_ + r * in_pitch_);
        }
        across_.load(lines, 0, strip_->slots, 0);
      }
      across_.resample(*strip_, lanes_of(rows_ + first * out_pitch_, out_pitch_, count));
    }
    for (Index y = band_->begin; y < band_->end; ++y) {
      write(blend_of(tiling_.y, y, [&](int slot) { return rows_ + slot * out_pitch_; }), y);
    }
  }

  void down_then_across() {
    for (Index slot = 0; blends_planes_ && slot < band_->slots; ++slot) {
      read_row(slot, rows_ + slot * in_pitch_);
    }
    for (Index first = band_->begin; first < band_->end; first += lanes) {
      const Index count = std::min(lanes, band_->end - first);
      for (Index r = 0; r < count; ++r) {
        T* line = lines_ + r * in_pitch_;
        if (blends_planes_) {
          const auto kept = [&](int slot) { return rows_ + slot * in_pitch_; };
          blend_rows<T>(blend_of(tiling_.y, first + r, kept), 0, strip_->slots, line);
        } else {
          look_ahead(tiling_.y.slot[std::min(first + r + 3, band_->end - 1) * tiling_.y.count] +
                     tiling_.y.count);
          read(blend_of(tiling_.y, first + r, [&](int slot) { return row_at_[slot]; }), line);
        }
      }
      across_.load(lanes_of<const T*>(lines_, in_pitch_, count), 0, strip_->slots, 0);
      if (writer_.array.type == ElementType::float32 && stores_lanes_ && is_same<T, float>) {
        T* const out = static_cast<T*>(writer_.array.data) + offset_of(first);
        across_.resample(*strip_, lanes_of(out, writer_.array.stride[1], count));
        continue;
      }
      across_.resample(*strip_, lanes_of(values_, out_pitch_, count));
      for (Index r = 0; r < count; ++r) {
        const WeightedRow<T> only{values_ + r * out_pitch_, 1};
        write({&only, 1}, first + r);
      }
    }
  }

  [[nodiscard]] Index offset_of(Index y) const {
    return writer_.array.offset({{strip_->begin, y, z_}}) + channel_ * writer_.array.channel_stride;
  }

  /// Writes the blend of rows as the strip's part of row `y`.
  void write(Blend rows, Index y) {
    const Array& output = writer_.array;
    const Index offset = offset_of(y);
    const Index length = (strip_->end - strip_->begin) * tiling_.interleaved;
    if constexpr (is_same<T, float>) {
      if (stores_lanes_) {
        with_lane_element(output.type, [&](auto element) {
          using E = typename decltype(element)::Type;
          blend_rows<T>(rows, 0, length, static_cast<E*>(output.data) + offset);
        });
        return;
      }
    }
    const auto* values = static_cast<const T*>(rows.empty() ? nullptr : rows[0].data);
    if (tiling_.x_first) {
      blend_rows<T>(rows, 0, length, values_);
      values = values_;
    }
    if (writer_.argmax) {
      offer(values, length, best_of(y));
    } else {
      write_run(values, writer_.finish<T>(), output, {offset, output.stride[0], length});
    }
  }

  BestChannel<T>* best_of(Index y) { return &best_[(y - band_->begin) * tiling_.x.most_outputs]; }

  void offer(const T* __restrict values, Index count, BestChannel<T>* __restrict best) const {
    for (Index x = 0, channel = channel_; x < count; ++x) {
      BestChannel<T> leader = best[x];
      leader.offer(values[x], channel);
      best[x] = leader;
    }
  }

  const Tiling<T>& tiling_;
  const Writer& writer_;
  Index in_pitch_;
  Index out_pitch_;
  bool blends_planes_;
  /// Whether `blend_rows` can write straight to the output: values need only a conversion, and none
  /// that becomes an integer can be NaN.
  bool stores_lanes_;
  Index kept_;
  HostMemory memory_;
  /// The band's rows that the y pass reads, unless it reads them from the source.
  T* rows_;
  /// The input of the x pass, and its output if it is the last pass.
  T* lines_;
  T* values_;
  Across<T> across_;
  std::vector<const void*> row_at_;
  std::vector<WeightedRow<T>> blended_;
  std::vector<BestChannel<T>> best_;
  const Piece* strip_ = nullptr;
  const Piece* band_ = nullptr;
  Index foreseen_ = 0;
  Index z_ = 0;
  Index channel_ = 0;
};

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
