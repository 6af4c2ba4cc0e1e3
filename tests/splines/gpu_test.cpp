// Samplers in users' kernels, streams and lifetimes.
#include <gmock/gmock.h>

#include <optional>

#include "conformance/harness/gpu.hpp"
#include "splines/oracle.hpp"
#include "splines/stage.hpp"
#include "splines/user_kernels.hpp"
#include "support/environment.hpp"

namespace texwarp::test {
namespace {

using std::chrono_literals::operator""ms;

static_assert(std::is_trivially_copyable_v<SplineSampler<double>>);
static_assert(std::is_trivially_copyable_v<SplineSetSampler<float>>);

class DeviceList {
 public:
  explicit DeviceList(const List& list)
      : size_(list.size()), memory_(allocate_on_device(size_ * sizeof(double))) {
    copy_bytes(data(), list.data(), size_ * sizeof(double), nullptr);
    synchronize(nullptr);
  }

  [[nodiscard]] double* data() const { return reinterpret_cast<double*>(memory_.get()); }
  [[nodiscard]] ImageView view() const { return {data(), {size_}}; }
  [[nodiscard]] List read(Stream stream = nullptr) const {
    List list(size_);
    copy_bytes(list.data(), data(), size_ * sizeof(double), stream);
    synchronize(stream);
    return list;
  }

 private:
  std::size_t size_;
  std::shared_ptr<unsigned char> memory_;
};

class SplineOnGpu : public testing::Test {
 protected:
  void SetUp() override { TEXWARP_NEED_GPU(); }

  /// Takes the memory of a table that was freed too early.
  void overwrite_freed_memory() const {
    const List zeros(x.size());
    const OwnedStream other = make_stream();
    List values(x.size());
    for (int i = 0; i < 4; ++i) {
      CubicSpline(view(x), view(zeros), {.device = Device::cuda(), .stream = other.get()})
          .sample(view(x), values);
    }
  }

  const List x = uneven_knots(50, 1);
  const List y = random_list(50, -1, 1, 2);
  const List queries = random_list(500, x.front() - 0.2, x.back() + 0.2, 3);
  const SplineOracle oracle{x, y, {}};
};

TEST_F(SplineOnGpu, SamplersGiveValuesAndDerivativesInAUsersKernel) {
  const DeviceList at(queries);
  const DeviceList triples{List(3 * queries.size())};
  const OwnedStream stream = make_stream();
  const List pairs = random_list(100, -1, 1, 4);
  const CubicSpline spline(view(x), view(pairs, 2));
  run_user_kernel(spline.sampler<double>(), 1, at.data(), 500, triples.data(), stream.get());
  const List of_spline = triples.read(stream.get());

  const List line{0, 1};
  const SplineSet set({{view(line), view(line)}, {view(x), view(y)}}, {1, 7},
                      {.type = ElementType::float32});
  run_user_kernel(set.sampler<float>(), 7, at.data(), 500, triples.data(), stream.get());
  const List of_set = triples.read(stream.get());

  const SplineOracle second(x, column_of(pairs, 1, 2), {});
  for (int order = 0; order < 3; ++order) {
    EXPECT_TRUE(agree(column_of(of_spline, order, 3), second(queries, order)));
    EXPECT_TRUE(agree(column_of(of_set, order, 3), oracle(queries, order), float_tolerance));
  }
}

TEST_F(SplineOnGpu, WaitsForUsersKernelsBeforeItGoes) {
  const DeviceList at(queries);
  const DeviceList triples{List(3 * queries.size())};
  const OwnedStream stream = make_stream();
  std::optional<CubicSpline> spline(std::in_place, view(x), view(y));
  const SplineSampler<double> sampler = spline->sampler<double>();
  // Loading a kernel may wait for the device, so that is done before the gate closes.
  run_user_kernel(sampler, 0, at.data(), 1, triples.data(), stream.get());
  const Gate gate(stream.get(), 100ms);
  run_user_kernel(sampler, 0, at.data(), 500, triples.data(), stream.get());
  spline.reset();
  EXPECT_FALSE(gate.is_closed());
  EXPECT_TRUE(agree(column_of(triples.read(stream.get()), 0, 3), oracle(queries)));
}

TEST_F(SplineOnGpu, NeitherACallNorTheDestructorWaitsForTheStream) {
  if (is_set("TEXWARP_TEST_QUICK")) {
    GTEST_SKIP() << "a sanitizer makes every launch wait";
  }
  const DeviceList at(queries);
  const DeviceList warm{List(queries.size())};
  const DeviceList values{List(queries.size())};
  const OwnedStream stream = make_stream();
  std::optional<CubicSpline> spline(std::in_place, view(x), view(y));
  spline->sample(at.view(), warm.view());
  overwrite_freed_memory();
  {
    const Gate gate(stream.get(), 2000ms);
    spline->sample(at.view(), values.view(), {.stream = stream.get()});
    spline.reset();
    EXPECT_TRUE(gate.is_closed());
    overwrite_freed_memory();
  }
  EXPECT_TRUE(agree(values.read(stream.get()), oracle(queries)));
}

TEST_F(SplineOnGpu, TakesItsDataFromDeviceMemoryAndRunsWhereTheQueriesAre) {
  const DeviceList knots(x);
  const DeviceList backward(List(y.rbegin(), y.rend()));
  const CubicSpline spline(knots.view(), ImageView(backward.data() + 49, {50}).with_strides({-1}));
  const DeviceList at(queries);
  spline.sample(at.view(), at.view());
  EXPECT_THAT(path(), testing::HasSubstr("cuda"));
  EXPECT_TRUE(agree(at.read(), oracle(queries)));
  List values(queries.size());
  spline.sample(view(queries), values);
  EXPECT_TRUE(agree(values, oracle(queries)));
}

}  // namespace
}  // namespace texwarp::test
