#include "cpu/blocks.hpp"
#include "cpu/samplers.hpp"

namespace texwarp::detail::cpu {
namespace {

template <class E, Method Kind>
void sample_run(const DiscreteTask& shared, Triple<Index> at, int count) {
  // A copy, because a store of bytes might otherwise change the task, for all the compiler knows.
  const DiscreteTask task = shared;
  for (int i = 0; i < count; ++i, ++at[0]) {
    sample_discrete<E, Kind>(task, at, task.mapping(at));
  }
}

}  // namespace

void run_discrete(const DiscreteTask& task, int threads) {
  const auto sample = with_element(task.image.type, [&](auto element) {
    using E = typename decltype(element)::Type;
    if (task.method == Method::nearest) {
      return &sample_run<E, Method::nearest>;
    }
    return task.method == Method::label ? &sample_run<E, Method::label>
                                        : &sample_run<E, Method::gaussian>;
  });
  for_each_run(task.writer.array.size, threads,
               [&](const Triple<Index>& at, int count) { sample(task, at, count); });
}

}  // namespace texwarp::detail::cpu
