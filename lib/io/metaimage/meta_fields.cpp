#include "io/metaimage/meta_fields.hpp"

#include <algorithm>

#include "io/base/words.hpp"

namespace texwarp::io {
namespace {

// Each entry lists the synonyms of one field, starting with the name used for look-up.
constexpr std::string_view meta_names[]{"ObjectType",
                                        "NDims",
                                        "DimSize",
                                        "ElementSpacing",
                                        "ElementSize",
                                        "Offset Origin Position ImagePosition",
                                        "TransformMatrix Rotation Orientation",
                                        "CenterOfRotation",
                                        "AnatomicalOrientation",
                                        "DistanceUnits",
                                        "BinaryData",
                                        "BinaryDataByteOrderMSB ElementByteOrderMSB",
                                        "CompressedData",
                                        "CompressedDataSize",
                                        "HeaderSize",
                                        "ElementNumberOfChannels",
                                        "ElementMin",
                                        "ElementMax",
                                        "ElementNBits",
                                        "ElementToIntensityFunctionSlope",
                                        "ElementToIntensityFunctionOffset",
                                        "ElementType",
                                        "ElementDataFile"};

std::optional<bool> to_truth(std::string_view word) {
  const std::string lower = lower_case(word);
  if (is_one_of(lower, "true t 1")) {
    return true;
  }
  return is_one_of(lower, "false f 0") ? std::optional(false) : std::nullopt;
}

bool says_the_same(std::string_view a, std::string_view b) {
  return std::ranges::equal(words(a), words(b), [](std::string_view x, std::string_view y) {
    return x == y || (to_number(x) && to_number(x) == to_number(y)) ||
           (to_truth(x) && to_truth(x) == to_truth(y));
  });
}

}  // namespace

MetaFields::MetaFields(HeaderLines& lines) {
  while (find("ElementDataFile") == nullptr) {
    const std::optional<std::string> line = lines.next();
    const std::size_t separator = line ? line->find_first_of("=:") : std::string::npos;
    if (!line || (separator == std::string::npos && !lines.ended())) {
      throw Flaw("the header is cut off: it has no ElementDataFile");
    }
    const std::string_view whole = *line;
    if (trimmed(whole).empty()) {
      continue;
    }
    if (separator == std::string::npos) {
      throw Flaw("line ", lines.number(), " is not 'key = value' (MetaImage has no comments)");
    }
    add({lines.number(), std::string(trimmed(whole.substr(0, separator))),
         std::string(trimmed(whole.substr(separator + 1)))});
  }
}

void MetaFields::add(HeaderField field) {
  // Reject a known key that has the wrong case or a no-break space. Other programs ignore such a
  // key, so they disagree with the file's author, and we cannot tell which reading is wanted.
  std::string letters = lower_case(field.name);
  std::erase_if(letters, [](unsigned char c) { return c > 0x7f; });
  for (const std::string_view entry : meta_names) {
    const std::vector<std::string_view> names = words(entry);
    const auto name = std::ranges::find(names, trimmed(letters), lower_case);
    if (name == names.end()) {
      continue;
    }
    if (field.name != *name) {
      field.refuse("'", field.name, "' must be spelt ", *name, ", in ASCII");
    }
    const HeaderField& first = known_.emplace(names.front(), field).first->second;
    if (!says_the_same(first.value, field.value)) {
      field.refuse(field.name, " contradicts ", first.name, " in line ", first.line);
    }
    return;
  }
  others_.push_back(std::move(field));
}

const HeaderField* MetaFields::find(std::string_view name) const {
  const auto found = known_.find(name);
  return found == known_.end() ? nullptr : &found->second;
}

const HeaderField& MetaFields::required(std::string_view name) const {
  const HeaderField* field = find(name);
  if (field == nullptr) {
    throw Flaw("the header has no ", name, " before ElementDataFile");
  }
  return *field;
}

std::vector<double> MetaFields::numbers(std::string_view name,
                                        std::vector<double> otherwise) const {
  const HeaderField* field = find(name);
  if (field == nullptr) {
    return otherwise;
  }
  const std::size_t count = otherwise.size();
  std::vector<double> values = to_numbers(words(field->value));
  if (values.size() != count || !all_finite(values)) {
    field->refuse(field->name, " needs ", count, count == 1 ? " number" : " numbers", ", not '",
                  field->value, "'");
  }
  return values;
}

std::vector<Index> MetaFields::lengths(std::string_view name, std::size_t count) const {
  const HeaderField& field = required(name);
  std::vector<Index> values;
  for (const std::string_view word : words(field.value)) {
    values.push_back(to_whole_number(word).value_or(0));
  }
  if (values.size() != count || std::ranges::min(values) < 1) {
    field.refuse(name, " needs ", count, " positive whole ", count == 1 ? "number" : "numbers",
                 ", not '", field.value, "'");
  }
  return values;
}

bool MetaFields::truth(std::string_view name, bool otherwise) const {
  const HeaderField* field = find(name);
  if (field != nullptr && !to_truth(field->value)) {
    field->refuse(field->name, " needs True or False, not '", field->value, "'");
  }
  return field == nullptr ? otherwise : *to_truth(field->value);
}

}  // namespace texwarp::io
