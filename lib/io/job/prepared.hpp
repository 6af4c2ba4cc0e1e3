// Stored frames as a kernel can blend them, and the way back for its results.
#pragma once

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

/// What a sample that is NaN or infinite does to the outputs of a kernel that blends.
enum class Holes { keep_their_place, spread };

struct Preparation {
  /// What the values become if they must change.
  ElementType real_type = ElementType::float32;
  Holes holes = Holes::keep_their_place;
  /// How many times the kernel may be stretched.
  double shrink = 1;
};

/// Real values, with missing ones closed over and colours multiplied by their alpha.
class PreparedFrames {
 public:
  PreparedFrames(Buffer stored, const ImageHeader& header, const Options& options,
                 const Preparation& how);

  /// What the kernel reads, and with which options. Frames are items, but under `argmax` channels.
  [[nodiscard]] ImageView view() const;
  [[nodiscard]] const Options& options() const { return options_; }
  /// `restore` does not need them.
  void release_values() { values_ = {}; }

  /// Whether results must be float32 or float64, and go through `restore`.
  [[nodiscard]] bool needs_restoring() const { return holes_.size() > 0 || multiplied_; }
  /// Fills a view with samples of an image, at the positions that the results have.
  using Sampler =
      std::function<void(const ImageView& image, const ImageView& into, const Options&)>;
  /// `result` is dense.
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

/// Grows the finite values of a dense, real image into its holes, the samples that are NaN or
/// infinite, `reach` samples deep, and gives the rest their mean. A kernel would spread holes over
/// all that it reaches, so they are closed before it runs, and opened again in the outputs that are
/// nearest to one.
void close_holes(const ImageView& image, int reach);

/// Runs `sampler` on dense, interleaved colours. A kernel for labels then votes on whole pixels,
/// where a vote for each channel would put together colours that the mask does not have.
void sample_colours(const ImageView& image, const ImageView& result, Options options,
                    const PreparedFrames::Sampler& sampler);

}  // namespace texwarp::io
