#include "plan/engine.hpp"

#include "core/guarded.hpp"
#include "plan/budget.hpp"
#include "plan/placement.hpp"
#include "platform/host_memory.hpp"

namespace texwarp::detail {
namespace {

/// Names a request that cannot be cut into tiles, for the error that it exceeds the budget.
std::string_view name_of(Purpose purpose) {
  switch (purpose) {
    case Purpose::antialias:
      return "antialias through this transform";
    case Purpose::adjoint:
      return "the adjoint";
    case Purpose::prefilter:
      return "prefilter";
    case Purpose::load:
      return "an Interpolant of this image";
    case Purpose::query:
      return "a transform of points or of a grid";
    default:
      return "a differentiable operator";
  }
}

void check_budget(const Request& request, double bytes, const Queue& queue) {
  if (const double budget = memory_budget(queue.options);
      bytes > budget && queue.backend.is_gpu()) {
    fail(ErrorCode::out_of_memory, name_of(request.purpose), " needs ", bytes, " bytes on ",
         queue.backend.device().name(), ", but the memory budget is ", budget);
  }
}

Route plan_within_budget(const Request& request, const Queue& queue) {
  Route route = plan_route(request, queue, memory_budget(queue.options));
  if (!request.can_be_cut()) {
    check_budget(request, route.total_bytes(), queue);
  }
  return route;
}

/// Replans a large route that exceeds the free memory, since on the host merely trying it could get
/// the process killed. A small job just tries to allocate. So does a job with a user's allocator,
/// because only the allocator knows how much it has free.
Route within_spare_memory(Route route, const Request& request, const Queue& queue) {
  const Backend& backend = queue.backend;
  if (!request.can_be_cut() ||
      route.total_bytes() <= static_cast<double>(backend.total_bytes()) / 8) {
    return route;
  }
  const bool lends = backend.is_gpu() && queue.options.allocator && !queue.capturing;
  const auto spare = static_cast<double>(lends ? backend.total_bytes() : backend.spare_bytes());
  return route.total_bytes() <= spare ? std::move(route) : plan_route(request, queue, spare);
}

void run_in(Block& block, const Route& route, const Request& request, const Queue& queue) {
  Report report{queue.backend.device().name() + ": "};
  if (request.purpose != Purpose::query) {
    report.path.append(kernel_names(request.spec)).append(", ");
  }
  Scratch scratch(block);
  const auto run = [&] { run_route(route, request, queue.with(scratch), &report.path); };
  const auto run_in_turn = [&] {
    route.total_bytes() > 0 ? block.use(queue, Access::write, run) : run();
  };
  if (request.store != nullptr) {
    request.store->block->use(
        queue, request.purpose == Purpose::load ? Access::write : Access::read, run_in_turn);
  } else {
    run_in_turn();
  }
  if (route.form == Route::Form::whole) {
    report.load_time = queue.threads.progress->load_time();
  }
  latest_report() = std::move(report);
}

/// Returns the caller's workspace or the one that a Plan kept, and changes `route` if it does not
/// fit in that. Returns null if a new block is needed.
std::shared_ptr<Block> block_at_hand(Route& route, const Request& request, const Queue& queue,
                                     const Execution& how) {
  const bool lent = how.lent.data != nullptr;
  if (!lent && (how.kept == nullptr || !how.kept->block)) {
    return nullptr;
  }
  const std::size_t bytes = lent ? how.lent.bytes : how.kept->block->bytes;
  if (route.workspace_bytes() > bytes) {
    std::optional<Route> other =
        choose_path(request, queue, {memory_budget(queue.options), static_cast<double>(bytes)});
    if (!other && !lent) {
      how.kept->block.reset();
      return nullptr;
    }
    route = other ? std::move(*other) : plan_route(request, queue, static_cast<double>(bytes));
  }
  return lent ? queue.backend.allocate(bytes, Lifetime::call, queue, how.lent.data)
              : how.kept->block;
}

std::shared_ptr<Block> new_block(const Route& route, const Queue& queue, KeptWorkspace* kept) {
  if (kept == nullptr) {
    return queue.backend.allocate(route.workspace_bytes(), Lifetime::call, queue);
  }
  // `least_bytes` is cleared so that, if this fails, the retry asks only for what its route needs.
  const std::size_t bytes = std::max(route.workspace_bytes(), std::exchange(kept->least_bytes, 0));
  return kept->block = queue.backend.allocate(bytes, Lifetime::lasting, queue);
}

/// Runs the request, and restarts it on a route that needs less memory whenever memory runs out.
/// Restarting is safe, since a route overwrites an array that it also reads only after the last
/// step that can fail.
void run_within_memory(const Request& request, const Queue& queue, const Execution& how) {
  Route route = plan_within_budget(request, queue);
  std::shared_ptr<Block> block = block_at_hand(route, request, queue, how);
  if (!block) {
    route = within_spare_memory(std::move(route), request, queue);
  }
  // If memory runs out even for a route of about this many bytes, smaller tiles will not help.
  const double least_to_try = std::min<double>(1 << 20, route.total_bytes() / 16);
  for (;;) {
    try {
      block = block ? block : new_block(route, queue, how.kept);
      // Threads also allocate small buffers, which can fail after the block has been allocated.
      // `guarded` turns that into an `Error`, so that it is retried too.
      guarded([&] { run_in(*block, route, request, queue); });
      return;
    } catch (const Error& error) {
      const double tried = route.total_bytes();
      const bool whole = route.form == Route::Form::whole;
      if (error.code() != ErrorCode::out_of_memory || !request.can_be_cut() ||
          how.lent.data != nullptr) {
        throw;
      }
      block.reset();
      cpu::release_cached_memory();
      std::optional<Route> leaner = whole ? choose_path(request, queue, {tried - 1}) : std::nullopt;
      if (!leaner && tried <= 2 * least_to_try) {
        throw;
      }
      const auto spare = static_cast<double>(queue.backend.spare_bytes());
      route = leaner
                  ? std::move(*leaner)
                  : plan_route(request, queue, std::min(tried / 2, std::max(spare, least_to_try)));
    }
  }
}

/// Slice positions do not count: they are parameters of the transform, which a CUDA graph copies.
bool has_host_arrays(const Request& request) {
  Index count = -std::ranges::count(request.steps, MapStep::Kind::slices, &MapStep::kind);
  for_each_array(request, [&](const Array& array, Access /*access*/) {
    count += array.residence.on_gpu ? 0 : 1;
  });
  return count > 0;
}

/// Calls `work` on the chosen device. If `auto` chose a GPU and that runs out of memory, calls it
/// again on the CPU.
const Backend& on_best_device(const Request& request, const Execution& how,
                              FunctionRef<void(const Queue&)> work) {
  // The estimate is rough, so the loops of a job below this start on one thread, and wake the
  // others only if they turn out to take long.
  constexpr double brief_seconds = 5e-4;
  const Workload workload = workload_of(request);
  const auto on = [&](const Backend& backend) -> const Backend& {
    on_device(backend, how.options, how.stream, [&](Queue queue) {
      queue.threads.may_be_brief = !backend.is_gpu() && workload.cpu_seconds < brief_seconds;
      for_each_array(request, [&](const Array& array, Access /*access*/) {
        check_reachable(backend.device(), array);
      });
      if (queue.capturing && has_host_arrays(request)) {
        queue.refuse_capture("arrays in host memory");
      }
      work(queue);
    });
    return backend;  // NOLINT(bugprone-return-const-ref-from-parameter): back ends last for ever
  };
  if (how.backend != nullptr) {
    return on(*how.backend);
  }
  const std::vector<Array> arrays = arrays_of(request);
  const Backend& chosen = choose_backend(how.options, workload, arrays);
  try {
    return on(chosen);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::out_of_memory || !chosen.is_gpu() ||
        !cpu_may_step_in(how.options, arrays)) {
      throw;
    }
  }
  return on(cpu::backend());
}

}  // namespace

