#include "plan/batch.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/shrink.hpp"

namespace texwarp::detail {
namespace {

LowPass kind_of(const LowPassPlan& plan) {
  if (plan.separable && plan.separable->required) {
    return std::ranges::is_sorted(plan.separable->output_axis.at) ? LowPass::stretched
                                                                  : LowPass::transposed;
  }
  return plan.is_local ? LowPass::local : (plan.smoothing ? LowPass::smoothed : LowPass::none);
}

/// For a job that may low-pass: whether the filter must be chosen separately for each output.
bool is_local(const Spec& spec, const Item& item, std::span<const MapStep> steps) {
  const auto is_slices = [](const MapStep& step) { return step.kind == MapStep::Kind::slices; };
  if (spec.antialias &&
      (spec.precision == Precision::hardware || !std::ranges::all_of(steps, is_slices))) {
    return std::ranges::max(spec.kernel, {}, &Kernel::taps).taps() > 1;
  }
  return uneven_shrink(item.affine, steps, item.output.size, spec.domain) > spec.antialias_above;
}

Likeness likeness_of(const Request& request) {
  const Item& first = request.items[0];
  const auto is_like_first = [kind = detail::kind_of(first)](const Item& item) {
    return detail::kind_of(item) == kind;
  };
  if (std::ranges::all_of(request.items, is_like_first) &&
      (request.one_transform || first.low_pass != LowPass::transposed)) {
    return Likeness::alike;
  }
  return std::ranges::count(request.items, LowPass::none, &Item::low_pass) == request.size()
             ? Likeness::plain
             : Likeness::unlike;
}

/// Copies the first item into the request's own members, and records what all items have in common.
void summarise(Request& request) {
  const Item first = request.items[0];
  if (request.store == nullptr &&
      !std::ranges::equal(first.image.size.at, request.image().size.at)) {
    request.spec = resized(std::move(request.spec), first.image.size);
  }
  request.source.array = first.image;
  request.output = first.output;
  request.mapping.affine = first.affine;
  request.mapping.step_count = first.step_count;
  request.item_count = request.size();
  if (request.items.size() == 1) {
    request.items.clear();
    request.one_transform = true;
  }
  LowPassPlan plan = plan_passes(request, first);
  request.separable =
      request.one_transform || kind_of(plan) != LowPass::none ? plan.separable : std::nullopt;
  request.smoothing = plan.smoothing;
  if (plan.is_local) {
    request.pyramid = plan_pyramid(request.spec);
  }
  if (request.purpose == Purpose::sample || request.purpose == Purpose::antialias) {
    request.purpose = plan.is_local ? Purpose::antialias : Purpose::sample;
  }
  request.likeness = request.items.empty() ? Likeness::single : likeness_of(request);
  request.one_image = std::ranges::all_of(
      request.items, [&](const Item& item) { return same_array(item.image, first.image); });
}

/// Tests arrays for overlap with a request's outputs. It sorts the outputs only if an array meets
/// the address range that spans them all.
class Outputs {
 public:
  explicit Outputs(const std::vector<Item>& items)
      : items_(items), hull_(span_of(items[0].output)) {
    for (const Item& item : items) {
      const Span span = span_of(item.output);
      hull_ = {std::min(hull_.begin, span.begin), std::max(hull_.end, span.end)};
    }
  }

  bool overlap(const Array& array) {
    if (array.elements() == 0 || !span_of(array).meets(hull_)) {
      return false;
    }
    if (!sorted_) {
      std::vector<Array> arrays(items_.size());
      std::ranges::transform(items_, arrays.begin(), &Item::output);
      sorted_.emplace(arrays);
    }
    return sorted_->overlaps(array);
  }

