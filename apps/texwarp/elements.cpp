#include "elements.hpp"

#include <sys/mman.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <limits>
#include <new>

namespace texwarp::cli {

Buffer::Buffer(std::size_t bytes) : size_(bytes) {
  // A volume in huge pages takes 512 times fewer faults to fill.
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  const std::size_t alignment = bytes >= huge_page ? huge_page : alignof(std::max_align_t);
  const std::size_t padded = (bytes / alignment + 1) * alignment;
  data_.reset(static_cast<std::byte*>(std::aligned_alloc(alignment, padded)));
  if (!data_) {
    throw std::bad_alloc();
  }
  if (alignment == huge_page) {
    madvise(data_.get(), padded, MADV_HUGEPAGE);
  }
}

double memory_bytes() {
  struct sysinfo system{};
  if (sysinfo(&system) != 0) {
    return static_cast<double>(std::numeric_limits<std::ptrdiff_t>::max());
  }
  return static_cast<double>(system.totalram + system.totalswap) * system.mem_unit;
}

bool is_integer(ElementType type) {
  return type != ElementType::float16 && type != ElementType::float32 &&
         type != ElementType::float64;
}

Buffer real_values(const Buffer& stored, ElementType type, Scaling scaling, ElementType real_type) {
  const std::size_t count = stored.size() / size_of(type);
  Buffer real(count * size_of(real_type));
  visit_type(type, [&]<class Stored>(Stored) {
    const auto scale_into = [&]<class Real>(Real* first) {
      std::transform(stored.as<Stored>(), stored.as<Stored>() + count, first, [=](Stored value) {
        return static_cast<Real>(scaling.slope * static_cast<double>(value) + scaling.intercept);
      });
    };
    if (real_type == ElementType::float64) {
      scale_into(real.as<double>());
    } else {
      scale_into(real.as<float>());
    }
  });
  return real;
}

Buffer transposed(const Buffer& matrix, ElementType type, std::size_t rows) {
  Buffer result(matrix.size());
  const std::size_t columns = matrix.size() / size_of(type) / rows;
  visit_type(type, [&]<class T>(T) {
    const T* from = matrix.as<T>();
    T* to = result.as<T>();
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t column = 0; column < columns; ++column) {
        to[column * rows + row] = from[row * columns + column];
      }
    }
  });
  return result;
}

}  // namespace texwarp::cli