void on_device(const Backend& backend, const Options& options, Stream stream,
               FunctionRef<void(const Queue&)> work) {
  Progress progress(options.progress);
  Queue queue{backend, options, {threads_of(options, backend), &progress}, stream};
  backend.enter([&] {
    queue.capturing = backend.is_capturing(stream);
    work(queue);
  });
  progress.finish();
}

void with_scratch(const Queue& queue, FunctionRef<void(const Queue&)> work) {
  Scratch counting(queue.backend.residence());
  work(queue.with(counting));
  const auto block = queue.backend.allocate(counting.peak(), Lifetime::call, queue);
  Scratch scratch(*block);
  work(queue.with(scratch));
}

std::shared_ptr<Block> lasting_copy(const Array& array, const Queue& queue) {
  auto block = queue.backend.allocate(bytes_of(array), Lifetime::lasting, queue);
  Scratch scratch(*block);
  block->use(queue, Access::write, [&] {
    queue.backend.fetch(array, scratch.take(packed_like(array)), queue.with(scratch));
  });
  return block;
}

Route plan_within_memory(const Request& request, const Queue& queue) {
  return within_spare_memory(plan_within_budget(request, queue), request, queue);
}

void execute(const Request& request, const Execution& how) {
  on_best_device(request, how, [&](const Queue& queue) { run_within_memory(request, queue, how); });
}

const Backend& make_store(Request request, const Options& options, std::unique_ptr<Store>& store) {
  const Execution how{options};
  return on_best_device(request, how, [&](const Queue& queue) {
    queue.refuse_capture("the making of an Interpolant");
    Scratch counting(queue.backend.residence());
    store = queue.backend.make_store(request, queue.with(counting));
    request.store = store.get();
    const auto kept = static_cast<double>(counting.peak() + counting.texture_bytes());
    check_budget(request, kept + plan_route(request, queue, HUGE_VAL).total_bytes(), queue);

    const auto block = queue.backend.allocate(counting.peak(), Lifetime::lasting, queue);
    Scratch scratch(*block);
    block->use(queue, Access::write,
               [&] { store = queue.backend.make_store(request, queue.with(scratch)); });
    store->block = block;
    request.store = store.get();
    run_within_memory(request, queue, how);
  });
}

Report& latest_report() {
  thread_local Report report;
  return report;
}

}  // namespace texwarp::detail
