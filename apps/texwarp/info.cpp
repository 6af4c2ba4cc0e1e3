// texwarp info
#include <algorithm>
#include <iostream>
#include <texwarp/texwarp.hpp>

#include "facts.hpp"
#include "io/base/grid.hpp"
#include "io/image/format.hpp"
#include "io/image/image_file.hpp"
#include "io/job/value_range.hpp"
#include "io/request/flags.hpp"
#include "io/request/input.hpp"
#include "messages.hpp"
#include "subcommand.hpp"

namespace texwarp::cli {
namespace {

struct Arguments {
  std::optional<std::filesystem::path> image;
  InputArguments input;
  bool json = false;
  Options options;
};

Facts machine_facts() {
  Facts facts;
  facts.add("version", Value::word(version()));
  std::vector<Value> list;
  for (const DeviceInfo& device : devices()) {
    Facts entry;
    entry.add("name", Value::word(device.device.name()));
    entry.add("description", Value::word(device.description));
    entry.add("memory_bytes", Value::number(static_cast<double>(device.memory_bytes)));
    list.push_back({text(device.device.name(), ": ", device.description), entry.json_line()});
  }
  facts.add("devices", Value::rows(list));
  if (const std::string why_not = why_no_gpu(); !why_not.empty()) {
    facts.add("no_gpu", Value::word(why_not));
  }
  return facts;
}

template <class Entry>
Value per_axis(int rank, const Entry& entry) {
  std::vector<Value> list;
  list.reserve(rank);
  for (int axis = 0; axis < rank; ++axis) {
    list.push_back(Value::number(static_cast<double>(entry[axis])));
  }
  return Value::list(list);
}

void add_space(Facts& facts, const Space& space) {
  const Geometry& grid = space.geometry;
  const int rank = grid.size.rank();
  facts.add("spacing", per_axis(rank, grid.spacing));
  facts.add("origin", per_axis(rank, grid.origin));
  std::vector<Value> rows;
  std::string letters;
  for (int axis = 0; axis < rank; ++axis) {
    rows.push_back(per_axis(rank, grid.direction[axis]));
    const Heading heading = headings(grid)[axis];
    letters += (heading.reversed ? "RAI" : "LPS")[heading.world_axis];
  }
  facts.add("direction", Value::rows(rows));
  if (space.placed) {
    facts.add("orientation", Value::word(letters));
  }
  if (space.qform_code > 0 || space.sform_code > 0) {
    facts.add("qform_code", Value::number(space.qform_code));
    facts.add("sform_code", Value::number(space.sform_code));
  }
}

// Reading every value also detects a truncated or damaged file.
void add_range(Facts& facts, ImageReader& reader) {
  const ValueRange range = read_range(reader);
  if (range.low <= range.high) {
    facts.add("range", Value::list({Value::number(range.low), Value::number(range.high)}));
  }
  if (range.non_finite > 0) {
    facts.add("non_finite", Value::number(static_cast<double>(range.non_finite)));
  }
}

std::string format_of(const std::filesystem::path& path, const ImageHeader& header) {
  const Format& format = format_to_read(path);
  return text(format.name, &format == &nifti_format ? text("-", header.nifti.version) : "");
}

Facts image_facts(const std::filesystem::path& path, const InputArguments& input) {
  const std::unique_ptr<ImageReader> reader = open_image(path, input.reading());
  const ImageHeader& header = reader->header();
  constexpr std::array contents{"intensity", "labels",  "colour",    "vector",
                                "tensor",    "complex", "components"};

  Facts facts;
  facts.add("format", Value::word(format_of(path, header)));
  facts.add("size", per_axis(header.rank(), header.geometry().size));
  facts.add("type", Value::word(name(header.type)));
  facts.add("content", Value::word(contents.at(static_cast<std::size_t>(header.content))));
  facts.add("channels", Value::number(static_cast<double>(header.channels)));
  if (header.time) {
    facts.add("frames", Value::number(static_cast<double>(header.time->frames)));
    facts.add("time_step", Value::number(header.time->step));
    facts.add("time_unit", Value::word(header.time->unit_name()));
  }
  add_space(facts, header.space);
  if (header.tilt_degrees > 0) {
    facts.add("tilt_degrees", Value::number(header.tilt_degrees));
  }
  if (!header.scaling.is_identity()) {
    facts.add("slope", Value::number(header.scaling.slope));
    facts.add("intercept", Value::number(header.scaling.intercept));
  }
  add_range(facts, *reader);

  std::vector<Value> warnings;
  std::ranges::transform(header.warnings, std::back_inserter(warnings), Value::word);
  if (!header.space.disagreement.empty()) {
    warnings.push_back(Value::word(header.space.disagreement));
  }
  if (!warnings.empty()) {
    facts.add("warnings", Value::rows(warnings));
  }
  return facts;
}

}  // namespace

Subcommand info_subcommand() {
  const auto a = std::make_shared<Arguments>();
  return {"info",
          "Describe an image, or without one the devices of this machine",
          "  texwarp info\n"
          "  texwarp info ct.nii.gz --json",
          {{"Options",
            {{"image", "IMAGE", "Positions are in LPS and millimetres, as in ITK",
              [a](const std::string& value) { a->image = value; }},
             switch_flag("--json", "Print one JSON object", a->json),
             series_flag(a->input.series),
             nifti_form_flag(a->input.form),
             data_files_flag(a->input.data_files)}},
           hardware_flags(a->options)},
          [a] {
            const Facts facts = a->image ? image_facts(*a->image, a->input) : machine_facts();
            std::cout << (a->json ? facts.json() : facts.table());
          }};
}

}  // namespace texwarp::cli
