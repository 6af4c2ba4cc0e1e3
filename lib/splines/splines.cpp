#include "splines/splines.hpp"

#include <algorithm>
#include <limits>
#include <unordered_map>

#include "core/guarded.hpp"
#include "plan/engine.hpp"
#include "plan/placement.hpp"
#include "plan/staging.hpp"
#include "splines/kernel.hpp"

namespace texwarp::detail {
namespace {

constexpr double cpu_seconds_an_output = 4e-9;
constexpr Index most_columns = std::numeric_limits<int>::max();

using Members = std::vector<SplineSet::Member>;

void check_outside(std::optional<SplineOutside> outside) {
  if (outside && (*outside < SplineOutside::extrapolate || *outside > SplineOutside::periodic)) {
    reject("outside has the unknown value ", static_cast<int>(*outside));
  }
}

Options placement_of(const SplineOptions& options) {
  check_outside(options.outside);
  Options placement{.device = options.device,
                    .threads = options.threads,
                    .stream = options.stream,
                    .paths = options.paths};
  threads_of(placement);
  // Reports a missing device at construction, rather than at the first call.
  choose_backend(placement, {}, {});
  return placement;
}

ElementType type_for(const Members& members, const SplineOptions& options) {
  if (members.empty()) {
    reject("a SplineSet needs at least one spline");
  }
  const bool single = std::ranges::all_of(members, [](const SplineSet::Member& member) {
    return member.knots.type == ElementType::float32 && member.values.type == ElementType::float32;
  });
  const ElementType type =
      options.type.value_or(single ? ElementType::float32 : ElementType::float64);
  if (type != ElementType::float32 && type != ElementType::float64) {
    reject("type is ", name(type), "; a spline is float32 or float64");
  }
  return type;
}

double knots_in(const Members& members) {
  double count = 0;
  for (const SplineSet::Member& member : members) {
    count += static_cast<double>(member.knots.size()[0]);
  }
  return count;
}

void check_targets(const std::vector<Index>& targets, std::size_t splines) {
  if (!targets.empty() && targets.size() != splines) {
    reject("there are ", targets.size(), " targets for ", splines, " spline(s)");
  }
  std::unordered_map<Index, std::size_t> writers;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (targets[i] < 0 || targets[i] >= most_columns) {
      reject("target ", i, " is ", targets[i], "; it must be from 0 to ", most_columns - 1);
    }
    if (const auto [writer, first] = writers.emplace(targets[i], i); !first) {
      reject("target ", i, " repeats target ", writer->second, ": both are column ", targets[i]);
    }
  }
}

}  // namespace

Splines::Splines(const ImageView& knots, const ImageView& values, const SplineOptions& options)
    : placement_(placement_of(options)),
      table_(type_for({{knots, values}}, options), 1, knots_in({{knots, values}}),
             std::max<Index>(values.channels, 1)),
      is_set_(false),
      channels_(values.channels),
      columns_(values.channels) {
  Pulse pulse(options.progress, knots_in({{knots, values}}) * static_cast<double>(channels_));
  table_.add(read_samples(knots, values, options.ends, table_.type(), placement_, pulse),
             options.ends, 0, options, pulse);
  pulse.finish();
}

Splines::Splines(const Members& members, const std::vector<Index>& targets,
                 const SplineOptions& options)
    : placement_(placement_of(options)),
      table_(type_for(members, options), std::ssize(members), knots_in(members), 1),
      is_set_(true) {
  check_targets(targets, members.size());
  Pulse pulse(options.progress, knots_in(members));
  for (Index i = 0; i < std::ssize(members); ++i) {
    const SplineSet::Member& member = members[i];
    const SplineEnds& ends = member.ends ? *member.ends : options.ends;
    const Index target = targets.empty() ? i : targets[i];
    try {
      if (member.values.channels != 1) {
        reject("values have ", member.values.channels, " channels; in a set they must have one");
      }
      table_.add(read_samples(member.knots, member.values, ends, table_.type(), placement_, pulse),
                 ends, target, options, pulse);
    } catch (const Error& error) {
      fail(error.code(), "spline ", i, ": ", error.what());
    }
    columns_ = std::max(columns_, target + 1);
    in_order_ = in_order_ && target == i;
  }
  pulse.finish();
}

