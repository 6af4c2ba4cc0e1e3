// The paths for separable jobs, which run one pass per axis.
#include <algorithm>
#include <deque>

#include "cpu/prefilter/stored.hpp"
#include "plan/frames.hpp"
#include "platform/thread_pool.hpp"

#define HWY_TARGET_INCLUDE "cpu/separable/passes.cpp"
#include "cpu/each_target.hpp"
#include "cpu/separable/halving-inl.hpp"
#include "cpu/separable/tiles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

/// Writes the outputs that are inside.
template <class T>
void run_tiles(const Tiling<T>& tiling, const Threads& allowed) {
  const Index strips = std::ssize(tiling.x.pieces);
  const Index planes = tiling.z.end - tiling.z.begin;
  const Index tiles = strips * planes * std::ssize(tiling.y.pieces);
  const Threads threads = allowed.at_most(static_cast<int>(min_of<Index>(tiles, allowed.count)));
  // Allocates before anything is written, since that may fail and the output may be the image.
  std::deque<TileWorker<T>> workers;
  while (std::ssize(workers) < threads.count) {
    workers.emplace_back(tiling);
  }
  parallel_for(tiles, threads, [&](Index i, int worker) {
    workers[worker].run(tiling.x.pieces[i % strips], tiling.y.pieces[i / strips / planes],
                        tiling.z.begin + i / strips % planes);
  });
}

template <class T>
void write_outside(const Sampling<T>& sampling, const Tiling<T>& tiling) {
  const Task& task = sampling.task;
  const Triple<Index>& size = task.writer.array.size;
  const auto holds_all = [&](const Taps<T>& taps, int a) {
    return taps.end - taps.begin == size[a];
  };
  if (task.domain.outside == Outside::keep ||
      (holds_all(tiling.x, 0) && holds_all(tiling.y, 1) && holds_all(tiling.z, 2))) {
    return;
  }
  const auto write = [&](Index begin, Index end, Index y, Index z) {
    for (Index x = begin; x < end; ++x) {
      task.domain.fills() ? task.writer.write_fill(task.writer.array.offset({{x, y, z}}))
                          : settle(sampling, {{x, y, z}});
    }
  };
  const Index rows = size[1] * size[2];
  const Index band = divide_up(Index{1} << 14, size[0]);
  parallel_for(divide_up(rows, band), sampling.threads.during(1, 1), [&](Index i, int /*worker*/) {
    for (Index row = i * band; row < std::min(rows, (i + 1) * band); ++row) {
      const Index y = row % size[1];
      const Index z = row / size[1];
      const bool crosses = tiling.y.holds(y) && tiling.z.holds(z);
      write(0, crosses ? tiling.x.begin : 0, y, z);
      write(crosses ? tiling.x.end : 0, size[0], y, z);
    }
  });
}

template <class T>
void pass_coefficients(const Sampling<T>& sampling, const Spec& spec, const Separable& plan) {
  const LinearTexels& texels = sampling.texels;
  const Array source{.data = const_cast<void*>(texels.data),
                     .type = spec.compute_type,
                     .stride = {{1, texels.row, texels.plane}},
                     .channels = sampling.task.domain.channels,
                     .channel_stride = texels.channel};
  const Tiling<T> tiling(sampling.task, source, spec, plan, sampling.threads.count);
  run_tiles(tiling, sampling.threads);
  write_outside(sampling, tiling);
}

void pass_floats(const Sampling<float>& sampling, const Spec& spec, const Separable& plan) {
  pass_coefficients(sampling, spec, plan);
}
void pass_doubles(const Sampling<double>& sampling, const Spec& spec, const Separable& plan) {
  pass_coefficients(sampling, spec, plan);
}

void pass_in_place(const Request& request, const Threads& threads) {
  const Spec& spec = request.spec;
  Array image = request.image();
  Separable plan = *request.separable;
  if (is_halving(spec, plan)) {
    halve(image, request.output, threads);
    return;
  }
  for (Pass& pass : plan.pass.at) {
    pass.axis = {pass.axis.size, pass.axis.boundary, 0, pass.axis.size};
  }
  Task task{spec.domain, {}, {request.output}};
  task.domain.channels = 1;
  image.stride[0] = task.writer.array.stride[0] = image.channels;
  run_tiles(Tiling<float>(task, image, spec, plan, threads.count), threads);
}

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texwarp::detail::cpu {

HWY_EXPORT(pass_floats);
HWY_EXPORT(pass_doubles);
HWY_EXPORT(pass_in_place);

namespace {

/// Whether passes beat the other paths. They read every input that the output covers, and must
/// build tables first.
bool passes_pay(const Request& request, Index least_outputs) {
  constexpr Index most_inputs_an_output = 16;
  const auto& pass = request.separable->pass;
  const Index plane = pass[0].outputs * pass[1].outputs;
  return request.must_be_separable() ||
         (request.spec.domain.rank > 1 && pass[0].outputs >= 8 && pass[1].outputs >= 8 &&
          plane * pass[2].outputs >= least_outputs &&
          pass[0].count * std::min(pass[1].count, pass[1].outputs * pass[1].taps) <=
              most_inputs_an_output * plane);
}

Fit fit(const Request& request, const Backend& /*backend*/) {
  constexpr Index least_outputs = 4096;
  return request.separable ? fit_if(true, passes_pay(request, least_outputs)) : Fit::cannot;
}

std::string_view run(const Request& request, const Queue& queue) {
  return with_coefficients(request, queue, [&](auto& sampling) {
    request.separable->align(sampling.task);
    run_passes(sampling, request.spec, *request.separable);
  });
}

/// Accepts an interleaved 2-D image, whose channels the passes treat as extra columns.
Fit fit_in_place(const Request& request, const Backend& /*backend*/) {
  const Array& image = request.image();
  bool can = request.separable && can_read_in_place(request) && image.is_interleaved() &&
             request.output.is_interleaved() && has_lanes(image.type);
  for (int a = 0; can && a < 2; ++a) {
    // There is no halo to hold a fill value, and no general sampler for outputs outside.
    const Pass& pass = request.separable->pass[a];
    const Interval& inside = request.spec.domain.inside[a];
    can = request.separable->output_axis[a] == a && pass.axis.boundary != Boundary::constant &&
          inside.holds(pass.position(0)) && inside.holds(pass.position(pass.outputs - 1));
  }
  // This is low because the general warp is slow at edges, which are much of a small image.
  constexpr Index least_outputs = 512;
  return can ? fit_if(true, passes_pay(request, least_outputs)) : Fit::cannot;
}

std::string_view run_in_place(const Request& request, const Queue& queue) {
  if (!queue.is_rehearsal()) {
    HWY_DYNAMIC_DISPATCH(pass_in_place)(request, queue.threads);
  }
  return target_name();
}

}  // namespace

const Path separable_in_place{"in place, separable", fit_in_place, run_in_place, Likeness::single,
                              Suits::some_numbers};
const Path separable{"separable", fit, run, Likeness::single, Suits::some_numbers};

void run_passes(const Sampling<float>& sampling, const Spec& spec, const Separable& plan) {
  HWY_DYNAMIC_DISPATCH(pass_floats)(sampling, spec, plan);
}
void run_passes(const Sampling<double>& sampling, const Spec& spec, const Separable& plan) {
  HWY_DYNAMIC_DISPATCH(pass_doubles)(sampling, spec, plan);
}

}  // namespace texwarp::detail::cpu
#endif
