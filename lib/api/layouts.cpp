#include "api/layouts.hpp"

#include <algorithm>

#include "core/chain.hpp"
#include "core/fail.hpp"

namespace texwarp::detail {
namespace {

/// Affine steps are left out: internally every chain has an affine map at each end and between its
/// other steps, so they do not change its layout.
std::vector<StepLayout> layouts_of(const Transform& transform) {
  std::vector<StepLayout> layouts;
  for (const Step& step : steps_of(transform)) {
    if (const StepSummary summary = summary_of(step); summary.kind) {
      layouts.push_back(
          {name_of(*summary.kind), summary.field != nullptr ? *summary.field : ImageView()});
    }
  }
  return layouts;
}

std::string kinds_of(const std::vector<StepLayout>& steps) {
  std::string kinds;
  for (const StepLayout& step : steps) {
    kinds.append(kinds.empty() ? "a " : ", then a ").append(step.kind);
  }
  return kinds.empty() ? "only affine steps" : kinds;
}

void check_view(const ImageView& given, const ImageView& planned, std::string_view what) {
  const auto check = [&](const auto& own, const auto& other, const auto&... property) {
    if (own != other) {
      reject(what, " has ", property..., own, ", but the plan was made for ", other);
    }
  };
  check(given.size(), planned.size(), "size ");
  check(name(given.type), name(planned.type), "type ");
  check(given.channels, planned.channels, "a number of channels of ");
  check(given.items, planned.items, "a number of items of ");
  // The stride of an axis with one element means nothing.
  for (int a = 0; a < given.rank(); ++a) {
    check(given.size()[a] > 1 ? given.strides[a] : planned.strides[a], planned.strides[a],
          "on axis ", axis_name(a), " a stride of ");
  }
  check(given.channels > 1 ? given.channel_stride : planned.channel_stride, planned.channel_stride,
        "a channel stride of ");
  check(given.items > 1 ? given.item_stride : planned.item_stride, planned.item_stride,
        "an item stride of ");
}

}  // namespace

Layouts::Layouts(const ImageView& image, const Transform& transform, const ImageView& output)
    : image_(image), output_(output), steps_(layouts_of(transform)) {}

void Layouts::check(const ImageView& image, const Transform& transform,
                    const ImageView& output) const {
  check_view(image, image_, "image");
  check_view(output, output_, "output");
  const std::vector<StepLayout> steps = layouts_of(transform);
  if (!std::ranges::equal(steps, steps_, {}, &StepLayout::kind, &StepLayout::kind)) {
    reject("transform has ", kinds_of(steps), ", but the plan was made for ", kinds_of(steps_));
  }
  for (std::size_t i = 0; i < steps.size(); ++i) {
    check_view(steps[i].field, steps_[i].field, steps[i].kind);
  }
}

}  // namespace texwarp::detail
