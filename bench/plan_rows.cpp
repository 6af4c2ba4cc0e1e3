// What a plan and a batch save: many small jobs as calls, as runs of a plan, and as one batch.
#include <cstdint>
#include <memory>

#include "workloads.hpp"

#ifdef TEXWARP_BENCH_CUDA
#include "on_device.hpp"
#endif

namespace texwarp::bench {
namespace {

/// A row's milliseconds are then the microseconds of one job.
constexpr Index jobs = 1000;

enum class Way : std::uint8_t { calls, plan, batch };

class SmallJobs {
 public:
  SmallJobs(const Size& size, const Kernel& kernel, const Device& device)
      : images(white_noise(jobs * size.count())),
        size_(size),
        options_{.kernel = kernel, .boundary = Boundary::mirror, .device = device} {
    for (Index job = 0; job < jobs; ++job) {
      turns_.each.push_back(oblique(size, 0.3 + 0.001 * static_cast<double>(job)));
    }
  }

  /// `from` holds `images`, and `to` has room for as many.
  [[nodiscard]] std::function<void()> all(Way way, const float* from, float* to) const {
    const auto plan = std::make_shared<Plan>(ImageView(from, size_), turns_.each[0],
                                             ImageView(to, size_), options_);
    return [=, this] {
      if (way == Way::batch) {
        resample(ImageView(from, size_).batch(jobs), turns_, ImageView(to, size_).batch(jobs),
                 options_);
        return;
      }
      for (Index job = 0; job < jobs; ++job) {
        const ImageView image(from + job * size_.count(), size_);
        const ImageView output(to + job * size_.count(), size_);
        if (way == Way::plan) {
          plan->run(image, turns_.each[job], output);
        } else {
          resample(image, turns_.each[job], output, options_);
        }
      }
    };
  }

  template <class Outputs>
  void probe(benchmark::State& state, const Outputs& outputs) const {
    check_probes(state, std::ssize(images), options_.precision, [&](Index i) {
      const Index job = i / size_.count();
      return outputs[i] - reference_at({&images[job * size_.count()], size_}, options_,
                                       position_of(i % size_.count(), size_, turns_.each[job]))[0];
    });
  }

  const std::vector<float>& images;

 private:
  Size size_;
  Options options_;
  PerItem<Affine> turns_;
};

void add_rows(const std::string& name, const Size& size, const Kernel& kernel, Way way) {
  add_row("cpu_small/" + name, [=](benchmark::State& state) {
    const SmallJobs small(size, kernel, Device::cpu());
    std::vector<float> outputs(small.images.size(), -1);
    time_on_host(state, small.all(way, small.images.data(), outputs.data()));
    small.probe(state, outputs);
  });
#ifdef TEXWARP_BENCH_CUDA
  add_gpu_row("small/" + name, [=](benchmark::State& state) {
    const SmallJobs small(size, kernel, Device::cuda());
    const OnDevice<float> images(small.images);
    const OnDevice<float> outputs(std::ssize(small.images));
    time_on_device(state, small.all(way, images.data(), outputs.data()));
    small.probe(state, outputs);
  });
#endif
}

[[maybe_unused]] const bool registered = [] {
  for (const auto& [way, name] :
       {std::pair{Way::calls, "calls"}, {Way::plan, "plan"}, {Way::batch, "batch"}}) {
    add_rows(std::string("linear_16x16/") + name, {16, 16}, Kernel::linear(), way);
    add_rows(std::string("cubic_64x64/") + name, {64, 64}, Kernel::bspline(3), way);
    add_rows(std::string("cubic_32x32x32/") + name, {32, 32, 32}, Kernel::bspline(3), way);
  }
  return true;
}();

}  // namespace
}  // namespace texwarp::bench
