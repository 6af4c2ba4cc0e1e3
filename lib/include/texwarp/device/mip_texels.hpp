// Antialiasing by the texture unit. The Gaussian of footprint.hpp is approximated by a few weighted
// fetches with gradients, and the unit's anisotropic filter averages the area between them.
#pragma once

#include <texwarp/math/footprint.hpp>

namespace texwarp::detail::cuda {

/// The samples of 2-D images, in a layered and mipmapped texture.
struct MipTexels {
  unsigned long long texture;
  /// If true, a texel holds four channels of bytes; otherwise it holds one float.
  bool bytes;
  /// The number of layers per image.
  int layers;
  float size[2];
  Boundary boundary[2];
  float least_shrink;
  /// How much more the linear filter blurs than the job's kernel does, as a variance.
  float excess;

  /// Under a Gaussian of this variance or more, the linear filter may replace any kernel.
  static constexpr float wide_variance = 0.8F;

  [[nodiscard]] TEXWARP_INLINE int channels_a_layer() const { return bytes ? 4 : 1; }
};

#if defined(__CUDACC__)
/// The fetches of one output.
class MipFootprint {
 public:
  /// `across` and `down` are the derivatives of the position along the output's two axes.
  __device__ __forceinline__ MipFootprint(const MipTexels& texels, float2 position, float2 across,
                                          float2 down)
      : texels_(texels), position_(position) {
    const float xx = across.x * across.x + down.x * down.x;
    const float xy = across.x * across.y + down.x * down.y;
    const float yy = across.y * across.y + down.y * down.y;
    const float half = (xx - yy) / 2;
    const float root = sqrtf(half * half + xy * xy);
    const float larger = (xx + yy) / 2 + root;
    const float area = across.x * down.y - across.y * down.x;
    float2 unit = half > 0 ? float2{half + root, xy} : float2{xy, root - half};
    unit = root > 1e-6F * larger ? unit : float2{1, 0};
    const float norm = rhypotf(unit.x, unit.y);
    const float variance[] = {
        variance_for(larger, texels.least_shrink),
        variance_for(larger > 0 ? area / larger * area : 0, texels.least_shrink)};
    along_ = {unit.x * norm, unit.y * norm};
    // Fades from probes to fetches. Probes have no share left by the time the minor variance
    // reaches `wide_variance`, or the major one 1000.
    share_ = __saturatef(
        fmaxf(3 * (variance[1] - MipTexels::wide_variance) + 1.1F, variance[0] / 256 - 1));

    // The factors were fitted to the exact filter on a GPU. With our mipmap levels, a fetch of
    // width w blurs by a variance of about 0.45 w², and a length l adds l² / 8 along the longer
    // axis.
    const float major = fmaxf(variance[0] - texels.excess, 0);
    const float minor = fmaxf(variance[1] - texels.excess, 0);
    const float length = 1.91F * sqrtf(major + 0.21F);
    const float width = fmaxf(fmaxf(1.06F * sqrtf(minor + 0.2F), 1), length / 16);
    extent_[0] = fmaxf(length, width);
    extent_[1] = width;
    const float blur = 0.45F * (width * width - 1);
    rows_[0] = {major - blur - 0.127F * (extent_[0] * extent_[0] - width * width), 0.21F};
    rows_[1] = {minor - blur, 0.125F};
  }

  /// The weight, from 0 to 1, of the fetches' mean in a blend with the probes' mean. It applies
  /// only to kernels other than `linear`.
  [[nodiscard]] __device__ __forceinline__ float share() const { return share_; }

  /// The weighted mean of each channel of one layer. The caller must add the fill value times
  /// `of_fill`, which is set to the weight that falls outside the image.
  template <class Texel>
  [[nodiscard]] __device__ __forceinline__ Texel mean(int layer, float& of_fill) const {
    Texel sum{};
    float on_image = 0;
    for (int j = 0; j < rows_[1].count; ++j) {
      on_image += rows_[0].count == 1 ? add_row<1>(sum, layer, rows_[1].node(j))
                                      : add_row<4>(sum, layer, rows_[1].node(j));
    }
    Texel value{};
    add(value, texels_.bytes ? 255 : 1, sum);
    of_fill = on_image < 0.99999F ? 1 - on_image : 0;
    return value;
  }

 private:
  /// A row of four evenly spaced fetches whose weighted offsets have the given variance, or a
  /// single fetch if that variance is not positive.
  struct Row {
    int count;
    float step;
    float outer;

    Row() = default;
    __device__ __forceinline__ Row(float variance, float outer_weight)
        : count(variance > 0 ? 4 : 1),
          step(sqrtf(fmaxf(variance, 0) / (0.25F + 4 * outer_weight))),
          outer(variance > 0 ? outer_weight : 1) {}

