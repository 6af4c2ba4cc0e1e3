// The adjoint's path, and the GPU's implementation of `AdjointSteps`. The larger steps are in
// scatter.cu and spread.cu.
#include <climits>

#include "cuda/adjoint/steps.cuh"
#include "cuda/positions/placed.hpp"
#include "cuda/prefilter/stored.hpp"

namespace texwarp::detail::cuda {
namespace {

template <class T>
__global__ void mend_lines(T* sums, Index before, Index lines, Axis axis, Mending how,
                           Origin origin) {
  if (Triple<Index> at; own_output(origin, {{lines, 1, 1}}, at)) {
    mend_ends(sums + at[0] % before + at[0] / before * before * axis.count, before, axis, how);
  }
}

template <class T>
__global__ void __launch_bounds__(threads_a_block)
    copy_sums(LinearTexels from, const __grid_constant__ Landing landing, Origin origin) {
  if (Triple<Index> at; own_output(origin, landing.to.array.size, at)) {
    landing.put(at, origin.item(), from.load<T>(landing.entry(at), origin.item()));
  }
}

template <class T>
class Steps final : public AdjointSteps {
 public:
  Steps(const Request& request, const Queue& queue) : job_{request, queue, make_task(request)} {
    job_.task.mapping.steps = place_steps(request, queue);
    job_.task.items = place_items(request, queue);
  }

  void scatter(std::span<const Level> levels, std::span<const Destination> to) override {
    scatter_values<T>(job_, levels, to);
  }

  void spread(const Array& from, bool is_values, const Pass& pass, const Interval& inside, int axis,
              const Destination& to) override {
    spread_pass<T>(job_, from, is_values, pass, inside, axis, to);
  }

  void mend(const Array& sums, int a, const Axis& axis, Mending how) override {
    const Index lines = sums.elements() / axis.count;
    cover(mend_lines<T>, {{lines, 1, 1}}, 1, {{{threads_a_block, 1, 1}}}, job_.queue,
          static_cast<T*>(sums.data), sums.stride[a], lines, axis, how);
  }

  void filter(const Spec& spec, const Array& from, const Array& to) override {
    prefilter({.spec = spec, .source = {from, {}}}, {}, {.storage = Storage::image, .array = to},
              job_.queue);
  }

  void deliver(const Array& from, const Destination& to) override {
    cover(copy_sums<T>, to.array.size, job_.planes(), row_blocks(to.array.size), job_.queue,
          LinearTexels::of(from), job_.landing(to));
  }

 private:
  Backward job_;
};

template <class T>
void run_as(const Request& request, const Queue& queue) {
  Steps<T> steps(request, queue);
  run_adjoint(request, queue, steps);
}

/// If a batch needs separable passes, its items must share one transform and each have their own
/// image.
Fit fit(const Request& request, const Backend& /*backend*/) {
  if (request.spec.domain.channels > INT_MAX) {
    refuse("the adjoint on a GPU takes at most 2^31 - 1 channels");
  }
  const bool has_passes = spreads(request) || request.smoothing;
  return fit_if(request.items.empty() ||
                (request.spec.domain.channels * request.size() <= INT_MAX &&
                 (!has_passes || (request.one_transform && !request.one_image))));
}

std::string_view run(const Request& request, const Queue& queue) {
  (request.spec.is_wide() ? run_as<double> : run_as<float>)(request, queue);
  return spreads(request) ? "separable" : "scatter";
}

}  // namespace

const Path adjoint{.name = "adjoint",
                   .fit = fit,
                   .run = run,
                   .needs = Likeness::alike,
                   .purpose = Purpose::adjoint};

}  // namespace texwarp::detail::cuda
