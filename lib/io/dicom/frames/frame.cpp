#include "io/dicom/frames/frame.hpp"

#include <dcmtk/dcmdata/dcuid.h>

#include "io/base/memory.hpp"
#include "io/dicom/file/dicom_file.hpp"
#include "io/dicom/frames/makers.hpp"

namespace texwarp::io::dicom {
namespace {

Segmentation read_segmentation(const Tags& tags) {
  const std::string kind = tags.word(DCM_SegmentationType);
  if (kind.empty()) {
    return Segmentation::none;
  }
  return kind == "FRACTIONAL" ? Segmentation::fractional
         : kind == "LABELMAP" ? Segmentation::label_map
                              : Segmentation::binary;
}

Instance read_instance(DicomFile& file) {
  const Tags& tags = file.tags();
  Instance instance{.path = tags.path(),
                    .uid = tags.word(DCM_SOPInstanceUID),
                    .series = read_series_name(tags),
                    .patient = tags.phrase(DCM_PatientID),
                    .frame_of_reference = tags.word(DCM_FrameOfReferenceUID),
                    .layout = read_layout(tags),
                    .frames = std::max(tags.integer_or(DCM_NumberOfFrames, 1), 1),
                    .segmentation = read_segmentation(tags)};
  instance.read_samples = take_samples(file, instance.frames, instance.layout);
  if (instance.patient.empty()) {
    instance.patient = tags.phrase(DCM_PatientName);
  }
  if (instance.segmentation != Segmentation::none && instance.layout.channels() > 1) {
    throw FileError(tags.path(), "is a segmentation, but holds colours");
  }
  if (instance.segmentation == Segmentation::binary ||
      instance.segmentation == Segmentation::fractional) {
    for (const Tags& segment : tags.items(DCM_SegmentSequence)) {
      instance.segments.push_back(segment.integer_or(DCM_SegmentNumber, 1));
    }
  }
  if (instance.layout.colours == Colours::palette && instance.segmentation == Segmentation::none) {
    instance.palette = read_palette(tags, instance.layout);
  }
  return instance;
}

}  // namespace

std::string Frame::name() const {
  const std::string path = instance->path.string();
  return instance->frames > 1 ? text(path, " (frame ", number + 1, ")") : path;
}

SeriesName read_series_name(const Tags& tags) {
  return {tags.word(DCM_SeriesInstanceUID), tags.word(DCM_SeriesNumber), tags.phrase(DCM_Modality),
          tags.phrase(DCM_SeriesDescription)};
}

std::vector<Frame> read_frames(DicomFile& file, Reading reading) {
  const Tags& tags = file.tags();
  const auto instance = std::make_shared<Instance>(read_instance(file));
  const auto count = static_cast<std::size_t>(instance->frames);
  expect_memory(2.0 * sizeof(Frame) * count, text(tags.path().string(), ": a list of its frames"));

  const std::vector<Tags> of_frames = tags_of_frames(tags, count);
  std::vector<Frame> frames;
  frames.reserve(count);
  std::shared_ptr<const ValueMap> values;
  for (std::size_t i = 0; const Tags& own : of_frames) {
    if (i == 0 || has_own_value_map(own) || has_own_value_map(of_frames[i - 1])) {
      values = std::make_shared<ValueMap>(read_value_map(own, *instance, reading));
    }
    frames.push_back({instance, static_cast<Index>(i++), read_placement(own, *instance, reading),
                      values, read_acquisition(own)});
  }
  while (frames.size() < count) {
    ++frames.emplace_back(frames.back()).number;
  }
  place_frames(of_frames, frames);
  if (of_frames.size() < count) {
    time_frames(of_frames[0], frames);
  }
  instance->is_screenshot = frames[0].place.anchor != Anchor::patient &&
                            file.storage_class() == UID_SecondaryCaptureImageStorage;
  return split_mosaic(tags, std::move(frames));
}

}  // namespace texwarp::io::dicom