 private:
  const std::vector<Item>& items_;
  Span hull_;
  std::optional<ArraySet> sorted_;
};

}  // namespace

LowPassPlan plan_passes(const Request& request, const Item& item) {
  const std::span<const MapStep> steps = request.steps_of(item);
  LowPassPlan plan;
  if (request.spec.method != Method::spline || item.output.pixels() == 0) {
    return plan;
  }
  const bool as_first = std::ranges::equal(item.image.size.at, request.image().size.at);
  const std::optional<Spec> own =
      as_first ? std::nullopt : std::optional(resized(request.spec, item.image.size));
  const Spec& spec = own ? *own : request.spec;
  if (spec.may_low_pass() && is_local(spec, item, steps)) {
    return {.is_local = true};
  }
  if (steps.empty()) {
    plan.separable = plan_separable(spec, item.affine, item.output.size);
    if (spec.area && !plan.separable) {
      refuse("area resampling needs an axis-aligned grid");
    }
  }
  if (spec.may_low_pass() && !plan.separable) {
    const std::optional<AffineMap> affine = affine_part(item.affine, steps);
    if (affine && spec.antialias && prefers_pyramid(spec, *affine)) {
      return {.is_local = true};
    }
    plan.smoothing = affine ? plan_smoothing(spec, *affine) : std::nullopt;
  }
  return plan;
}

std::vector<Separable> aligned_plans(const Request& request) {
  if (request.one_transform) {
    return request.separable ? std::vector{*request.separable} : std::vector<Separable>();
  }
  std::vector<Separable> plans;
  for (const Item& item : request.items) {
    const std::optional<Separable> plan = plan_passes(request, item).separable;
    if (!plan || !std::ranges::is_sorted(plan->output_axis.at)) {
      return {};
    }
    plans.push_back(*plan);
  }
  return plans;
}

void add_item(Request& request, const Array& image, const Array& output, const Transform& transform,
              Index number, const ChainEnds& ends) {
  const auto first_step = static_cast<int>(request.steps.size());
  Item item{image, output, lower_chain(transform, number, ends, request.steps), first_step, 0, {}};
  item.step_count = static_cast<int>(request.steps.size()) - first_step;
  if (!request.items.empty() &&
      std::ranges::equal(request.steps_of(item), request.steps_of(request.items.back()),
                         same_step)) {
    request.steps.resize(first_step);
    item.first_step = request.items.back().first_step;
  }
  if (request.spec.may_low_pass() || request.spec.area) {
    item.low_pass = kind_of(plan_passes(request, item));
  }
  request.items.push_back(item);
}

void close_batch(Request& request) {
  if (request.reads_output()) {
    summarise(request);
    return;
  }
  Outputs outputs(request.items);
  for (const MapStep& step : request.steps) {
    if (std::ranges::any_of(step.arrays.at,
                            [&](const Array& field) { return outputs.overlap(field); })) {
      reject("the output and a field of the transform overlap in memory");
    }
  }
  request.overwrites_image = std::ranges::any_of(
      request.items, [&](const Item& item) { return outputs.overlap(item.image); });
  summarise(request);
}

bool needs_double(const Request& request) {
  const auto is_long = [](const Separable& plan) {
    return std::ranges::max(plan.pass.at, {}, &Pass::taps).taps > most_taps_in_float;
  };
  const bool filters = request.spec.may_low_pass() || request.spec.area;
  for (Index i = 0; filters && i < (request.one_transform ? 1 : request.size()); ++i) {
    const LowPassPlan plan = plan_passes(request, request.item(i));
    if ((plan.separable && is_long(*plan.separable)) ||
        (plan.smoothing && is_long(plan.smoothing->passes))) {
      return !request.spec.is_wide();
    }
  }
  return false;
}

ItemKind kind_of(const Item& item) {
  // The key includes where each array is, because staging changes the strides of those it copies.
  ItemKind kind{static_cast<Index>(item.low_pass), item.image.channel_stride,
                item.output.channel_stride, item.image.residence.on_gpu ? 1 : 0,
                item.output.residence.on_gpu ? 1 : 0};
  auto* next = kind.begin() + 5;
  for (const Triple<Index>* numbers :
       {&item.image.size, &item.image.stride, &item.output.size, &item.output.stride}) {
    next = std::ranges::copy(numbers->at, next).out;
  }
  return kind;
}

Request part_of(const Request& request, std::span<const Index> items) {
  Request part{.purpose = request.purpose,
               .spec = request.spec,
               .source = request.source,
               .store = request.store,
               .gradients = request.gradients,
               .one_transform = request.one_transform};
  if (request.purpose == Purpose::position_gradients) {
    // The items of such a request are alike, so they keep their order and `items` is consecutive.
    part.gradients.array = moved_by(part.gradients.array, items[0] * part.gradients.item_stride);
  }
  part.items.reserve(items.size());
  const Item* previous = nullptr;
  for (const Index number : items) {
    const Item& item = request.items[number];
    if (previous == nullptr || item.first_step != previous->first_step ||
        item.step_count != previous->step_count) {
      const std::span<const MapStep> steps = request.steps_of(item);
      part.steps.insert(part.steps.end(), steps.begin(), steps.end());
    }
    part.items.push_back(item);
    part.items.back().first_step = static_cast<int>(part.steps.size()) - item.step_count;
    previous = &item;
  }
  summarise(part);
  return part;
}

}  // namespace texwarp::detail
