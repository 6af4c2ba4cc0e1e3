#pragma once

#include "cpu/paths.hpp"

namespace texwarp::detail::cpu {

/// It pays for many points that are scattered over a large image.
Fit fit_binning(const Request& request);

/// The numbers of the points by brick, in the scratch.
const std::uint32_t* bin_points(const Request& request, const Queue& queue);

using Can = bool (*)(const Request&);
/// `order` lists the points in the order to take them; it may be null.
using RunInOrder = std::string_view (*)(const Request&, const Queue&, const std::uint32_t* order);

/// The two rows of a sampler that takes points in any order.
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
