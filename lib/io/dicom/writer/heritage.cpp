// Copies tags from a source series for the DICOM writer. Only tags that are known to stay true on a
// new grid are copied, since private tags, and many standard ones, describe the old slices.
#include <dcmtk/dcmdata/dcelem.h>
#include <dcmtk/dcmdata/dcvrtm.h>

#include <algorithm>
#include <cmath>

#include "io/base/words.hpp"
#include "io/dicom/file/dicom_file.hpp"
#include "io/dicom/writer/writer.hpp"

namespace texwarp::io::dicom {
namespace {

using TagList = std::vector<DcmTagKey>;

/// Groups that are copied whole: the patient, clinical trial and de-identification, study and
/// visit.
constexpr std::array<std::uint16_t, 4> whole_groups{0x0010, 0x0012, 0x0032, 0x0038};

// clang-format off
const TagList of_any_series{
    DCM_SpecificCharacterSet, DCM_TimezoneOffsetFromUTC, DCM_ImageType, DCM_Modality,
    DCM_StudyInstanceUID, DCM_StudyDate, DCM_StudyTime, DCM_StudyID, DCM_StudyDescription,
    DCM_AccessionNumber, DCM_IssuerOfAccessionNumberSequence, DCM_ReferringPhysicianName,
    DCM_ProcedureCodeSequence, DCM_AdmittingDiagnosesDescription, DCM_InstitutionName,
    DCM_InstitutionAddress, DCM_InstitutionalDepartmentName, DCM_Manufacturer,
    DCM_ManufacturerModelName, DCM_StationName, DCM_SeriesInstanceUID, DCM_SeriesNumber,
    DCM_SeriesDescription, DCM_ProtocolName, DCM_BodyPartExamined, DCM_Laterality,
    DCM_ImageLaterality, DCM_AnatomicRegionSequence, DCM_PatientPosition,
    DCM_AnatomicalOrientationType, DCM_FrameOfReferenceUID, DCM_PositionReferenceIndicator,
    DCM_BurnedInAnnotation, DCM_RecognizableVisualFeatures,
    DCM_LongitudinalTemporalInformationModified};

const TagList of_any_volume{
    DCM_AcquisitionDate, DCM_AcquisitionTime, DCM_AcquisitionDateTime, DCM_AcquisitionNumber,
    DCM_TriggerTime, DCM_NominalCardiacTriggerDelayTime, DCM_NominalPercentageOfCardiacPhase,
    DCM_NominalPercentageOfRespiratoryPhase, DCM_TemporalPositionIdentifier,
    DCM_TemporalPositionTimeOffset, DCM_NumberOfTemporalPositions, DCM_TemporalResolution,
    DCM_ContrastBolusAgent, DCM_ContrastBolusAgentSequence, DCM_ContrastBolusRoute,
    DCM_ContrastBolusVolume, DCM_ContrastBolusStartTime, DCM_ContrastBolusTotalDose,
    DCM_LossyImageCompression, DCM_LossyImageCompressionRatio, DCM_LossyImageCompressionMethod,
    DCM_ConvolutionKernel};
const TagList of_ct_volume{DCM_KVP, DCM_FilterType, DCM_ScanOptions};
const TagList of_mr_volume{
    DCM_ImageType, DCM_SequenceName, DCM_RepetitionTime, DCM_EchoTime, DCM_EchoNumbers,
    DCM_InversionTime, DCM_FlipAngle, DCM_ScanningSequence, DCM_SequenceVariant, DCM_ScanOptions,
    DCM_MRAcquisitionType, DCM_AngioFlag, DCM_EchoTrainLength, DCM_NumberOfAverages,
    DCM_ImagingFrequency, DCM_ImagedNucleus, DCM_MagneticFieldStrength, DCM_ReceiveCoilName,
    DCM_TransmitCoilName, DCM_CardiacNumberOfImages};
// Decay is corrected to SeriesTime. Group 7053 holds Philips' private factors for SUV.
const TagList of_pet_volume{
    DCM_SeriesDate, DCM_SeriesTime, DCM_Units, DCM_SUVType, DCM_CountsSource, DCM_SeriesType,
    DCM_CorrectedImage, DCM_DecayCorrection, DCM_AttenuationCorrectionMethod,
    DCM_RandomsCorrectionMethod, DCM_ScatterCorrectionMethod, DCM_ReconstructionMethod,
    DCM_CollimatorType, DCM_RadiopharmaceuticalInformationSequence,
    DCM_InterventionDrugInformationSequence, DCM_PatientOrientationCodeSequence,
    DCM_PatientGantryRelationshipCodeSequence, DCM_NumberOfRRIntervals, DCM_NumberOfTimeSlots,
    DCM_BeatRejectionFlag, DCM_DoseCalibrationFactor, DCM_FrameReferenceTime,
    DCM_ActualFrameDuration, DCM_DecayFactor, DCM_FrameTime, DCM_LowRRValue, DCM_HighRRValue,
    {0x7053, 0x0010}, {0x7053, 0x1000}, {0x7053, 0x1009}};
// clang-format on

/// The time to which GE corrects the decay. After processing, SeriesTime may be a later one.
constexpr PrivateTag ge_scan_time{"GEMS_PETD_01", 0x0009, 0x0d};

void carry(const Tags& from, const TagList& list, DcmItem& to) {
  for (const DcmTagKey& tag : list) {
    if (const DcmElement* element = from.find(tag)) {
      auto* copy = static_cast<DcmElement*>(element->clone());
      copy->loadAllDataIntoMemory();
      to.insert(copy, true);
    }
  }
}

/// Fills in the tags of a single-frame file from their equivalents in an enhanced multi-frame file.
void carry_from_enhanced(const Tags& from, Modality modality, DcmItem& to) {
  const auto fall_back = [&](const DcmTagKey& tag, const std::string& value) {
    if (!to.tagExists(tag) && !value.empty()) {
      put(to, tag, value);
    }
  };
  constexpr std::size_t date_length = 8;
  if (from.has(DCM_FrameAcquisitionDateTime)) {
    put(to, DCM_AcquisitionDateTime, from.word(DCM_FrameAcquisitionDateTime));
  }
  const std::string with_zone = value_of(to, DCM_AcquisitionDateTime);
  if (const std::string moment = with_zone.substr(0, with_zone.find_first_of("+-"));
      moment.size() > date_length) {
    fall_back(DCM_AcquisitionDate, moment.substr(0, date_length));
    fall_back(DCM_AcquisitionTime, moment.substr(date_length));
  }
  fall_back(DCM_TemporalPositionIdentifier, from.word(DCM_TemporalPositionIndex));
  if (!from.has(DCM_Laterality)) {
    fall_back(DCM_ImageLaterality, from.word(DCM_FrameLaterality));
  }
  if (modality != Modality::mr) {
    return;
  }
  const std::string echo = from.word(DCM_EchoPulseSequence);
  fall_back(DCM_ScanningSequence, from.word(DCM_EchoPlanarPulseSequence) == "YES" ? "EP"
                                  : echo == "SPIN"                                ? "SE"
                                  : echo == "GRADIENT"                            ? "GR"
                                                                                  : "RM");
  fall_back(DCM_EchoTime, decimal_strings(from.numbers(DCM_EffectiveEchoTime)));
  put(to, DCM_ImageType, read_image_type(from));
}

void carry_volume(const Tags& from, Modality modality, DcmItem& to) {
  carry(from, of_any_volume, to);
  carry(from, std::array{of_ct_volume, of_mr_volume, of_pet_volume}.at(static_cast<int>(modality)),
        to);
  carry_from_enhanced(from, modality, to);
  if (const DcmTagKey key = from.key_of(ge_scan_time); modality == Modality::pet && from.has(key)) {
    const auto creator = static_cast<std::uint16_t>(key.getElement() >> 8U);
    carry(from, {{key.getGroup(), creator}, key}, to);
  }
  if (modality == Modality::mr && from.has(DCM_RealWorldValueMappingSequence)) {
    return;
  }
  // These tags are in the units of the rescaled values. PET's window is per slice, so is dropped.
  carry(from, {DCM_RescaleType}, to);
  if (modality != Modality::pet && !from.has(DCM_ModalityLUTSequence)) {
    carry(from, {DCM_WindowCenter, DCM_WindowWidth}, to);
  }
}

/// The slice that was acquired first. Taking all of a volume's times from it keeps them consistent.
const Frame& earliest_of(const Volume& volume) {
  return *std::ranges::min(volume, {}, [](const Part& part) {
            return part.frame->acquisition.clock;
          }).frame;
}

/// Replaces a time that is too early, since readers know to correct it only in a mosaic.
void correct_start(const Acquisition& first, const Acquisition& second, DcmItem& tags) {
  if (const double start = true_start(first, second); start > first.clock) {
    constexpr double day = 86400;
    OFTime time;
    time.setTimeInSeconds(std::fmod(start, day));
    OFString written;
    DcmTime::getDicomTimeFromOFTime(time, written, /*seconds=*/true, /*fraction=*/true);
    put(tags, DCM_AcquisitionTime, written.c_str());
    tags.findAndDeleteElement(DCM_AcquisitionDateTime);
  }
}

}  // namespace

std::shared_ptr<const Heritage> Heritage::of(const std::vector<Volume>& volumes) {
  constexpr std::array<std::string_view, 3> modalities{"CT", "MR", "PT"};
  if (volumes[0].empty()) {
    return nullptr;
  }
  const Instance& first = *volumes[0][0].frame->instance;
  const auto* known = std::ranges::find(modalities, first.series.modality);
  if (known == modalities.end() || first.segmentation != Segmentation::none) {
    return nullptr;
  }
  const auto heritage = std::make_shared<Heritage>();
  const Modality modality = heritage->modality = static_cast<Modality>(known - modalities.begin());
  const bool is_weighted = std::ranges::any_of(volumes, [](const Volume& volume) {
    return volume[0].frame->acquisition.contrast.diffusion.b_value > 0;
  });
  std::optional<DicomFile> file;
  std::vector<Tags> frames;
  for (const Volume& volume : volumes) {
    const Frame& frame = earliest_of(volume);
    if (!file || file->path() != frame.instance->path) {
      frames = tags_of_frames(file.emplace(frame.instance->path).tags(), frame.instance->frames);
    }
    const Tags& tags = frames[std::min<std::size_t>(frame.number, frames.size() - 1)];
    if (heritage->volumes_.empty()) {
      for (const std::uint16_t group : whole_groups) {
        carry(tags, tags.keys_in(group), heritage->series_);
      }
      carry(tags, of_any_series, heritage->series_);
    }
    const auto is_later = [&](const Part& part) {
      return part.frame->acquisition.clock > frame.acquisition.clock;
    };
    heritage->decays_along_slices |=
        tags.word(DCM_DecayCorrection) == "NONE" && std::ranges::any_of(volume, is_later);
    DcmDataset& own = heritage->volumes_.emplace_back();
    carry_volume(tags, modality, own);
    if (is_weighted) {
      own.putAndInsertFloat64(DCM_DiffusionBValue, frame.acquisition.contrast.diffusion.b_value);
    }
  }
  if (volumes.size() > 1) {
    correct_start(earliest_of(volumes[0]).acquisition, earliest_of(volumes[1]).acquisition,
                  heritage->volumes_[0]);
  }
  return heritage;
}

DcmDataset Heritage::tags_for(std::size_t volume) const {
  const std::scoped_lock lock(mutex_);
  DcmDataset tags(series_);
  DcmDataset& own = volumes_.at(volume);
  for (DcmObject* each = nullptr; (each = own.nextInContainer(each)) != nullptr;) {
    tags.insert(static_cast<DcmElement*>(each->clone()), true);
  }
  return tags;
}

}  // namespace texwarp::io::dicom
