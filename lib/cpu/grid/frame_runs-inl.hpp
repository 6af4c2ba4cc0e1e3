// Computes the positions in the image for a run of pixels of a 2-D warp.
// Highway's include guard, which lets the header be included once for each instruction set.
#if defined(TEXWARP_CPU_FRAME_RUNS) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXWARP_CPU_FRAME_RUNS
#undef TEXWARP_CPU_FRAME_RUNS
#else
#define TEXWARP_CPU_FRAME_RUNS
#endif

#include <hwy/contrib/math/math-inl.h>

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

#include "core/math/frame.hpp"
#include "cpu/blocks.hpp"
#include "cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

using Doubles = hn::CappedTag<double, 8>;

/// Calls `visit(first, count)` for each stretch of consecutive set bits in `pixels`.
template <class Visit>
HWY_INLINE void for_each_stretch(RunMask pixels, const Visit& visit) {
  while (pixels != 0) {
    const int begin = std::countr_zero(pixels);
    visit(begin, std::countr_one(pixels >> begin));
    pixels &= pixels + (RunMask{1} << begin);
  }
}

/// The pixels of one run along x. The arrays are filled up to `padded()`.
struct Pixels {
  int x;
  int y;
  int count;
  /// The pixels whose taps can all be loaded directly from the image.
  RunMask within;
  /// The pixels that take the fill value, and those left unchanged, whatever the image holds.
  RunMask filled;
  RunMask kept;
  HWY_ALIGN_MAX double position[2][run_length];
  /// The offset of each pixel's first tap, in elements. It is 0 unless the pixel is `within`.
  HWY_ALIGN_MAX std::int64_t offset[run_length];
  HWY_ALIGN_MAX float fraction[2][run_length];

  [[nodiscard]] int padded() const { return static_cast<int>(round_up(count, 16)); }
  [[nodiscard]] RunMask all() const { return ~RunMask{0} >> (run_length - count); }
  [[nodiscard]] RunMask at_edge() const { return all() & ~(within | filled | kept); }
};

template <class E, Index Stride = 0>
HWY_NOINLINE void read_map_as(const Array& map, const Pixels& run, double* __restrict out) {
  if constexpr (Stride == 0) {
    // The compiler vectorises the loop only if the stride is a compile-time constant.
    if (map.stride[0] == 1 || map.stride[0] == 2) {
      return (map.stride[0] == 1 ? read_map_as<E, 1> : read_map_as<E, 2>)(map, run, out);
    }
  }
  const Index stride = Stride == 0 ? map.stride[0] : Stride;
  const E* first = static_cast<const E*>(map.data) + map.offset({{run.x, run.y, 0}});
  for (int i = 0, count = run.count; i < count; ++i) {
    out[i] = first[i * stride];
  }
  std::fill(out + run.count, out + run.padded(), 0.0);
}

inline void read_map(const Array& map, const Pixels& run, double* out) {
  (map.type == ElementType::float32 ? read_map_as<float>
   : map.type == ElementType::int16 ? read_map_as<std::int16_t>
                                    : read_map_as<double>)(map, run, out);
}

/// `move(x, y, i)` gives the new position of pixel i.
template <class Move>
HWY_INLINE void move_each(Pixels& run, const Move& move) {
  for (int i = 0, count = run.padded(); i < count; ++i) {
    const Triple<double> p = move(run.position[0][i], run.position[1][i], i);
    run.position[0][i] = p[0];
    run.position[1][i] = p[1];
  }
}

inline void read_pixel_maps(const MapStep& step, Pixels& run) {
  read_map(step.arrays[0], run, run.position[0]);
  read_map(step.arrays[1], run, run.position[1]);
  if (const Array& parts = step.arrays[2]; parts.data != nullptr) {
    HWY_ALIGN_MAX double packed[run_length];
    read_map_as<std::int16_t>(parts, run, packed);
    move_each(run, [&](double x, double y, int i) {
      const auto bits = static_cast<int>(packed[i]);
      return Triple<double>{{x + (bits & 31) / 32.0, y + (bits >> 5 & 31) / 32.0}};
    });
  }
  if (step.variant) {
    move_each(run, [left = run.x, top = run.y](double x, double y, int i) {
      return Triple<double>{{x + (left + i), y + top}};
    });
  }
}

/// `move(x, y)` changes a vector of positions.
template <class Move>
HWY_INLINE void move_vectors(Pixels& run, const Move& move) {
  const Doubles d;
  for (int i = 0, count = run.padded(); i < count; i += hn::Lanes(d)) {
    auto x = hn::Load(d, run.position[0] + i);
    auto y = hn::Load(d, run.position[1] + i);
    move(x, y);
    hn::Store(x, d, run.position[0] + i);
    hn::Store(y, d, run.position[1] + i);
  }
}

/// The vector form of `through_fisheye`.
inline void bend_by_fisheye(const double* k, Pixels& run) {
  const Doubles d;
  move_vectors(run, [&](auto& x, auto& y) {
    const auto r = hn::Sqrt(hn::MulAdd(x, x, hn::Mul(y, y)));
    const auto angle = hn::Atan(d, r);
    auto series = hn::Set(d, k[3]);
    for (const double term : {k[2], k[1], k[0], 1.0}) {
      series = hn::MulAdd(series, hn::Mul(angle, angle), hn::Set(d, term));
    }
    const auto scale =
        hn::IfThenElse(hn::Gt(r, hn::Zero(d)), hn::Mul(hn::Div(angle, r), series), hn::Set(d, 1));
    const auto depth =
        hn::MulAdd(x, hn::Set(d, k[4]), hn::MulAdd(y, hn::Set(d, k[5]), hn::Set(d, k[6])));
    const auto seen = hn::IfThenElse(hn::Lt(depth, hn::Zero(d)), hn::NaN(d), scale);
    x = hn::Mul(x, seen);
    y = hn::Mul(y, seen);
  });
}

