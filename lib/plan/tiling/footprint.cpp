#include "plan/tiling/footprint.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "core/overrides.hpp"
#include "plan/tiling/reach.hpp"

namespace texwarp::detail {
namespace {

/// A number with a unit such as kB, M or GiB, in either case. 0 if it is neither.
double bytes_named(std::string_view text) {
  double number = 0;
  const char* end = std::from_chars(text.begin(), text.end(), number).ptr;
  std::string unit(end, text.end());
  std::erase(unit, ' ');
  std::ranges::transform(unit, unit.begin(), [](unsigned char c) { return std::tolower(c); });
  if (unit.ends_with('b')) {
    unit.pop_back();
  }
  if (unit.empty()) {
    return number;
  }
  const std::size_t prefix = std::string_view("kmgt").find(unit[0]);
  const bool binary = unit.substr(1) == "i";
  const bool known = prefix != std::string_view::npos && (binary || unit.size() == 1);
  return known ? number * std::pow(binary ? 1024 : 1000, prefix + 1) : 0;
}

double volume(const Triple<double>& size) { return size[0] * size[1] * size[2]; }

double pixel_bytes(ElementType type, Index channels) {
  return static_cast<double>(size_of(type)) * static_cast<double>(channels);
}

}  // namespace

double memory_budget(const Options& options) {
  if (options.memory_budget > 0) {
    return static_cast<double>(options.memory_budget);
  }
  const char* text = std::getenv("TEXWARP_MEMORY_BUDGET");  // NOLINT(concurrency-mt-unsafe)
  if (text == nullptr || *text == '\0') {
    return HUGE_VAL;
  }
  const double bytes = bytes_named(text);
  if (!(bytes >= 1)) {
    reject("TEXWARP_MEMORY_BUDGET is '", text, "'; it must be a size such as 500MB or 2GiB");
  }
  return bytes;
}

double allowance(const Backend& backend, double budget, double wanted) {
  // A smaller job finds out by trying.
  const bool large = std::min(budget, wanted) > static_cast<double>(backend.total_bytes()) / 8;
  return large ? std::min(budget, static_cast<double>(backend.spare_bytes())) : budget;
}

void check_budget(const Backend& backend, const Options& options, double bytes,
                  std::string_view what) {
  const double budget = memory_budget(options);
  if (bytes > budget && backend.device().kind == Device::Kind::cuda) {
    fail(ErrorCode::out_of_memory, what, " needs ", bytes, " bytes on ", backend.device().name(),
         ", but the memory budget is ", budget);
  }
}

double staged_bytes(const Array& array, const Place& place) {
  return array.elements() > 0 && place.stages(array) ? static_cast<double>(bytes_of(array)) : 0;
}

double staged_field_bytes(const Job& job, const Place& place) {
  double bytes = 0;
  for (const MapStep& step : job.steps) {
    for (const Array& array : step.arrays.at) {
      bytes += staged_bytes(array, place);
    }
  }
  return bytes;
}

double bytes_to_load(const Spec& spec, const Array& image, const Place& place) {
  const Job none;
  const Footprint footprint(spec, &image, none, place);
  return footprint.loaded(footprint.whole_image());
}

Footprint::Footprint(const Spec& spec, const Array* image, const Job& job, const Place& place)
    : spec_(spec),
      job_(job),
      loads_(image != nullptr),
      stages_image_(loads_ && place.stages(*image)),
      on_gpu_(place.backend.device().kind == Device::Kind::cuda || overrides().tiles_as_on_gpu),
      sample_bytes_(pixel_bytes(spec.image_type, spec.domain.channels)),
      coefficient_bytes_(pixel_bytes(spec.compute_type, spec.domain.channels)),
      field_bytes_(staged_field_bytes(job, place)) {
  // The sorted copy that a batch may get is left out: the job does without if memory is short.
  const auto& points = job.mapping.points;
  for (const Array* array : {&job.output, &job.derivatives.gradients, &job.derivatives.hessians,
                             &points[0], &points[1], &points[2]}) {
    output_bytes_ += staged_bytes(*array, place);
  }
  output_bytes_ /= static_cast<double>(max_of<Index>(job.output.pixels(), 1));
}

Triple<Index> Footprint::whole_image() const {
  const auto& axis = spec_.domain.axis;
  return {{axis[0].size, axis[1].size, axis[2].size}};
}

Triple<double> Footprint::stored(const Triple<Index>& window) const {
  Triple<Index> size{};
  for (int a = 0; a < max_rank; ++a) {
    size[a] = window[a] + spec_.domain.axis[a].count - spec_.domain.axis[a].size;
  }
  size[0] = round_up(size[0], on_gpu_ ? 8 : 1);
  return to_double(size);
}

/// A store may sample them where they lie, unless they need a prefilter.
bool Footprint::keeps_samples(const Triple<Index>& window) const {
  bool gathered = false;
  for (int a = 0; a < spec_.domain.rank; ++a) {
    const Axis& axis = spec_.domain.axis[a];
    gathered =
        gathered || (window[a] < axis.size && (axis.boundary == Boundary::wrap || repeats(job_)));
  }
  const auto& poles = spec_.poles;
  return gathered || (stages_image_ && poles[0].count + poles[1].count + poles[2].count == 0);
}

double Footprint::kept(const Triple<Index>& window) const {
  const bool spline = spec_.method == Method::spline;
  return !loads_ ? 0
                 : (spline ? volume(stored(window)) * coefficient_bytes_ : 0) +
                       (keeps_samples(window) ? volume(to_double(window)) * sample_bytes_ : 0);
}

double Footprint::loaded(const Triple<Index>& window) const {
  if (!loads_ || spec_.method != Method::spline) {
    return kept(window);
  }
  const Triple<double> size = to_double(window);
  const bool filters_z = on_gpu_ && spec_.poles[2].count > 0;
  return kept(window) +
         (stages_image_ && !keeps_samples(window) ? volume(size) * sample_bytes_ : 0) +
         (filters_z ? size[0] * size[1] * stored(window)[2] * coefficient_bytes_ : 0);
}

/// The tables, and on a GPU the arrays between passes, which take the shrinking axes first.
double Footprint::of_passes(const Separable& plan, Triple<double> from,
                            const Triple<double>& to) const {
  const int rank = spec_.domain.rank;
  int order[] = {0, 1, 2};
  std::ranges::sort(order, {}, [&](int a) { return a < rank ? to[a] / from[a] : HUGE_VAL; });
  double bytes = 0;
  for (int pass = 0; pass < rank; ++pass) {
    const int a = order[pass];
    from[a] = to[a];
    bytes += plan.pass[a].taps * to[a] * (pixel_bytes(spec_.compute_type, 1) + sizeof(int)) +
             (on_gpu_ && pass + 1 < rank ? volume(from) * coefficient_bytes_ : 0);
  }
  return bytes;
}

double Footprint::peak(const Triple<Index>& window, const Triple<Index>& outputs,
                       double field_bytes) const {
  double running = volume(to_double(outputs)) * output_bytes_ + field_bytes;
  if (job_.smoothing) {
    Triple<double> smoothed = stored(window);
    for (int a = 0; a < max_rank; ++a) {
      smoothed[a] += job_.smoothing->passes.pass[a].taps - 1;
    }
    running += volume(smoothed) * coefficient_bytes_ +
               of_passes(job_.smoothing->passes, stored(window), smoothed);
  } else if (job_.separable && (job_.separable->required || !spec_.argmax)) {
    const Triple<int>& axis = job_.separable->output_axis;
    running += of_passes(*job_.separable, stored(window),
                         to_double({{outputs[axis[0]], outputs[axis[1]], outputs[axis[2]]}}));
  }
  return std::max(loaded(window), kept(window) + running);
}

double Footprint::of_whole_job() const {
  return peak(whole_image(), job_.output.size, field_bytes_);
}

}  // namespace texwarp::detail
