#include <nifti1.h>

#include <algorithm>
#include <numeric>

#include "io/base/units.hpp"
#include "io/base/vectors.hpp"
#include "io/base/words.hpp"
#include "io/metaimage/meta_fields.hpp"
#include "io/metaimage/metaimage.hpp"
#include "io/raw/placement.hpp"
#include "io/raw/raw_reader.hpp"

namespace texwarp::io {
namespace {

constexpr std::size_t meta_time_axis = max_rank;

std::vector<Index> meta_lengths(const MetaFields& fields) {
  if (const HeaderField* object = fields.find("ObjectType");
      object != nullptr && lower_case(object->value) != "image") {
    object->refuse("it holds a ", object->value, ", not an Image");
  }
  const Index axes = fields.lengths("NDims", 1)[0];
  if (axes > max_rank + 1) {
    throw Flaw("cannot read an image of ", axes, " axes");
  }
  return fields.lengths("DimSize", axes);
}

ElementType meta_type(const HeaderField& field) {
  const std::string name = replaced(field.value, "_ARRAY", "");
  const auto* found = std::ranges::find(meta_types, name, &MetaType::first);
  if (found == meta_types.end()) {
    field.refuse("cannot read the ElementType '", field.value, "'");
  }
  return found->second;
}

void place_metaimage(const MetaFields& fields, const std::vector<Index>& lengths,
                     ImageHeader& header) {
  const std::size_t axes = lengths.size();
  const std::size_t rank = std::min(axes, meta_time_axis);
  const auto spacing =
      fields.numbers("ElementSpacing", fields.numbers("ElementSize", std::vector(axes, 1.0)));
  const auto origin = fields.numbers("Offset", std::vector(axes, 0.0));
  // Each run of NDims numbers is the direction of one axis.
  const bool has_matrix = fields.find("TransformMatrix") != nullptr;
  const auto matrix = fields.numbers("TransformMatrix", std::vector(axes * axes, 0.0));
  const auto cosine = [&](std::size_t axis, std::size_t row) {
    return has_matrix ? matrix[axis * axes + row] : static_cast<double>(axis == row);
  };

  Geometry& grid = header.space.geometry;
  std::array<Index, max_rank> size{1, 1, 1};
  for (std::size_t axis = 0; axis < rank; ++axis) {
    Vector along{};
    for (std::size_t row = 0; row < rank; ++row) {
      along[row] = spacing[axis] < 0 ? -cosine(axis, row) : cosine(axis, row);
    }
    // An axis's length scales its spacing, unless it differs from 1 only by rounded cosines.
    const double scale = std::abs(length(along) - 1) < 1e-4 ? 1 : length(along);
    for (std::size_t row = 0; row < rank; ++row) {
      grid.direction[row][axis] = along[row] / scale;
    }
    size[axis] = lengths[axis];
    grid.spacing[axis] = std::abs(spacing[axis]) * scale;
    grid.origin[axis] = origin[axis];
    if (axes > rank && (cosine(axis, meta_time_axis) != 0 || cosine(meta_time_axis, axis) != 0)) {
      throw Flaw("its direction matrix mixes the fourth axis with space");
    }
  }
  grid.size = Size::of_rank(static_cast<int>(rank), size);
  header.space.placed = true;
  if (axes > rank) {
    header.time = {lengths.back(), spacing.back(), origin.back(), NIFTI_UNITS_SEC};
  }
}

/// Applies the fields that ITK's reader ignores, such as the value scaling and the unit of length.
void apply_meaning(const MetaFields& fields, ImageHeader& header) {
  header.scaling = {fields.numbers("ElementToIntensityFunctionSlope", {1})[0],
                    fields.numbers("ElementToIntensityFunctionOffset", {0})[0]};
  if (header.scaling.slope == 0) {
    throw Flaw("its ElementToIntensityFunctionSlope is 0");
  }
  Geometry& grid = header.space.geometry;
  MetaSpace space;
  if (const HeaderField* unit = fields.find("DistanceUnits");
      unit != nullptr && unit->value.find_first_not_of('?') != std::string::npos) {
    const std::optional<double> millimetres = millimetres_in(unit->value);
    if (!millimetres) {
      unit->refuse("DistanceUnits needs um, mm or cm, not '", unit->value, "'");
    }
    for (int axis = 0; axis < header.rank(); ++axis) {
      grid.spacing[axis] *= *millimetres;
      grid.origin[axis] *= *millimetres;
    }
    header.length_unit = *millimetres == 1 ? "" : unit->value;
    space.distance_unit = unit->value;
  }
  // AnatomicalOrientation is ignored: programs disagree on whether it names axes' starts or ends.
  if (const HeaderField* letters = fields.find("AnatomicalOrientation");
      letters != nullptr && fields.find("TransformMatrix") == nullptr &&
      !std::string_view("RAI").starts_with(letters->value) && !letters->value.starts_with('?') &&
      header.rank() == max_rank) {
    header.warnings.push_back(
        text("it has no TransformMatrix, so its axes are taken to be LPS, as ",
             "in ITK, whatever AnatomicalOrientation = ", letters->value, " may mean"));
  }
  header.space.metadata = space;
  header.metadata = MetaNotes{fields.others(), grid};
  if (std::ranges::any_of(fields.others(), is_users_key, &HeaderField::name)) {
    header.extras.push_back({"key-value pairs", "MetaImage"});
  }
}

/// Expands "slice%03d.raw FIRST LAST STEP", where trailing numbers may be omitted.
std::vector<DataFile> meta_pattern(const fs::path& path, const HeaderField& field, Index slices) {
  std::string_view pattern = field.value;
  std::vector<std::int64_t> numbers;
  for (auto parts = words(pattern); parts.size() > 1 && numbers.size() < 3; parts.pop_back()) {
    const std::optional<std::int64_t> number = to_whole_number(parts.back());
    if (!number) {
      break;
    }
    numbers.insert(numbers.begin(), *number);
    pattern = trimmed(pattern.substr(0, pattern.size() - parts.back().size()));
  }
  const std::int64_t first = numbers.empty() ? 1 : numbers[0];
  return numbered_files(path, field, pattern, first,
                        numbers.size() > 1 ? numbers[1] : first + slices - 1,
                        numbers.size() > 2 ? numbers[2] : 1);
}

/// The data files that ElementDataFile names. The caller sets their `skip`.
std::vector<DataFile> meta_files(HeaderLines& lines, const HeaderField& field,
                                 const std::vector<Index>& lengths) {
  const fs::path& path = lines.path();
  const std::vector<std::string_view> parts = words(field.value);
  if (parts.empty()) {
    field.refuse("ElementDataFile needs a value");
  }
  if (lower_case(field.value) == "local") {
    return {{}};
  }
  std::vector<DataFile> files;
  auto axes_in_file = static_cast<std::int64_t>(lengths.size()) - 1;
  if (parts[0] == "LIST") {
    if (parts.size() > 1) {
      axes_in_file = to_whole_number(replaced(lower_case(parts[1]), "d", "")).value_or(-1);
    }
    if (axes_in_file < 0 || axes_in_file > std::ssize(lengths)) {
      field.refuse("'", field.value, "' does not say how many axes each file holds");
    }
    while (const std::optional<std::string> line = lines.next()) {
      if (!trimmed(*line).empty()) {
        files.push_back({trimmed(*line)});
      }
    }
  } else if (std::error_code absent;
             holds(field.value, "%") && !fs::exists(path_of({field.value}, path), absent)) {
    files = meta_pattern(path, field, lengths.back());
  } else {
    return {{field.value}};
  }
  const double wanted =
      std::accumulate(lengths.begin() + axes_in_file, lengths.end(), 1.0, std::multiplies());
  if (static_cast<double>(files.size()) != wanted) {
    field.refuse("it names ", files.size(), " data files, but DimSize needs ", wanted);
  }
  return files;
}

RawData meta_data(HeaderLines& lines, const MetaFields& fields, const std::vector<Index>& lengths) {
  const fs::path& path = lines.path();
  RawData data{.files = meta_files(lines, fields.required("ElementDataFile"), lengths)};
  data.byte_order =
      fields.truth("BinaryDataByteOrderMSB", false) ? std::endian::big : std::endian::little;
  if (!fields.truth("BinaryData", true)) {
    data.encoding = Encoding::text;
  } else if (fields.truth("CompressedData", false)) {
    data.encoding = Encoding::gzip;
  }
  if (data.files[0].name.empty()) {
    data.offset = lines.offset();
  } else if (std::error_code absent;
             data.files.size() == 1 && data.encoding != Encoding::text &&
             !fs::exists(path_of(data.files[0], path), absent) &&
             fs::exists(path_of(data.files[0], path).concat(".gz"), absent)) {
    // Like MetaIO, fall back on NAME.gz if the data file has been gzipped.
    data.files[0].name += ".gz";
    data.encoding = Encoding::gzip;
  }
  if (const HeaderField* field = fields.find("HeaderSize")) {
    const std::int64_t size = to_whole_number(field->value).value_or(-2);
    if (size < -1) {
      field->refuse("HeaderSize needs a number of bytes or -1, not '", field->value, "'");
    }
    if (size > 0) {
      data.offset = size;
    }
    for (DataFile& file : data.files) {
      file.skip = std::min<std::int64_t>(size, 0);
    }
  }
  return data;
}

}  // namespace

std::unique_ptr<ImageReader> open_metaimage(const fs::path& path, const ReadOptions& options) {
  HeaderLines lines(path);
  const MetaFields fields(lines);
  const std::vector<Index> lengths = meta_lengths(fields);
  ImageHeader header;
  header.type = meta_type(fields.required("ElementType"));
  if (fields.find("ElementNumberOfChannels") != nullptr) {
    header.channels = fields.lengths("ElementNumberOfChannels", 1)[0];
  }
  header.content = header.channels > 1 ? Content::components : Content::intensity;
  place_metaimage(fields, lengths, header);
  if (options.reading == Reading::own) {
    apply_meaning(fields, header);
  }
  return open_raw(path, std::move(header), meta_data(lines, fields, lengths), options.data_files);
}

Paths metaimage_data_files(const fs::path& path) {
  HeaderLines lines(path);
  const MetaFields fields(lines);
  return paths_of(meta_data(lines, fields, meta_lengths(fields)).files, path);
}

}  // namespace texwarp::io
