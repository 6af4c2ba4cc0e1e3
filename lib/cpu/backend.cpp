// Holds coefficients in host memory, and picks the sampler for a job.
#include "cpu/backend.hpp"

#include <algorithm>
#include <array>

#include "core/arrays.hpp"
#include "core/host_array.hpp"
#include "core/overrides.hpp"
#include "cpu/blocks.hpp"
#include "cpu/prefilter/prefilter.hpp"
#include "cpu/rows.hpp"
#include "cpu/samplers.hpp"
#include "cpu/targets.hpp"
#include "platform/memory.hpp"

namespace texwarp::detail::cpu {
namespace {

Task host_task(const Spec& spec, const Job& job) {
  Task task = make_task(spec, job);
  task.mapping.steps = job.steps.data();
  task.writer.fill.each = spec.fill.size() > 1 ? spec.fill.data() : nullptr;
  return task;
}

/// Passes touch every input under the output, and build tables first.
bool passes_pay(const Spec& spec, const Separable& plan, Index least_outputs = 4096) {
  constexpr Index most_inputs_an_output = 16;
  const auto& pass = plan.pass;
  const Index plane = pass[0].outputs * pass[1].outputs;
  return spec.domain.rank > 1 && pass[0].outputs >= 8 && pass[1].outputs >= 8 &&
         plane * pass[2].outputs >= least_outputs &&
         pass[0].count * std::min(pass[1].count, pass[1].outputs * pass[1].taps) <=
             most_inputs_an_output * plane;
}

Sampler choose_sampler(const Spec& spec, const Job& job) {
  const Sampler forced = overrides().sampler;
  if (job.must_be_separable() || (job.separable && forced == Sampler::separable)) {
    return Sampler::separable;
  }
  if (job.derivatives.order > 0 || forced == Sampler::general) {
    return Sampler::general;
  }
  return job.separable && forced != Sampler::gather && passes_pay(spec, *job.separable)
             ? Sampler::separable
             : Sampler::gather;
}

/// Stores a few more entries of a volume's lattice if its rows or planes would otherwise fall into
/// the same few sets of a cache.
Spec with_spread_pitches(Spec spec) {
  constexpr Index way = 4096;
  constexpr Index least_shift = 32;
  constexpr Index least_count = 64;
  constexpr int most_added = 8;
  const auto collides = [](Index pitch) {
    return std::ranges::any_of(std::array{1, 2, 3, 4}, [&](Index apart) {
      return (pitch * apart + least_shift - 1) % way < 2 * least_shift - 1;
    });
  };
  auto pitch = static_cast<Index>(size_of(spec.compute_type));
  for (int a = 0; spec.domain.rank == 3 && a < 2; ++a) {
    Index& count = spec.domain.axis[a].count;
    for (int added = 0; added < most_added && count >= least_count && collides(pitch * count);
         ++added) {
      ++count;
    }
    pitch *= count;
  }
  return spec;
}

template <class T>
class SplineStore final : public Store {
 public:
  explicit SplineStore(const Spec& spec)
      : spec_(with_spread_pitches(spec)),
        kernels_(polynomials_of<T>(spec)),
        coefficients_(
            planar_array(spec.compute_type, spec_.domain.stored_size(), spec.domain.channels)) {}

  void load(const Source& source, Hold /*hold*/, const Context& context) override {
    if (spec_.needs_range()) {
      range_ = range_of(source.array, spec_.range_of_fill(), context.threads);
    }
    prefilter(spec_, source, coefficients_.array(), context.threads);
  }

  [[nodiscard]] std::string run(const Job& job, const Context& context) const override {
    Sampling<T> sampling{{host_task(spec_, job), spec_.width, kernels_},
                         LinearTexels::of(coefficients_.array()),
                         context.threads};
    sampling.task.writer.range = spec_.needs_range() ? &range_ : nullptr;
    const HostArray smoothed = job.smoothing ? smooth(*job.smoothing, sampling) : HostArray();
    return (job.smoothing ? "smoothed, " : "") + sample(sampling, job) + ", " + target_name();
  }

 private:
  /// Points `sampling` at the coefficients that it returns.
  HostArray smooth(const Smoothing& smoothing, Sampling<T>& sampling) const {
    HostArray smoothed(smoothing.shape(spec_));
    Sampling<T> passes = sampling;
    aim_at_smoothed(passes.task, smoothed.array());
    run_passes(passes, spec_, smoothing.passes);
    sampling.task.domain = smoothing.domain;
    sampling.texels = LinearTexels::of(smoothed.array());
    return smoothed;
  }

