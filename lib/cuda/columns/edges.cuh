// The outside rule and the boundary rule, for a position given as an integer cell and a fraction.
// Also a quick way to write the fill value.
#pragma once

#include <cmath>
#include <cstring>
#include <tuple>

#include "cuda/runtime/launch.cuh"

namespace texwarp::detail::cuda {

/// One axis of the image, for positions to which `shift` has been added.
struct Edges {
  /// The cells that need neither the outside rule nor the boundary.
  int first_quick;
  unsigned quick_cells;
  /// The lower and upper limits, as cell and fraction, beyond which the outside rule applies.
  int end_cell[2];
  float end_fraction[2];
  Boundary boundary;
  int size;
  /// Up to one period past an end, lattice index i maps to sample `turn * i + offset[end]`, where
  /// `end` is 0 below the image and 1 above.
  int turn;
  int offset[2];
  /// The boundary's period, or 0 if it is not periodic.
  int period;

  /// The sampler needs no boundary in the cells [first, last].
  Edges(const Domain& domain, int a, double shift, Index first, Index last)
      : boundary(domain.axis[a].boundary),
        size(static_cast<int>(domain.axis[a].size)),
        period(is_periodic(boundary) && size > 1 ? static_cast<int>(domain.axis[a].period()) : 0) {
    const int between = boundary == Boundary::reflect ? 1 : 0;
    if (boundary == Boundary::constant) {
      std::tie(turn, offset[0], offset[1]) = std::tuple(0, -1, -1);
    } else if (period == 0) {
      std::tie(turn, offset[0], offset[1]) = std::tuple(0, 0, size - 1);
    } else if (boundary == Boundary::wrap) {
      std::tie(turn, offset[0], offset[1]) = std::tuple(1, size, -size);
    } else {
      std::tie(turn, offset[0], offset[1]) = std::tuple(-1, -between, 2 * size - 2 + between);
    }
    const double ends[] = {domain.inside[a].low, domain.inside[a].high};
    for (int end = 0; end < 2; ++end) {
      // Rounding to halves drops the outside rule's tolerance. That is either covered by the
      // position's error margin, or has been added to the position.
      const double x = std::clamp(std::round((ends[end] + shift) * 2) / 2, -0x1p28, 0x1p28);
      end_cell[end] = static_cast<int>(std::floor(x));
      end_fraction[end] = static_cast<float>(x - std::floor(x));
    }
    first_quick = static_cast<int>(std::max<Index>(first, end_cell[0] + 1));
    quick_cells = static_cast<unsigned>(std::max<Index>(
        std::min<Index>(last, end_cell[1] - (end_fraction[1] > 0 ? 1 : 2)) - first_quick + 1, 0));
  }

  [[nodiscard]] __device__ __forceinline__ bool is_quick(int cell) const {
    return static_cast<unsigned>(cell) - first_quick < quick_cells;
  }

  /// The distance in samples from a position to the nearer limit; negative outside.
  [[nodiscard]] __device__ __forceinline__ float depth(int cell, float fraction) const {
    return fminf(static_cast<float>(cell - end_cell[0]) + (fraction - end_fraction[0]),
                 static_cast<float>(end_cell[1] - cell) + (end_fraction[1] - fraction));
  }

  /// Moves a cell by whole periods, so that it and the next cell are within one period of the
  /// image.
  [[nodiscard]] __device__ __forceinline__ int nearby(int cell) const {
    if (period > 0 && static_cast<unsigned>(cell + 1) > static_cast<unsigned>(period)) {
      cell %= period;
      cell += cell < 0 ? period : 0;
    }
    return cell;
  }

  /// The sample at a lattice index within one period of the image (see `nearby`), or -1 for the
  /// fill value.
  [[nodiscard]] __device__ __forceinline__ int sample_at(int i) const {
    if (static_cast<unsigned>(i) < static_cast<unsigned>(size)) {
      return i;
    }
    return i == period && period > 0 ? 0 : turn * i + (i < 0 ? offset[0] : offset[1]);
  }
};

/// Writes the fill value, already converted to the output's type, if all channels have the same
/// one. Under `Outside::keep` it succeeds without writing.
class QuickFill {
 public:
  explicit QuickFill(const Task& task)
      : bytes_(task.writer.fill.each == nullptr && task.domain.fills()
                   ? static_cast<int>(size_of(task.writer.array.type))
                   : 0),
        can_(bytes_ > 0 || task.domain.outside == Outside::keep) {
    with_element(task.writer.array.type, [&](auto element) {
      const auto value =
          Finish<double>{false, task.writer.rounding, 0, 0, 0}.to<typename decltype(element)::Type>(
              task.writer.fill.all);
      std::memcpy(&bits_, &value, sizeof value);
    });
  }

  /// Returns false if the output needs the general code instead.
  __device__ __forceinline__ bool write(const Array& output, Index pixel, int channels) const {
#pragma unroll 1
    for (int c = 0; bytes_ > 0 && c < channels; ++c, pixel += output.channel_stride) {
      if (bytes_ == 4) {
        static_cast<unsigned*>(output.data)[pixel] = static_cast<unsigned>(bits_);
      } else if (bytes_ == 1) {
        static_cast<unsigned char*>(output.data)[pixel] = static_cast<unsigned char>(bits_);
      } else if (bytes_ == 2) {
        static_cast<unsigned short*>(output.data)[pixel] = static_cast<unsigned short>(bits_);
      } else {
        static_cast<unsigned long long*>(output.data)[pixel] = bits_;
      }
    }
    return can_;
  }

 private:
  int bytes_;
  bool can_;
  unsigned long long bits_ = 0;
};

}  // namespace texwarp::detail::cuda
