// The tags that make up a `ValueMap`.
#include <algorithm>

#include "io/base/words.hpp"
#include "io/dicom/file/tags.hpp"
#include "io/dicom/frames/frame.hpp"
#include "io/dicom/frames/value_map.hpp"

namespace texwarp::io::dicom {
namespace {

/// Reads a 16-bit tag as signed if the pixels are signed, whichever type the tag declares.
std::optional<double> stored_value(const Tags& tags, const DcmTagKey& tag, const Layout& layout) {
  const std::vector<std::uint16_t> bits = tags.shorts(tag);
  if (bits.size() != 1 || layout.number == Number::floating) {
    return tags.number(tag);
  }
  return layout.number == Number::signed_integer ? static_cast<std::int16_t>(bits[0]) : bits[0];
}

Range read_padding(const Tags& tags, const Layout& layout) {
  const auto [value, limit] =
      layout.number != Number::floating
          ? std::pair{DCM_PixelPaddingValue, DCM_PixelPaddingRangeLimit}
      : layout.bits_allocated == 32
          ? std::pair{DCM_FloatPixelPaddingValue, DCM_FloatPixelPaddingRangeLimit}
          : std::pair{DCM_DoubleFloatPixelPaddingValue, DCM_DoubleFloatPixelPaddingRangeLimit};
  Range padding;
  for (const DcmTagKey& tag : {value, limit}) {
    if (const std::optional<double> end = stored_value(tags, tag, layout); end && tags.has(value)) {
      padding.include(layout.bits_allocated == 32 ? static_cast<float>(*end) : *end);
    }
  }
  return padding;
}

Mapping linear(const Tags& tags, double slope, double intercept) {
  if (slope == 0) {
    throw FileError(tags.path(), "the slope that scales its values is 0");
  }
  return {.line = {slope, intercept}};
}

Mapping rescaling(const Tags& tags) {
  return linear(tags, tags.number_or(DCM_RescaleSlope, 1), tags.number_or(DCM_RescaleIntercept, 0));
}

/// The Modality LUT, or else the rescaling. The display window applies to its output.
Mapping modality_mapping(const Tags& tags, const Layout& layout) {
  if (const std::vector<Tags> tables = tags.items(DCM_ModalityLUTSequence); !tables.empty()) {
    const TableDescriptor descriptor = read_descriptor(tables[0], DCM_LUTDescriptor, layout.number);
    const std::vector<std::uint16_t> table = read_table(tables[0], DCM_LUTData, descriptor);
    return {.table = {table.begin(), table.end()}, .first = static_cast<double>(descriptor.first)};
  }
  return rescaling(tags);
}

std::string unit_of(const Tags& mapping) {
  const std::vector<Tags> codes = mapping.items(DCM_MeasurementUnitsCodeSequence);
  return codes.empty() ? "" : codes[0].word(DCM_CodeValue);
}

/// Returns the mappings that have the same unit as the first. They apply to stored values, not to
/// rescaled ones.
std::vector<Mapping> real_world_mappings(const Tags& tags, const Layout& layout) {
  const std::vector<Tags> items = tags.items(DCM_RealWorldValueMappingSequence);
  std::vector<Mapping> mappings;
  for (const Tags& item : items) {
    const auto end = [&](const DcmTagKey& precise, const DcmTagKey& plain, double otherwise) {
      return item.number_or(precise, stored_value(item, plain, layout).value_or(otherwise));
    };
    Mapping mapping;
    if (item.has(DCM_RealWorldValueLUTData)) {
      mapping.table = item.numbers(DCM_RealWorldValueLUTData);
      if (mapping.table.empty()) {
        throw FileError(tags.path(), "its table of real-world values is damaged");
      }
    } else if (item.has(DCM_RealWorldValueSlope)) {
      mapping.line = {item.number_or(DCM_RealWorldValueSlope, 1),
                      item.number_or(DCM_RealWorldValueIntercept, 0)};
    } else {
      continue;
    }
    mapping.stored = {
        end(DCM_DoubleFloatRealWorldValueFirstValueMapped, DCM_RealWorldValueFirstValueMapped,
            mapping.table.empty() ? -HUGE_VAL : 0),
        end(DCM_DoubleFloatRealWorldValueLastValueMapped, DCM_RealWorldValueLastValueMapped,
            HUGE_VAL)};
    mapping.first = mapping.stored.low;
    if (unit_of(item) == unit_of(items[0])) {
      mappings.push_back(std::move(mapping));
    }
  }
  // A lone linear mapping applies to all values: writers round its range or cut it to 16 bits.
  if (mappings.size() == 1 && mappings[0].table.empty()) {
    return {linear(tags, mappings[0].line.slope, mappings[0].line.intercept)};
  }
  return mappings;
}

/// Reads the display window (PS3.3 C.11.2.1.2). A table or a sigmoid is taken as a linear ramp over
/// the same range.
std::optional<GreyRange> read_window(const Tags& tags, Number input) {
  const std::optional<double> centre = tags.number(DCM_WindowCenter);
  const double width = tags.number(DCM_WindowWidth).value_or(0);
  if (centre && width > 0) {
    const std::string function = tags.word(DCM_VOILUTFunction);
    const bool counts_levels = width > 1 && (function.empty() || function == "LINEAR");
    return GreyRange{*centre - width / 2, *centre + width / 2 - (counts_levels ? 1 : 0)};
  }
  for (const Tags& table : tags.items(DCM_VOILUTSequence)) {
    if (table.shorts(DCM_LUTDescriptor).size() == 3) {
      const TableDescriptor descriptor = read_descriptor(table, DCM_LUTDescriptor, input);
      const auto first = static_cast<double>(descriptor.first);
      return GreyRange{first, first + std::max(static_cast<double>(descriptor.entries) - 1, 1.0)};
    }
  }
  return std::nullopt;
}

/// Replaces the modality mapping. The window is converted to the new values if possible, and
/// dropped otherwise.
void replace_mappings(ValueMap& map, std::vector<Mapping> mappings) {
  const Mapping& old = map.mappings[0];
  if (map.window && old.table.empty() && mappings.size() == 1) {
    for (double* end : {&map.window->black, &map.window->white}) {
      *end = mappings[0]((*end - old.line.intercept) / old.line.slope);
    }
  } else {
    map.window.reset();
  }
  map.mappings = std::move(mappings);
}

}  // namespace

ValueMap read_value_map(const Tags& tags, const Instance& instance, Reading reading) {
  const Layout& layout = instance.layout;
  if (instance.segmentation == Segmentation::fractional) {
    const double most = std::max(tags.number_or(DCM_MaximumFractionalValue, UINT8_MAX), 1.0);
    return {.mappings = {linear(tags, reading == Reading::own ? 1 / most : 1, 0)},
            .window = GreyRange{0, 1}};
  }
  if (instance.segmentation != Segmentation::none || layout.colours != Colours::grey) {
    return {};
  }
  if (!tags.exactly(DCM_DoseGridScaling, 1).empty()) {
    return {.mappings = {linear(tags, tags.number_or(DCM_DoseGridScaling, 1), 0)},
            .padding = read_padding(tags, layout)};
  }
  const bool is_monochrome1 = tags.word(DCM_PhotometricInterpretation) == "MONOCHROME1";
  if (reading == Reading::itk) {
    // ITK inverts the stored values of MONOCHROME1, and then rescales them.
    const Scaling line = rescaling(tags).line;
    const double sum = layout.lowest() + layout.highest();
    return {.mappings = {{.line = is_monochrome1
                                      ? Scaling{-line.slope, line.intercept + line.slope * sum}
                                      : line}}};
  }
  ValueMap map{
      .mappings = {modality_mapping(tags, layout)},
      .padding = read_padding(tags, layout),
      .is_inverted = is_monochrome1 || tags.word(DCM_PresentationLUTShape) == "INVERSE",
      .is_derived_quantity = is_one_of(tags.word(DCM_RescaleType), "MGML Z_EFF ED EDW PCT")};
  map.window = read_window(
      tags, map.bounds(layout).low < 0 ? Number::signed_integer : Number::unsigned_integer);

  // The rescaled values of CT and PET have a unit that the standard fixes. In other modalities they
  // may be only for display, so a real-world mapping is preferred.
  const bool is_quantity = (instance.series.modality == "CT" || instance.series.modality == "PT") &&
                           !map.mappings[0].line.is_identity();
  if (!is_quantity) {
    if (std::vector<Mapping> mappings = real_world_mappings(tags, layout); !mappings.empty()) {
      replace_mappings(map, std::move(mappings));
    }
  }
  return map;
}

bool has_own_value_map(const Tags& frame) {
  return std::ranges::any_of(
      std::array{DCM_RescaleSlope, DCM_RescaleIntercept, DCM_ModalityLUTSequence,
                 DCM_RealWorldValueMappingSequence, DCM_WindowCenter, DCM_VOILUTSequence},
      [&](const DcmTagKey& tag) { return frame.has_in_front(tag); });
}

}  // namespace texwarp::io::dicom
