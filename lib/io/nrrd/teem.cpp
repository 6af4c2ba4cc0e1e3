#include "io/nrrd/teem.hpp"

#include <algorithm>
#include <clocale>
#include <mutex>
#include <numeric>

#include "io/base/words.hpp"

namespace texwarp::io {
namespace {

// Teem quotes a faulty value in a buffer of 1,024 bytes, and does not check that it fits.
constexpr std::size_t longest_value = 800;
// Teem uses one more entry of its per-axis arrays than there are axes.
constexpr unsigned most_axes = NRRD_DIM_MAX - 1;

/// Holds a lock and the "C" locale while Teem is called. Teem's error state is global, and it
/// parses numbers by the locale, which a Python program may have changed.
class TeemCall {
 public:
  TeemCall() : plain_(newlocale(LC_ALL_MASK, "C", nullptr)), old_(uselocale(plain_)) {}
  TeemCall(const TeemCall&) = delete;
  TeemCall& operator=(const TeemCall&) = delete;
  ~TeemCall() {
    uselocale(old_);
    freelocale(plain_);
  }

 private:
  static inline std::mutex mutex;
  std::lock_guard<std::mutex> lock_{mutex};
  locale_t plain_;
  locale_t old_;
};

/// Each line of a report is "[nrrd] function: words", and the last has the cause.
std::string teem_cause() {
  const std::unique_ptr<char, decltype(&airFree)> report(biffGetDone(NRRD), airFree);
  const std::string_view line = split(trimmed(report.get()), '\n').back();
  return std::string(trimmed(line.substr(line.find(':') + 1)));
}

// Checks the syntax of numbers, since Teem stops at the first bad character and reads "2,5" as 2.
void expect_numbers(int id, const HeaderField& field) {
  const auto is_among = [&](std::initializer_list<int> ids) {
    return std::ranges::count(ids, id) > 0;
  };
  const bool counts = is_among({nrrdField_dimension, nrrdField_space_dimension, nrrdField_sizes,
                                nrrdField_line_skip, nrrdField_byte_skip});
  std::string list = field.value;
  if (is_among({nrrdField_space_directions, nrrdField_space_origin, nrrdField_measurement_frame})) {
    list = replaced(replaced(replaced(replaced(list, "none", " "), "(", " "), ")", " "), ",", " ");
  } else if (!counts && !is_among({nrrdField_spacings, nrrdField_thicknesses, nrrdField_axis_mins,
                                   nrrdField_axis_maxs, nrrdField_old_min, nrrdField_old_max})) {
    return;
  }
  for (const std::string_view word : words(list)) {
    if (!to_number(word)) {
      field.refuse("'", word, "' is not a number");
    }
    const std::string_view digits = id == nrrdField_byte_skip ? "-0123456789" : "0123456789";
    const double most = id == nrrdField_sizes || id == nrrdField_byte_skip ? 0x1p53 : INT32_MAX;
    if (counts && (word.find_first_not_of(digits) != std::string_view::npos ||
                   std::abs(*to_number(word)) > most)) {
      field.refuse("'", word, "' is not a count");
    }
  }
}

std::string text_or_empty(const char* chars) { return chars == nullptr ? "" : chars; }

std::optional<SpaceVector> space_vector(const double* values, unsigned count) {
  if (count == 0 || std::isnan(values[0])) {
    return std::nullopt;
  }
  SpaceVector vector{};
  std::copy_n(values, count, vector.begin());
  return vector;
}

NrrdFields fields_of(const Nrrd& nrrd) {
  const auto* type = std::ranges::find(nrrd_types, nrrd.type, &NrrdType::first);
  if (type == nrrd_types.end()) {
    throw Flaw("cannot read blocks, which are no numbers");
  }
  if (nrrd.spaceDim > SpaceVector().size()) {
    throw Flaw("cannot read an image in a space of ", nrrd.spaceDim, " dimensions");
  }
  NrrdFields fields{.type = type->second,
                    .space = nrrd.space,
                    .space_dimension = static_cast<int>(nrrd.spaceDim),
                    .origin = space_vector(nrrd.spaceOrigin, nrrd.spaceDim),
                    .old_min = nrrd.oldMin,
                    .old_max = nrrd.oldMax};
  for (const NrrdAxisInfo& axis : std::span(nrrd.axis, nrrd.dim)) {
    fields.axes.push_back({static_cast<Index>(axis.size), axis.kind, axis.center, axis.spacing,
                           axis.min, axis.max, axis.thickness, text_or_empty(axis.label),
                           text_or_empty(axis.units),
                           space_vector(axis.spaceDirection, nrrd.spaceDim)});
  }
  for (unsigned i = 0; i < nrrd.spaceDim; ++i) {
    fields.space_units[i] = text_or_empty(nrrd.spaceUnits[i]);
    if (const auto column = space_vector(nrrd.measurementFrame[i], nrrd.spaceDim)) {
      fields.measurement_frame.push_back(*column);
    }
  }
  return fields;
}

// Teem rejects an axis that has both a direction and a spacing or unit, but pynrrd can write one.
// Check that the spacing is the direction's length, and apply the unit to the space.
void merge_into_direction(const NrrdAxis& stated, NrrdAxis& axis, NrrdFields& fields) {
  if (!axis.direction) {
    axis.spacing = stated.spacing;
    axis.unit = stated.unit;
    return;
  }
  const SpaceVector& step = *axis.direction;
  const double distance =
      std::sqrt(std::inner_product(step.begin(), step.end(), step.begin(), 0.0));
  constexpr double rounding = 1e-3;
  if (std::abs(std::abs(stated.spacing) - distance) > rounding * distance) {
    throw Flaw("an axis has the spacing ", stated.spacing, ", but a space direction of length ",
               distance);
  }
  const auto* along = std::ranges::max_element(step, {}, [](double x) { return std::abs(x); });
  if (std::string& unit = fields.space_units[along - step.begin()]; unit.empty()) {
    unit = stated.unit;
  }
}

Encoding encoding_of(const NrrdEncoding& given) {
  using enum Encoding;
  for (const Encoding encoding : {raw, gzip, bzip2, text, hex}) {
    if (&teem_encoding(encoding) == &given) {
      return encoding;
    }
  }
  throw Flaw("cannot read the encoding ", given.name, "; save it raw or with gzip");
}

}  // namespace

const NrrdEncoding& teem_encoding(Encoding encoding) {
  const std::array in_our_order{nrrdEncodingRaw, nrrdEncodingGzip, nrrdEncodingBzip2,
                                nrrdEncodingAscii, nrrdEncodingHex};
  return *in_our_order.at(static_cast<std::size_t>(encoding));
}

NrrdFile parse_with_teem(const std::map<int, HeaderField>& fields) {
  for (const int id : {nrrdField_type, nrrdField_dimension, nrrdField_sizes, nrrdField_encoding}) {
    if (!fields.contains(id)) {
      throw Flaw("the header is cut off, or lacks the field '", airEnumStr(nrrdField, id), "'");
    }
  }
  const TeemCall call;
  const std::unique_ptr<Nrrd, decltype(&nrrdNix)> nrrd(nrrdNew(), nrrdNix);
  const std::unique_ptr<NrrdIoState, decltype(&nrrdIoStateNix)> io(nrrdIoStateNew(),
                                                                   nrrdIoStateNix);
  const auto parse = [&](int id, const HeaderField& field) {
    if (field.value.size() > longest_value) {
      field.refuse("the field '", field.name, "' is longer than ", longest_value, " bytes");
    }
    expect_numbers(id, field);
    airFree(io->line);
    io->line = airStrdup(field.value.c_str());
    if (nrrdFieldInfoParse[id](nullptr, nrrd.get(), io.get(), AIR_TRUE) != 0) {
      field.refuse(field.name, ": ", teem_cause());
    }
    io->seen[id] = AIR_TRUE;
    if (nrrd->dim > most_axes) {
      field.refuse("cannot read an image of ", nrrd->dim, " axes");
    }
  };
  const auto directions = fields.find(nrrdField_space_directions);
  if (directions != fields.end() && !fields.contains(nrrdField_space) &&
      !fields.contains(nrrdField_space_dimension)) {
    const std::string& list = directions->second.value;
    const std::size_t coordinates = split(list.substr(0, list.find(')')), ',').size();
    parse(nrrdField_space_dimension,
          {directions->second.line, "space directions", text(coordinates)});
  }
  // The map is sorted by field id, which puts each field after those that it depends on.
  for (const auto& [id, field] : fields) {
    if (id != nrrdField_space_directions) {
      parse(id, field);
    }
  }
  const std::vector<NrrdAxis> stated = fields_of(*nrrd).axes;
  for (NrrdAxisInfo& axis : std::span(nrrd->axis, nrrd->dim)) {
    axis.spacing = NAN;
    axis.units = static_cast<char*>(airFree(axis.units));
  }
  if (directions != fields.end()) {
    parse(directions->first, directions->second);
  }
  if (_nrrdCheck(nrrd.get(), AIR_FALSE, AIR_TRUE) != 0) {
    throw Flaw(teem_cause());
  }
  NrrdFile file{fields_of(*nrrd), {.files = {{.skip = io->byteSkip}}, .lines = io->lineSkip}};
  for (std::size_t i = 0; i < stated.size(); ++i) {
    merge_into_direction(stated[i], file.fields.axes[i], file.fields);
  }
  file.fields.encoding = file.data.encoding = encoding_of(*io->encoding);
  if (io->endian == airEndianUnknown && io->encoding->endianMatters != 0 &&
      size_of(file.fields.type) > 1) {
    throw Flaw("the header is cut off, or lacks the field 'endian'");
  }
  file.data.byte_order = io->endian == airEndianBig ? std::endian::big : std::endian::little;
  return file;
}

}  // namespace texwarp::io
