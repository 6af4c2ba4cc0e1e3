#include "ants/arguments.hpp"

#include <array>
#include <map>

#include "io/base/words.hpp"
#include "io/request/flags.hpp"
#include "messages.hpp"

namespace texwarp::cli::ants {
namespace {

int parse_rank(const std::string& value) {
  if (value != "2" && value != "3") {
    throw UsageError(value == "4"
                         ? "4-D transforms are not supported; for a time series use -d 3 -e 3"
                         : text("'", value, "' is not 2 or 3"));
  }
  return value == "2" ? 2 : 3;
}

InputKind parse_input_kind(const std::string& value) {
  // The index of each entry is the number that ANTs gives it.
  constexpr std::array<std::pair<std::string_view, std::optional<InputKind>>, 7> kinds{{
      {"scalar", InputKind::scalar},
      {"vector", InputKind::index_vector},
      {"tensor", std::nullopt},
      {"time-series", InputKind::time_series},
      {"multichannel", InputKind::multichannel},
      {"five-dimensional", std::nullopt},
      {"physical-vector", InputKind::physical_vector},
  }};
  for (std::size_t number = 0; number < kinds.size(); ++number) {
    const auto& [name, kind] = kinds[number];
    if (value != name && value != text(number)) {
      continue;
    }
    if (!kind) {
      throw UsageError(text(name, " images (", number, ") are not supported"));
    }
    return *kind;
  }
  throw UsageError(text("'", value, "' is not scalar (0), vector (1), time-series (3), ",
                        "multichannel (4) or physical-vector (6)"));
}

std::optional<ElementType> parse_output_type(const std::string& value) {
  const std::map<std::string, std::optional<ElementType>> types{
      {"char", ElementType::int8},     {"uchar", ElementType::uint8},
      {"short", ElementType::int16},   {"int", ElementType::int32},
      {"float", ElementType::float32}, {"double", ElementType::float64},
      {"default", std::nullopt}};
  if (const auto type = types.find(lower_case(value)); type != types.end()) {
    return type->second;
  }
  try {
    return element_type_named(value);
  } catch (const Error&) {
    throw UsageError(
        text("'", value, "' is not char, uchar, short, int, float, double or default"));
  }
}

/// Checks that the term is `[FILE]` or `[FILE,0|1]`, and returns whether its second parameter is 1.
bool parse_file_and_bit(const Term& term, const std::string& value) {
  if (term.parameters.empty() || term.parameters.size() > 2 || term.parameters[0].empty()) {
    throw UsageError(text("the brackets of '", value, "' must hold FILE, or FILE and 0 or 1"));
  }
  return term.parameters.size() == 2 && parse_bit(term.parameters[1]);
}

void take_output(const std::string& value, Arguments& a) {
  const Term term = parse_term(value);
  const std::string name = lower_case(term.name);
  if (term.name == value && name != "linear" && name != "displacementfield" &&
      name != "compositetransform") {
    a.output = value;
    return;
  }
  const bool bit = parse_file_and_bit(term, value);
  a.output = term.parameters[0];
  if (name.empty()) {
    a.output_kind = bit ? OutputKind::displacement_field : OutputKind::image;
  } else if (name == "linear") {
    a.output_kind = bit ? OutputKind::inverse_linear : OutputKind::linear;
  } else if (name != "displacementfield" && name != "compositetransform") {
    throw UsageError(
        text("'", term.name, "' is not Linear, DisplacementField or CompositeTransform"));
  } else if (bit) {
    throw UsageError(text(term.name, " cannot be inverted; only Linear can"));
  } else {
    a.output_kind =
        name == "displacementfield" ? OutputKind::displacement_field : OutputKind::composite;
  }
}

TransformFile parse_transform(const std::string& value) {
  const Term term = parse_term(value);
  TransformFile file{value};
  if (term.name != value) {
    if (!term.name.empty()) {
      throw UsageError(text("'", value, "' is not FILE or [FILE,1]"));
    }
    file.inverted = parse_file_and_bit(term, value);
    file.path = term.parameters[0];
  }
  return lower_case(file.path.string()) == "identity" ? TransformFile{} : file;
}

double parse_default_value(const std::string& value) {
  const std::vector<double> numbers = parse_numbers(value);
  if (numbers.size() != 1) {
    throw UsageError(text("'", value, "' is not one number"));
  }
  return numbers[0];
}

FlagGroup file_flags(Arguments& a) {
  using Value = const std::string&;
  return {
      "Images and transforms",
      {{"-d,--dimensionality", "2|3", "Of the transforms (default 3)",
        [&a](Value value) { a.rank = parse_rank(value); }},
       {"-e,--input-image-type", "KIND",
        "By number or name: 0 scalar (default), 1 vector, 3 time-series,\n"
        "4 multichannel or 6 physical-vector",
        [&a](Value value) { a.input_kind = parse_input_kind(value); }},
       {"--time-index", "N", "With -e 3, take only this volume, counted from 0",
        [&a](Value value) { a.time_index = parse_count(value); }},
       {"-i,--input", "IMAGE", "The image to move", [&a](Value value) { a.input = value; }},
       {"-r,--reference-image", "IMAGE", "The output gets its grid",
        [&a](Value value) { a.reference = value; }},
       {"-o,--output", "WHAT",
        "IMAGE, DisplacementField[FILE], CompositeTransform[FILE],\n"
        "Linear[FILE], or Linear[FILE,1] for the inverse",
        [&a](Value value) { take_output(value, a); }, Flag::Use::required},
       {"-t,--transform", "STEP",
        "One or more of FILE, [FILE,1] for its inverse, and identity. The\n"
        "first acts first on a point of the reference",
        [&a](Value value) { a.transforms.push_back(parse_transform(value)); }, Flag::Use::repeated},
       nifti_form_flag(a.form),
       data_files_flag(a.data_files)}};
}

FlagGroup value_flags(Arguments& a) {
  using Value = const std::string&;
  return {"Values",
          {{"-n,--interpolation", "NAME",
            "Linear (default), NearestNeighbor, BSpline[ORDER], GenericLabel,\n"
            "Gaussian[SIGMA,ALPHA], MultiLabel[SIGMA], LanczosWindowedSinc, and\n"
            "likewise Cosine-, Welch-, Hamming- and BlackmanWindowedSinc",
            [&a](Value value) { a.interpolator = Interpolator(parse_term(value)); }},
           {"-f,--default-value", "VALUE", "Beyond the input (default 0)",
            [&a](Value value) { a.default_value = parse_default_value(value); }},
           {"-u,--output-data-type", "TYPE",
            "char, uchar, short, int, float, double or default; fractions are cut off",
            [&a](Value value) { a.output_type = parse_output_type(value); }},
           {"--float", optional_bit, "Compute, and by default write, float and not double",
            [&a](Value value) {
              a.real_type = parse_bit(value) ? ElementType::float32 : ElementType::float64;
            }},
           {"-v,--verbose", optional_bit, "Say what ran, and how long it took",
            [&a](Value value) { a.verbose = parse_bit(value); }},
           {"-z,--static-cast-for-R", optional_bit, "Only 0 is supported", [](Value value) {
              if (parse_bit(value)) {
                throw UsageError("ANTsR's pointers in place of files are not supported");
              }
            }}}};
}

}  // namespace

std::vector<FlagGroup> flags(Arguments& arguments) {
  return {file_flags(arguments), value_flags(arguments), hardware_flags(arguments.hardware)};
}

}  // namespace texwarp::cli::ants
