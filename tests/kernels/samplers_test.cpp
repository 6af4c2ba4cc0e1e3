// The samplers in a user's kernel, against the reference.
#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <texwarp/texwarp.hpp>

#include "conformance/hardware_bounds.hpp"
#include "conformance/harness/fixtures.hpp"
#include "conformance/harness/gpu.hpp"
#include "kernels/runtime_kernel.hpp"
#include "support/refusal.hpp"

namespace texwarp::test {
namespace {

using enum ElementType;
using testing::HasSubstr;

static_assert(std::is_trivially_copyable_v<Cubic3D> && sizeof(Cubic3D) <= 192);
static_assert(alignof(Cubic3D) == 4, "PyCUDA puts no padding before a struct");

/// Odd points go in as floats, if that loses nothing. The wrapper is PyCUDA's.
std::string source_for(const std::string& type) {
  return "extern \"C\" {\n#include <texwarp/device.cuh>\n}\nusing Sampler = " + type + ";" + R"(
    constexpr int rank = Sampler::form.rank;
    template <class S, class V, class... C>
    __device__ void evaluate_at(S s, V* value, V* gradient, int channels, C... x) {
      if (gradient == nullptr) {
        *value = s(x...);
      } else if constexpr (S::form.width > 0) {
        const auto g = s.gradient(x...);
        const V slopes[] = {g.dx, g.dy, g.dz};
        *value = g.value;
        for (int a = 0; a < rank; ++a) gradient[a * channels] = slopes[a];
      }
    }
    template <class C, class S, class V>
    __device__ void evaluate(S s, const double* p, V* value, V* gradient, int n) {
      if constexpr (S::form.rank == 1) evaluate_at(s, value, gradient, n, C(p[0]));
      else if constexpr (S::form.rank == 2) evaluate_at(s, value, gradient, n, C(p[0]), C(p[1]));
      else evaluate_at(s, value, gradient, n, C(p[0]), C(p[1]), C(p[2]));
    }
    template <class S>
    __device__ auto any_value(S s) {
      if constexpr (S::form.rank == 1) return s(0);
      else if constexpr (S::form.rank == 2) return s(0, 0);
      else return s(0, 0, 0);
    }
    extern "C" __global__ void kernel(int count, Sampler s, int channels, const double* points,
                                      void* values, void* gradients) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      const double* p = points + i * rank;
      for (int c = 0; i < count && c < channels; ++c) {
        using V = decltype(any_value(s));
        V* value = static_cast<V*>(values) + i * channels + c;
        V* gradient = gradients ? static_cast<V*>(gradients) + i * rank * channels + c : nullptr;
        if (i % 2 == 1 && float(p[0]) == p[0] && float(p[rank / 2]) == p[rank / 2] &&
            float(p[rank - 1]) == p[rank - 1]) {
          evaluate<float>(s.channel(c), p, value, gradient, channels);
        } else {
          evaluate<double>(s.channel(c), p, value, gradient, channels);
        }
      }
    })";
}

RuntimeKernel& kernel_for(const std::string& type) {
  static auto& compiled = *new std::map<std::string, RuntimeKernel>;
  return compiled.try_emplace(type, source_for(type)).first->second;
}

/// At the job's points, into dense arrays of its output type.
Result run_in_kernel(const detail::SamplerValue& sampler, const Job& job) {
  const auto count = static_cast<int>(job.points->size()[1]);
  const auto channels = static_cast<int>(job.image.view.channels);
  const Array points(job.points->size(), float64);
  points.generate([&](const Vector& at, Index) {
    return job.points->at({static_cast<Index>(at[0]), static_cast<Index>(at[1]), 0});
  });
  const auto output = [&](const Size& size) {
    return Array(size, job.output_type, channels, Layout::interleaved, Guards::around);
  };
  Result result{output(count), output({job.rank(), count})};
  const DeviceArray device_points(points, nullptr);
  const DeviceArray values(result.values, nullptr);
  const DeviceArray gradients(result.gradients, nullptr);
  const void* slopes = job.derivatives > 0 ? gradients.view().data : nullptr;
  kernel_for(sampler.type)
      .launch(count, {&count, sampler.bytes.data(), &channels, &device_points.view().data,
                      &values.view().data, &slopes});
  values.download(nullptr);
  gradients.download(nullptr);
  return result;
}

