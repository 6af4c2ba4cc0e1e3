#include "api/c/arguments.hpp"

#include <algorithm>
#include <climits>
#include <span>

namespace texwarp::detail::c {
namespace {

template <class Numbers>
bool is_zero(const Numbers& numbers) {
  return std::ranges::all_of(numbers, [](auto number) { return number == 0; });
}

/// Checks `struct_size`. A larger struct, from a later version's header, is accepted if all its
/// extra members are zero.
template <class Struct>
const Struct& checked(const Struct* pointer, std::string_view what) {
  constexpr std::size_t largest = 4096;
  const std::size_t size = required(pointer, what).struct_size;
  if (size < sizeof(Struct) || size > largest) {
    reject(what, ".struct_size is ", size, "; set it to the size of the struct, ", sizeof(Struct));
  }
  if (!is_zero(std::span(reinterpret_cast<const char*>(pointer), size).subspan(sizeof(Struct)))) {
    refuse(what, " sets a member that only a later version of texwarp has");
  }
  return *pointer;
}

ElementType type_of(int type, std::string_view what) {
  static_assert(static_cast<int>(ElementType::float64) == TEXWARP_FLOAT64 - TEXWARP_UINT8);
  if (type < TEXWARP_UINT8 || type > TEXWARP_FLOAT64) {
    reject(what, ".type is ", type, ", which is no texwarp_type");
  }
  return static_cast<ElementType>(type - TEXWARP_UINT8);
}

int rank_of(int rank, std::string_view what) {
  if (rank < 1 || rank > max_rank) {
    reject(what, ".rank is ", rank, "; it must be 1 to 3");
  }
  return rank;
}

void place(const texwarp_image& image, Geometry& geometry) {
  std::ranges::copy(image.origin, geometry.origin.begin());
  if (!is_zero(image.spacing)) {
    std::copy_n(image.spacing, image.rank, geometry.spacing.begin());
  }
  if (!std::ranges::all_of(image.direction, is_zero<double[max_rank]>)) {
    for (int row = 0; row < max_rank; ++row) {
      std::copy_n(image.direction[row], image.rank, geometry.direction[row].begin());
    }
  }
}

template <class T>
void name_axes(const char* const (&names)[max_rank], T (*named)(std::string_view),
               PerAxis<T>& axes) {
  for (int axis = 0; axis < max_rank; ++axis) {
    axes[axis] = names[axis] != nullptr ? named(names[axis]) : axes[std::max(axis - 1, 0)];
  }
}

}  // namespace

ImageView view_of(const texwarp_image* given, std::string_view what) {
  const texwarp_image& image = checked(given, what);
  const auto or_one = [](Index count) { return count == 0 ? 1 : count; };
  const auto& [x, y, z] = image.size;
  ImageView view(image.data, type_of(image.type, what),
                 Size::of_rank(rank_of(image.rank, what), {x, y, z}), or_one(image.channels));
  place(image, view.geometry);
  const Index items = or_one(image.items);
  if (!is_zero(image.strides)) {
    if (items > 1 && image.item_stride == 0) {
      reject(what, " is a batch with strides, so it needs item_stride");
    }
    for (int axis = 0; axis < image.rank; ++axis) {
      if (image.strides[axis] == 0 && image.size[axis] > 1) {
        reject(what, ".strides[", axis, "] is 0; give the stride of every axis, or of none");
      }
    }
    std::ranges::copy(image.strides, view.strides.begin());
    view.channel_stride = or_one(image.channel_stride);
  } else if (or_one(image.channel_stride) != 1) {
    reject(what, " has a channel_stride, so it needs strides");
  }
  return image.item_stride == 0 ? view.batch(items) : view.batch(items, image.item_stride);
}

Points points_of(const texwarp_points* given) {
  const texwarp_points& list = checked(given, "points");
  const int rank = rank_of(list.rank, "points");
  if (list.type == TEXWARP_FLOAT32) {
    return {static_cast<const float*>(list.data), list.count, rank};
  }
  if (list.type != TEXWARP_FLOAT64) {
    reject("points.type is ", list.type, "; it must be TEXWARP_FLOAT32 or TEXWARP_FLOAT64");
  }
  return {static_cast<const double*>(list.data), list.count, rank};
}

Options options_of(const texwarp_options* given) {
  if (given == nullptr) {
    return {};
  }
  const texwarp_options& c = checked(given, "options");
  Options options{.antialias = c.antialias != 0,
                  .clip = c.clip != 0,
                  .argmax = c.argmax != 0,
                  .prefilter = c.no_prefilter == 0,
                  .threads = static_cast<int>(std::clamp<Index>(c.threads, INT_MIN, INT_MAX)),
                  .stream = static_cast<Stream>(c.stream),
                  .memory_budget = c.memory_budget};
  name_axes(c.kernel, Kernel::named, options.kernel);
  name_axes(c.boundary, boundary_named, options.boundary);
  options.outside = c.outside != nullptr ? outside_named(c.outside) : options.outside;
  options.precision = c.precision != nullptr ? precision_named(c.precision) : options.precision;
  options.device = c.device != nullptr ? Device::named(c.device) : options.device;
  if (c.fill_count < 0 || (c.fill == nullptr) != (c.fill_count == 0)) {
    reject("options.fill_count is ", c.fill_count, "; it must count the values of options.fill");
  }
  if (c.fill != nullptr) {
    options.fill = std::vector(c.fill, c.fill + c.fill_count);
  }
  if (c.progress != nullptr) {
    options.progress = [tell = c.progress, context = c.progress_context](double done) {
      return tell(done, context) != 0;
    };
  }
  return options;
}

}  // namespace texwarp::detail::c
