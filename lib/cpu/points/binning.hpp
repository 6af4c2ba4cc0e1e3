#pragma once

#include "cpu/paths.hpp"

namespace texwarp::detail::cpu {

/// Binning is worthwhile for many points that are scattered over a large image.
Fit fit_binning(const Request& request);

/// Returns the indices of the points, sorted by brick. The list is in the queue's scratch memory.
const std::uint32_t* bin_points(const Request& request, const Queue& queue);

using Can = bool (*)(const Request&);
/// `order` lists the indices of the points in the order to process them, or is null.
using RunInOrder = std::string_view (*)(const Request&, const Queue&, const std::uint32_t* order);

/// These make the two paths, binned and not, of a sampler that can take points in any order.
template <Can Accepts, RunInOrder Run>
constexpr Path binned_path(std::string_view name) noexcept {
  return {name,
          [](const Request& request, const Backend& /*backend*/) {
            return Accepts(request) ? fit_binning(request) : Fit::cannot;
          },
          [](const Request& request, const Queue& queue) {
            return Run(request, queue, bin_points(request, queue));
          }};
}
template <Can Accepts, RunInOrder Run>
constexpr Path unbinned_path(std::string_view name) noexcept {
  return {
      name,
      [](const Request& request, const Backend& /*backend*/) { return fit_if(Accepts(request)); },
      [](const Request& request, const Queue& queue) { return Run(request, queue, nullptr); }};
}

}  // namespace texwarp::detail::cpu
