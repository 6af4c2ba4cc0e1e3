// What lies between the rows of a view may be another thread's, so it is neither read nor written.
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <memory>
#include <texwarp/texwarp.hpp>

#include "api/one_call.hpp"
#include "conformance/harness/fixtures.hpp"

namespace texwarp::test {
namespace {

enum class Fence { before, after };

/// A copy of a dense image. Each row, at most a page long, touches a page that may not be accessed.
class FencedImage {
 public:
  FencedImage(const ImageView& dense, Fence fence)
      : view(dense),
        rows_(dense.size().count() / dense.size()[0]),
        row_bytes_(dense.size()[0] * dense.channels * size_of(dense.type)) {
    const std::size_t bytes = (2 * rows_ + 1) * page_;
    pages_.reset(mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                 [bytes](void* pages) { munmap(pages, bytes); });
    char* open = static_cast<char*>(pages_.get()) + page_;
    const auto pitch = static_cast<Index>(2 * page_ / size_of(dense.type));
    view = dense.with_strides({dense.channels, pitch, pitch * dense.size()[1]}, 1);
    view.data = open + (fence == Fence::after ? page_ - row_bytes_ : 0);
    for (Index y = 0; y < rows_; ++y, open += 2 * page_) {
      EXPECT_EQ(mprotect(open, page_, PROT_READ | PROT_WRITE), 0);
      std::memcpy(row(y), static_cast<const char*>(dense.data) + y * row_bytes_, row_bytes_);
    }
  }

  [[nodiscard]] std::vector<char> packed() const {
    std::vector<char> bytes;
    for (Index y = 0; y < rows_; ++y) {
      bytes.insert(bytes.end(), row(y), row(y) + row_bytes_);
    }
    return bytes;
  }

  ImageView view;

 private:
  [[nodiscard]] char* row(Index y) const { return static_cast<char*>(view.data) + y * 2 * page_; }

  std::size_t page_ = sysconf(_SC_PAGESIZE);
  Index rows_;
  std::size_t row_bytes_;
  std::shared_ptr<void> pages_;
};

TEST_P(EveryRoute, RowsWithGapsGiveTheBitsOfDenseOnesAndTheGapsAreNotTouched) {
  using enum ElementType;
  const std::vector types{uint8, int16, float32, float64};
  const std::vector kernels{Kernel::nearest(),  Kernel::linear(),   Kernel::keys(),
                            Kernel::lanczos(3), Kernel::lanczos(4), Kernel::bspline(3)};
  for (int round = 0; round < repeats(300) && !HasFailure(); ++round) {
    const bool volume = cases.one_in(6);
    const double step = cases.any_of(std::vector{2.0, 2.0, 1.0, 0.5, 1.37});
    const auto size_over = [&, width = 2 * cases.integer(1, 32)](double divisor) {
      const auto length = [&](Index n) {
        return std::max<Index>(std::lround(static_cast<double>(n) / divisor), 1);
      };
      return volume ? Size{length(width), length(6), length(4)} : Size{length(width), length(24)};
    };
    const ElementType type = cases.any_of(types);
    const Index channels = cases.integer(1, 4);
    std::vector<char> samples(size_over(1).count() * channels * size_of(type));
    // Any type takes these bytes for modest numbers.
    std::ranges::generate(samples, [&] { return static_cast<char>(cases.integer(0x3c, 0x43)); });
    std::vector<char> wanted(size_over(step).count() * channels * size_of(type));
    const ImageView image(samples.data(), type, size_over(1), channels);
    const ImageView output(wanted.data(), type, size_over(step), channels);

    const double start = (step - 1) / 2;
    const double shear = cases.one_in(2) ? 0.1 : 0;
    const Affine grid =
        volume ? Affine{{step, shear, 0, start}, {0, step, 0, start}, {0, 0, step, start}}
               : Affine{{step, shear, start}, {0, step, start}};
    const detail::Conventions conventions{.area = shear == 0 && cases.one_in(3)};
    const Options options{.kernel = conventions.area ? Kernel::linear() : cases.any_of(kernels),
                          .boundary = cases.one_in(2) ? Boundary::clamp : Boundary::mirror,
                          .device = route().device,
                          .paths = route().paths()};
    const auto run = [&](const ImageView& from, const ImageView& to) {
      const detail::Frame frame{from, grid, to};
      detail::resample_frames({&frame, 1}, options, conventions);
    };
    const FencedImage blank[] = {{output, Fence::before}, {output, Fence::after}};
    run(image, output);
    for (const Fence fence : {Fence::before, Fence::after}) {
      const FencedImage& result = blank[static_cast<int>(fence)];
      run(FencedImage(image, fence).view, result.view);
      EXPECT_TRUE(result.packed() == wanted) << "round " << round << ": " << image.size()[0] << ' '
                                             << name(type) << " x " << channels << ", " << path();
    }
  }
}

}  // namespace
}  // namespace texwarp::test
