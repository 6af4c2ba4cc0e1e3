// Prepares stored frames for interpolation (scaling, missing values, alpha), and restores missing
// values and alpha in the results.
#pragma once

#include <cmath>
#include <functional>
#include <texwarp/image_view.hpp>

#include "io/image/image_header.hpp"

namespace texwarp::io {

/// Whether every output value is a copy of an input value, or the fill.
bool copies_values(const Options& options);
/// Whether the kernel is one for labels.
bool takes_votes(const Options& options);

/// float32, or float64 where the stored values need it.
ElementType real_type_of(const ImageHeader& header);

/// With the scaling applied, and NaN where the mark for missing data was.
Buffer real_frames(const Buffer& stored, const ImageHeader& header, ElementType type);

/// Whether a NaN or infinite sample (a hole) affects only the outputs nearest to it, or spreads to
/// all that the kernel reaches.
enum class Holes { keep_their_place, spread };

struct Preparation {
  /// The type that the values get if they must be converted.
  ElementType real_type = ElementType::float32;
  Holes holes = Holes::keep_their_place;
  /// The factor by which the transform shrinks the image. Antialiasing widens the kernel by as
  /// much.
  double shrink = 1;
};

/// Frames that are ready to be interpolated: the scaling is applied, holes are filled in, and
/// colours are multiplied by their alpha, each only where it is needed.
class PreparedFrames {
 public:
  PreparedFrames(Buffer stored, const ImageHeader& header, const Options& options,
                 const Preparation& how);

  /// The image to sample, and the options for it. Frames are items, or under `argmax` channels.
  [[nodiscard]] ImageView view() const;
  [[nodiscard]] const Options& options() const { return options_; }
  /// Frees the values behind `view`. `restore` does not need them.
  void release_values() { values_ = {}; }

  /// Whether results must be float32 or float64, and go through `restore`.
  [[nodiscard]] bool needs_restoring() const { return holes_.size() > 0 || multiplied_; }
  /// Samples `image` into `into`, at the same positions as the results.
  using Sampler =
      std::function<void(const ImageView& image, const ImageView& into, const Options&)>;
  /// Divides the dense `result` by its alpha, and puts back the holes at the outputs nearest to
  /// them.
  void restore(const ImageView& result, const Sampler& sampler) const;

 private:
  ImageHeader header_;
  Options options_;
  Buffer values_;
  /// The values before their holes were closed; empty if they had none.
  Buffer holes_;
  bool multiplied_ = false;
  /// The value of full alpha.
  double opaque_ = 1;
};

/// Divides the other channels by the last, whose full value is `opaque`. The view is dense, and
/// float32 or float64.
void divide_by_alpha(const ImageView& pixels, double opaque);
/// The value of full alpha in that type.
double opaque_in(ElementType type);

/// Whether a sample is missing. Among class scores an infinity is not, being the logarithm of zero.
inline bool is_hole(double value, bool is_score) {
  return is_score ? std::isnan(value) : !std::isfinite(value);
}

/// Fills the holes of a dense float32 or float64 image: from their finite
/// neighbours up to `reach` samples deep, and with the mean beyond that. Otherwise a kernel would
/// spread each hole over all that it reaches. `PreparedFrames::restore` puts them back.
void close_holes(const ImageView& image, int reach, bool are_scores);

/// Runs `sampler` on dense, interleaved colours. A label kernel then votes on whole pixels, since a
/// vote in each channel could make colours that the mask lacks. That needs uint8 pixels of up to 4
/// channels; for others, `nearest` replaces the label kernel.
void sample_colours(const ImageView& image, const ImageView& result, Options options,
                    const PreparedFrames::Sampler& sampler);

}  // namespace texwarp::io
