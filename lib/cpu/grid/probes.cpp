// Antialiases any transform. Each output is a weighted sum of probes, which are points sampled from
// a pyramid level. Probes are queued, and go through the gather sampler `run_length` at a time.
#include <algorithm>
#include <vector>

#include "cpu/grid/gather.hpp"
#include "cpu/prefilter/stored.hpp"

namespace texwarp::detail::cpu {
namespace {

/// Computes the levels of a job's pyramid, and holds a `Sampling` for each.
template <class T>
struct Levels {
  std::vector<Level> list;
  std::vector<Sampling<T>> samplings;
  Probing<T> probing;

  Levels(const Sampling<T>& own, const Request& request, const Queue& queue)
      : list{own_level(own.task.domain.axis, own.texels)} {
    std::vector<Array> arrays;
    for (const PyramidLevel& planned : request.pyramid) {
      arrays.push_back(take_coefficients(planned.shape(request.spec), queue));
      list.push_back(planned.level);
      list.back().texels = LinearTexels::of(arrays.back());
    }
    if (queue.is_rehearsal()) {
      return;
    }
    probing = probing_of<T>(request.spec, list.data(), list.size());
    Sampling<T> level = own;
    level.threads = own.threads.during(0, 0);
    level.task.domain.outside = Outside::extend;
    std::ranges::fill(level.task.domain.inside.at, inside_of(1, Outside::extend));
    for (std::size_t l = 0;; ++l) {
      samplings.push_back(level);
      if (l == arrays.size()) {
        break;
      }
      level.task.writer = {.array = arrays[l]};
      run_passes(level, request.spec, request.pyramid[l].passes);
      level.task.domain.axis = list[l + 1].axis;
      level.task.kernel = probing.coarse;
      level.task.width = Probing<T>::coarse_width;
      level.texels = list[l + 1].texels;
    }
  }
};

template <class T>
class ProbeRun {
 public:
  /// The most channels that are summed at a time.
  static constexpr Index most_channels = 16;

  ProbeRun(const Sampling<T>& sampling, const Levels<T>& levels, const OutputRun& run)
      : sampling_(sampling), task_(sampling.task), levels_(levels), run_(run) {}

  void sample() {
    find_positions(task_.mapping, run_, here_);
    RunMask inside = 0;
    for (int i = 0; i < run_.count; ++i) {
      inside |= RunMask{task_.domain.holds(here_.get(i))} << i;
    }
    for_each_in(run_.all() & ~inside, [&](int i) { settle(sampling_, run_.at(i)); });
    if (inside == 0) {
      return;
    }
    find_jacobians();
    BestChannel<T> best[run_length];
    RunMask points = 0;
    for (begin_ = 0; begin_ < task_.domain.channels; begin_ = end_) {
      end_ = std::min(begin_ + most_channels, task_.domain.channels);
      std::fill_n(totals_[0], (end_ - begin_) * run_length, 0);
      for_each_in(inside, [&](int i) { points |= RunMask{queue_probes(i)} << i; });
      flush();
      for (Index channel = begin_; channel < end_; ++channel) {
        T values[run_length];
        std::transform(totals_[channel - begin_], totals_[channel - begin_] + run_length, values,
                       [](double total) { return static_cast<T>(total); });
        if (task_.writer.argmax) {
          for_each_in(inside, [&](int i) { best[i].offer(values[i], channel); });
        } else {
          write_values(task_.writer, channel, run_, inside, values);
        }
      }
    }
    for_each_in(task_.writer.argmax ? inside : 0, [&](int i) {
      task_.writer.write_plain(task_.writer.array.offset(run_.at(i)), best[i].channel);
    });
    // Where nothing shrinks, a non-finite sample under a tap of weight 0 must not spoil the output.
    for_each_in(points & spoiled_, [&](int i) { settle(sampling_, run_.at(i)); });
  }

