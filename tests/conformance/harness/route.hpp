// A back end together with the choices that are forced on it, and the jobs that these apply to.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "conformance/harness/job.hpp"
#include "support/overrides.hpp"

namespace texwarp::test {

/// How the positions of a job are arranged.
enum class Pattern { points, aligned, oblique };

struct Route {
  /// Holds "cuda" if and only if it needs a GPU.
  std::string name;
  Device device;
  Overrides overrides;
  int cpu_target = 0;

  [[nodiscard]] bool is_gpu() const { return device.kind == Device::Kind::cuda; }
  [[nodiscard]] bool is_automatic() const;
  /// For `Options::paths`. The jobs that `Cases` draws have it.
  [[nodiscard]] auto paths() const { return paths_of(overrides); }

  [[nodiscard]] std::vector<Pattern> patterns() const;
  [[nodiscard]] bool takes(Pattern pattern) const;
  [[nodiscard]] std::vector<int> ranks() const;
  [[nodiscard]] std::vector<ElementType> types() const;
  [[nodiscard]] std::vector<Kernel> kernels() const;
  /// Without `nearest` and `label`.
  [[nodiscard]] std::vector<Kernel> smooth_kernels() const;

  /// What `path()` must hold after `job`.
  [[nodiscard]] std::vector<std::string> path_words(const Job& job) const;
};

std::ostream& operator<<(std::ostream& out, const Route& route);

std::vector<Route> all_routes();

std::vector<Kernel> all_kernels();
std::vector<ElementType> all_types();

inline constexpr std::array all_boundaries{Boundary::mirror, Boundary::reflect, Boundary::clamp,
                                           Boundary::wrap, Boundary::constant};
inline constexpr std::array all_outside_rules{Outside::extend, Outside::fill, Outside::fill_centres,
                                              Outside::nearest, Outside::keep};

}  // namespace texwarp::test
