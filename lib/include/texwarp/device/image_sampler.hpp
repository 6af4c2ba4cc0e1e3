// The samplers for users' CUDA kernels that read the image's own samples instead of coefficients:
// nearest, label, Gaussian and multi-label.
#pragma once

#include <texwarp/device/opaque.hpp>
#include <texwarp/device/sampler_state.hpp>
#include <texwarp/math/discrete_sampler.hpp>

namespace texwarp {
namespace detail {

template <int Rank, class E, Method Kind>
class ImageSampler {
  static_assert(Rank >= 1 && Rank <= max_rank, "the rank is 1, 2 or 3");

 public:
  using Value = E;
  static constexpr SamplerForm form{Kind, Rank, 0, false};

#if defined(__CUDACC__)
  /// The value at (x), (x, y) or (x, y, z). It has the image's element type, except that the
  /// `gaussian` kernel gives a double.
  template <class... Coordinates>
  __device__ __forceinline__ auto operator()(Coordinates... position) const {
    const auto given = point_of<Rank>(position...);
    Triple<double> p{{given[0], given[1], given[2]}};
    const ImageState state = state_.get();
    const auto& task = *static_cast<const DiscreteTask*>(state.resident);
    const E* image =
        static_cast<const E*>(task.image.data) + state.channel * task.image.channel_stride;
    const double fill = task.writer.fill[state.channel];
    const Verdict verdict = judge(task.domain, p);
    const bool fills = verdict == Verdict::fill || verdict == Verdict::keep;
    if constexpr (Kind == Method::gaussian) {
      return fills ? fill : GaussianFootprint(task.image, task.gaussian, p).mean(image);
    } else {
      const Index from = fills ? fill_offset : choose(task, image, fill, p);
      return is_fill(from) ? Finish<double>{false, task.writer.rounding, 0, 0, 0}.to<E>(fill)
                           : image[from];
    }
  }
#endif

  /// Returns the sampler of another channel of the image. A new sampler reads channel 0.
  [[nodiscard]] TEXWARP_INLINE ImageSampler channel(int number) const {
    ImageSampler other{};
    other.state_ = Opaque<ImageState>::of({state_.get().resident, number});
    return other;
  }

 private:
  TEXWARP_INLINE static Index choose(const DiscreteTask& task, const E* image, double fill,
                                     const Triple<double>& p) {
    if constexpr (Kind == Method::multi_label) {
      return GaussianFootprint(task.image, task.gaussian, p).winner(image, task.ties);
    } else if constexpr (Kind == Method::label) {
      return LabelCell(task, p).winner(image, fill, task.ties);
    } else {
      return nearest_offset(task, p);
    }
  }

  Opaque<ImageState> state_;
};

}  // namespace detail

// `Element` is the image's own type.

template <int Rank, class Element>
using NearestSampler = detail::ImageSampler<Rank, Element, detail::Method::nearest>;
template <int Rank, class Element>
using LabelSampler = detail::ImageSampler<Rank, Element, detail::Method::label>;
template <int Rank, class Element>
using GaussianSampler = detail::ImageSampler<Rank, Element, detail::Method::gaussian>;
template <int Rank, class Element>
using MultiLabelSampler = detail::ImageSampler<Rank, Element, detail::Method::multi_label>;

}  // namespace texwarp
