#include "cpu/prefilter/stored.hpp"

#include <array>
#include <cmath>
#include <cstring>

#include "core/host_array.hpp"
#include "cpu/prefilter/prefilter.hpp"

namespace texwarp::detail::cpu {
namespace {

/// Pads a volume's stored axes by a few entries, if its rows or planes would otherwise map to the
/// same few cache sets.
Domain with_spread_pitches(const Spec& spec) {
  Domain domain = spec.domain;
  constexpr Index way = 4096;
  constexpr Index least_shift = 32;
  constexpr Index least_count = 64;
  constexpr int most_added = 8;
  const auto collides = [](Index pitch) {
    return std::ranges::any_of(std::array{1, 2, 3, 4}, [&](Index apart) {
      return (pitch * apart + least_shift - 1) % way < 2 * least_shift - 1;
    });
  };
  auto pitch = static_cast<Index>(size_of(spec.compute_type));
  for (int a = 0; domain.rank == 3 && a < 2; ++a) {
    Index& count = domain.axis[a].count;
    for (int added = 0; added < most_added && count >= least_count && collides(pitch * count);
         ++added) {
      ++count;
    }
    pitch *= count;
  }
  return domain;
}

/// A rough estimate of the fraction of a job's time that loading the image takes.
double share_of_loading(const Request& request) {
  const auto samples = static_cast<double>(request.image().pixels());
  return samples / (samples + 4 * static_cast<double>(request.output.pixels()));
}

/// The part of an axis that a request's samplers may load, which is all that has to be smoothed.
Interval entries_read(const Request& request, int a) {
  const double* m = request.mapping.affine.m[a];
  Interval reach{m[max_rank], m[max_rank]};
  for (int b = 0; b < max_rank; ++b) {
    const double span = m[b] * static_cast<double>(request.output.size[b] - 1);
    (span < 0 ? reach.low : reach.high) += span;
  }
  const Axis& axis = request.spec.domain.axis[a];
  const auto last = static_cast<double>(axis.size - 1);
  const bool stays = reach.low >= 0 && reach.high <= last;
  if (!request.is_affine_grid() ||
      (!stays && (is_periodic(axis.boundary) || !request.spec.domain.fills()))) {
    return inside_of(1, Outside::extend);
  }
  // A row of taps is loaded as a whole vector.
  constexpr double margin = 16;
  return {reach.low < 0 ? -HUGE_VAL : std::min(reach.low, last) - margin,
          reach.high > last ? HUGE_VAL : std::max(reach.high, 0.0) + margin};
}

std::string_view run_prefilter(const Request& request, const Queue& queue) {
  // The filter allocates as it goes, which may fail, so the image is overwritten only at the end.
  const Array to =
      request.overwrites_image ? queue.scratch->take(packed_like(request.output)) : request.output;
  if (!queue.is_rehearsal()) {
    prefilter(request.spec, request.source, to, queue.threads);
    if (request.overwrites_image) {
      copy_on_host(to, request.output, queue.threads.count);
    }
  }
  return {};
}

std::string_view run_load(const Request& request, const Queue& queue) {
  static_cast<Stored*>(request.store)->load(request, queue);
  return {};
}

}  // namespace

const Path prefilter_alone{
    .name = "prefilter", .fit = always, .run = run_prefilter, .purpose = Purpose::prefilter};
const Path load_store{
    .name = "prefilter", .fit = always, .run = run_load, .purpose = Purpose::load};

Array take_coefficients(const Array& shape, const Queue& queue) {
  constexpr std::size_t slack = 128;
  const Array array = queue.scratch->take(shape);
  void* zeros = queue.scratch->extend(slack);
  if (!queue.is_rehearsal()) {
    std::memset(zeros, 0, slack);
  }
  return array;
}

Stored::Stored(const Request& request, const Queue& queue) : domain(request.spec.domain) {
  if (request.spec.method != Method::spline) {
    array = queue.scratch->take(packed_like(request.image()));
    return;
  }
  domain = with_spread_pitches(request.spec);
  array = take_coefficients(
      planar_array(request.spec.compute_type, domain.stored_size(), domain.channels), queue);
}

void Stored::load(const Request& request, const Queue& queue) {
  if (queue.is_rehearsal()) {
    return;
  }
  Spec spec = request.spec;
  spec.domain = domain;
  if (spec.method != Method::spline) {
    // A new image may have its axes in another order.
    void* const data = array.data;
    array = packed_like(request.image());
    array.data = data;
    copy_on_host(request.image(), array, queue.threads);
    return;
  }
  if (spec.needs_range()) {
    range = range_of(request.image(), spec.range_of_fill(), queue.threads.during(0, 0));
  }
  prefilter(spec, request.source, array, queue.threads);
}

Stored Stored::of(const Request& request, const Queue& queue) {
  if (request.store != nullptr) {
    return *static_cast<const Stored*>(request.store);
  }
  Stored stored(request, queue);
  stored.load(request, queue.with(queue.threads.during(0, share_of_loading(request))));
  queue.mark_loaded();
  return stored;
}

Threads after_loading(const Request& request, const Queue& queue) {
  return queue.threads.during(share_of_loading(request), 1);
}

Task host_task(const Request& request) {
  Task task = make_task(request);
  task.mapping.steps = request.steps.data();
  task.writer.fill.each = request.spec.fill.size() > 1 ? request.spec.fill.data() : nullptr;
  // The fill value is constant, so its derivatives are 0.
  task.writer.fill = request.spec.differentiates() ? FillValues{} : task.writer.fill;
  return task;
}

template <class T>
Sampling<T> sampling_of(const Request& request, const Stored& stored, const Queue& queue) {
  const Spec& spec = request.spec;
  const Array smoothed =
      request.smoothing ? take_coefficients(request.smoothing->shape(spec), queue) : Array{};
  Sampling<T> sampling{{host_task(request), spec.width, {}},
                       LinearTexels::of(stored.array),
                       after_loading(request, queue)};
  if (queue.is_rehearsal()) {
    return sampling;
  }
  sampling.task.kernel = polynomials_of<T>(spec);
  sampling.task.domain.axis = stored.domain.axis;
  sampling.task.writer.range = spec.needs_range() ? &stored.range : nullptr;
  if (request.smoothing) {
    Sampling<T> passes = sampling;
    passes.threads = sampling.threads.during(0, 0.5);
    passes.task.domain.outside = Outside::keep;
    for (int a = 0; a < max_rank; ++a) {
      passes.task.domain.inside[a] = entries_read(request, a);
    }
    passes.task.writer = {.array = smoothed};
    run_passes(passes, spec, request.smoothing->passes);
    sampling = {sampling.task, LinearTexels::of(smoothed), sampling.threads.during(0.5, 1)};
    sampling.task.domain = request.smoothing->domain;
  }
  return sampling;
}

template Sampling<float> sampling_of(const Request&, const Stored&, const Queue&);
template Sampling<double> sampling_of(const Request&, const Stored&, const Queue&);

}  // namespace texwarp::detail::cpu
