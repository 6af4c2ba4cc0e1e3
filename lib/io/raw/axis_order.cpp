#include "io/raw/axis_order.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace texwarp::io {
namespace {

/// One axis of a copy: its length, and its strides in elements in the source and the result.
struct CopyLoop {
  Index length = 1;
  Index from = 0;
  Index to = 0;
};

/// The loops that copy from the file's order to ours.
std::vector<CopyLoop> copy_loops(const AxisOrder& axes) {
  std::vector<CopyLoop> loops;
  Index stride = 1;
  for (const FileAxis& axis : axes) {
    loops.push_back({axis.length, std::exchange(stride, stride * axis.length)});
  }
  stride = 1;
  for (const AxisRole role : {AxisRole::channel, AxisRole::space, AxisRole::frame}) {
    for (std::size_t i = 0; i < axes.size(); ++i) {
      if (axes[i].role == role) {
        loops[i].to = std::exchange(stride, stride * axes[i].length);
      }
    }
  }
  return loops;
}

template <class T>
void copy_nested(std::span<const CopyLoop> loops, const T* from, T* to) {
  const CopyLoop outer = loops.back();
  if (loops.size() == 1) {
    for (Index i = 0; i < outer.length; ++i) {
      to[i * outer.to] = from[i * outer.from];
    }
    return;
  }
  for (Index i = 0; i < outer.length; ++i) {
    copy_nested(loops.first(loops.size() - 1), from + i * outer.from, to + i * outer.to);
  }
}

Buffer reordered(const Buffer& image, ElementType type, std::vector<CopyLoop> loops) {
  // Put the fastest axis of each side innermost, so that cache lines are fully used while cached.
  std::ranges::sort(loops, {}, [](const CopyLoop& loop) {
    return std::pair(std::min(loop.from, loop.to), -loop.length);
  });
  Buffer result(image.size());
  visit_type(type, [&]<class T>(T) { copy_nested<T>(loops, image.as<T>(), result.as<T>()); });
  return result;
}

}  // namespace

bool is_our_order(AxisOrder axes) {
  std::erase_if(axes, [](const FileAxis& axis) { return axis.length == 1; });
  return std::ranges::is_sorted(axes, {}, &FileAxis::role);
}

Buffer to_our_order(const Buffer& image, ElementType type, const AxisOrder& axes) {
  return reordered(image, type, copy_loops(axes));
}

Buffer to_file_order(const Buffer& image, ElementType type, const AxisOrder& axes) {
  std::vector<CopyLoop> loops = copy_loops(axes);
  for (CopyLoop& loop : loops) {
    std::swap(loop.from, loop.to);
  }
  return reordered(image, type, std::move(loops));
}

}  // namespace texwarp::io
