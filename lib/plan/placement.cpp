#include "plan/placement.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <texwarp/detail/environment.hpp>

#include "platform/gpu_driver.hpp"
#include "platform/host_memory.hpp"
#include "platform/thread_pool.hpp"

namespace texwarp {
namespace detail {
namespace {

// The cost model by which `auto` chooses a device, fitted to the `auto/` rows of bench/compare.
constexpr double seconds_to_start_cuda = 0.15;
constexpr double seconds_a_gpu_call = 6e-5;
constexpr double bus_bytes_a_second = 36e9;
/// Each of the first `early_bytes` takes this much longer, because host copies and transfers do not
/// yet overlap.
constexpr double seconds_an_early_byte = 1.4e-10;
constexpr double early_bytes = 2e6;
/// n threads speed a job up by n to this power, but add the time to wake them.
constexpr double thread_exponent = 0.75;
constexpr double seconds_to_wake_threads = 1e-4;
constexpr double cpu_seconds_a_coefficient = 2e-9;
constexpr double cpu_seconds_an_output = 3e-9;
constexpr double cpu_seconds_a_row_of_taps = 0.4e-9;
constexpr double cpu_seconds_a_step = 3e-8;

bool repays_gpu(const Workload& workload, int threads, std::span<const Array> arrays) {
  const bool started = cuda_is_started();
  if (started && workload.lasting) {
    return true;
  }
  double bytes = 0;
  for (const Array& array : arrays) {
    bytes += static_cast<double>(bytes_of(array));
  }
  const double seconds = seconds_a_gpu_call + bytes / bus_bytes_a_second +
                         std::min(bytes, early_bytes) * seconds_an_early_byte;
  if (workload.cpu_seconds <= seconds) {
    return false;
  }
  const double shared = workload.cpu_seconds / std::pow(thread_count(threads), thread_exponent);
  const double saved = std::min(shared + seconds_to_wake_threads, workload.cpu_seconds) - seconds;
  // Adds up the time that a GPU would have saved so far, and starts CUDA once that exceeds the time
  // to start it. So a loop of jobs reaches the GPU even if no single job justifies the start.
  static std::atomic<double> forgone{0};
  return saved > 0 &&
         (started || workload.ignores_start || (forgone += saved) > seconds_to_start_cuda);
}

/// A failed start of CUDA is slow, so `auto` waits this long before it tries again.
constexpr std::chrono::seconds pause_after_a_failed_start{10};
std::atomic<std::chrono::steady_clock::time_point> next_start;

}  // namespace

bool cpu_may_step_in(const Options& options, std::span<const Array> arrays) {
  return options.precision != Precision::hardware &&
         requested_device(options.device).kind == Device::Kind::automatic &&
         std::ranges::none_of(arrays, [](const Array& array) { return array.residence.on_gpu; });
}

Device requested_device(const Device& device) {
  if (device.kind != Device::Kind::automatic) {
    return device;
  }
  const char* name = std::getenv("TEXWARP_DEVICE");  // NOLINT(concurrency-mt-unsafe)
  try {
    return name != nullptr && *name != '\0' ? Device::named(name) : device;
  } catch (const Error& error) {
    reject("TEXWARP_DEVICE: ", error.what());
  }
}

Workload workload_of(const Request& request) {
  // An Interpolant is assumed to be sampled at about ten times as many points as it has samples.
  constexpr double expected_passes = 10;
  if (request.purpose == Purpose::query) {
    // The number of field look-ups per point, for each `Query::Kind`.
    constexpr std::array look_ups{1.0, 20.0, 7.0};
    const Index points = request.output.elements() / request.output.channels;
    return {static_cast<double>(points * std::ssize(request.steps)) *
            look_ups.at(static_cast<int>(request.query.kind)) * cpu_seconds_a_step};
  }
  const Spec& spec = request.spec;
  const auto& axis = spec.domain.axis;
  const auto samples = static_cast<double>(axis[0].size * axis[1].size * axis[2].size);
  const bool lasting = request.purpose == Purpose::load;
  const bool samples_now = !lasting && request.purpose != Purpose::prefilter;
  const double sampled = lasting ? expected_passes * samples
                                 : static_cast<double>(samples_now ? request.output.pixels() : 0);
  const double rows = std::pow(spec.width, spec.domain.rank - 1);
  // The cost of an output relative to a plain gather: probes of a pyramid and scatters cost more.
  const double effort = !request.pyramid.empty() ? 16 : (request.reads_output() ? 4 : 1);
  // A 2-D image with no prefilter is read in place, and its channels share one SIMD vector.
  const bool frame = samples_now && !request.has_points() && spec.domain.rank == 2 &&
                     spec.poles[0].count == 0 && !spec.may_low_pass();
  double filtered = spec.method == Method::spline && !frame ? 1 : 0;
  for (int a = 0; a < max_rank; ++a) {
    filtered *= static_cast<double>(axis[a].count + 2 * spec.poles[a].horizon);
  }
  const double seconds =
      filtered * cpu_seconds_a_coefficient +
      effort * sampled * (cpu_seconds_an_output + rows * cpu_seconds_a_row_of_taps);
  return {seconds * static_cast<double>(spec.domain.channels * request.size()) / (frame ? 2 : 1) /
              (request.separable ? 2 : 1),
          lasting};
}

std::vector<Array> arrays_of(const Request& request) {
  std::vector<Array> arrays;
  arrays.reserve(2 * request.size() + request.steps.size());
  for_each_array(request, [&](const Array& array, Access access) {
    if (access == Access::write || arrays.size() != 1 || arrays[0].data != array.data) {
      arrays.push_back(array);
    }
  });
  return arrays;
}

const Backend& choose_backend(const Options& options, const Workload& workload,
                              std::span<const Array> arrays) {
  Device device = requested_device(options.device);
  int holder = -1;
  for (const Array& array : arrays) {
    holder = std::max(holder, array.residence.on_gpu ? array.residence.ordinal : -1);
  }
  const bool hardware = options.precision == Precision::hardware;
  if (device.kind == Device::Kind::automatic) {
    if (hardware && !cuda::why_absent().empty()) {
      fail(ErrorCode::no_device, "precision hardware needs a GPU: ", cuda::why_absent());
    }
    const bool gpu = holder >= 0 || hardware ||
                     (repays_gpu(workload, options.threads, arrays) && cuda::why_absent().empty() &&
                      std::chrono::steady_clock::now() >= next_start.load());
    device = gpu ? Device::cuda() : Device::cpu();
  }
  if (device.kind == Device::Kind::cpu && hardware) {
    refuse("precision hardware needs a GPU's texture unit, but the device is cpu");
  }
  const Backend* backend = &cpu::backend();
  try {
    if (device.kind == Device::Kind::cuda) {
      backend = &cuda::backend(device.ordinal >= 0 ? device.ordinal : holder);
    }
  } catch (const Error&) {
    // Creating a context fails if the GPU is full, or is in exclusive use by another process.
    if (!cpu_may_step_in(options, arrays)) {
      throw;
    }
    next_start = std::chrono::steady_clock::now() + pause_after_a_failed_start;
  }
  for (const Array& array : arrays) {
    check_reachable(backend->device(), array);
  }
  return *backend;
}

const Backend& backend_for_many(const Request& request, const Options& options) {
  Workload workload = workload_of(request);
  workload.ignores_start = true;
  return choose_backend(options, workload, arrays_of(request));
}

void check_reachable(const Device& device, const Array& array) {
  const auto [on_gpu, managed, ordinal] = array.residence;
  if (on_gpu && !managed && device != Device::cuda(ordinal)) {
    reject("an array is in the device memory of cuda:", ordinal, ", but the job runs on ",
           device.name(), "; set the device to cuda:", ordinal);
  }
}

int threads_of(const Options& options, const Backend& backend) {
  if (options.threads < 0) {
    reject("threads is ", options.threads, "; it must be 0 (all) or more");
  }
  if (backend.is_gpu() && options.threads == 0) {
    // For a GPU the threads only copy data. Their number is cached, since asking the system takes
    // as long as a kernel launch.
    static const int all = available_threads();
    return thread_count(all);
  }
  return thread_count(options.threads);
}

}  // namespace detail

std::vector<DeviceInfo> devices() {
  std::vector<DeviceInfo> list = detail::cuda::describe();
  list.insert(list.begin(), detail::cpu::describe());
  return list;
}

std::string why_no_gpu() { return detail::cuda::why_absent(); }

void release_cached_memory() {
  detail::cpu::release_cached_memory();
  detail::cuda::release_cached_memory();
}

}  // namespace texwarp
