#include "io/dicom/frames/acquisition.hpp"

#include <dcmtk/dcmdata/dcvrda.h>
#include <dcmtk/dcmdata/dcvrdt.h>
#include <dcmtk/dcmdata/dcvrtm.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "io/base/vectors.hpp"
#include "io/base/words.hpp"
#include "io/dicom/file/tags.hpp"
#include "io/dicom/frames/frame.hpp"
#include "io/dicom/frames/makers.hpp"

namespace texwarp::io::dicom {
namespace {

constexpr double millisecond = 1e-3;

/// The tags that give each frame's indices in nuclear medicine, the slowest-varying first.
const std::array frame_vectors{DCM_EnergyWindowVector, DCM_DetectorVector,   DCM_PhaseVector,
                               DCM_RotationVector,     DCM_RRIntervalVector, DCM_TimeSlotVector,
                               DCM_AngularViewVector,  DCM_TimeSliceVector};

double first_of(const Tags& tags, std::initializer_list<DcmTagKey> choices) {
  for (const DcmTagKey& tag : choices) {
    if (const std::optional<double> value = tags.number(tag)) {
      return *value;
    }
  }
  return 0;
}

int read_component(const Tags& tags) {
  static const std::vector<std::string_view> components =
      words("M MAGNITUDE P PHASE R REAL I IMAGINARY W WATER F FAT IP IN_PHASE OP OUT_PHASE");
  const std::string kind = read_image_type(tags);
  int component = 0;
  for (const std::string_view word : split(kind, '\\')) {
    if (const auto found = std::ranges::find(components, word); found != components.end()) {
      component = std::max(component, static_cast<int>(found - components.begin()) / 2);
    }
  }
  return component;
}

double read_clock(const Tags& tags) {
  OFDate date;
  OFTime time;
  const std::string both =
      tags.word(tags.has(DCM_FrameAcquisitionDateTime) ? DCM_FrameAcquisitionDateTime
                                                       : DCM_AcquisitionDateTime);
  if (OFDateTime moment; DcmDateTime::getOFDateTimeFromString(both.c_str(), moment).good()) {
    date = moment.getDate();
    time = moment.getTime();
  } else if (DcmTime::getOFTimeFromString(tags.word(DCM_AcquisitionTime).c_str(), time).good()) {
    DcmDate::getOFDateFromString(tags.word(DCM_AcquisitionDate).c_str(), date);
  } else {
    return 0;
  }
  namespace chrono = std::chrono;
  const chrono::year_month_day day{chrono::year(static_cast<int>(date.getYear())),
                                   chrono::month(date.getMonth()), chrono::day(date.getDay())};
  const chrono::duration<double> midnight =
      day.ok() ? chrono::sys_days(day).time_since_epoch() : chrono::days(0);
  return midnight.count() + 3600.0 * time.getHour() + 60.0 * time.getMinute() + time.getSecond();
}

double read_interval(const Tags& tags) {
  if (const double stated = first_of(tags, {DCM_TemporalResolution}); stated > 0) {
    return stated * millisecond;
  }
  // Only echo-planar scans acquire a whole volume in each repetition.
  const bool is_echo_planar = tags.word(DCM_ScanningSequence).find("EP") != std::string::npos ||
                              tags.word(DCM_EchoPlanarPulseSequence) == "YES";
  return is_echo_planar || tags.word(DCM_MRAcquisitionType) != "3D"
             ? first_of(tags, {DCM_RepetitionTime}) * millisecond
             : 0;
}

/// The time between the frames of a cine loop, in seconds, or 0 if the tags give none.
double frame_time(const Tags& tags) {
  if (const double stated = first_of(tags, {DCM_FrameTime}); stated > 0) {
    return stated * millisecond;
  }
  const double rate = first_of(tags, {DCM_CineRate, DCM_RecommendedDisplayFrameRate});
  return rate > 0 ? 1 / rate : 0;
}

/// Seconds between the slots of a gated scan, or the frames of a one-phase dynamic scan; else 0.
double slot_time(const Tags& tags) {
  double step = 0;
  for (const Tags& gate : tags.items(DCM_GatedInformationSequence)) {
    for (const Tags& data : gate.items(DCM_DataInformationSequence)) {
      step = frame_time(data);
    }
  }
  if (const std::vector<Tags> phases = tags.items(DCM_PhaseInformationSequence);
      phases.size() == 1) {
    step = (first_of(phases[0], {DCM_ActualFrameDuration}) +
            first_of(phases[0], {DCM_PauseBetweenFrames})) *
           millisecond;
  }
  return step;
}

}  // namespace

std::string read_image_type(const Tags& tags) {
  std::string component = tags.word(DCM_ComplexImageComponent);
  // GE numbers the components from 0, the magnitude.
  const double of_ge = tags.number(tags.key_of({"GEMS_PARM_01", 0x0043, 0x2f})).value_or(0);
  if (component.empty() && tags.word(DCM_Modality) == "MR") {
    component = of_ge == 1 ? "PHASE" : of_ge == 2 ? "REAL" : of_ge == 3 ? "IMAGINARY" : "";
  }
  return text(tags.word(tags.has(DCM_FrameType) ? DCM_FrameType : DCM_ImageType), '\\', component);
}

bool Contrast::matches(const Contrast& other) const {
  // Compare to 1%, because scanners compute these values for each slice, and round them.
  const auto near = [](double a, double b) { return std::abs(a - b) <= 0.01 * std::max(a, b); };
  return component == other.component && echo_number == other.echo_number &&
         near(std::abs(echo_time), std::abs(other.echo_time)) &&
         near(std::abs(diffusion.b_value), std::abs(other.diffusion.b_value)) &&
         length(diffusion.direction - other.diffusion.direction) <= 0.01;
}

Acquisition read_acquisition(const Tags& tags) {
  return {.contrast = {read_component(tags), first_of(tags, {DCM_EffectiveEchoTime, DCM_EchoTime}),
                       first_of(tags, {DCM_EchoNumbers}), read_diffusion(tags)},
          .temporal_position =
              first_of(tags, {DCM_TemporalPositionIndex, DCM_TemporalPositionIdentifier}),
          .indices = tags.numbers(DCM_DimensionIndexValues),
          .percent_of_cycle = first_of(
              tags, {DCM_NominalPercentageOfCardiacPhase, DCM_NominalPercentageOfRespiratoryPhase}),
          .offset = first_of(tags, {DCM_TemporalPositionTimeOffset}) +
                    first_of(tags, {DCM_FrameReferenceTime}) * millisecond,
          .clock = read_clock(tags),
          .acquisition_number = first_of(tags, {DCM_FrameAcquisitionNumber, DCM_AcquisitionNumber}),
          .trigger =
              first_of(tags, {DCM_NominalCardiacTriggerDelayTime, DCM_TriggerTime}) * millisecond,
          .instance_number = first_of(tags, {DCM_InstanceNumber}),
          .interval = read_interval(tags),
          .inversion_time = first_of(tags, {DCM_InversionTime})};
}

double true_start(const Acquisition& first, const Acquisition& second) {
  return first.may_be_stamped_early && first.interval > 0 && second.acquisition_number == 2
             ? std::max(first.clock, second.clock - first.interval)
             : first.clock;
}

void time_frames(const Tags& tags, std::vector<Frame>& frames) {
  const std::vector<double> gaps = tags.numbers(DCM_FrameTimeVector);
  const double step = frame_time(tags);
  for (std::size_t i = 1; i < frames.size(); ++i) {
    const double gap = gaps.size() == frames.size() ? gaps[i] * millisecond : step;
    frames[i].acquisition.offset = frames[i - 1].acquisition.offset + gap;
  }
  const double slot = slot_time(tags);
  for (const DcmTagKey& tag : frame_vectors) {
    const std::vector<double> vector = tags.exactly(tag, frames.size());
    for (std::size_t i = 0; i < vector.size(); ++i) {
      frames[i].acquisition.indices.push_back(vector[i]);
      if (tag == DCM_TimeSlotVector || tag == DCM_TimeSliceVector) {
        frames[i].acquisition.offset = (vector[i] - 1) * slot;
      }
    }
  }
}

bool has_frames_in_one_place(const Tags& tags) {
  // A display rate alone does not prove a cine loop: a stack of slices may have one too.
  return tags.has(DCM_FrameTimeVector) || first_of(tags, {DCM_FrameTime}) > 0 ||
         (frame_time(tags) > 0 && !tags.has(DCM_SpacingBetweenSlices)) ||
         std::ranges::any_of(frame_vectors, [&](const DcmTagKey& tag) { return tags.has(tag); });
}

}  // namespace texwarp::io::dicom