    /// The offset of fetch `i` along the row, and its weight.
    [[nodiscard]] __device__ __forceinline__ float2 node(int i) const {
      return {(static_cast<float>(i) - 1.5F) * step, i == 0 || i == 3 ? outer : 0.5F - outer};
    }
  };

  /// Adds the fetches along the longer axis, at the node `v` of the shorter one. All are issued
  /// before the first result is used. Returns the sum of their weights.
  template <int Count, class Texel>
  __device__ __forceinline__ float add_row(Texel& sum, int layer, float2 v) const {
    const float2 scale{1 / texels_.size[0], 1 / texels_.size[1]};
    const float2 first{along_.x * extent_[0] * scale.x, along_.y * extent_[0] * scale.y};
    const float2 second{-along_.y * extent_[1] * scale.x, along_.x * extent_[1] * scale.y};
    const float2 reach{fabsf(along_.x) * rows_[0].step + fabsf(along_.y) * rows_[1].step,
                       fabsf(along_.y) * rows_[0].step + fabsf(along_.x) * rows_[1].step};
    float x[Count];
    float y[Count];
    float weight[Count];
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const float2 u = rows_[0].node(i);
      x[i] = position_.x + u.x * along_.x - v.x * along_.y;
      y[i] = position_.y + u.x * along_.y + v.x * along_.x;
      weight[i] = u.y * v.y;
    }
    if (fminf(position_.x, texels_.size[0] - 1 - position_.x) < 3 * reach.x ||
        fminf(position_.y, texels_.size[1] - 1 - position_.y) < 3 * reach.y) {
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        weight[i] *= bring_in(0, x[i], 1.6F * reach.x) * bring_in(1, y[i], 1.6F * reach.y);
      }
    }
    Texel fetched[Count];
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      fetched[i] = tex2DLayeredGrad<Texel>(texels_.texture, (x[i] + 0.5F) * scale.x,
                                           (y[i] + 0.5F) * scale.y, layer, first, second);
    }
    float total = 0;
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      // A float texel may be NaN, so it is skipped if it has no weight. Bytes are always finite.
      add(sum, weight[i], sizeof(Texel) > sizeof(float) || weight[i] > 0 ? fetched[i] : Texel{});
      total += weight[i];
    }
    return total;
  }

  /// Applies the boundary of axis `a` to a fetch of the given width at `x`. Returns the fraction of
  /// the fetch that does not read the fill value, which the texture does not store.
  __device__ __forceinline__ float bring_in(int a, float& x, float width) const {
    const float size = texels_.size[a];
    const Boundary boundary = texels_.boundary[a];
    if (boundary == Boundary::mirror || boundary == Boundary::reflect) {
      const float rim = boundary == Boundary::reflect ? 0.5F : 0;
      const float period = fmaxf(2 * size - 2 + 4 * rim, 1);
      x = fabsf(x + rim - period * rintf((x + rim) / period)) - rim;
    }
    if (boundary != Boundary::constant) {
      return 1;
    }
    const float slope = 1 / fmaxf(width, 1);
    return __saturatef((x + 0.5F) * slope + 0.5F) - __saturatef((x + 0.5F - size) * slope + 0.5F);
  }

  static __device__ __forceinline__ void add(float& sum, float weight, float value) {
    sum += weight * value;
  }
  static __device__ __forceinline__ void add(float4& sum, float weight, float4 v) {
    sum = {sum.x + weight * v.x, sum.y + weight * v.y, sum.z + weight * v.z, sum.w + weight * v.w};
  }

  const MipTexels& texels_;
  float2 position_;
  /// The direction of the Gaussian's longer axis. In the two arrays below, entry 0 is along that
  /// axis and entry 1 is across it.
  float2 along_;
  float extent_[2];
  Row rows_[2];
  float share_;
};

/// Converts a position to float. Under a periodic boundary it is first moved near the image by
/// whole periods, so that it keeps its precision.
__device__ __forceinline__ float2 near_position(const Domain& domain, const Triple<double>& p) {
  float near[2];
  for (int a = 0; a < 2; ++a) {
    const Axis& axis = domain.axis[a];
    const bool is_far =
        is_periodic(axis.boundary) && !(p[a] >= 0 && p[a] <= static_cast<double>(axis.size));
    near[a] =
        static_cast<float>(is_far ? p[a] - floor_of(p[a] / static_cast<double>(axis.period())) *
                                               static_cast<double>(axis.period())
                                  : clamp_to(p[a], -1e15, 1e15));
  }
  return {near[0], near[1]};
}
#endif

}  // namespace texwarp::detail::cuda
