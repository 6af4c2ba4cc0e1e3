#include "io/dicom/frames/frame.hpp"

#include <dcmtk/dcmdata/dcuid.h>

#include "io/base/memory.hpp"
#include "io/dicom/file/dicom_file.hpp"
#include "io/dicom/pixels/pixel_data.hpp"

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

Instance read_instance(const Tags& tags, const std::shared_ptr<PixelData>& pixels) {
  Instance instance{.path = tags.path(),
                    .uid = tags.word(DCM_SOPInstanceUID),
                    .series = read_series_name(tags),
                    .patient = tags.phrase(DCM_PatientID),
                    .frame_of_reference = tags.word(DCM_FrameOfReferenceUID),
                    .pixels = pixels,
                    .layout = pixels->layout(),
                    .frames = pixels->frames(),
                    .segmentation = read_segmentation(tags)};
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
  if (tags.word(DCM_ImageType).find("MOSAIC") != std::string::npos) {
    throw FileError(tags.path(), "a mosaic of slices is not supported; convert it to NIfTI first");
  }
  const auto instance =
      std::make_shared<Instance>(read_instance(tags, std::make_shared<PixelData>(file)));
  const auto count = static_cast<std::size_t>(instance->frames);
  expect_memory(2.0 * sizeof(Frame) * count, text(tags.path().string(), ": a list of its frames"));

  const std::vector<Tags> of_frames = tags_of_frames(tags, count);
  const std::vector<Placement> places = read_placements(of_frames, *instance, reading);
  const std::vector<Acquisition> acquisitions = read_acquisitions(of_frames, count);
  instance->is_screenshot = places[0].anchor != Anchor::patient &&
                            file.storage_class() == UID_SecondaryCaptureImageStorage;

  std::vector<Frame> frames;
  std::shared_ptr<const ValueMap> values;
  for (std::size_t i = 0; i < count; ++i) {
    if (i == 0 || (of_frames.size() > 1 &&
                   (has_own_value_map(of_frames[i]) || has_own_value_map(of_frames[i - 1])))) {
      values = std::make_shared<ValueMap>(read_value_map(of_frames[i], *instance, reading));
    }
    frames.push_back({instance, static_cast<Index>(i), places[i], values, acquisitions[i]});
  }
  return frames;
}

}  // namespace texwarp::io::dicom