class InAKernel : public Conformance {
 protected:
  /// Off the knots, where the derivatives of some kernels jump.
  Job draw_points(const Recipe& recipe) {
    Job job = draw(recipe);
    std::vector<Vector> points(120);
    for (Vector& point : points) {
      for (int a = 0; a < job.rank(); ++a) {
        const Index half = cases.integer(-7, 2 * job.image.size()[a] + 4);
        point[a] = static_cast<double>(half) / 2 + cases.uniform(1e-3, 0.499);
      }
    }
    points[0][0] = std::nan("");
    points[1][0] = 1e6 + 0.25;
    cases.at_points(job, points, cases.one_in(2) ? float32 : float64);
    job.entry = Entry::interpolant;
    job.options.outside = cases.any_of(
        std::array{Outside::extend, Outside::fill, Outside::fill_centres, Outside::nearest});
    const ElementType real = job.computes_in_double() ? float64 : float32;
    const bool carried = recipe.kernel == Kernel::nearest() || recipe.kernel == Kernel::label();
    job.output_type = carried ? job.image.view.type : real;
    return job;
  }

  void check_in_kernel(const Job& job) {
    const Interpolant f(job.image.view, job.options);
    const detail::SamplerValue sampler = detail::sampler_of(f);
    const Verdict found = judge(job, run_in_kernel(sampler, job));
    ASSERT_TRUE(found.faults.empty()) << sampler.type << '\n' << describe(job) << found.faults;
  }

