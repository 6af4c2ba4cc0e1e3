// Sets the tags that turn those of the source series into those of a new, derived series.
#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmdata/dcuid.h>
#include <dcmtk/dcmdata/dcvrda.h>
#include <dcmtk/dcmdata/dcvrtm.h>
#include <dcmtk/ofstd/ofuuid.h>

#include <algorithm>
#include <iomanip>
#include <random>
#include <texwarp/texwarp.hpp>

#include "io/base/grid.hpp"
#include "io/base/words.hpp"
#include "io/dicom/writer/writer.hpp"

namespace texwarp::io::dicom {
namespace {

/// Adds each absent tag with an empty value, for tags that the standard requires even if empty.
void require(DcmItem& item, std::initializer_list<DcmTagKey> tags) {
  for (const DcmTagKey& tag : tags) {
    item.insertEmptyElement(tag, false);
  }
}

/// Appends "resampled" to a description, which holds at most 64 characters. A long one is cut to
/// make room, or is left as it is if the cut might split a character.
std::string marked(const std::string& old) {
  constexpr std::string_view mark = "resampled";
  constexpr std::size_t room = 64 - mark.size() - 1;
  if (old.ends_with(mark)) {
    return old;
  }
  if (old.size() <= room) {
    return text(old, old.empty() ? "" : " ", mark);
  }
  // A space is never a part of another character, in any character set.
  if (const std::size_t space = old.rfind(' ', room); space > room / 2 && space <= room) {
    return text(old.substr(0, space + 1), mark);
  }
  const bool is_ascii = std::ranges::all_of(old, [](char c) { return c >= ' ' && c <= '~'; });
  return is_ascii ? text(old.substr(0, room), ' ', mark) : old;
}

void name_series(DcmDataset& tags, const DerivedSeries& series) {
  // Add 10,000 to stay clear of the scanner's series, which are numbered from 1 or in hundreds.
  const auto number = to_whole_number(value_of(tags, DCM_SeriesNumber)).value_or(0);
  put(tags, DCM_SeriesNumber, text(std::abs(number) % 1'000'000'000 + 10'000));
  put(tags, DCM_SeriesDescription, marked(value_of(tags, DCM_SeriesDescription)));
  if (DcmItem* related = nullptr;
      tags.tagExists(DCM_SeriesInstanceUID) && tags.tagExists(DCM_StudyInstanceUID) &&
      tags.findOrCreateSequenceItem(DCM_RelatedSeriesSequence, related).good()) {
    put(*related, DCM_StudyInstanceUID, value_of(tags, DCM_StudyInstanceUID));
    put(*related, DCM_SeriesInstanceUID, value_of(tags, DCM_SeriesInstanceUID));
    require(*related, {DCM_PurposeOfReferenceCodeSequence});
  }
  put(tags, DCM_SeriesInstanceUID, series.uid);
  if (!tags.tagExists(DCM_StudyInstanceUID)) {
    put(tags, DCM_StudyInstanceUID, series.spare_study);
  }
  if (value_of(tags, DCM_FrameOfReferenceUID) != series.frame_of_reference) {
    put(tags, DCM_FrameOfReferenceUID, series.frame_of_reference);
    tags.findAndDeleteElement(DCM_PositionReferenceIndicator);
  }
  put(tags, DCM_DerivationDescription, text("Resampled by texwarp ", version()));
  OFString now;
  DcmDate::getCurrentDate(now);
  put(tags, DCM_InstanceCreationDate, now.c_str());
  DcmTime::getCurrentTime(now);
  put(tags, DCM_InstanceCreationTime, now.c_str());
  require(tags, {DCM_PatientName, DCM_PatientID, DCM_PatientBirthDate, DCM_PatientSex,
                 DCM_StudyDate, DCM_StudyTime, DCM_StudyID, DCM_AccessionNumber,
                 DCM_ReferringPhysicianName, DCM_Manufacturer, DCM_PositionReferenceIndicator});
  if (value_of(tags, DCM_PatientIdentityRemoved) == "YES" &&
      !tags.tagExists(DCM_DeidentificationMethodCodeSequence)) {
    require(tags, {DCM_DeidentificationMethod});
  }
  if (!tags.tagExists(DCM_BodyPartExamined) && !tags.tagExists(DCM_ImageLaterality)) {
    require(tags, {DCM_Laterality});
  }
  if (tags.tagExists(DCM_ContrastBolusRoute) || tags.tagExists(DCM_ContrastBolusVolume) ||
      tags.tagExists(DCM_ContrastBolusAgentSequence) ||
      tags.tagExists(DCM_ContrastBolusStartTime) || tags.tagExists(DCM_ContrastBolusTotalDose)) {
    require(tags, {DCM_ContrastBolusAgent});
  }
}

void describe_grid(DcmDataset& tags, const ImageHeader& header) {
  const Geometry& grid = header.geometry();
  const Vector row = axis_of(grid, 0);
  const Vector column = axis_of(grid, 1);
  put(tags, DCM_Columns, text(grid.size[0]));
  put(tags, DCM_Rows, text(grid.size[1]));
  put(tags, DCM_PixelSpacing, decimal_strings({grid.spacing[1], grid.spacing[0]}));
  put(tags, DCM_ImageOrientationPatient,
      decimal_strings({row[0], row[1], row[2], column[0], column[1], column[2]}));
  const double gap = std::abs(dot(step_along(grid, 2), cross(row, column)));
  put(tags, DCM_SliceThickness, decimal_strings({header.slab > 0 ? header.slab : gap}));
  put(tags, DCM_SpacingBetweenSlices, decimal_strings({gap}));
}

void describe_mr(DcmDataset& tags, const ImageHeader& header, Index volume) {
  // Keep the words of ImageType that say magnitude, phase or the like, which remain true.
  std::string kind = R"(DERIVED\SECONDARY\MPR)";
  const std::string old = value_of(tags, DCM_ImageType);
  for (const std::string_view word : split(old, '\\')) {
    if (is_one_of(word,
                  "M MAGNITUDE P PHASE R REAL I IMAGINARY W WATER F FAT IP IN_PHASE OP "
                  "OUT_PHASE DIFFUSION ADC TRACEW FA")) {
      kind += text('\\', word);
    }
  }
  // dcm2niix overlooks such a word if it is the last.
  put(tags, DCM_ImageType, kind + R"(\RESAMPLED)");
  if (!tags.tagExists(DCM_SequenceVariant)) {
    put(tags, DCM_SequenceVariant, "NONE");
  }
  require(tags, {DCM_PatientPosition, DCM_ScanOptions, DCM_MRAcquisitionType, DCM_RepetitionTime,
                 DCM_EchoTime, DCM_EchoTrainLength});
  if (holds(value_of(tags, DCM_ScanningSequence), "IR")) {
    require(tags, {DCM_InversionTime});
  }
  if (header.frames() > 1 && header.time->kind == FrameKind::time) {
    put(tags, DCM_TemporalPositionIdentifier, text(volume + 1));
    put(tags, DCM_NumberOfTemporalPositions, text(header.frames()));
  }
  if (!header.gradients.empty()) {
    const auto& [b_value, direction] = header.gradients[volume];
    tags.putAndInsertFloat64(DCM_DiffusionBValue, b_value);
    tags.putAndInsertFloat64Array(DCM_DiffusionGradientOrientation, direction.data(), max_rank);
  }
}

void describe_pet(DcmDataset& tags, const ImageHeader& header) {
  if (!tags.tagExists(DCM_Units)) {
    throw Flaw(
        "the input has no Units, which a PET slice must have; enhanced PET is not supported");
  }
  put(tags, DCM_ImageType, R"(DERIVED\PRIMARY)");
  put(tags, DCM_NumberOfSlices, text(header.geometry().size[2]));
  if (value_of(tags, DCM_SeriesType).starts_with("DYNAMIC")) {
    put(tags, DCM_NumberOfTimeSlices, text(header.frames()));
  }
  require(tags, {DCM_CorrectedImage, DCM_CollimatorType, DCM_RadiopharmaceuticalInformationSequence,
                 DCM_PatientOrientationCodeSequence, DCM_PatientGantryRelationshipCodeSequence,
                 DCM_AcquisitionDate, DCM_AcquisitionTime, DCM_ActualFrameDuration});
}

}  // namespace

std::string new_uid() {
  OFUUID::BinaryRepresentation bits{};
  std::random_device random;
  std::ranges::generate(bits.value, [&] { return static_cast<Uint8>(random()); });
  // Set the version and variant bits of a random (version 4) UUID.
  bits.value[6] = (bits.value[6] & 0x0fU) | 0x40U;
  bits.value[8] = (bits.value[8] & 0x3fU) | 0x80U;
  OFString uid;
  return OFUUID(bits).toString(uid, OFUUID::ER_RepresentationOID).c_str();
}

std::string decimal_strings(const std::vector<double>& numbers) {
  return joined(numbers, "\\", [](double number) {
    constexpr std::size_t longest = 16;
    std::string shown = shortest_text(number);
    for (int count = 14; shown.size() > longest; --count) {
      shown = text(std::setprecision(count), number);
    }
    return shown;
  });
}

std::string value_of(DcmItem& item, const DcmTagKey& tag) {
  OFString value;
  item.findAndGetOFStringArray(tag, value);
  return value.c_str();
}

void put(DcmItem& item, const DcmTagKey& tag, const std::string& value) {
  if (const OFCondition status = item.putAndInsertString(tag, value.c_str()); status.bad()) {
    throw Flaw("cannot set ", DcmTag(tag).getTagName(), ": ", status.text());
  }
}

void derive(DcmDataset& tags, const DerivedSeries& series, const ImageHeader& header,
            Index volume) {
  name_series(tags, series);
  describe_grid(tags, header);
  constexpr std::array classes{UID_CTImageStorage, UID_MRImageStorage,
                               UID_PositronEmissionTomographyImageStorage};
  put(tags, DCM_SOPClassUID, classes.at(static_cast<int>(series.modality)));
  if (series.modality == Modality::ct) {
    put(tags, DCM_ImageType, R"(DERIVED\SECONDARY\AXIAL)");
    require(tags, {DCM_PatientPosition, DCM_KVP, DCM_AcquisitionNumber});
  } else if (series.modality == Modality::mr) {
    describe_mr(tags, header, volume);
  } else {
    describe_pet(tags, header);
  }
}

}  // namespace texwarp::io::dicom
