#include "plan/tiling/tiling.hpp"

#include <algorithm>
#include <cmath>

#include "api/call.hpp"
#include "api/jobs.hpp"
#include "plan/placement.hpp"

namespace texwarp::detail {
namespace {

using Clock = std::chrono::steady_clock;

/// If a device has run out with less than this to go on, smaller tiles will not help.
constexpr double least_bytes_to_try = 1 << 20;

/// Smaller tiles cannot mend this one.
struct TooLittleMemory : Error {
  using Error::Error;
};

std::shared_ptr<Store> load_whole(const Work& work, const Place& place) {
  auto store = place.backend.make_store(work.spec, place.context);
  const bool shared = overlap(*work.image, work.job.output);
  store->load({*work.image, {}}, shared ? Store::Hold::copy : Store::Hold::borrow, place.context);
  return store;
}

void run_parts(const Work& work, double limit, const Place& place, Tally& tally) {
  const ReadableJob readable(work.job, place);
  const std::vector<Box> left = run_tiles(work, readable.job(), limit, place, tally);
  run_scattered(work, readable.job(), left, limit, place, tally);
}

bool needs_whole_range(const Spec& spec, const Array& output) {
  const bool truncates =
      spec.rounding == Rounding::truncate &&
      with_element(output.type, []<class Traits>(Traits) { return Traits::is_integer; });
  return spec.method == Method::spline && (spec.clip || truncates);
}

/// The same work on some of its channels.
struct Channels {
  Channels(const Work& whole, Index first, Index count)
      : spec(whole.spec), job(whole.job), image(crop_channels(*whole.image, first, count)) {
    spec.domain.channels = count;
    if (spec.fill.size() > 1) {
      spec.fill.assign(whole.spec.fill.begin() + first, whole.spec.fill.begin() + first + count);
    }
    job.output = spec.argmax ? job.output : crop_channels(job.output, first, count);
  }
  [[nodiscard]] Work work() const { return {spec, job, &image, nullptr}; }

