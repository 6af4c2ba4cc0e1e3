#include <cstring>

#include "cpu/adjoint/steps.hpp"
#include "cpu/prefilter/prefilter.hpp"
#include "cpu/rows.hpp"
#include "platform/thread_pool.hpp"

namespace texwarp::detail::cpu {
namespace {

template <class T>
class Steps final : public AdjointSteps {
 public:
  Steps(const Request& request, const Queue& queue) : request_(request), queue_(queue) {}

  void scatter(std::span<const Level> levels, std::span<const Destination> to) override {
    const Scratch::Scope scope(*queue_.scratch);
    std::vector<Array> sums;
    for (const Level& level : levels) {
      const Triple<Index> size{{level.axis[0].count, level.axis[1].count, level.axis[2].count}};
      sums.push_back(queue_.scratch->take(
          planar_array(ElementType::float64, size, request_.spec.domain.channels)));
    }
    if (queue_.is_rehearsal()) {
      return;
    }
    scatter_values(scatter_task<double>(request_, host_task(request_), levels, levels.data()), sums,
                   queue_.threads.during(0, 0.8));
    for (std::size_t l = 0; l < levels.size(); ++l) {
      deliver(sums[l], to[l]);
    }
  }

  void spread(const Array& from, bool /*is_values*/, const Pass& pass, const Interval& inside,
              int axis, const Destination& to) override {
    if (!queue_.is_rehearsal()) {
      spread_pass<T>(request_.spec, from, pass, inside, axis, to, rest());
    }
  }

  void mend(const Array& sums, int a, const Axis& axis, Mending how) override {
    const Index before = sums.stride[a];
    const Index lines = queue_.is_rehearsal() ? 0 : sums.elements() / axis.count;
    for (Index i = 0; i < lines; ++i) {
      mend_ends(static_cast<T*>(sums.data) + i % before + i / before * before * axis.count, before,
                axis, how);
    }
  }

  void filter(const Spec& spec, const Array& from, const Array& to) override {
    if (!queue_.is_rehearsal()) {
      prefilter(spec, {from, {}}, to, rest());
    }
  }

  void deliver(const Array& from, const Destination& to) override {
    if (!queue_.is_rehearsal()) {
      fill_rows<T>(to, rest(), [&](const Triple<Index>& at, Index channel, Index count, T* values) {
        read_run(from, {from.offset(at) + channel * from.channel_stride, 1, count}, values);
      });
    }
  }

 private:
  [[nodiscard]] Threads rest() const { return queue_.threads.during(0.8, 0.8); }

  const Request& request_;
  const Queue& queue_;
};

template <class T>
void run_as(const Request& request, const Queue& queue) {
  Steps<T> steps(request, queue);
  run_adjoint(request, queue, steps);
}

std::string_view run(const Request& request, const Queue& queue) {
  (request.spec.is_wide() ? run_as<double> : run_as<float>)(request, queue);
  return spreads(request) ? "separable" : "scatter";
}

}  // namespace

const Path adjoint{.name = "adjoint", .fit = always, .run = run, .purpose = Purpose::adjoint};

template <class T>
void fill_rows(const Destination& to, const Threads& threads, MakeRow<T> make) {
  const Array& array = to.array;
  const Index pieces = divide_up(array.size[0], row_piece);
  const Index all = pieces * array.size[1] * array.size[2] * array.channels;
  const Index share = divide_up(8 * row_piece, min_of(array.size[0], row_piece));
  parallel_for(divide_up(all, share), threads, [&](Index part, int /*worker*/) {
    T values[row_piece];
    T earlier[row_piece];
    for (Index i = part * share; i < min_of(all, (part + 1) * share); ++i) {
      const Index row = i / pieces;
      const Triple<Index> at{
          {i % pieces * row_piece, row % array.size[1], row / array.size[1] % array.size[2]}};
      const Index channel = row / array.size[1] / array.size[2];
      const Run run{array.offset(at) + channel * array.channel_stride, array.stride[0],
                    min_of(row_piece, array.size[0] - at[0])};
      make({{at[0] + to.skip[0], at[1] + to.skip[1], at[2] + to.skip[2]}}, channel, run.count,
           values);
      if (to.adds) {
        read_run(array, run, earlier);
        std::transform(values, values + run.count, earlier, values, std::plus<>());
      }
      write_run(values, Finish<T>{}, array, run);
    }
  });
}

template void fill_rows(const Destination&, const Threads&, MakeRow<float>);
template void fill_rows(const Destination&, const Threads&, MakeRow<double>);

}  // namespace texwarp::detail::cpu
