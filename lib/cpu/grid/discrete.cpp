// The paths for kernels that read samples instead of coefficients: nearest, labels and Gaussians.
#include <cstring>

#include "core/arrays.hpp"
#include "core/math/rim_sampler.hpp"
#include "cpu/grid/look_ahead.hpp"
#include "cpu/grid/votes.hpp"
#include "cpu/positions/locate.hpp"
#include "cpu/prefilter/stored.hpp"
#include "cpu/rows.hpp"

namespace texwarp::detail::cpu {
namespace {

template <class E, Method Kind>
void sample_run(const DiscreteTask& shared, Index /*ahead*/, const OutputRun& run) {
  // Copied, or the compiler would have to assume that each store of a byte may change the task.
  const DiscreteTask task = shared;
  Positions positions;
  find_positions(task.mapping, run, positions);
  const Array& output = task.writer.array;
  for (int i = 0; i < run.count; ++i) {
    write_discrete<E, Kind>(task, static_cast<const E*>(task.image.data), output.offset(run.at(i)),
                            positions.get(i));
  }
}

/// The `label` kernel on one channel, for an output of the image's own type.
template <class E>
void vote_run(const DiscreteTask& task, Index ahead, const OutputRun& run) {
  Positions positions;
  prefetch_output(task.writer.array, run);
  for_each_in(vote(task, ahead, run, positions), [&](int i) {
    write_discrete<E, Method::label>(task, static_cast<const E*>(task.image.data),
                                     task.writer.array.offset(run.at(i)), positions.get(i));
  });
}

template <Index Bytes>
void copy_samples(const std::byte* image, const std::int64_t* offsets, int count, std::byte* to,
                  Index stride) {
  for (int i = 0; i < count; ++i) {
    std::memcpy(to + i * stride * Bytes, image + offsets[i] * Bytes, Bytes);
  }
}

/// The nearest kernel. If the output has another type, values are converted through double.
template <Index Bytes>
void copy_run(const DiscreteTask& task, Index ahead, const OutputRun& run) {
  const Array& output = task.writer.array;
  prefetch_output(output, run);
  Offsets samples;
  locate_nearest(task, run, samples);
  for_each_stretch(run, run.all() & ~samples.settled, [&](int first, int count) {
    for (Index channel = 0; channel < task.domain.channels; ++channel) {
      const std::byte* image = address_of(task.image, channel * task.image.channel_stride);
      for (int i = first; ahead != 0 && i < first + count; i += 2) {
        __builtin_prefetch(image + (samples.offset[i] + ahead) * Bytes, 0, 2);
      }
      const Run to{output.offset(run.at(first)) + channel * output.channel_stride, output.stride[0],
                   count};
      if (output.type == task.image.type) {
        copy_samples<Bytes>(image, samples.offset + first, count, address_of(output, to.offset),
                            to.stride);
        continue;
      }
      alignas(double) std::byte packed[run_length * Bytes];
      double values[run_length];
      copy_samples<Bytes>(image, samples.offset + first, count, packed, 1);
      read_run({.data = packed, .type = task.image.type}, {0, 1, count}, values);
      write_run(values, Finish<double>{false, task.writer.rounding, 0, 0, 0}, output, to);
    }
  });
}

void run_discrete(const DiscreteTask& task, const Threads& threads) {
  const auto sample = with_element(task.image.type, [&](auto element) {
    using E = typename decltype(element)::Type;
    if (task.method == Method::rim) {
      return &sample_run<E, Method::rim>;
    }
    if (task.method == Method::label && task.domain.channels == 1 &&
        task.writer.array.type == task.image.type) {
      return &vote_run<E>;
    }
    if (task.method != Method::nearest) {
      return task.method == Method::label ? &sample_run<E, Method::label>
                                          : &sample_run<E, Method::gaussian>;
    }
    if constexpr (Element<E>::is_integer && sizeof(E) == sizeof(double)) {
      // `copy_run` converts through double, which would round 64-bit integers.
      if (task.writer.array.type != task.image.type) {
        return &sample_run<E, Method::nearest>;
      }
    }
    return &copy_run<sizeof(E)>;
  });
  const Index ahead = offset_ahead(task, 1, task.image.stride);
  const bool is_slow = task.method == Method::gaussian || task.method == Method::multi_label;
  for_each_run(task.writer.array.size, threads, [&](Triple<Index> first, int count) {
    // One output of a wide Gaussian can take milliseconds, and the job may be cancelled.
    for (constexpr int few = 8; is_slow && count > few; count -= few, first[0] += few) {
      sample(task, ahead, {first, few});
      threads.report();
    }
    sample(task, ahead, {first, count});
  });
}

Fit fit(const Request& request, const Backend& /*backend*/) {
  return fit_if(request.spec.method != Method::spline);
}
Fit fit_in_place(const Request& request, const Backend& backend) {
  return request.store == nullptr && !request.overwrites_image ? fit(request, backend)
                                                               : Fit::cannot;
}

template <bool InPlace>
std::string_view run(const Request& request, const Queue& queue) {
  const Array image = InPlace ? request.image() : Stored::of(request, queue).array;
  if (!queue.is_rehearsal()) {
    run_discrete(discrete_task(request.spec, host_task(request), image),
                 InPlace ? queue.threads : after_loading(request, queue));
  }
  return {};
}

}  // namespace

const Path discrete_in_place{"discrete, in place", fit_in_place, run<true>};
const Path discrete{"discrete", fit, run<false>};

}  // namespace texwarp::detail::cpu
