// Forces the choices that the planner otherwise makes itself, through `Options::paths`.
#pragma once

#include <functional>
#include <string_view>
#include <texwarp/options.hpp>

namespace texwarp::test {

/// Each name appears in `path()` when that sampler ran, as do "discrete" (nearest and label) and
/// "hardware". A job that the sampler cannot do goes to `gather` or `general`.
enum class Sampler {
  automatic,
  general,    ///< Run-time tap loops; the one that settles non-finite results for the others.
  gather,     ///< Each output fetches its own taps: texture gathers, global loads or CPU SIMD.
  tiles,      ///< GPU: affine grids in float, 2-D and 3-D, 2 to 8 taps, through shared memory.
  separable,  ///< Axis-aligned grids, as 1-D passes.
  marching,  ///< GPU: axis-aligned 3-D grids in float, up to 4 taps, the passes fused in registers.
};

/// Of an `Interpolant`'s coefficients in float on a GPU; `path()` says "texture" or "linear
/// memory". Either one also keeps a single call from reading its image in place.
enum class Storage { automatic, texture, linear };

/// Of points; `path()` says "binned".
enum class Binning { automatic, always, never };

struct Overrides {
  Sampler sampler = Sampler::automatic;
  Storage storage = Storage::automatic;
  Binning binning = Binning::automatic;

  friend bool operator==(const Overrides&, const Overrides&) = default;
};

inline bool mentions(std::string_view text, std::string_view words) {
  return text.find(words) != std::string_view::npos;
}

/// `automatic` for the rows that no sampler owns.
inline Sampler sampler_of_row(std::string_view row) {
  using enum Sampler;
  for (const auto& [word, sampler] : {std::pair{"marching", marching},
                                      {"tiles", tiles},
                                      {"separable", separable},
                                      {"gather", gather},
                                      {"general", general}}) {
    if (mentions(row, word)) {
      return sampler;
    }
  }
  return automatic;
}

inline Favour favour_of(const Overrides& forced, std::string_view row) {
  using enum Favour;
  if (row == "texture" || row == "linear memory") {
    const Storage own = row == "texture" ? Storage::texture : Storage::linear;
    return forced.storage == Storage::automatic ? by_cost : forced.storage == own ? prefer : avoid;
  }
  const bool names_sampler = forced.sampler != Sampler::automatic;
  const bool reads_frames = row.starts_with("in place") || mentions(row, "colour texture");
  const bool in_place = reads_frames || (row.ends_with("in place") && !mentions(row, "discrete"));
  if (((reads_frames || mentions(row, "by columns")) && names_sampler) ||
      (in_place && forced.storage != Storage::automatic)) {
    return avoid;
  }
  const Sampler own = sampler_of_row(row);
  const bool takes_the_rest = own == Sampler::automatic || own == Sampler::general ||
                              (own == Sampler::gather && forced.sampler != Sampler::general);
  if (names_sampler && own != forced.sampler && !takes_the_rest) {
    return avoid;
  }
  if (!mentions(row, "binned")) {
    return names_sampler && !takes_the_rest ? prefer : by_cost;
  }
  if (forced.binning == Binning::always && (takes_the_rest || names_sampler)) {
    return prefer;
  }
  return forced.binning == Binning::never ? avoid : by_cost;
}

/// For `Options::paths`. It is empty if nothing is forced, as it is for a user.
inline std::function<Favour(std::string_view)> paths_of(const Overrides& forced) {
  if (forced == Overrides{}) {
    return {};
  }
  return [forced](std::string_view row) { return favour_of(forced, row); };
}

/// For `SplineOptions::paths`; `memory` is "shared" or "global". A table that is too large stays in
/// global memory.
inline std::function<Favour(std::string_view)> table_in(std::string_view memory) {
  return [memory](std::string_view row) {
    return mentions(row, memory) ? Favour::prefer : Favour::avoid;
  };
}

}  // namespace texwarp::test