  std::string sample(Sampling<T>& sampling, const Job& job) const {
    const Sampler sampler = choose_sampler(spec_, job);
    if (sampler == Sampler::separable && job.separable) {
      job.separable->align(sampling.task);
      run_passes(sampling, spec_, *job.separable);
      return "separable";
    }
    const std::vector<std::uint32_t> order =
        job.is_batch()
            ? bin_points(sampling.task, bytes_of(coefficients_.array()), sampling.threads)
            : std::vector<std::uint32_t>();
    const std::uint32_t* listed = order.empty() ? nullptr : order.data();
    const std::string binned = order.empty() ? "" : ", binned";
    if (sampler == Sampler::general) {
      run_general(sampling, job.derivatives, listed);
      return "general" + binned;
    }
    run_gather(sampling, listed);
    return "gather" + binned;
  }

  Spec spec_;
  Triple<AxisKernel<T>> kernels_;
  HostArray coefficients_;
  Range range_{};
};

class DiscreteStore final : public Store {
 public:
  explicit DiscreteStore(Spec spec) : spec_(std::move(spec)) {}

  void load(const Source& source, Hold hold, const Context& context) override {
    if (hold == Hold::copy) {
      copy_packed(source.array, copy_, context.threads);
    }
    image_ = hold == Hold::copy ? copy_.array() : source.array;
  }

  [[nodiscard]] std::string run(const Job& job, const Context& context) const override {
    run_discrete(discrete_task(spec_, host_task(spec_, job), image_), context.threads);
    return "discrete";
  }

 private:
  Spec spec_;
  HostArray copy_;
  Array image_{};
};

class CpuBackend final : public Backend {
 public:
  [[nodiscard]] Device device() const override { return Device::cpu(); }

  [[nodiscard]] std::shared_ptr<Store> make_store(const Spec& spec,
                                                  const Context& /*context*/) const override {
    if (spec.method != Method::spline) {
      return std::make_unique<DiscreteStore>(spec);
    }
    if (spec.is_wide()) {
      return std::make_unique<SplineStore<double>>(spec);
    }
    return std::make_unique<SplineStore<float>>(spec);
  }

  void prefilter(const Spec& spec, const Source& source, const Array& to,
                 const Context& context) const override {
    HostArray copy;
    const bool shared = overlap(source.array, to);
    if (shared) {
      copy_packed(source.array, copy, context.threads);
    }
    cpu::prefilter(spec, {shared ? copy.array() : source.array, source.halo}, to, context.threads);
  }

  [[nodiscard]] bool takes_frame(const Spec& spec, const Array& image,
                                 const Job& job) const override {
    return job.must_be_separable() ? can_pass_in_place(spec, image, job)
                                   : can_warp_frame(image, job.output);
  }

  [[nodiscard]] std::string warp_frames(const FrameBatch& batch,
                                        const Context& context) const override {
    const Spec& spec = *batch.spec;
    const Job& job = *batch.first_job;
    const Array& image = batch.frames[0].image;
    // A warp is slow at the edges, which are much of a small image.
    constexpr Index least_outputs = 512;
    const bool passes = job.must_be_separable() ||
                        (batch.frames.size() == 1 && can_pass_in_place(spec, image, job) &&
                         passes_pay(spec, *job.separable, least_outputs));
    if (passes) {
      run_passes_in_place(spec, image, job, context.threads);
      return std::string("in place, separable, ") + target_name();
    }
    const FrameTask task = make_frame_task(spec, batch.steps);
    const bool a_frame_each = std::ssize(batch.frames) >= 2 * context.threads;
    parallel_for(std::ssize(batch.frames), a_frame_each ? context.threads : 1,
                 [&](Index i, int /*worker*/) {
                   warp_frame(task, batch.frames[i], a_frame_each ? 1 : context.threads);
                 });
    return std::string("in place, ") + target_name();
  }

  [[nodiscard]] std::shared_ptr<void> copy_to_keep(const Array& array,
                                                   const Context& context) const override {
    const auto copy = std::make_shared<HostArray>();
    copy_packed(array, *copy, context.threads);
    return {copy, copy->array().data};
  }

  void transform_points(const Job& job, const Context& context) const override {
    Mapping mapping = job.mapping;
    mapping.steps = job.steps.data();
    for_each_output({{job.output.size[1], 1, 1}}, context.threads,
                    [&](const Triple<Index>& at) { write_position(mapping, at[0], job.output); });
  }

  [[nodiscard]] std::size_t total_bytes() const override { return total_memory(); }
  /// The rest is for the output, whose pages may not exist yet.
  [[nodiscard]] std::size_t spare_bytes() const override { return available_memory() / 2; }
};

}  // namespace

const Backend& backend() {
  static const CpuBackend instance;
  return instance;
}

DeviceInfo describe() {
  const int threads = available_threads();
  return {Device::cpu(),
          std::to_string(threads) + (threads == 1 ? " thread, " : " threads, ") + target_name(),
          total_memory()};
}

}  // namespace texwarp::detail::cpu
