#include "cuda/choice.hpp"

#include <cmath>
#include <limits>

#include "core/fail.hpp"
#include "cuda/points/binning.hpp"
#include "cuda/prefilter/filter_layout.hpp"

namespace texwarp::detail::cuda {
namespace {

Index stored_texels(const Domain& domain) {
  return domain.axis[0].count * domain.axis[1].count * domain.axis[2].count * domain.channels;
}

/// The prefilter writes four texels at a time.
TextureShape layered_shape(const Domain& domain) {
  return {static_cast<std::size_t>(round_up(domain.axis[0].count, 4)),
          static_cast<std::size_t>(domain.axis[1].count),
          static_cast<std::size_t>(domain.axis[2].count * domain.channels)};
}

StoragePlan filtered_storage(const Spec& spec, const Gpu& gpu) {
  const FilterLayout layout = filter_layout(spec);
  if (!layout.why_not.empty()) {
    refuse("precision hardware: ", layout.why_not);
  }
  TextureShape shape = layered_shape(spec.domain);
  shape.volume = spec.domain.rank == 3;
  shape.half = layout.half;
  shape.filtered = true;
  if (!shape.fits(gpu.properties)) {
    refuse("precision hardware: with halo and channels the image needs a texture of ", shape.width,
           "x", shape.height, "x", shape.depth, ", which is past this GPU's limits");
  }
  return {shape, layout.alternating};
}

bool binning_pays(const Task& task, int width) {
  constexpr Index least_points = Index{1} << 18;
  // Smaller coefficients stay in L2 in any order.
  constexpr Index least_texels = Index{1} << 22;
  // With few taps, sorting costs more than it saves.
  const double rows =
      std::pow(width, task.domain.rank - 1) * static_cast<double>(task.domain.channels);
  return task.writer.array.size[0] >= least_points && stored_texels(task.domain) >= least_texels &&
         rows >= 8;
}

/// Nothing for a job that is not to be binned.
template <class Binned, class T>
std::optional<Binned> bin(const SplineTask<T>& task, const Job& job, const Queue& queue,
                          const Bricks* bricks = nullptr) {
  constexpr int most_bricks = 1 << 16;
  const Binning forced = overrides().binning;
  const bool wanted =
      forced == Binning::automatic ? binning_pays(task, task.width) : forced == Binning::always;
  try {
    if (job.is_batch() && wanted && job.output.size[0] <= std::numeric_limits<int>::max()) {
      return Binned(task, bricks != nullptr ? *bricks : Bricks::covering(task.domain, most_bricks),
                    forced == Binning::always ? BinWhen::always : BinWhen::scattered, queue);
    }
  } catch (const Error& error) {
    // Binning only saves time.
    if (error.code() != ErrorCode::out_of_memory) {
      throw;
    }
  }
  return std::nullopt;
}

/// Runs a sampler that has a thread an output, on a sorted copy of a batch that needs one.
template <class T>
std::string run_binned(void (*run)(const Sampling<T>&, const Gate&, const Queue&),
                       Sampling<T> sampling, const Job& job, const Queue& queue,
                       const std::optional<BrickPlan>& plan = std::nullopt) {
  const auto batch = bin<BinnedBatch>(sampling.task, job, queue, plan ? &plan->bricks : nullptr);
  if (!batch) {
    run(sampling, {}, queue);
    return "";
  }
  run(sampling, batch->if_in_order(), queue);
  batch->aim_at_sorted(sampling.task);
  if constexpr (is_same<T, float>) {
    if (plan) {
      run_bricks(sampling, plan->tile, batch->sort(), batch->if_sorted().order, queue);
      batch->put_back();
      return ", binned into tiles if scattered";
    }
  }
  run(sampling, batch->if_sorted(), queue);
  batch->put_back();
  return ", binned if scattered";
}

/// Compares taps, counting each element of an array between passes as a few more.
bool passes_pay(const Spec& spec, const Separable& plan) {
  constexpr double least_outputs = 1 << 18;
  constexpr double taps_an_element = 24;
  double outputs = 1;
  double inputs = 1;
  for (const Pass& pass : plan.pass.at) {
    outputs *= static_cast<double>(pass.outputs);
    inputs *= static_cast<double>(pass.count);
  }
  const double by_passes =
      spec.domain.rank * std::max(inputs, outputs) * (spec.width + taps_an_element);
  return !spec.argmax && outputs >= least_outputs &&
         by_passes < outputs * std::pow(spec.width, spec.domain.rank);
}

/// A warp writes a row, and a thread a run along z.
bool marching_pays(const Separable& plan) {
  return plan.output_axis[0] == 0 && plan.pass[2].outputs >= 8;
}

bool chooses(Sampler sampler, bool pays) {
  const Sampler forced = overrides().sampler;
  return forced == sampler || (forced == Sampler::automatic && pays);
}

/// A tile pays if it has fewer texels than its outputs have taps.
bool tiles_pay(const Task& task, const TilePlan& plan, int width) {
  const Array& output = task.writer.array;
  double outputs = 1;
  for (int a = 0; a < max_rank; ++a) {
    outputs *= static_cast<double>(output.size[a]) /
               static_cast<double>(divide_up(output.size[a], plan.block[a]));
  }
  const double texels = plan.extent[0] * plan.extent[1] * plan.extent[2];
  // The gather sampler writes the channels of a pixel together. The layout must not decide, since
  // the two samplers round differently.
  return !(output.channels > 1 && task.domain.rank == 2) &&
         texels < outputs * 0.75 * std::max(std::pow(width, task.domain.rank), 8.0);
}

}  // namespace

StoragePlan choose_storage(const Spec& spec, const Gpu& gpu) {
  if (spec.precision == Precision::hardware) {
    return filtered_storage(spec, gpu);
  }
  const TextureShape shape = layered_shape(spec.domain);
  const Storage forced = overrides().storage;
  // A single grid is as quick from linear memory, which the pool has ready for any shape.
  constexpr Index least_texels_for_one_batch = Index{1} << 22;
  const bool pays =
      spec.use == Use::many_calls ||
      (spec.use == Use::one_batch && stored_texels(spec.domain) >= least_texels_for_one_batch);
  const bool possible = spec.method == Method::spline && !spec.is_wide() && spec.domain.rank > 1 &&
                        shape.fits(gpu.properties);
  const bool wanted = forced == Storage::automatic ? pays : forced == Storage::texture;
  return possible && wanted ? StoragePlan{shape} : StoragePlan{};
}

bool filter_is_quicker(const Spec& spec, const Job& job) {
  // Tiles beat it on affine grids, and on batches it does not repay the pass that finds the range.
  constexpr Index least_outputs = Index{1} << 20;
  return spec.domain.rank == 3 && spec.width == 4 && !job.is_batch() && !job.steps.empty() &&
         job.output.elements() >= std::max(least_outputs, stored_texels(spec.domain) / 2) &&
         filter_layout(spec).why_not.empty();
}

bool may_sample_in_place(const Spec& spec) {
  return spec.use == Use::one_grid && spec.method == Method::spline && spec.domain.rank == 3 &&
         !spec.is_wide() && spec.precision != Precision::hardware &&
         spec.poles[0].count + spec.poles[1].count + spec.poles[2].count == 0 &&
         overrides().storage == Storage::automatic;
}

std::string sample_in_place(ImageSampling sampling, const Spec& spec, const Job& job,
                            const Queue& queue) {
  const Array& image = sampling.texels.image;
  if (!job.is_affine_grid() || job.smoothing || job.must_be_separable()) {
    return "";
  }
  if (job.separable) {
    if (!can_pick_classes(spec, image) ||
        !chooses(Sampler::marching, marching_pays(*job.separable))) {
      return "";
    }
    job.separable->align(sampling.task);
    pick_classes(sampling, queue);
    return "separable, marching, in place";
  }
  const auto plan = plan_tiles(sampling.task, image, queue.gpu);
  // Each sample is loaded several times, which costs more than a copy unless rows are dense.
  if (!plan || !chooses(Sampler::tiles, (image.size[0] == 1 || std::abs(image.stride[0]) == 1) &&
                                            tiles_pay(sampling.task, *plan, spec.width))) {
    return "";
  }
  run_tiles(sampling, *plan, queue);
  return "tiles, in place";
}

template <class T>
std::string sample_exact(Sampling<T> sampling, const Spec& spec, const Job& job,
                         const Queue& queue) {
  const Sampler forced = overrides().sampler;
  const bool stretched = job.must_be_separable();
  if (!stretched && (job.derivatives.order > 0 || forced == Sampler::general)) {
    const auto binned = bin<BinnedOrder>(sampling.task, job, queue);
    run_general(sampling, job.derivatives, binned ? binned->gate() : Gate{}, queue);
    return binned ? "general, binned if scattered" : "general";
  }
  if constexpr (is_same<T, float>) {
    if (job.separable && can_march(spec, *job.separable) &&
        chooses(Sampler::marching, marching_pays(*job.separable))) {
      job.separable->align(sampling.task);
      run_marching(sampling, queue);
      return "separable, marching";
    }
  }
  if (job.separable &&
      (stretched || chooses(Sampler::separable, passes_pay(spec, *job.separable)))) {
    job.separable->align(sampling.task);
    run_passes(sampling, spec, *job.separable, queue);
    return "separable";
  }
  if constexpr (is_same<T, float>) {
    const LinearTexels& linear = sampling.texels.linear;
    const Array source{.data = const_cast<void*>(linear.data),
                       .type = ElementType::float32,
                       .stride = {{1, linear.row, linear.plane}},
                       .channels = spec.domain.channels,
                       .channel_stride = linear.channel};
    const auto plan =
        job.is_affine_grid() ? plan_tiles(sampling.task, source, queue.gpu) : std::nullopt;
    if (plan && chooses(Sampler::tiles, tiles_pay(sampling.task, *plan, spec.width))) {
      run_tiles(sampling, *plan, queue);
      return "tiles";
    }
  }
  if constexpr (is_same<T, float>) {
    auto plan = job.is_batch() ? plan_bricks(sampling.task, queue.gpu) : std::nullopt;
    if (plan && !chooses(Sampler::tiles, bricks_pay(*plan, job.output.size[0]))) {
      plan.reset();
    }
    const auto run = sampling.texels.in_texture() ? run_gathers : run_loads<float>;
    return "gather" + run_binned(run, sampling, job, queue, plan);
  } else {
    return "gather" + run_binned(run_loads<T>, sampling, job, queue);
  }
}

template std::string sample_exact(Sampling<float>, const Spec&, const Job&, const Queue&);
template std::string sample_exact(Sampling<double>, const Spec&, const Job&, const Queue&);

std::string sample_filtered(const Sampling<float>& sampling, const Job& job, const Queue& queue) {
  return "hardware" + run_binned(run_filtered, sampling, job, queue);
}

}  // namespace texwarp::detail::cuda
