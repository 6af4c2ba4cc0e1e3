// Runs the filter's jobs, and keeps the coefficients from one to the next.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <string>
#include <texwarp/interpolant.hpp>
#include <texwarp/itk/buffers.hpp>
#include <texwarp/itk/regions.hpp>
#include <texwarp/itk/update.hpp>
#include <variant>
#include <vector>

namespace texwarp::detail::itk_bridge {

inline std::size_t bytes_of_fields(const Transform& transform) {
  std::size_t bytes = 0;
  for (const detail::Step& step : detail::steps_of(transform)) {
    if (const auto* displacement = std::get_if<DisplacementField>(&step)) {
      bytes += bytes_of(displacement->field);
    } else if (const auto* spline = std::get_if<BSplineDeformation>(&step)) {
      bytes += bytes_of(spline->control_points);
    }
  }
  return bytes;
}

/// How many layers of the output's last axis to compute at a time. Slabs cost a little, so there
/// are several only to report progress to somebody or to bound the size of a coordinate map.
inline Index slab_thickness(const Update& update, const Device& device) {
  constexpr Index fewest_outputs = 16'384;
  constexpr Index most_map_points = 2'097'152;  // 48 MiB in 3-D
  const Index layers = update.output.size()[update.output.rank() - 1];
  const Index layer = update.output.size().count() / layers;
  Index thickness = layers;
  if (update.progress_is_observed) {
    Index most_reports = 16;
    if (device.kind == Device::Kind::cuda) {
      // Each slab uploads the fields again, which should not cost more than fetching the output.
      const std::size_t uploads =
          bytes_of(update.output) / (bytes_of_fields(update.decision.transform) + 1);
      most_reports = std::clamp<Index>(static_cast<Index>(uploads), 1, most_reports);
    }
    thickness = std::max((layers - 1) / most_reports, (fewest_outputs - 1) / layer) + 1;
  }
  if (update.decision.route == itk::TexwarpRoute::CoordinateMap) {
    thickness = std::min(thickness, std::max<Index>(most_map_points / layer, 1));
  }
  return std::min(thickness, layers);
}

class Resampler {
 public:
  /// Returns what ran. Throws `Error`, and whatever the update's own functions throw.
  std::string run(const Update& update) {
    const Options options = options_for(update);
    prefer_huge_pages(update.output);
    if (options.outside == Outside::keep) {
      fill_with(update.default_pixel, update.output);
    }
    const Index layers = update.output.size()[update.output.rank() - 1];
    // ITK keeps a B-spline's coefficients too, but reads the pixels afresh for other kernels, and
    // programs rely on that: `SetPixel` does not mark an image as modified.
    const bool keep = update.decision.interpolation.prefiltered();
    const bool reused = keep && holds_coefficients_of(update, options);
    std::vector<double> widened;
    ImageView input = update.input;
    if (!reused) {
      if (needs_widening(update)) {
        input = copy_as_doubles(update.input, widened);
      }
      if (keep || slab_thickness(update, update.device) < layers) {
        load(update, input, options);
      } else {
        release();
      }
    }
    const Index thickness =
        slab_thickness(update, interpolant_ ? interpolant_->device() : update.device);
    std::vector<double> map_storage;
    for (Index first = 0; first < layers; first += thickness) {
      update.report(static_cast<float>(first) / static_cast<float>(layers));
      ImageView slab = slab_of(update.output, first, std::min(thickness, layers - first));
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

  /// Leaves no interpolant if memory is short: the one-call function can work in tiles.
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
};

}  // namespace texwarp::detail::itk_bridge