  Spec spec;
  Job job;
  Array image;
};

/// Fewer channels at a time need no halo, as smaller tiles would.
Index channels_at_a_time(const Work& work, double limit, const Place& place) {
  Index count = work.spec.domain.channels;
  while (count > 1 && !work.spec.argmax &&
         !Sizing(Channels(work, 0, count).work(), place).is_roomy(limit)) {
    count = divide_up(count, 2);
  }
  return count;
}

void check_least(const Work& work, double limit, const Place& place) {
  if (const double least = Sizing(work, place).least(); least > limit) {
    throw TooLittleMemory(
        ErrorCode::out_of_memory,
        "the smallest tile of this job needs " + std::to_string(std::llround(least)) +
            " bytes on " + place.backend.device().name() +
            ", but the memory budget or the free memory is " + std::to_string(std::llround(limit)));
  }
}

void run_windows(const Work& work, double limit, const Place& place, Tally& tally) {
  const Index channels = work.spec.domain.channels;
  const Index step = channels_at_a_time(work, limit, place);
  check_least(Channels(work, 0, step).work(), limit, place);
  Spec spec = work.spec;
  if (needs_whole_range(spec, work.job.output)) {
    spec.known_range = range_of(*work.image, spec.range_of_fill(), place);
  }
  for (Index first = 0; first < channels; first += step) {
    const Channels some({spec, work.job, work.image, nullptr}, first,
                        min_of(step, channels - first));
    run_parts(some.work(), limit, place, tally);
  }
}

Tally run_cut(const Work& work, double limit, const Place& place) {
  const Footprint footprint(work.spec, work.image, work.job, place);
  const Triple<Index> image = footprint.whole_image();
  Tally tally;
  if (work.store != nullptr) {
    check_least(work, limit, place);
    run_parts(work, limit, place, tally);
  } else if (footprint.loaded(image) <= limit / 2 && !work.job.smoothing &&
             !work.job.must_be_separable() && place.backend.can_store(work.spec)) {
    // It is the output or a field that is too large.
    const auto store = load_whole(work, place);
    run_parts({work.spec, work.job, nullptr, store.get()}, limit - footprint.kept(image), place,
              tally);
  } else {
    run_windows(work, limit, place, tally);
  }
  return tally;
}

/// Whether the job reads so little of a large image that parts are quicker, although all would fit.
bool reads_little(const Work& work, const Place& place) {
  constexpr Index least_samples = Index{1} << 21;
  const Spec& spec = work.spec;
  const Job& job = work.job;
  if (work.image == nullptr ||
      work.image->pixels() < max_of(least_samples, 4 * job.output.pixels()) || !job.steps.empty() ||
      spec.precision == Precision::hardware || overlap(*work.image, job.output)) {
    return false;
  }
  const auto on_gpu = [&](const Array& array) { return place.holds_on_gpu(array); };
  if (on_gpu(*work.image)) {
    // Only the prefilter can be saved, and the host must not be made to wait.
    const bool wraps = std::ranges::count(spec.domain.axis.at, Boundary::wrap, &Axis::boundary) > 0;
    if (spec.poles[0].count == 0 || wraps || spec.needs_range() || job.is_batch()) {
      return false;
    }
  } else if (std::ranges::any_of(arrays_of(job), on_gpu) ||
             (spec.method != Method::spline && !place.stages(*work.image))) {
    return false;
  }
  const Sizing sizing(work, place);
  const Sizing::Choice parts = job.is_batch() ? sizing.best_brick(job.output.size[0], HUGE_VAL)
                                              : sizing.best_tile(job, HUGE_VAL);
  return parts.cost < sizing.cost(work.image->size, job.output.size) / 2;
}

/// Starts again with smaller tiles whenever the device runs out.
const std::string& run_shrinking(const Work& work, double limit, const Place& place) {
  for (;; limit /= 2) {
    try {
      const Tally tally = run_cut(work, limit, place);
      const std::string bricks =
          tally.bricks > 0 ? " and " + std::to_string(tally.bricks) + " brick(s)" : "";
      return record_path(place.backend.device(),
                         kernel_names(work.spec) + ", cut into " + std::to_string(tally.tiles) +
                             " tile(s)" + bricks + (tally.ran.empty() ? "" : ", ") + tally.ran);
    } catch (const TooLittleMemory&) {
      throw;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::out_of_memory || limit < 2 * least_bytes_to_try) {
        throw;
      }
    }
  }
}

const std::string& run_in_parts(Work work, double limit, const Options& options,
                                const Place& place) {
  if (work.store != nullptr) {
    return run_shrinking(work, limit, place);
  }
  std::vector<Array> arrays = arrays_of(work.job);
  arrays.push_back(*work.image);
  // Tiles read what earlier ones would have overwritten.
  cpu::HostArray copy;
  if (overlap(*work.image, work.job.output)) {
    copy = host_copy(*work.image, place);
    work.image = &copy.array();
  }
  const std::string* path = nullptr;
  with_cpu_in_reserve(options, place.backend, arrays, [&](const Backend& backend) {
    const double room =
        &backend == &place.backend ? limit : allowance(backend, memory_budget(options), HUGE_VAL);
    path = &run_shrinking(work, room, {backend, place.context});
  });
  return *path;
}

}  // namespace

const std::string& run_within_memory(const Work& work, const Options& options, const Place& place,
                                     Clock::duration* load_time) {
  const Backend& backend = place.backend;
  const auto record = [&](const std::string& ran) -> const std::string& {
    return record_path(backend.device(), kernel_names(work.spec) + ", " + ran);
  };
  if (work.job.output.elements() == 0) {
    return record("nothing to do");
  }
  const double budget = memory_budget(options);
  const double needed = Footprint(work.spec, work.image, work.job, place).of_whole_job();
  double limit = allowance(backend, budget, needed);
  if (needed <= limit && reads_little(work, place)) {
    return run_in_parts(work, needed, options, place);
  }
  if (needed <= limit && (work.store != nullptr || backend.can_store(work.spec))) {
    try {
      const auto start = Clock::now();
      const auto store = work.store == nullptr ? load_whole(work, place) : nullptr;
      if (load_time != nullptr) {
        *load_time += Clock::now() - start;
      }
      return record((store ? store.get() : work.store)->run(work.job, place.context));
    } catch (const Error& error) {
      // Back ends allocate before they write, so the input is intact even if it is the output.
      if (error.code() != ErrorCode::out_of_memory) {
        throw;
      }
      limit = std::max(needed / 2, std::min(limit, least_bytes_to_try));
    }
  }
  return run_in_parts(work, std::min(limit, allowance(backend, budget, HUGE_VAL)), options, place);
}

}  // namespace texwarp::detail