/// The vector form of `to_cartesian`, for a run whose pixels all have the same angle.
inline void follow_ray(bool logarithmic, Pixels& run) {
  const Doubles d;
  const Triple<double> unit = to_cartesian(1, run.position[1][0], false);
  move_vectors(run, [&](auto& x, auto& y) {
    // Highway's Exp is valid only up to 706, and e^700 is already far outside any image.
    const auto radius =
        logarithmic ? hn::Sub(hn::Exp(d, hn::Min(x, hn::Set(d, 700))), hn::Set(d, 1)) : x;
    x = hn::Mul(radius, hn::Set(d, unit[0]));
    y = hn::Mul(radius, hn::Set(d, unit[1]));
  });
}

/// The vector form of `to_polar`.
inline void unroll_circles(bool logarithmic, Pixels& run) {
  const Doubles d;
  move_vectors(run, [&](auto& x, auto& y) {
    const auto radius = hn::Sqrt(hn::MulAdd(x, x, hn::Mul(y, y)));
    auto angle = hn::IfThenZeroElse(hn::Eq(y, hn::Zero(d)), hn::Atan(d, hn::Abs(hn::Div(y, x))));
    angle =
        hn::IfThenElse(hn::Lt(x, hn::Zero(d)), hn::Sub(hn::Set(d, full_turn / 2), angle), angle);
    y = hn::IfThenElse(hn::Lt(y, hn::Zero(d)), hn::Sub(hn::Set(d, full_turn), angle), angle);
    x = logarithmic ? hn::Log1p(d, radius) : radius;
  });
}

/// Applies one step to a run, as `apply_steps` does. The kinds that allow it are vectorised.
inline void take_step(const MapStep& step, Pixels& run) {
  if (step.kind == MapStep::Kind::pixel_map) {
    read_pixel_maps(step, run);
  } else if (step.kind == MapStep::Kind::pinhole) {
    move_each(run, [k = std::to_array(step.numbers)](double x, double y, int /*i*/) {
      return through_pinhole(k.data(), x, y);
    });
  } else if (step.kind == MapStep::Kind::fisheye) {
    bend_by_fisheye(step.numbers, run);
  } else if (step.kind == MapStep::Kind::to_polar) {
    unroll_circles(step.variant, run);
  } else if (const double* angles = run.position[1];
             step.kind == MapStep::Kind::to_cartesian &&
             std::count(angles, angles + run.count, angles[0]) == run.count) {
    follow_ray(step.variant, run);
  } else if (step.kind == MapStep::Kind::round) {
    move_each(run, [](double x, double y, int /*i*/) {
      return Triple<double>{{rint_of(x), rint_of(y)}};
    });
  } else {
    for (int i = 0; i < run.count; ++i) {
      const Position p = apply_steps(&step, 1, run.position[0][i], run.position[1][i], 0);
      run.position[0][i] = p.x;
      run.position[1][i] = p.y;
    }
    return;
  }
  move_each(run, [after = step.after](double x, double y, int /*i*/) {
    return Triple<double>{{after.row(0, {{x, y, 0}}), after.row(1, {{x, y, 0}})}};
  });
}

/// The frame's transform as an affine map, or nothing if it is not purely affine.
inline std::optional<AffineMap> affine_of(const FrameTask& task, const FramePair& frame) {
  if (task.step_count > 0 || task.map[0].data != nullptr || frame.projective) {
    return std::nullopt;
  }
  const auto& m = frame.matrix;
  return AffineMap{{{m[0][0], m[0][1], 0, m[0][2]}, {m[1][0], m[1][1], 0, m[1][2]}}};
}

HWY_NOINLINE inline void find_positions(const FrameTask& task, const FramePair& frame,
                                        Pixels& run) {
  if (task.map[0].data != nullptr) {
    read_map(task.map[0], run, run.position[0]);
    read_map(task.map[1], run, run.position[1]);
    return;
  }
  const Doubles d;
  const auto row = [&](int r) {
    const double* m = frame.matrix[r];
    return [slope = m[0], start = m[1] * run.y + m[2], d](auto x) {
      return hn::MulAdd(hn::Set(d, slope), x, hn::Set(d, start));
    };
  };
  const auto across = row(0);
  const auto down = row(1);
  const auto divisor = row(2);
  const bool projective = frame.projective;
  auto x = hn::Iota(d, run.x);
  for (int i = 0, count = run.padded(); i < count; i += hn::Lanes(d)) {
    const auto scale = projective ? hn::Div(hn::Set(d, 1), divisor(x)) : hn::Set(d, 1);
    hn::Store(hn::Mul(across(x), scale), d, run.position[0] + i);
    hn::Store(hn::Mul(down(x), scale), d, run.position[1] + i);
    x = hn::Add(x, hn::Set(d, hn::Lanes(d)));
  }
  for (int s = 0; s < task.step_count; ++s) {
    take_step(task.steps[frame.first_step + s], run);
  }
}

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
