#include "io/base/elements.hpp"

#include <algorithm>
#include <new>
#include <texwarp/detail/system.hpp>
#include <texwarp/resample.hpp>

#include "io/base/memory.hpp"

namespace texwarp::io {

Buffer::Buffer(std::size_t bytes) : size_(bytes) {
  expect_memory(static_cast<double>(bytes), "one more step of the job");
  // A volume in huge pages takes 512 times fewer faults to fill.
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  const std::size_t alignment = bytes >= huge_page ? huge_page : alignof(std::max_align_t);
  const std::size_t padded = (bytes / alignment + 1) * alignment;
  data_.reset(static_cast<std::byte*>(std::aligned_alloc(alignment, padded)));
  if (!data_) {
    throw std::bad_alloc();
  }
  detail::prefer_huge_pages(data_.get(), padded);
}

bool is_integer(ElementType type) {
  return type != ElementType::float16 && type != ElementType::float32 &&
         type != ElementType::float64;
}

Buffer real_values(const Buffer& stored, ElementType type, Scaling scaling, ElementType real_type) {
  const std::size_t count = stored.size() / size_of(type);
  Buffer real(count * size_of(real_type));
  visit_type(type, [&]<class Stored>(Stored) {
    visit_reals({real.as<void>(), real_type, Size{count}}, [&]<class Real>(std::span<Real> to) {
      std::transform(stored.as<Stored>(), stored.as<Stored>() + count, to.begin(),
                     [=](Stored value) {
                       return static_cast<Real>(scaling.slope * static_cast<double>(value) +
                                                scaling.intercept);
                     });
    });
  });
  return real;
}

void convert(ImageView from, ImageView to, Rounding rounding, int threads) {
  from.geometry = to.geometry = {to.size()};
  resample(from, {}, to,
           {.kernel = Kernel::nearest(),
            .device = Device::cpu(),
            .rounding = rounding,
            .threads = threads});
}

void flip_x_and_y(const ImageView& vectors) {
  visit_type(vectors.type, [&]<class T>(T) {
    T* vector = static_cast<T*>(vectors.data);
    for (Index left = vectors.size().count(); left > 0; --left, vector += vectors.channels) {
      vector[0] = -vector[0];
      vector[1] = -vector[1];
    }
  });
}

}  // namespace texwarp::io
