#include <mutex>
#include <texwarp/plan.hpp>

#include "api/layouts.hpp"
#include "core/guarded.hpp"
#include "plan/arguments.hpp"
#include "plan/budget.hpp"
#include "plan/engine.hpp"
#include "plan/placement.hpp"
#include "platform/gpu_driver.hpp"

namespace texwarp {
namespace detail {
namespace {

/// Builds a request for planning only. Views that have no data get placeholder addresses.
Request planned_request(ImageView image, const Transform& transform, ImageView output,
                        const Options& options) {
  // The placeholders are so far apart that they cannot overlap. They are never read.
  constexpr std::size_t reach = std::size_t{1} << 59U;
  Scratch nowhere(Residence{});
  const auto imagine = [&] { return nowhere.take(2 * reach) + reach; };
  image.data = image.data != nullptr ? image.data : imagine();
  output.data = output.data != nullptr ? output.data : imagine();
  void* const no_field = imagine();
  Transform filled;
  // NOLINTNEXTLINE(performance-for-range-copy): the copy is changed through its summary
  for (Step step : steps_of(transform)) {
    if (auto* field = const_cast<ImageView*>(summary_of(step).field);
        field != nullptr && field->data == nullptr) {
      field->data = no_field;
    }
    filled.append(step);
  }
  return resample_request(image, filled, output, options);
}

/// The workspace needed if later values of the transform's parameters rule out every path that
/// depends on them.
std::size_t bytes_for_any_numbers(const Request& request, const Queue& queue) {
  Options options = queue.options;
  options.paths = [&](std::string_view name) {
    const Path* path = *std::ranges::find(queue.backend.paths(), name, &Path::name);
    return path->suits == Suits::any_numbers ? queue.favours(name) : Favour::avoid;
  };
  const Queue wary{queue.backend, options, queue.threads, queue.stream};
  // This transform may read little of the image, but a later one may read all of it. So prefer a
  // route for the whole image, if that takes at most an eighth of the device's memory.
  const double modest = static_cast<double>(queue.backend.total_bytes()) / 8;
  const auto whole = choose_path(request, wary, {std::min(memory_budget(options), modest)});
  return (whole ? *whole : plan_within_memory(request, wary)).workspace_bytes();
}

void check_workspace(const Workspace& workspace, const Device& device, const Request& request) {
  const auto first = reinterpret_cast<std::uintptr_t>(workspace.data);
  if (first % block_alignment != 0) {
    reject("workspace at address ", workspace.data, " is not aligned to ", block_alignment,
           " bytes");
  }
  const auto [on_gpu, managed, ordinal] = residence_of(workspace.data);
  if (first == 0 || (!managed && device != (on_gpu ? Device::cuda(ordinal) : Device::cpu()))) {
    reject("workspace is not in the memory of ", device.name(), ", where this plan runs");
  }
  for_each_array(request, [&](const Array& array, Access /*access*/) {
    if (span_of(array).meets({first, first + workspace.bytes})) {
      reject("workspace overlaps an array of the job");
    }
  });
}

}  // namespace
}  // namespace detail

struct Plan::State {
  Options options;
  detail::Layouts layouts;
  const detail::Backend* backend = nullptr;
  std::string path;
  std::size_t bytes = 0;
  /// Guards `kept`.
  std::mutex mutex;
  detail::KeptWorkspace kept;

  State(const ImageView& image, const Transform& transform, const ImageView& output, Options given)
      : options(std::move(given)), layouts(image, transform, output) {
    detail::Request request = detail::planned_request(image, transform, output, options);
    backend = &detail::backend_for_many(request, options);
    for_each_array(request, [&](detail::Array& array, detail::Access /*access*/) {
      array.residence =
          detail::Scratch::is_imagined(array.data) ? backend->residence() : array.residence;
    });
    backend->enter([&] {
      const detail::Queue queue{*backend, options, detail::threads_of(options), options.stream};
      const detail::Route route = detail::plan_within_memory(request, queue);
      path = backend->device().name() + ": " + kernel_names(request.spec) + ", " +
             describe(route, request);
      bytes = kept.least_bytes =
          std::max(route.workspace_bytes(), detail::bytes_for_any_numbers(request, queue));
    });
  }
};

Plan::Plan(const ImageView& image, const Transform& transform, const ImageView& output,
           const Options& options)
    : state_(detail::guarded(
          [&] { return std::make_unique<State>(image, transform, output, options); })) {}

Plan::Plan(Plan&& other) noexcept = default;
Plan& Plan::operator=(Plan&& other) noexcept = default;
Plan::~Plan() = default;

Plan::State& Plan::state() const {
  if (!state_) {
    detail::reject("this Plan has been moved from");
  }
  return *state_;
}

void Plan::run(const ImageView& image, const Transform& transform, const ImageView& output,
               std::optional<Stream> stream, const Workspace& workspace) const {
  State& s = state();
  detail::guarded([&] {
    s.layouts.check(image, transform, output);
    const detail::Request request = detail::resample_request(image, transform, output, s.options);
    detail::Execution how{s.options, stream.value_or(s.options.stream), s.backend, workspace};
    std::unique_lock lock(s.mutex, std::defer_lock);
    if (workspace.data != nullptr || workspace.bytes > 0) {
      if (workspace.bytes < s.bytes) {
        detail::reject("workspace has ", workspace.bytes, " bytes, but this plan needs ", s.bytes);
      }
      detail::check_workspace(workspace, s.backend->device(), request);
    } else if (!s.options.allocator || !s.backend->is_gpu()) {
      lock.lock();
      how.kept = &s.kept;
    }
    detail::execute(request, how);
  });
}

std::size_t Plan::workspace_bytes() const { return state().bytes; }
std::string Plan::path() const { return state().path; }
Device Plan::device() const { return state().backend->device(); }

}  // namespace texwarp
