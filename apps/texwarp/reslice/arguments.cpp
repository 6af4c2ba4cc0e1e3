#include "reslice/arguments.hpp"

#include <algorithm>

#include "io/base/words.hpp"
#include "io/image/format.hpp"
#include "io/request/flags.hpp"
#include "messages.hpp"
#include "reslice/directions.hpp"
#include "sample/point_flags.hpp"

namespace texwarp::cli {
namespace {

using Word = const std::string&;

std::vector<double> finite_numbers(Word value, std::size_t fewest, std::size_t most) {
  const std::vector<double> numbers = parse_numbers(value);
  if (numbers.size() < fewest || numbers.size() > most || !all_finite(numbers)) {
    throw UsageError(text("'", value, "' is not ", fewest, fewest < most ? text(" or ", most) : "",
                          " finite number", most > 1 ? "s between commas" : ""));
  }
  return numbers;
}

std::vector<double> lengths(Word value, std::size_t most) {
  const std::vector<double> numbers = finite_numbers(value, 1, most);
  if (std::ranges::min(numbers) <= 0) {
    throw UsageError(text("'", value, "' is not above zero"));
  }
  return numbers;
}

Vector point(Word value) {
  const std::vector<double> numbers = finite_numbers(value, max_rank, max_rank);
  return {numbers[0], numbers[1], numbers[2]};
}

Vector direction(Word value) {
  const Vector vector = point(value);
  if (!std::isnormal(length(vector))) {
    throw UsageError(text("'", value, "' has no direction"));
  }
  return unit(vector);
}

Flag length_flag(std::string names, std::string help, std::optional<double>& target) {
  return {std::move(names), "MM", std::move(help),
          [&target](Word value) { target = lengths(value, 1)[0]; }};
}

FlagGroup file_flags(ResliceArguments& a) {
  FlagGroup group{"Files", image_flags(a.probe)};
  group.flags.insert(
      group.flags.end(),
      {{"-o,--output", "IMAGE", "Its extension names the format; .png gives a picture",
        [&a](Word value) { a.output = value; }, Flag::Use::required},
       format_flag(a.format),
       {"-u,--type", "TYPE", "Of the output: uint8 ... float64 (default: that of the input)",
        [&a](Word value) { a.type = element_type_named(value); }},
       saturate_flag(a.saturate),
       {"--positions", "IMAGE", "Also write the patient point (LPS) of each output pixel",
        [&a](Word value) {
          a.positions = value;
          format_to_write(a.positions);
        }},
       switch_flag("-v,--verbose", "Say what ran, and how long it took", a.verbose)});
  return group;
}

FlagGroup plane_flags(ResliceArguments& a) {
  return {"Plane",
          {{"--center,--centre", "X,Y,Z", "In millimetres (default: the middle of the image)",
            [&a](Word value) { a.centre = point(value); }},
           {"--normal", "X,Y,Z", "The direction of view; or axial, coronal or sagittal",
            [&a](Word value) {
              if (value == "axial") {
                a.named_normal = superior;
              } else if (value == "coronal") {
                a.named_normal = -anterior;
              } else if (value == "sagittal") {
                a.named_normal = -left;
              } else {
                a.normal = direction(value);
              }
            }},
           {"--point", "X,Y,Z", "Three times, in place of --normal: the plane through them",
            [&a](Word value) { a.points.push_back(point(value)); }, Flag::Use::repeated},
           {"--points", "FILE", "The same, from a CSV file or Slicer markups",
            [&a](Word value) { a.points_file = value; }},
           {"--up", "X,Y,Z", "The top of the picture (default: superior, or else anterior)",
            [&a](Word value) { a.up = direction(value); }}}};
}

FlagGroup curve_flags(ResliceArguments& a) {
  return {"Curve",
          {{"--curve", "FILE", "Straighten the line through these points: CSV or Slicer markups",
            [&a](Word value) { a.curve = value; }},
           {"--angle", "DEGREES", "Turn the cut about the line",
            [&a](Word value) { a.degrees = finite_numbers(value, 1, 1)[0]; }},
           length_flag("--smooth", "Even out a jagged line: the sigma of a Gaussian", a.smoothing),
           switch_flag("--cross-sections", "A stack of planes at right angles to the line",
                       a.cross_sections)}};
}

FlagGroup grid_flags(ResliceArguments& a) {
  return {"Grid",
          {{"--spacing", "S[,S]", "Of the pixels (default: the input's finest)",
            [&a](Word value) { a.spacing = lengths(value, 2); }},
           {"--fov", "W[,H]",
            "Width and height in millimetres (default: all that a plane cuts).\n"
            "For a curve, the extent across the line (default 101 pixels)",
            [&a](Word value) { a.field_of_view = lengths(value, 2); }},
           {"--size", "W[,H]", "The same in pixels",
            [&a](Word value) {
              a.size = lengths(value, 2);
              std::ranges::for_each(split(value, ','), parse_count);
            }},
           {"--slices", "N|all", "A stack, centred on the plane or the line (default 1)",
            [&a](Word value) {
              a.slices = value == "all" ? 0 : parse_count(value);
              if (value != "all" && a.slices == 0) {
                throw UsageError("a stack has at least 1 slice");
              }
            }},
           length_flag("--step", "From slice to slice (default: the slab, or a pixel)", a.step)}};
}

FlagGroup slab_flags(ResliceArguments& a) {
  return {"Slab",
          {length_flag("--slab", "The thickness of each slice", a.slab),
           {"--project", "HOW", "max (default), min or mean through the slab",
            [&a](Word value) { a.projection = projection_named(value); }},
           length_flag("--slab-step", "Between its samples, at most (default: half a voxel)",
                       a.slab_step)}};
}

FlagGroup window_flags(ResliceArguments& a) {
  return {"Grey window",
          {{"--window", "WIDTH", "From black to white (default for a picture: all its values)",
            [&a](Word value) { a.window = lengths(value, 1)[0]; }},
           {"--level", "VALUE", "Mid grey",
            [&a](Word value) { a.level = finite_numbers(value, 1, 1)[0]; }},
           {"--preset", "NAME", "For CT: bone, lung, brain or soft-tissue",
            [&a](Word value) { a.preset = window_preset(value); }}}};
}

void expect(bool holds, const char* otherwise) {
  if (!holds) {
    throw UsageError(otherwise);
  }
}

}  // namespace

std::vector<FlagGroup> reslice_flags(ResliceArguments& arguments) {
  return {file_flags(arguments),
          plane_flags(arguments),
          curve_flags(arguments),
          {"Coordinates", point_flags(arguments.point_options)},
          grid_flags(arguments),
          slab_flags(arguments),
          window_flags(arguments),
          interpolation_flags(arguments.probe),
          hardware_flags(arguments.probe.sampling.options)};
}

void check_together(const ResliceArguments& a) {
  const bool curved = !a.curve.empty();
  const std::array ways{a.normal || a.named_normal, !a.points.empty(), !a.points_file.empty(),
                        curved};
  expect(std::ranges::count(ways, true) == 1,
         "give one of --normal, --point (three times), --points and --curve");
  expect(a.points.empty() || a.points.size() == 3, "--point: a plane needs exactly three");
  expect(curved || !(a.degrees || a.smoothing || a.cross_sections),
         "--angle, --smooth and --cross-sections need --curve");
  expect(!curved || !a.centre, "--center does not go with --curve");
  expect(curved || !a.points_file.empty() ||
             (a.point_options.columns.empty() && !a.point_options.decimal),
         "--columns and --decimal need --curve or --points");
  expect(a.size.empty() || a.field_of_view.empty(), "give only one of --size and --fov");
  expect(!curved || a.cross_sections || a.size.size() + a.field_of_view.size() < 2,
         "--size and --fov take one value with --curve, whose length is the width");
  expect(!a.step || a.slices || a.cross_sections, "--step needs --slices");
  expect(a.slab || !(a.projection || a.slab_step), "--project and --slab-step need --slab");
  expect(a.preset || a.window.has_value() == a.level.has_value(),
         "give both --window and --level, or a --preset");
  expect(!(a.preset || a.window) || a.type.value_or(ElementType::uint8) == ElementType::uint8,
         "-u: a grey window gives uint8");
  expect(!a.output_format().is_folder || (a.curve.empty() && !a.preset && !a.window),
         "--format dicom is for flat cuts of real values, without --curve or a grey window");
  for (const std::filesystem::path& image : {a.probe.image, a.output}) {
    expect(a.positions.empty() || image.empty() || place_of(a.positions) != place_of(image),
           "--positions would overwrite the input or the output");
  }
}

}  // namespace texwarp::cli
