#include "io/dicom/file/tags.hpp"

#include <dcmtk/dcmdata/dcitem.h>
#include <dcmtk/dcmdata/dcsequen.h>
#include <dcmtk/dcmdata/dcspchrs.h>
#include <dcmtk/dcmdata/dcvrobow.h>

#include <algorithm>
#include <cmath>

#include "io/base/errors.hpp"
#include "io/base/words.hpp"

namespace texwarp::io::dicom {

Tags::Tags(const std::filesystem::path& path, DcmItem& item) : path_(&path) {
  auto layer = std::make_shared<Layer>();
  for (DcmObject* each = nullptr; (each = item.nextInContainer(each)) != nullptr;) {
    if (each->getLengthField() > 0) {
      layer->emplace_hint(layer->end(), each->getTag(), static_cast<DcmElement*>(each));
    }
  }
  layers_.push_back(std::move(layer));
}

Tags Tags::overlaid(const Tags& groups) const {
  // Only these functional groups describe the frame itself; others use the same tags for other
  // images. If two hold the same tag, the earlier in this list wins.
  static const std::array describing{DCM_PlanePositionSequence,
                                     DCM_PlaneOrientationSequence,
                                     DCM_PlanePositionSlideSequence,
                                     DCM_PlanePositionVolumeSequence,
                                     DCM_PlaneOrientationVolumeSequence,
                                     DCM_PixelMeasuresSequence,
                                     DCM_FramePixelDataPropertiesSequence,
                                     DCM_PixelValueTransformationSequence,
                                     DCM_FrameVOILUTSequence,
                                     DCM_FrameContentSequence,
                                     DCM_FrameAnatomySequence,
                                     DCM_TemporalPositionSequence,
                                     DCM_CardiacSynchronizationSequence,
                                     DCM_RespiratorySynchronizationSequence,
                                     DCM_CTXRayDetailsSequence,
                                     DCM_CTReconstructionSequence,
                                     DCM_MRImageFrameTypeSequence,
                                     DCM_MRTimingAndRelatedParametersSequence,
                                     DCM_MREchoSequence,
                                     DCM_MRDiffusionSequence,
                                     DCM_SegmentIdentificationSequence,
                                     DCM_OpticalPathIdentificationSequence,
                                     DCM_UnassignedPerFrameConvertedAttributesSequence,
                                     DCM_UnassignedSharedConvertedAttributesSequence};
  auto layer = std::make_shared<Layer>(*groups.layers_.back());
  for (const DcmTagKey& group : describing) {
    for (const Tags& item : groups.items(group)) {
      layer->insert(item.layers_.back()->begin(), item.layers_.back()->end());
    }
  }
  Tags result = *this;
  result.layers_.push_back(std::move(layer));
  return result;
}

bool Tags::has_in_front(const DcmTagKey& tag) const { return layers_.back()->contains(tag); }

DcmTagKey Tags::key_of(const PrivateTag& tag) const {
  // A creator reserves the first free block of its group, so the block differs between files.
  const std::string creator = lower_case(tag.creator);
  constexpr std::uint16_t no_block = 0x100;
  std::uint16_t block = no_block;
  for (const std::shared_ptr<const Layer>& layer : layers_) {
    for (auto each = layer->lower_bound({tag.group, 0x10});
         each != layer->end() && each->first < DcmTagKey(tag.group, block); ++each) {
      if (lower_case(word(each->first)) == creator) {
        block = each->first.getElement();
      }
    }
  }
  return block == no_block
             ? DcmTagKey{}
             : DcmTagKey(tag.group, static_cast<std::uint16_t>(block << 8U | tag.element));
}

std::vector<DcmTagKey> Tags::keys_in(std::uint16_t group) const {
  std::vector<DcmTagKey> keys;
  for (const auto& [key, element] : *layers_.front()) {
    if (key.getGroup() == group && key.getElement() != 0) {
      keys.push_back(key);
    }
  }
  return keys;
}

std::string Tags::word(const DcmTagKey& tag) const {
  DcmElement* element = find(tag);
  OFString value;
  // DCMTK would give raw bytes (OB, OW) as hexadecimal digits, which could be parsed as numbers.
  if (element == nullptr || dynamic_cast<DcmOtherByteOtherWord*>(element) != nullptr ||
      element->getOFStringArray(value, false).bad()) {
    return "";
  }
  return std::string(trimmed(value.c_str()));
}

std::string Tags::phrase(const DcmTagKey& tag) const {
  std::string value = word(tag);
  const auto is_foreign = [](unsigned char letter) { return letter < ' ' || letter > '~'; };
  if (std::ranges::none_of(value, is_foreign)) {
    return value;
  }
  DcmSpecificCharacterSet characters;
  OFString converted;
  if (characters.selectCharacterSet(word(DCM_SpecificCharacterSet).c_str()).good() &&
      characters.convertString(value.c_str(), converted, tag == DCM_PatientName ? "^=" : "")
          .good()) {
    return converted.c_str();
  }
  std::ranges::replace_if(value, is_foreign, '?');
  return value;
}

std::vector<double> Tags::numbers(const DcmTagKey& tag) const {
  const std::vector<double> found = to_numbers(split(word(tag), '\\'));
  return all_finite(found) ? found : std::vector<double>{};
}

std::optional<double> Tags::number(const DcmTagKey& tag) const {
  const std::vector<double> found = numbers(tag);
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

std::vector<double> Tags::exactly(const DcmTagKey& tag, std::size_t count) const {
  std::vector<double> found = numbers(tag);
  // Some writers fill an unknown value with blanks, or with separators alone.
  if (found.size() != count && has(tag) &&
      (!find(tag)->isaString() || word(tag).find_first_not_of("\\ ") != std::string::npos)) {
    refuse(tag, text(count, " number(s)"));
  }
  return found;
}

double Tags::number_or(const DcmTagKey& tag, double otherwise) const {
  const std::vector<double> found = exactly(tag, 1);
  return found.empty() ? otherwise : found[0];
}

std::int32_t Tags::integer_or(const DcmTagKey& tag, std::int32_t otherwise) const {
  const double value = number_or(tag, otherwise);
  if (value != std::floor(value) || std::abs(value) > INT32_MAX) {
    refuse(tag, "a whole number of 32 bits");
  }
  return static_cast<std::int32_t>(value);
}

std::vector<std::uint16_t> Tags::shorts(const DcmTagKey& tag) const {
  DcmElement* element = find(tag);
  if (element == nullptr || !element->isLeaf()) {
    return {};
  }
  std::vector<std::uint16_t> values(element->getLengthField() / 2);
  if (!values.empty() && element->getPartialValue(values.data(), 0, 2 * values.size()).bad()) {
    refuse(tag, "16-bit numbers");
  }
  return values;
}

std::vector<Tags> Tags::items(const DcmTagKey& sequence) const {
  std::vector<Tags> found;
  if (DcmElement* list = find(sequence); list != nullptr && list->ident() == EVR_SQ) {
    for (DcmObject* item = nullptr; (item = list->nextInContainer(item)) != nullptr;) {
      found.emplace_back(*path_, *static_cast<DcmItem*>(item));
    }
  }
  return found;
}

DcmElement* Tags::find(const DcmTagKey& tag) const {
  for (auto layer = layers_.rbegin(); layer != layers_.rend(); ++layer) {
    if (const auto found = (*layer)->find(tag); found != (*layer)->end()) {
      return found->second;
    }
  }
  return nullptr;
}

void Tags::refuse(const DcmTagKey& tag, const std::string& wanted) const {
  throw FileError(*path_, DcmTag(tag).getTagName(), " ", tag, " holds '",
                  phrase(tag).substr(0, 120), "', not ", wanted);
}

std::vector<Tags> tags_of_frames(const Tags& file, std::size_t count) {
  const std::vector<Tags> shared = file.items(DCM_SharedFunctionalGroupsSequence);
  const Tags common = shared.empty() ? file : file.overlaid(shared[0]);
  std::vector<Tags> frames = file.items(DCM_PerFrameFunctionalGroupsSequence);
  if (frames.empty()) {
    return {common};
  }
  // A file that was cut down to its first frame may still describe the rest.
  if (count == 1) {
    frames.erase(frames.begin() + 1, frames.end());
  }
  if (frames.size() != count) {
    throw FileError(file.path(), "has ", count, " frames, but describes ", frames.size());
  }
  for (Tags& frame : frames) {
    frame = common.overlaid(frame);
  }
  return frames;
}

}  // namespace texwarp::io::dicom
