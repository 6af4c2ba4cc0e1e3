// Carries NIfTI header extensions to the output. Those known to describe the grid are rewritten or
// dropped, and the rest are copied unchanged.
#include <algorithm>
#include <pugixml.hpp>
#include <sstream>

#include "io/base/words.hpp"
#include "io/mgh/tags.hpp"
#include "io/nifti/nifti_header.hpp"

namespace texwarp::io {
namespace {

// Name prefixes of the AFNI attributes that can become stale. They are safe to remove, because AFNI
// falls back on the NIfTI header.
constexpr std::string_view afni_of_samples =
    "IJK_TO_DICOM ORIGIN DELTA ORIENT_SPECIFIC DATASET_DIMENSIONS BRICK_STATS BRICK_TYPES "
    "BRICK_FLOAT_FACS BYTEORDER_STRING IDCODE_STRING IDCODE_DATE FDRCURVE_ MDFCURVE_ "
    "AFNI_CLUSTSIM_";
constexpr std::string_view afni_of_coordinates =
    "TEMPLATE_SPACE SCENE_DATA MARKS_ TAGSET_ WARP_ VOLREG_ ALLINEATE_";
constexpr std::string_view afni_of_slices = "TAXIS_";

std::string stale_afni_names(const Movement& movement) {
  const auto slices = movement.slices(2);
  const bool keeps_slices = slices && slices->axis == 2 && slices->first == 0 &&
                            slices->step == 1 && slices->count == movement.source_size()[2];
  const bool in_place = movement.keeps_coordinates();
  return text(afni_of_samples, " ", in_place ? "" : afni_of_coordinates, " ",
              in_place && keeps_slices ? "" : afni_of_slices);
}

std::optional<std::string> mended_afni(const std::string& content, const Movement& movement,
                                       const nifti_2_header& fields) {
  if (!holds(content, "AFNI_atr") && !holds(content, "NIfTI_nums")) {
    return content;
  }
  // AFNI has its own XML parser, so preserve white space and escapes exactly.
  pugi::xml_document document;
  if (!document.load_string(
          content.c_str(), pugi::parse_minimal | pugi::parse_declaration | pugi::parse_ws_pcdata)) {
    return std::nullopt;
  }
  pugi::xml_node group = document.document_element();
  const std::string stale = stale_afni_names(movement);
  const std::vector<std::string_view> beginnings = words(stale);
  for (pugi::xml_node node = group.child("AFNI_atr"); !node.empty();) {
    const pugi::xml_node attribute = std::exchange(node, node.next_sibling("AFNI_atr"));
    const std::string_view name =
        attribute.attribute("atr_name").as_string(attribute.attribute("AFNI_name").value());
    if (std::ranges::any_of(beginnings, [&](auto start) { return name.starts_with(start); })) {
      group.remove_child(attribute);
    }
  }
  // AFNI treats two datasets with the same id as one, and warns if NIfTI_nums is out of date.
  group.remove_attribute("self_idcode");
  group.remove_attribute("AFNI_idcode");
  std::string numbers;
  for (int axis = 1; axis <= 5; ++axis) {
    numbers += text(fields.dim[axis], ",");
  }
  group.attribute("NIfTI_nums").set_value(text(numbers, fields.datatype).c_str());
  std::ostringstream mended;
  document.save(mended, "", pugi::format_raw | pugi::format_no_escapes);
  // AFNI overwrites the last byte with a zero.
  return mended.str() + '\n' + '\0';
}

std::optional<std::string> mended_freesurfer(std::string_view content, const TagChanges& changes) {
  // The byte order, the intent and a version precede the tags.
  constexpr std::size_t preamble = 4;
  if (content.size() < preamble || content[0] != '>') {
    return std::nullopt;
  }
  const FreeSurferTags tags = split_tags(content.substr(preamble), TagLengths::always);
  if (tags.is_damaged) {
    return std::nullopt;
  }
  return text(content.substr(0, preamble), carried_tags(tags, changes));
}

}  // namespace

std::vector<NiftiExtension> carried_extensions(const NiftiSource& source, const Movement& movement,
                                               const nifti_2_header& fields,
                                               std::vector<std::string>& warnings) {
  const bool keeps_frames = fields.dim[4] == source.frames;
  const bool keeps_grid = movement.keeps_grid() && keeps_frames;
  if (keeps_grid && fields.datatype == source.fields.datatype) {
    return source.extensions;
  }
  std::vector<NiftiExtension> carried;
  for (const auto& [code, content] : source.extensions) {
    std::optional<std::string> mended = content;
    if (code == NIFTI_ECODE_AFNI) {
      mended = mended_afni(content, movement, fields);
    } else if (code == NIFTI_ECODE_FREESURFER) {
      mended = mended_freesurfer(content, {.movement = movement, .keeps_frames = keeps_frames});
    } else if (!keeps_grid && (code == NIFTI_ECODE_CIFTI || code == NIFTI_ECODE_JIMDIMINFO)) {
      mended.reset();
    }
    if (mended) {
      carried.push_back({code, *std::move(mended)});
    } else {
      warnings.push_back(text("the header's extension of code ", code,
                              " is left out, as it cannot be rewritten for the new grid"));
    }
  }
  return carried;
}

}  // namespace texwarp::io