void Splines::check_arrays(const ImageView& queries, const ImageView& values,
                           const SplineLookup& lookup) const {
  if (values.size() != queries.size()) {
    reject("values have size ", values.size(), ", but the queries have size ", queries.size());
  }
  if (queries.channels != 1 && queries.channels != table_.size()) {
    reject("queries have ", queries.channels, " channels for ", table_.size(),
           " spline(s); they must have one, or one for each spline");
  }
  if (is_set_ ? values.channels < columns_ : values.channels != columns_) {
    reject("values have ", values.channels, " channel(s), but must have ",
           is_set_ ? "at least " : "", columns_);
  }
  if (overlap(lookup.queries, lookup.values) &&
      !(in_order_ && same_array(lookup.queries, lookup.values))) {
    reject("values overlap the queries, other than by each value replacing its own query");
  }
}

void Splines::sample(const ImageView& queries, const ImageView& values,
                     const SplineCall& call) const {
  if (call.derivative < 0) {
    reject("derivative is ", call.derivative, "; it must be 0 or more");
  }
  check_outside(call.outside);
  const SplineLookup lookup{.table = table_.bytes().data(),
                            .table_bytes = std::ssize(table_.bytes()),
                            .type = table_.type(),
                            .splines = static_cast<int>(table_.size()),
                            .channels = static_cast<int>(channels_),
                            .queries = input_array(queries, "queries"),
                            .values = output_array(values, "values"),
                            .derivative = call.derivative,
                            .overrides_outside = call.outside.has_value(),
                            .outside = call.outside.value_or(SplineOutside::extrapolate)};
  check_arrays(queries, values, lookup);

  const auto outputs = static_cast<double>(lookup.queries.pixels() * table_.size() * channels_);
  const Array arrays[] = {lookup.queries, lookup.values};
  const Backend& backend = choose_backend(placement_, {outputs * cpu_seconds_an_output}, arrays);
  Options options = placement_;
  options.progress = call.progress;
  on_device(backend, options, call.stream.value_or(placement_.stream), [&](const Queue& queue) {
    std::string_view ran = "table of guesses";
    if (outputs == 0) {
      ran = "nothing to do";
    } else if (backend.is_gpu()) {
      ran = sample_on_gpu(lookup, queue);
    } else {
      cpu::sample_splines(lookup, queue.threads);
    }
    latest_report() = {backend.device()
                           .name()
                           .append(is_set_ ? ": spline set, " : ": cubic spline, ")
                           .append(ran)};
  });
}

Block& Splines::copy_for(const Queue& queue) const {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Block>& copy = copies_[&queue.backend];
  copy = copy
             ? copy
             : lasting_copy(
                   input_array({table_.bytes().data(), ElementType::uint8, {table_.bytes().size()}},
                               "table"),
                   queue.with(queue.threads.count));
  return *copy;
}

std::string_view Splines::sample_on_gpu(const SplineLookup& lookup, const Queue& queue) const {
  queue.refuse_capture("a 1-D spline");
  Block& table = copy_for(queue);
  const bool writes_all = table_.size() * channels_ == lookup.values.channels;
  std::string_view ran;
  table.use(queue, Access::read, [&] {
    with_scratch(queue, [&](const Queue& own) {
      Staging staging(own);
      SplineLookup staged = lookup;
      staged.table = static_cast<const char*>(table.data);
      staged.queries = staging.input(lookup.queries);
      staged.values =
          staging.output(lookup.values, writes_all ? Earlier::are_lost : Earlier::count);
      staging.around([&](const Queue& on) {
        for_each_line(staged,
                      [&](const SplineLookup& line) { ran = cuda::launch_splines(line, on); });
      });
    });
  });
  return ran;
}

const char* Splines::lend(ElementType type) const {
  if (type != table_.type()) {
    reject("a sampler of ", name(type), " does not fit a spline of ", name(table_.type()));
  }
  if (placement_.device.kind == Device::Kind::cpu) {
    refuse("a sampler is for CUDA kernels, but the spline's device is cpu");
  }
  Options on_gpu = placement_;
  if (choose_backend(on_gpu, {}, {}).device().kind == Device::Kind::cpu) {
    on_gpu.device = Device::cuda();
  }
  const Backend& backend = choose_backend(on_gpu, {}, {});
  const char* table = nullptr;
  // Use the back end's stream: the spline's own may have been destroyed, or may be capturing a
  // graph of the kernel that will get the sampler.
  on_device(backend, on_gpu, backend.own_stream(), [&](const Queue& queue) {
    Block& copy = copy_for(queue);
    copy.lend();
    table = static_cast<const char*>(copy.data);
  });
  return table;
}

}  // namespace texwarp::detail
