// The sampler for users' CUDA kernels, for an Interpolant with `antialias`.
#pragma once

#include <texwarp/device/mip_texels.hpp>
#include <texwarp/device/opaque.hpp>
#include <texwarp/device/sampler_state.hpp>
#include <texwarp/math/probes.hpp>

namespace texwarp {
namespace detail::cuda {

/// The device data that an `AntialiasSampler` points to. It has either a mipmapped texture or a
/// whole pyramid.
template <class T>
struct Antialiasing {
  Sampling<T> sampling;
  Probing<T> probing;
  MipTexels mips;
};

}  // namespace detail::cuda

/// The sampler of an `Interpolant` with `antialias`. `T` is the type that the interpolant computes
/// in.
template <int Rank, class T = float>
class AntialiasSampler {
  static_assert(Rank >= 1 && Rank <= max_rank, "the rank is 1, 2 or 3");

 public:
  using Value = T;
  static constexpr detail::SamplerForm form{detail::Method::spline, Rank, 0, false, true};

#if defined(__CUDACC__)
  /// The weighted mean over the area that one output covers. The arguments are the position, and
  /// then its derivatives along each axis of the output: in 2-D, (x, y, dx/du, dy/du, dx/dv,
  /// dy/dv).
  template <class... Numbers>
  __device__ __forceinline__ T operator()(Numbers... numbers) const {
    constexpr int count = sizeof...(Numbers);
    static_assert(count % Rank == 0 && count > Rank && count <= Rank + Rank * Rank,
                  "a sampler takes a position and up to one derivative of it for each axis");
    const double given[] = {static_cast<double>(numbers)...};
    detail::Triple<double> p{};
    detail::Jacobian moves{};
#pragma unroll
    for (int i = 0; i < count; ++i) {
      const double move = detail::is_nan(given[i]) ? 0 : detail::clamp_to(given[i], -1e8, 1e8);
      (i < Rank ? p[i % Rank] : moves[i < Rank ? 0 : i / Rank - 1][i % Rank]) =
          i < Rank ? given[i] : move;
    }
    return mean(p, moves);
  }
#endif

  /// Returns the sampler of another channel of the image. A new sampler reads channel 0.
  [[nodiscard]] TEXWARP_INLINE AntialiasSampler channel(int number) const {
    AntialiasSampler other{};
    other.state_ = detail::Opaque<detail::ImageState>::of({state_.get().resident, number});
    return other;
  }

 private:
#if defined(__CUDACC__)
  __device__ T mean(detail::Triple<double> p, const detail::Jacobian& moves) const {
    using namespace detail;
    const Index channel = state_.get().channel;
    const auto& [sampling, probing, mips] =
        *static_cast<const detail::cuda::Antialiasing<T>*>(state_.get().resident);
    const SplineTask<T>& task = sampling.task;
    const auto fill = static_cast<T>(task.writer.fill[channel]);
    const Verdict verdict = judge(task.domain, p);
    if (verdict == Verdict::fill || verdict == Verdict::keep) {
      return fill;
    }
    Footprint footprint(p);
    T filtered = 0;
    T share = 0;
    if (verdict == Verdict::sample && mips.texture != 0) {
      const detail::cuda::MipFootprint fetches(
          mips, detail::cuda::near_position(task.domain, p),
          {static_cast<float>(moves[0][0]), static_cast<float>(moves[0][1])},
          {static_cast<float>(moves[1][0]), static_cast<float>(moves[1][1])});
      share = task.width == 2 ? 1 : fetches.share();
      float of_fill = 0;
      if (share > 0 && mips.bytes) {
        const float4 v = fetches.mean<float4>(static_cast<int>(channel / 4), of_fill);
        filtered =
            channel % 4 < 2 ? (channel % 2 == 0 ? v.x : v.y) : (channel % 2 == 0 ? v.z : v.w);
      } else if (share > 0) {
        filtered = fetches.mean<float>(static_cast<int>(channel), of_fill);
      }
      filtered += of_fill > 0 ? of_fill * static_cast<float>(fill) : 0;
    }
    if (verdict == Verdict::sample && share < 1) {
      footprint.widen(moves, task, probing.pyramid);
    }
    const T own = share < 1 ? probing.mean(task, sampling.texels, footprint, channel, channel) : 0;
    return task.writer.template finish<T>().template to<T>(share * filtered + (1 - share) * own);
  }
#endif

  detail::Opaque<detail::ImageState> state_;
};

}  // namespace texwarp
