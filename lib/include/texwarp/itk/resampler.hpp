// Runs the filter's updates, and keeps the coefficients from one to the next.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <texwarp/detail/system.hpp>
#include <texwarp/interpolant.hpp>
#include <texwarp/itk/buffers.hpp>
#include <texwarp/itk/regions.hpp>
#include <texwarp/itk/update.hpp>
#include <vector>

namespace texwarp::detail::itk_bridge {

/// How many layers of the output's last axis to compute at a time: all, unless a coordinate map
/// would then be large.
inline Index slab_thickness(const Update& update) {
  constexpr Index most_map_points = 2'097'152;  // 48 MiB in 3-D
  const Index layers = update.output.size()[update.output.rank() - 1];
  const Index layer = update.output.size().count() / layers;
  return update.decision.route == itk::TexwarpRoute::CoordinateMap
             ? std::clamp<Index>(most_map_points / layer, 1, layers)
             : layers;
}

class Resampler {
 public:
  /// Returns the path that ran. Throws `Error`, and whatever the update's own functions throw.
  std::string run(const Update& update) {
    Options options = options_for(update);
    // An interpolant keeps this function from one update to the next, so it captures only `this`. A
    // call's final report of 1 is dropped, since the next stretch starts at that point.
    options.progress = [this](double done) {
      if (done < 1) {
        report_(done);
      }
      return true;
    };
    // A new output's pages are not mapped yet, and faulting them in 4 KiB at a time can take longer
    // than the sampling.
    prefer_huge_pages(update.output.data, bytes_of(update.output));
    if (options.outside == Outside::keep) {
      fill_with(update.default_pixel, update.output);
    }
    const Index layers = update.output.size()[update.output.rank() - 1];
    // Only B-spline coefficients are kept between updates, as in ITK. For other kernels ITK reads
    // the pixels again, and programs rely on that: `SetPixel` does not mark an image as modified.
    const bool keep = update.decision.interpolation.prefiltered();
    const bool reused = keep && holds_coefficients_of(update, options);
    const Index thickness = slab_thickness(update);
    // Roughly the prefilter's share of the time.
    const double loaded = keep && !reused ? 0.2 : 0;
    start_stretch(update, 0, loaded);
    std::vector<double> widened;
    ImageView input = update.input;
    if (!reused) {
      if (needs_widening(update)) {
        input = copy_as_doubles(update.input, widened);
      }
      if (keep || thickness < layers) {
        load(update, input, options);
      } else {
        release();
      }
    }
    const double per_layer = (1 - loaded) / static_cast<double>(layers);
    std::vector<double> map_storage;
    for (Index first = 0; first < layers; first += thickness) {
      const Index count = std::min(thickness, layers - first);
      start_stretch(update, loaded + per_layer * static_cast<double>(first),
                    per_layer * static_cast<double>(count));
      ImageView slab = slab_of(update.output, first, count);
      Transform transform = update.decision.transform;
      if (update.decision.route == itk::TexwarpRoute::CoordinateMap) {
        // In index space each output lies exactly on its entry of the map.
        CoordinateMap map = update.evaluate(slab.geometry, map_storage);
        map.map.geometry = slab.geometry = Geometry{slab.size()};
        transform = map;
      }
      if (interpolant_) {
        interpolant_->resample(transform, slab);
      } else {
        resample(input, transform, slab, options);
      }
    }
    const std::string ran = interpolant_ ? interpolant_->path() : path();
    if (!keep) {
      release();
    }
    return reused ? ran + ", kept coefficients" : ran;
  }

  void release() { interpolant_.reset(); }

 private:
  /// Makes the library's next call report its progress as the stretch [from, from + length] of the
  /// whole update.
  void start_stretch(const Update& update, double from, double length) {
    report_ = [&update, from, length](double done) { update.report(from + done * length); };
    report_(0);
  }

  [[nodiscard]] bool has_storage_for(const Update& update, const Options& options) const {
    const std::vector<double>& fill = options.fill.values;
    return interpolant_ && update.input.size() == input_.size() &&
           update.input.channels == input_.channels && options.kernel[0] == options_.kernel[0] &&
           options.boundary[0] == options_.boundary[0] && options.outside == options_.outside &&
           options.device == options_.device && options.precision == options_.precision &&
           options.threads == options_.threads && fill.size() == options_.fill.values.size() &&
           // By bits, so that NaN equals NaN.
           std::memcmp(fill.data(), options_.fill.values.data(), fill.size() * sizeof(double)) == 0;
  }

  [[nodiscard]] bool holds_coefficients_of(const Update& update, const Options& options) const {
    return has_storage_for(update, options) && update.versions == versions_ &&
           update.input.data == input_.data;
  }

  /// Loads `input` into the interpolant. If memory runs out, it leaves no interpolant, so that the
  /// caller uses the free function `resample`, which can work in tiles.
  void load(const Update& update, const ImageView& input, const Options& options) {
    try {
      if (has_storage_for(update, options)) {
        versions_ = {};
        interpolant_->update(input);
      } else {
        release();
        interpolant_ = std::make_unique<Interpolant>(input, options);
      }
    } catch (const Error& error) {
      release();
      if (error.code() != ErrorCode::out_of_memory) {
        throw;
      }
    }
    input_ = update.input;
    options_ = options;
    versions_ = update.versions;
  }

  std::unique_ptr<Interpolant> interpolant_;
  /// What `interpolant_` was made from. The view is only compared, never read through.
  ImageView input_;
  Options options_;
  std::array<itk::ModifiedTimeType, 2> versions_{};
  /// Reports the progress of the current stretch; see `start_stretch`.
  std::function<void(double)> report_;
};

}  // namespace texwarp::detail::itk_bridge
