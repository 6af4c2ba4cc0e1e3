#include "cuda/positions/column_plan.hpp"

#include <bit>
#include <climits>
#include <cmath>

#include "core/affine_map.hpp"
#include "cuda/runtime/transfers.hpp"

namespace texwarp::detail::cuda {
namespace {

using Kind = MapStep::Kind;

/// The limit on positions. It is half the fixed point's range, which leaves room to add a column's
/// first field entry.
constexpr double farthest = 0x1p22;
constexpr int block_threads = 256;
constexpr int longest_column = 16;
/// The memory for the interpolated displacements of one slab of the output.
constexpr Index slab_bytes = Index{128} << 20;

/// An output lies at `position(index) + turn * field(entry(index))`.
struct Split {
  AffineMap position;
  AffineMap entry;
  AffineMap turn;
  const void* field;
};

Split split_of(const Request& request, Index number) {
  const Item item = request.item(number);
  if (item.step_count == 0) {
    return {item.affine, {}, identity_map, nullptr};
  }
  const MapStep& step = request.steps[item.first_step];
  return {compose(step.kind == Kind::coordinates ? AffineMap{} : item.affine, step.after),
          compose(item.affine, step.before), step.after, step.arrays[0].data};
}

/// The most that one coordinate of an affine map changes across a grid of this size.
double travel(const double* row, const Triple<Index>& size) {
  return std::abs(row[0]) * static_cast<double>(size[0] - 1) +
         std::abs(row[1]) * static_cast<double>(size[1] - 1) +
         std::abs(row[2]) * static_cast<double>(size[2] - 1);
}

/// What the items' chains have in common.
struct Survey {
  std::optional<Index> first_entry;
  bool aligned = true;
  bool straight = true;
  /// `turn` is the largest absolute row sum of any `Split::turn`. `step` is the largest change of
  /// position between neighbouring outputs of a column.
  double turn = 0;
  double step = 0;
};

bool has_one_kind_of_chain(const Request& request) {
  const int steps = request.mapping.step_count;
  const auto is_like_first = [&](const Item& item) {
    return item.step_count == steps &&
           (steps == 0 ||
            (request.steps[item.first_step].kind == request.steps[0].kind &&
             same_layout(request.steps[item.first_step].arrays[0], request.steps[0].arrays[0])));
  };
  return steps == (request.has_field() ? 1 : 0) &&
         std::ranges::all_of(request.items, is_like_first);
}

std::optional<Survey> survey_of(const Request& request) {
  const Triple<Index>& size = request.output.size;
  const int along = request.spec.domain.rank - 1;
  const auto is_near = [](const Triple<Index>& lengths) {
    return static_cast<double>(std::ranges::max(lengths.at)) < farthest;
  };
  if (request.has_points() || along == 0 || size[1] == 1 || !has_one_kind_of_chain(request) ||
      !is_near(size) || !is_near(request.spec.domain.stored_size())) {
    return std::nullopt;
  }
  const MapStep* step = request.steps.empty() ? nullptr : request.steps.data();
  Survey survey;
  for (Index i = 0; i < (request.one_transform ? 1 : request.size()); ++i) {
    const Split split = split_of(request, i);
    for (int a = 0; a <= along; ++a) {
      for (const double* row : {split.position.m[a], split.entry.m[a]}) {
        if (!(std::abs(row[3]) + travel(row, size) + std::abs(row[along]) < farthest)) {
          return std::nullopt;
        }
      }
      for (int c = 0; c <= along; ++c) {
        survey.straight = survey.straight && split.turn.m[a][c] == (a == c ? 1 : 0);
      }
      survey.turn = std::max(survey.turn, travel(split.turn.m[a], {{2, 2, along}}));
      survey.step = std::max(survey.step, std::abs(split.position.m[a][along]));
      // Over a whole column, a slope below 1e-15 adds up to far less than the tolerance of ties.
      survey.aligned = survey.aligned && (a == along || std::abs(split.entry.m[a][along]) < 1e-15);
    }
    if (step != nullptr && step->kind != Kind::bspline) {
      const std::optional<Index> own = own_entries(split.entry, step->arrays[0], size);
      survey.first_entry = i == 0 || own == survey.first_entry ? own : std::nullopt;
    }
  }
  // A coordinate map must be on the output's grid, because interpolating it into float shifts would
  // lose too much of its absolute positions.
  const bool can_read =
      step == nullptr ||
      (step->arrays[0].channels == along + 1 &&
       (survey.first_entry || (step->kind != Kind::coordinates && is_modest(step->arrays[0]))));
  return can_read ? std::optional(survey) : std::nullopt;
}

ColumnMap column_map(const AffineMap& position, const AffineMap& turn, const void* field,
                     int along) {
  ColumnMap map{.field = field};
  for (int a = 0; a <= along; ++a) {
    for (int c = 0; c < max_rank; ++c) {
      map.rounded[a][c] = static_cast<float>(turn.m[a][c]);
      map.turn[a][c] = turn.m[a][c] * fixed_one;
    }
    for (int c = 0; c <= max_rank; ++c) {
      map.position.m[a][c] = position.m[a][c] * fixed_one;
    }
    map.rounded[a][max_rank] = static_cast<float>(position.m[a][along]);
    map.step[a] = std::llround(map.position.m[a][along]);
  }
  return map;
}

template <class Make>
void place_maps(Columns& columns, const Request& request, const Queue& queue, const Make& make) {
  columns.only = make(0);
  columns.each = request.one_transform ? nullptr : upload_list(request.size(), queue, make);
}

/// Makes columns as long as possible while leaving each multiprocessor a few waves of blocks.
Columns shape_columns(const Triple<Index>& size, Index copies, int along, int width, int longest,
                      const Queue& queue) {
  constexpr Index threads_a_multiprocessor = 2560;
  const Index share = size[0] * size[1] * size[2] * copies /
                      (threads_a_multiprocessor * gpu_of(queue).properties.multiProcessorCount);
  const int rows = block_threads / width;
  const Index most = std::clamp<Index>(share, 1, std::max(longest, 1));
  const Index span = divide_up(size[along], along == 1 ? rows : 1);
  return {{{width, rows, 1}},
          static_cast<int>(divide_up(span, divide_up(span, most))),
          0,
          {{static_cast<int>(size[0]), static_cast<int>(size[1]), static_cast<int>(size[2])}}};
}

/// Planar channels are far apart in memory, so they are split into groups, each with its own
/// blocks.
void group_channels(ColumnPlan& plan, const Request& request) {
  constexpr Index least_channels = 8;
  const Array& output = request.output;
  const bool planar = std::abs(output.channel_stride) > std::abs(output.stride[0]);
  // In these cases, settling an output writes all its channels. Each group repeats that work, so
  // the groups are limited to 4.
  const bool settles_all = request.spec.method != Method::spline || request.spec.fill.size() > 1;
  const Index groups = std::min({planar ? output.channels / least_channels : 1,
                                 INT_MAX / request.size(), settles_all ? 4 : output.channels});
  plan.group_bits = static_cast<int>(std::bit_width(std::max<std::size_t>(groups, 1))) - 1;
  plan.group_channels = static_cast<int>(divide_up(output.channels, Index{1} << plan.group_bits));
}

void set_margins(ColumnPlan& plan, const Survey& survey, bool is_wide, bool interpolated) {
  // An offset is rounded at most five times, each with a relative error of 2^-24 in float.
  const double rounding = is_wide ? 1e-12 : 5 * 0x1p-24;
  const double stated = is_wide ? 1e-6 : 1e-4;
  const double turn = interpolated ? 1 : survey.turn;
  const double beforehand = is_wide || interpolated ? stated : 0;
  plan.least_margin =
      static_cast<float>(beforehand + rounding * (survey.step * (plan.columns.length - 1) + 2));
  plan.margin_a_shift = static_cast<float>(rounding * turn);
  plan.most_margin = static_cast<float>(beforehand + stated);
  plan.most_reference = static_cast<float>(farthest / 4 / std::max(turn, 1.0));
}

/// Plans the interpolation of the field, and takes scratch memory for one slab of its shifts.
ShiftTask shift_task(const Request& request, const Survey& survey, const Queue& queue) {
  // In samples. A shift below this is interpolated in float to within 1e-4.
  constexpr double most_shift = 96;
  const MapStep& step = request.steps[0];
  const int rank = request.spec.domain.rank;
  const int along = rank - 1;
  const Index maps = request.one_transform ? 1 : request.size();
  const ElementType type = request.spec.is_wide() ? ElementType::float64 : ElementType::float32;
  Triple<Index> size = request.output.size;
  const Index layer =
      request.output.pixels() / size[along] * maps * rank * static_cast<Index>(size_of(type));
  const Index deepest = std::max<Index>(slab_bytes / layer, 4);
  size[along] = divide_up(size[along], divide_up(size[along], deepest));
  ShiftTask task{.columns = shape_columns(size, maps, along, 32, 2 * longest_column, queue),
                 .taps = step.kind == Kind::bspline ? 4 : 2,
                 .aligned = survey.aligned,
                 .most_shift = static_cast<float>(most_shift / survey.turn *
                                                  (request.spec.is_wide() ? 64 : 1)),
                 .shifts = queue.scratch->take(planar_array(type, size, maps * rank))};
  task.columns.field = step.arrays[0];
  for (int a = 0; a < rank; ++a) {
    const Index entries = step.arrays[0].size[a];
    const double lead = task.taps == 4 ? 1 : 0;
    const Interval reach = task.taps == 4 ? inside_of(entries - 2, Outside::fill_centres)
                                          : inside_of(entries, Outside::fill);
    const auto fixed = [&](double x) { return std::min(x + lead, farthest) * fixed_one; };
    task.reach[a] = {fixed(reach.low), fixed(reach.high)};
  }
  place_maps(task.columns, request, queue, [&](Index i) {
    const Split split = split_of(request, i);
    return column_map(split.entry, split.turn, split.field, along);
  });
  return task;
}

}  // namespace

std::optional<Index> own_entries(AffineMap entry, const Array& field, const Triple<Index>& size) {
  Triple<Index> first{};
  for (int a = 0; a < max_rank; ++a) {
    double* row = entry.m[a];
    first[a] = std::llround(row[3]);
    row[a] -= 1;
    if (std::abs(row[3] - static_cast<double>(first[a])) + travel(row, size) > tie_tolerance / 2 ||
        first[a] < 0 || first[a] + size[a] > field.size[a]) {
      return std::nullopt;
    }
  }
  return field.offset(first);
}

bool is_modest(const Array& array) {
  Index reach = std::abs(array.channel_stride) * (array.channels - 1);
  for (int a = 0; a < max_rank; ++a) {
    reach += std::abs(array.stride[a]) * array.size[a];
  }
  return reach < INT_MAX;
}

bool can_walk_columns(const Request& request) {
  const Spec& spec = request.spec;
  return !spec.given_inside && !spec.argmax && spec.domain.channels < INT_MAX / 2 &&
         survey_of(request);
}

void for_each_slab(const Request& request, const Triple<double>& shift, int width,
                   const Queue& queue, FunctionRef<void(const ColumnPlan&)> run) {
  const Survey survey = survey_of(request).value();
  const int rank = request.spec.domain.rank;
  const int along = rank - 1;
  const bool affine = request.steps.empty();
  std::optional<ShiftTask> task;
  if (!affine && !survey.first_entry) {
    task = shift_task(request, survey, queue);
  }
  ColumnPlan plan{.turns = survey.straight || task ? 0 : 1};
  group_channels(plan, request);
  // Shorten the columns if steps are long, because a large float offset loses accuracy.
  const int longest = affine
                          ? longest_column
                          : static_cast<int>(std::min<double>(128 / survey.step, longest_column));
  Columns& columns = plan.columns;
  columns = shape_columns(task ? task->shifts.size : request.output.size,
                          request.size() << plan.group_bits, along, width, longest, queue);
  set_margins(plan, survey, request.spec.is_wide(), task.has_value());
  if (!affine) {
    columns.field = task ? task->shifts : request.steps[0].arrays[0];
  }
  place_maps(columns, request, queue, [&](Index i) {
    Split split = split_of(request, i);
    for (int a = 0; a < rank; ++a) {
      // Adding the tolerance here makes the cell and fraction decide ties and edges as the double
      // code does.
      split.position.m[a][3] += shift[a] + (affine ? tie_tolerance : 0);
    }
    Array field = columns.field;
    field.data = task ? field.data : const_cast<void*>(split.field);
    const Index first = task ? i * rank * field.channel_stride : survey.first_entry.value_or(0);
    return column_map(split.position, split.turn, moved_by(field, first).data, along);
  });
  const auto size = static_cast<int>(request.output.size[along]);
  for (const int depth = columns.end[along]; columns.first < size; columns.first += depth) {
    columns.end[along] = std::min(columns.first + depth, size);
    if (task) {
      task->columns.first = columns.first;
      task->columns.end = columns.end;
      interpolate_shifts(*task, request.one_transform ? 1 : request.size(), queue);
    }
    run(plan);
  }
}

}  // namespace texwarp::detail::cuda
