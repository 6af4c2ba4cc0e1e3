// texwarp sample
#include <algorithm>
#include <cmath>
#include <iostream>
#include <unordered_set>

#include "io/base/memory.hpp"
#include "io/base/stopwatch.hpp"
#include "io/base/words.hpp"
#include "io/image/format.hpp"
#include "io/request/flags.hpp"
#include "messages.hpp"
#include "progress.hpp"
#include "sample/point_flags.hpp"
#include "sample/probe.hpp"
#include "sample/table_output.hpp"
#include "subcommand.hpp"

namespace texwarp::cli {
namespace {

struct Arguments {
  ProbeArguments probe;
  std::filesystem::path points;
  PointOptions point_options;
  std::filesystem::path output;
  std::string name;
  bool gradient = false;
  bool verbose = false;
};

FlagGroup file_flags(Arguments& a) {
  FlagGroup group{"Files", image_flags(a.probe)};
  group.flags.insert(
      group.flags.end(),
      {{"--points", "FILE", "A CSV file with columns x, y and z in millimetres, or Slicer markups",
        [&a](const std::string& value) { a.points = value; }, Flag::Use::required},
       {"-o,--output", "FILE", "CSV, or with tabs if named .tsv (default: standard output)",
        [&a](const std::string& value) {
          if (format_by_extension(value) || is_dicom(value)) {
            throw UsageError(
                text("'", value, "' names an image or a folder, but the output is text"));
          }
          a.output = value;
        }},
       {"--name", "WORD", "Of the new column (default: value)",
        [&a](const std::string& value) { a.name = value; }},
       switch_flag("--gradient", "Also the slope along x, y and z, per millimetre", a.gradient),
       switch_flag("-v,--verbose", "Say what ran, and how long it took", a.verbose)});
  return group;
}

void expect_room_for_cells(const Arguments& a, const ImageHeader& image, std::size_t points) {
  // Each cell takes a string in the table, plus its characters in the output text.
  constexpr double cell_bytes = sizeof(std::string) + 16;
  const double columns = static_cast<double>(image.frames()) * static_cast<double>(image.channels) *
                         (a.gradient ? 1 + image.rank() : 1);
  expect_memory(cell_bytes * columns * static_cast<double>(points + 1),
                text("a table of ", points, " points in ", image.summary()));
}

/// The names of the new columns: for each frame and channel, the value and then its gradient.
std::vector<std::string> new_names(const Arguments& a, const ImageHeader& image) {
  std::vector<std::string> names;
  for (Index frame = 0; frame < image.frames(); ++frame) {
    for (Index channel = 0; channel < image.channels; ++channel) {
      const std::string suffix = (image.frames() > 1 ? text("_t", frame) : "") +
                                 (image.channels > 1 ? text("_c", channel) : "");
      names.push_back((a.name.empty() ? "value" : a.name) + suffix);
      for (int axis = 0; a.gradient && axis < image.rank(); ++axis) {
        names.push_back(text(a.name, a.name.empty() ? "" : "_", "gradient_", "xyz"[axis], suffix));
      }
    }
  }
  return names;
}

/// Appends the column names. If any is already taken, all get a suffix such as _2, which is
/// returned.
std::string append_names(const std::vector<std::string>& names, PointTable& table) {
  const std::unordered_set<std::string> old(table.names.begin(), table.names.end());
  std::string suffix;
  const auto is_taken = [&](const std::string& name) { return old.contains(name + suffix); };
  for (int number = 2; std::ranges::any_of(names, is_taken); ++number) {
    suffix = text("_", number);
  }
  for (const std::string& name : names) {
    table.names.push_back(name + suffix);
  }
  return suffix;
}

/// Whole numbers get no exponent, since they may be ids.
std::string cell_at(const Buffer& values, ElementType type, std::size_t index) {
  return visit_type(type, [&]<class T>(T) {
    constexpr double below_int64 = 1e18;
    const T value = values.as<T>()[index];
    if constexpr (std::is_floating_point_v<T>) {
      if (std::abs(value) < below_int64 && value == std::trunc(value)) {
        return std::to_string(static_cast<std::int64_t>(value));
      }
    }
    return shortest_text(value);
  });
}

void append_frame(const FrameFunction& function, const ImageHeader& image, ElementType type,
                  const Arguments& a, PointTable& table) {
  const std::size_t count = table.points.size();
  const int rank = image.rank();
  const Index channels = image.channels;
  std::vector<double> coordinates;
  for (const Vector& point : placed(image, table.points)) {
    coordinates.insert(coordinates.end(), point.begin(), point.begin() + rank);
  }
  const Points points(coordinates.data(), static_cast<Index>(count), rank);
  const Buffer values(count * channels * size_of(type));
  const ImageView view(values.data(), type, Size{count}, channels);
  std::vector<double> slopes(a.gradient ? count * rank * channels : 0);
  if (a.gradient) {
    function.gradient(points, view, {slopes, {rank, count}, channels});
  } else {
    function.sample(points, view);
  }
  const Transform placement = image.placement();
  for (std::size_t i = 0; i < count; ++i) {
    for (Index channel = 0; channel < channels; ++channel) {
      table.rows[i].push_back(cell_at(values, type, i * channels + channel));
      if (!a.gradient) {
        continue;
      }
      Vector slope{};
      for (int axis = 0; axis < rank; ++axis) {
        slope[axis] = slopes[(i * rank + axis) * channels + channel];
      }
      slope = as_lps(patient_gradient(placement, table.points[i], slope), table.axes);
      for (int axis = 0; axis < rank; ++axis) {
        table.rows[i].push_back(type == ElementType::float32
                                    ? shortest_text(static_cast<float>(slope[axis]))
                                    : shortest_text(slope[axis]));
      }
    }
  }
}

void warn_of_outsiders(const ImageHeader& image, const PointTable& table, Outside rule) {
  const std::size_t outside = count_outside(image, table.points, rule);
  if (outside == 0) {
    return;
  }
  std::vector<Vector> flipped = table.points;
  for (Vector& point : flipped) {
    point = as_lps(point, PatientAxes::ras);
  }
  const char* other = table.axes == PatientAxes::lps ? "RAS (--ras)" : "LPS";
  print_warning(
      text("points outside the image get the fill value: ", outside, " of ", table.points.size(),
           count_outside(image, flipped, rule) == 0 ? text("; as ", other, " all would be inside")
                                                    : ""));
}

/// Whether the image has no geometry of its own, like a picture that states no resolution.
bool indices_are_coordinates(const ImageHeader& image) {
  const Geometry& grid = image.geometry();
  const Geometry plain{grid.size};
  return !image.space.placed && grid.spacing == plain.spacing && grid.origin == plain.origin &&
         grid.direction == plain.direction;
}

void run(const Arguments& a) {
  ProgressBar progress;
  Stopwatch stopwatch;
  ProbeArguments arguments = a.probe;
  arguments.sampling.may_guess_labels = !a.gradient;
  const Source input = open_input(arguments);
  const ImageHeader& image = input.reader->header();
  if (a.gradient && copies_values(input.options)) {
    throw UsageError("--gradient: nearest and label have no slope; use -n linear or -n cubic");
  }
  PointOptions point_options = a.point_options;
  point_options.indices_are_coordinates = indices_are_coordinates(image);
  PointTable table = read_points(a.points, image.rank(), point_options);
  expect_room_for_cells(a, image, table.points.size());
  const std::string suffix = append_names(new_names(a, image), table);
  Probe probe(*input.reader, input.options);
  probe.read_ms = stopwatch.lap();

  double sample_ms = 0;
  std::string ran;
  for (Index frame = 0; frame < image.frames(); ++frame) {
    progress.show(static_cast<double>(frame) / static_cast<double>(image.frames()), "sampling");
    const FrameFunction& function = probe.next_frame();
    stopwatch.lap();
    append_frame(function, image, probe.value_type(), a, table);
    sample_ms += stopwatch.lap();
    ran = function.path();
  }
  Paths inputs = files_of(a.probe.image);
  inputs.push_back(a.points);
  write_table(table, a.output, inputs);
  const double write_ms = stopwatch.lap();

  if (!suffix.empty()) {
    print_warning(text("the table already has such columns, so the new ones end in ", suffix));
  }
  if (input.options.outside == Outside::fill || input.options.outside == Outside::fill_centres) {
    warn_of_outsiders(image, table, input.options.outside);
  }
  tell_choice(a.probe.image, input.choice, print_note);
  if (a.verbose) {
    clear_progress();
    (a.output.empty() ? std::cerr : std::cout)
        << probe.timing_lines(a.probe.image) << timing_line("sample", sample_ms, ran)
        << timing_line("write", write_ms, text(table.points.size(), " points"));
  }
}

}  // namespace

Subcommand sample_subcommand() {
  const auto arguments = std::make_shared<Arguments>();
  FlagGroup interpolation = interpolation_flags(arguments->probe);
  std::erase_if(interpolation.flags,
                [](const Flag& flag) { return flag.names == "--no-antialias"; });
  return {"sample",
          "Read values and gradients at points",
          "  texwarp sample -i ct.nii.gz --points electrodes.csv -o values.csv\n"
          "  texwarp sample -i dicom/ --points F.mrk.json --gradient\n"
          "  texwarp sample -i atlas.nii.gz --points peaks.csv --ras -n label --name region",
          {file_flags(*arguments),
           {"Coordinates", point_flags(arguments->point_options)},
           interpolation,
           hardware_flags(arguments->probe.sampling.options)},
          [arguments] { run(*arguments); }};
}

}  // namespace texwarp::cli
