#include "conformance/harness/route.hpp"

#include <algorithm>
#include <cmath>
#include <ostream>

#include "reference/function.hpp"
#include "reference/positions.hpp"
#include "support/cpu_targets.hpp"

namespace texwarp::test {
namespace {

std::string name_of(Sampler sampler) {
  constexpr std::array names{"automatic", "general", "gather", "tiles", "separable", "marching"};
  return names.at(static_cast<int>(sampler));
}

bool takes_taps(Sampler sampler, int taps) {
  return sampler == Sampler::tiles ? taps >= 2 : sampler != Sampler::marching || taps <= 4;
}

bool may_low_pass(const Options& options) {
  return options.antialias || std::isfinite(options.antialias_above);
}

/// Whether a sampler for affine grids has no excuse to leave `job` to another.
bool grid_sampler_applies(Sampler sampler, const Job& job) {
  const reference::GridMapping mapping(job.image.view.geometry, job.transform, job.grid);
  const auto matrix = mapping.index_matrix();
  if (job.points || !matrix || job.grid.size.rank() != job.rank() || job.options.argmax) {
    return false;
  }
  // A block holds only so much of the image, and counts its positions in fixed point.
  constexpr double modest_step = 1.5;
  constexpr double modest_position = 1e5;
  int taps = 0;
  bool diagonal = true;
  bool modest = true;
  bool ties = false;
  for (int row = 0; row < job.rank(); ++row) {
    const Vector& m = (*matrix)[row];
    taps = std::max(taps, job.options.kernel[row].taps());
    ties = ties || reference::is_nearest(job.options.kernel[row]);
    diagonal = diagonal && m[row] != 0 && m[(row + 1) % 3] == 0 && m[(row + 2) % 3] == 0;
    modest = modest && std::abs(m[0]) + std::abs(m[1]) + std::abs(m[2]) <= modest_step &&
             std::abs(mapping({})[row]) <= modest_position;
  }
  if (sampler == Sampler::separable) {
    return diagonal;
  }
  const bool fused = modest && !job.computes_in_double() && !may_low_pass(job.options) &&
                     takes_taps(sampler, taps);
  return fused &&
         (sampler == Sampler::tiles ? job.rank() > 1 && !ties : job.rank() == 3 && diagonal);
}

bool fits_a_texture(const ImageView& image) {
  constexpr Index most_layers = 2048;
  constexpr Index longest_side = 32768;
  constexpr Index widest_halos = 60;
  const Size& size = image.size();
  return (size.rank() == 3 ? size[2] + widest_halos : 1) * image.channels <= most_layers &&
         std::max(size[0], size[1]) + widest_halos <= longest_side;
}

bool sampler_applies(Sampler sampler, const Job& job) {
  if (sampler == Sampler::general || sampler == Sampler::gather) {
    return !may_low_pass(job.options) && (sampler == Sampler::general || job.derivatives == 0);
  }
  return sampler != Sampler::automatic && grid_sampler_applies(sampler, job);
}

}  // namespace

bool Route::is_automatic() const { return overrides == Overrides{} && cpu_target == 0; }

std::vector<Pattern> Route::patterns() const {
  if (overrides.binning == Binning::always) {
    return {Pattern::points};
  }
  if (overrides.sampler == Sampler::separable || overrides.sampler == Sampler::marching) {
    return {Pattern::aligned};
  }
  if (overrides.sampler == Sampler::tiles) {
    return {Pattern::oblique, Pattern::oblique, Pattern::aligned};
  }
  return {Pattern::points, Pattern::oblique, Pattern::aligned};
}

bool Route::takes(Pattern pattern) const { return std::ranges::count(patterns(), pattern) > 0; }

std::vector<int> Route::ranks() const {
  if (overrides.sampler == Sampler::marching) {
    return {3};
  }
  if (overrides.sampler == Sampler::tiles || overrides.binning == Binning::always) {
    return {2, 3};
  }
  return {1, 2, 3};
}

std::vector<ElementType> Route::types() const {
  std::vector<ElementType> types = all_types();
  if (overrides.storage == Storage::texture || overrides.sampler == Sampler::tiles ||
      overrides.sampler == Sampler::marching) {
    std::erase_if(types, is_computed_in_double);
  }
  return types;
}

std::vector<Kernel> Route::kernels() const {
  return overrides.sampler == Sampler::automatic ? all_kernels() : smooth_kernels();
}

std::vector<Kernel> Route::smooth_kernels() const {
  std::vector<Kernel> kernels = all_kernels();
  std::erase_if(kernels, [&](const Kernel& kernel) {
    return reference::is_discrete({.kernel = kernel}, 1) ||
           !takes_taps(overrides.sampler, kernel.taps());
  });
  return kernels;
}

std::vector<std::string> Route::path_words(const Job& job) const {
  std::vector<std::string> words{is_gpu() ? "cuda" : "cpu"};
  if (reference::is_discrete(job.options, job.rank())) {
    // Under argmax no value is carried, so any sampler will do. One call may read a frame in place.
    if (!job.options.argmax && (job.uses_interpolant() || job.rank() != 2)) {
      words.emplace_back("discrete");
    }
    return words;
  }
  if (job.options.precision == Precision::hardware) {
    words.emplace_back("hardware");
    return words;
  }
  if (cpu_target > 0) {
    words.emplace_back(cpu_target_name(cpu_target));
  }
  // The arrays between passes grow with the numbers, and a plan keeps to the workspace that it has.
  const bool may_not_fit = job.call && is_gpu() && overrides.sampler == Sampler::separable;
  if (sampler_applies(overrides.sampler, job) && !may_not_fit) {
    words.push_back(name_of(overrides.sampler));
  }
  if (overrides.binning == Binning::always && job.points && job.rank() > 1) {
    words.emplace_back("binned");
  }
  // One call may read the image where it lies, and antialiasing may make a copy of its own.
  if (job.uses_interpolant() && job.rank() > 1 && !job.computes_in_double() &&
      !may_low_pass(job.options)) {
    if (overrides.storage == Storage::linear) {
      words.emplace_back("linear memory");
    } else if (overrides.storage == Storage::texture && fits_a_texture(job.image.view)) {
      words.emplace_back("texture");
    }
  }
  return words;
}

std::ostream& operator<<(std::ostream& out, const Route& route) { return out << route.name; }

std::vector<Route> all_routes() {
  std::vector<Route> routes{{"cpu", Device::cpu()},
                            {"cpu_binned", Device::cpu(), {.binning = Binning::always}},
                            {"cuda", Device::cuda()}};
  for (const Sampler sampler : {Sampler::general, Sampler::gather, Sampler::separable}) {
    routes.push_back({"cpu_" + name_of(sampler),
                      Device::cpu(),
                      {.sampler = sampler, .binning = Binning::never}});
  }
  for (int target = 1; target < std::ssize(cpu_targets()); ++target) {
    routes.push_back({"cpu_target" + std::to_string(target), Device::cpu(), {}, target});
  }
  for (const Storage storage : {Storage::texture, Storage::linear}) {
    const std::string suffix = storage == Storage::texture ? "_texture" : "_linear";
    for (const Sampler sampler : {Sampler::general, Sampler::gather, Sampler::tiles,
                                  Sampler::separable, Sampler::marching}) {
      routes.push_back({"cuda_" + name_of(sampler) + suffix,
                        Device::cuda(),
                        {sampler, storage, Binning::never}});
    }
    routes.push_back(
        {"cuda_binned" + suffix, Device::cuda(), {Sampler::automatic, storage, Binning::always}});
  }
  return routes;
}

std::vector<Kernel> all_kernels() {
  return {Kernel::nearest(),
          Kernel::linear(),
          Kernel::bspline(2),
          Kernel::bspline(3),
          Kernel::bspline(4),
          Kernel::bspline(5),
          Kernel::keys(),
          Kernel::catmull_rom(),
          Kernel::mitchell(),
          Kernel::lanczos(2),
          Kernel::lanczos(3),
          Kernel::lanczos(4),
          Kernel::lanczos(5),
          Kernel::lanczos(3, Normalisation::none),
          Kernel::sinc(Window::hamming, 5, Normalisation::none),
          Kernel::sinc(Window::cosine, 2),
          Kernel::sinc(Window::welch, 4),
          Kernel::sinc(Window::blackman, 3),
          Kernel::label()};
}

std::vector<ElementType> all_types() {
  using enum ElementType;
  return {uint8, int8, uint16, int16, uint32, int32, uint64, int64, float16, float32, float64};
}

}  // namespace texwarp::test