 private:
  /// Computes what `jacobian_at` does, for the whole run.
  void find_jacobians() {
    const Triple<double> none{{not_a_number<double>(), 0, 0}};
    const auto beside = [&](Index x) {
      return is_a_neighbour(task_, 0, 0, x) ? task_.mapping({{x, run_.first[1], run_.first[2]}})
                                            : none;
    };
    for (int i = 0; i < run_.count; ++i) {
      const Triple<double> before = i > 0 ? here_.get(i - 1) : beside(run_.first[0] - 1);
      const Triple<double> after =
          i + 1 < run_.count ? here_.get(i + 1) : beside(run_.first[0] + run_.count);
      jacobians_[i] = {};
      move_between<double, max_rank>(before.at, here_.get(i).at, after.at, jacobians_[i][0].at);
    }
    for (int b = 1; b < task_.domain.rank; ++b) {
      Positions sides[2];
      for (int side = 0; side < 2; ++side) {
        OutputRun next = run_;
        next.first[b] += 2 * side - 1;
        if (is_a_neighbour(task_, 0, b, next.first[b])) {
          find_positions(task_.mapping, next, sides[side]);
        } else {
          for_each_in(run_.all(), [&](int i) { sides[side].set(i, none); });
        }
      }
      for (int i = 0; i < run_.count; ++i) {
        move_between<double, max_rank>(sides[0].get(i).at, here_.get(i).at, sides[1].get(i).at,
                                       jacobians_[i][b].at);
      }
    }
  }

  /// Queues the probes of output `i`. Returns true if the transform does not shrink there.
  bool queue_probes(int i) {
    Footprint footprint(here_.get(i));
    footprint.widen(jacobians_[i], task_, levels_.probing.pyramid);
    if (footprint.level != level_) {
      flush();
      level_ = footprint.level;
    }
    footprint.for_each_probe([&](const Triple<double>& p, double weight) {
      probes_.set(queued_, p);
      owner_[queued_] = i;
      weight_[queued_] = weight;
      if (++queued_ == run_length) {
        flush();
      }
    });
    return footprint.is_a_point();
  }

  void flush() {
    if (queued_ == 0) {
      return;
    }
    const OutputRun batch{{}, std::exchange(queued_, 0)};
    for (int k = batch.count; k < batch.padded(); ++k) {
      probes_.set(k, probes_.get(batch.count - 1));
    }
    Cells<T> cells;
    const Sampling<T>& level = levels_.samplings[level_];
    locate(level, batch, probes_, cells);
    const RunMask spoiled =
        sum_taps(level, batch, cells, begin_, end_, [&](Index channel, const T* values) {
          double* totals = totals_[channel - begin_];
          // An output's probes are consecutive, and are summed in a register.
          for (int k = 0; k < batch.count;) {
            const int owner = owner_[k];
            double sum = totals[owner];
            for (; k < batch.count && owner_[k] == owner; ++k) {
              sum += weight_[k] * values[k];
            }
            totals[owner] = sum;
          }
        });
    for_each_in(spoiled, [&](int k) { spoiled_ |= RunMask{1} << owner_[k]; });
  }

  const Sampling<T>& sampling_;
  const SplineTask<T>& task_;
  const Levels<T>& levels_;
  const OutputRun run_;
  Positions here_;
  Jacobian jacobians_[run_length];
  Index begin_ = 0;
  Index end_ = 0;
  double totals_[most_channels][run_length];
  RunMask spoiled_ = 0;

  // The queue of probes, which all read the same level.
  Positions probes_;
  int owner_[run_length];
  double weight_[run_length];
  int queued_ = 0;
  int level_ = 0;
};

template <class T>
void probe_all(const Request& request, const Queue& queue) {
  const Stored stored = Stored::of(request, queue);
  const Sampling<T> sampling = sampling_of<T>(request, stored, queue);
  const Levels<T> levels(sampling, request, queue);
  if (!queue.is_rehearsal()) {
    for_each_run(request.output.size, sampling.threads, [&](const Triple<Index>& first, int count) {
      ProbeRun<T>(sampling, levels, {first, count}).sample();
    });
  }
}

std::string_view run(const Request& request, const Queue& queue) {
  (request.spec.is_wide() ? probe_all<double> : probe_all<float>)(request, queue);
  return target_name();
}

}  // namespace

const Path probes{
    .name = "probes of a pyramid", .fit = always, .run = run, .purpose = Purpose::antialias};

}  // namespace texwarp::detail::cpu
