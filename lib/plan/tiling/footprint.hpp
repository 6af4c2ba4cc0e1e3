// How much of its device's memory a job takes, and how much it may.
#pragma once

#include "plan/tiling/copies.hpp"

namespace texwarp::detail {

// Bytes are counted in double, which cannot overflow.

/// From the options or `TEXWARP_MEMORY_BUDGET`; infinite if neither sets one.
double memory_budget(const Options& options);

/// The budget, or what the device has to spare if that is less and `wanted` is a large part of it.
double allowance(const Backend& backend, double budget, double wanted);

/// For work that cannot be cut into tiles: throws if it is on a GPU and past the budget.
void check_budget(const Backend& backend, const Options& options, double bytes,
                  std::string_view what);

double staged_bytes(const Array& array, const Place& place);
/// Of the arrays of the job's steps.
double staged_field_bytes(const Job& job, const Place& place);

/// The most that a store of the whole image takes while it loads.
double bytes_to_load(const Spec& spec, const Array& image, const Place& place);

/// An upper bound, for a job on any window of its image and any part of its output.
class Footprint {
 public:
  /// `image` is null if its coefficients exist already.
  Footprint(const Spec& spec, const Array* image, const Job& job, const Place& place);

  [[nodiscard]] double peak(const Triple<Index>& window, const Triple<Index>& outputs,
                            double field_bytes) const;
  /// What a window's store holds once it is loaded, and the most that it holds before.
  [[nodiscard]] double kept(const Triple<Index>& window) const;
  [[nodiscard]] double loaded(const Triple<Index>& window) const;
  [[nodiscard]] double of_whole_job() const;

  [[nodiscard]] Triple<Index> whole_image() const;

 private:
  [[nodiscard]] Triple<double> stored(const Triple<Index>& window) const;
  [[nodiscard]] bool keeps_samples(const Triple<Index>& window) const;
  [[nodiscard]] double of_passes(const Separable& plan, Triple<double> from,
                                 const Triple<double>& to) const;

  const Spec& spec_;
  const Job& job_;
  bool loads_;
  bool stages_image_;
  /// Whether passes keep whole arrays between them.
  bool on_gpu_;
  /// For all channels.
  double sample_bytes_;
  double coefficient_bytes_;
  double output_bytes_ = 0;
  double field_bytes_;
};

}  // namespace texwarp::detail