  /// Each boundary, the value alone and with its gradient, from each storage.
  void sweep(int rank, ElementType type) {
    for (const Kernel& kernel : some_of(route().smooth_kernels())) {
      for (const Boundary boundary : some_of(all_boundaries, 2)) {
        Job job = draw_points({.rank = rank, .type = type, .kernel = kernel, .boundary = boundary});
        job.options.paths =
            paths_of({.storage = cases.one_in(3) ? Storage::linear : Storage::automatic});
        job.options.clip = cases.one_in(4);
        for (job.derivatives = 0; job.derivatives <= 1; ++job.derivatives) {
          ASSERT_NO_FATAL_FAILURE(check_in_kernel(job));
        }
      }
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, InAKernel, testing::Values(Route{"cuda", Device::cuda()}),
                         testing::PrintToStringParamName());

TEST(Nvrtc, CompilesTheHeadersWithNoOthers) {
  const std::string cubic = kernel_for("texwarp::Cubic2D").ptx();
  EXPECT_THAT(cubic, HasSubstr("tld4.r.a2d"));
  EXPECT_THAT(cubic, HasSubstr("tex.a2d"));
  EXPECT_THAT(kernel_for("texwarp::Linear3D").ptx(), HasSubstr("tex.3d"));
  EXPECT_THAT(RuntimeKernel(R"(#include <texwarp/device.cuh>
    extern "C" __global__ void kernel(texwarp::SplineSampler<double> one,
                                      texwarp::SplineSetSampler<float> set, double* x) {
      *x = one(*x) + one.derivative(*x) + set(set.target(0), *x) + set.second_derivative(1, *x);
    })")
                  .ptx(),
              HasSubstr(".entry kernel"));
  for (const char* type : {"texwarp::SincSampler<1, 3, double>", "texwarp::LabelSampler<3, short>",
                           "texwarp::GaussianSampler<2, texwarp::Half>"}) {
    EXPECT_THAT(kernel_for(type).ptx(), HasSubstr(".entry kernel"));
  }
}

TEST(Sampler, IsRefusedOnTheCpu) {
  const std::vector<float> image(8);
  const Interpolant f({image, {2, 2, 2}}, {.device = Device::cpu()});
  EXPECT_TRUE(
      refuses([&] { (void)f.sampler<Cubic3D>(); }, ErrorCode::unsupported, {"cpu", "cuda"}));
}

TEST_P(InAKernel, Floats1D) { sweep(1, float32); }
TEST_P(InAKernel, Floats2D) { sweep(2, uint8); }
TEST_P(InAKernel, Floats3D) { sweep(3, float32); }
TEST_P(InAKernel, Doubles1D) { sweep(1, int32); }
TEST_P(InAKernel, Doubles2D) { sweep(2, float64); }
TEST_P(InAKernel, Doubles3D) { sweep(3, float64); }

TEST_P(InAKernel, Hardware) {
  for (const HardwareBound& bound : some_of(hardware_bounds)) {
    for (const int rank : some_of(std::array{2, 3})) {
      Job job = draw_points({.rank = rank,
                             .type = cases.one_in(2) ? uint8 : float32,
                             .kernel = Kernel::named(bound.kernel)});
      job.options.precision = Precision::hardware;
      job.tolerance = bound.any();
      for (job.derivatives = 0; job.derivatives <= 1; ++job.derivatives) {
        ASSERT_NO_FATAL_FAILURE(check_in_kernel(job));
      }
    }
  }
}

TEST_P(InAKernel, NearestAndLabel) {
  for (const Kernel& kernel : {Kernel::nearest(), Kernel::label()}) {
    for (const ElementType type : some_of(std::array{uint8, int16, uint64, float16, float32})) {
      check_in_kernel(draw_points({.type = type, .kernel = kernel}));
    }
  }
}

TEST_P(InAKernel, GaussianAndMultiLabelMatchTheHostCall) {
  for (const Kernel& kernel : {Kernel::gaussian(0.8, 2), Kernel::multi_label()}) {
    Job job = draw_points({.rank = 3, .type = int16, .kernel = Kernel::label()});
    job.options.kernel = kernel;
    job.output_type = kernel == Kernel::multi_label() ? int16 : float64;
    const Interpolant f(job.image.view, job.options);
    EXPECT_THAT(run_in_kernel(detail::sampler_of(f), job).values.elements(),
                testing::Pointwise(testing::DoubleNear(1e-9), run(job).values.elements()));
  }
}

TEST_P(InAKernel, AKernelAnAxisAndANaN) {
  Job job = draw_points({.size = Size{9, 8, 7}, .type = float32, .kernel = Kernel::bspline(3)});
  job.options.kernel = {Kernel::bspline(3), Kernel::nearest(), Kernel::linear()};
  check_in_kernel(job);
  // With no prefilter, nothing stands in for the NaN.
  job.options.kernel = Kernel::catmull_rom();
  job.image.set({4, 4, 3}, std::nan(""));
  check_in_kernel(job);
}

TEST_P(InAKernel, ASamplerFollowsUpdates) {
  for (const Kernel& kernel : {Kernel::bspline(3), Kernel::nearest()}) {
    const Job job =
        draw_points({.rank = 2, .type = float32, .kernel = kernel, .layout = Layout::transposed});
    const Array earlier(job.image.size(), float32, job.image.view.channels);
    Interpolant f(earlier.view, job.options);
    const detail::SamplerValue sampler = detail::sampler_of(f);
    f.update(job.image.view);
    EXPECT_EQ(judge(job, run_in_kernel(sampler, job)).faults, "");
  }
}

TEST_P(InAKernel, ATypeThatDoesNotFitIsRefused) {
  const std::vector<short> image(8);
  const auto make = [&](Options options) {
    options.device = Device::cuda();
    return Interpolant({image, {2, 2, 2}}, options);
  };
  const auto refused = [](const auto& call, std::string_view needed) {
    return refuses(call, ErrorCode::invalid_argument, {needed});
  };
  EXPECT_NO_THROW((void)make({}).sampler<Cubic3D>());
  EXPECT_NO_THROW(((void)make({.kernel = Kernel::lanczos(2)}).sampler<SincSampler<3, 2>>()));
  EXPECT_NO_THROW(((void)make({.kernel = Kernel::label()}).sampler<LabelSampler<3, short>>()));
  EXPECT_TRUE(
      refused([&] { (void)make({}).sampler<Cubic2D>(); }, "PolynomialSampler<3, 4, float>"));
  EXPECT_TRUE(
      refused([&] { (void)make({}).sampler<PolynomialSampler<3, 4, double>>(); }, "4, float>"));
  EXPECT_TRUE(refused([&] { (void)make({.kernel = Kernel::lanczos(2)}).sampler<Cubic3D>(); },
                      "SincSampler<3, 2, float>"));
  EXPECT_TRUE(refused([&] { (void)make({.kernel = Kernel::nearest()}).sampler<Linear3D>(); },
                      "NearestSampler<3, short>"));
  EXPECT_TRUE(refuses([&] { (void)make({.argmax = true}).sampler<Cubic3D>(); },
                      ErrorCode::unsupported, {"argmax"}));
}

}  // namespace
}  // namespace texwarp::test
