// What the tags of one file say about each of its frames.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "io/dicom/frames/acquisition.hpp"
#include "io/dicom/frames/placement.hpp"
#include "io/dicom/frames/value_map.hpp"
#include "io/dicom/pixels/pixel_data.hpp"

namespace texwarp::io::dicom {

/// Which series a file belongs to.
struct SeriesName {
  std::string uid;
  std::string number;
  std::string modality;
  std::string description;

  /// Falls back on the series number, because some anonymisers remove the UID.
  [[nodiscard]] bool matches(const SeriesName& other) const {
    return uid == other.uid && (!uid.empty() || number == other.number);
  }
};

enum class Segmentation { none, binary, fractional, label_map };

/// What the frames of a file have in common.
struct Instance {
  std::filesystem::path path;
  std::string uid;
  SeriesName series;
  std::string patient;
  std::string frame_of_reference;
  Layout layout;
  Index frames = 1;
  SampleReader read_samples;
  /// A secondary capture with no position in the patient, such as a picture of a dose report.
  bool is_screenshot = false;
  Segmentation segmentation = Segmentation::none;
  /// The numbers of all declared segments, even those that have no frame.
  std::vector<int> segments;
  /// An entry for each value that the stored bits can hold.
  std::vector<PaletteEntry> palette;
};

struct Frame {
  std::shared_ptr<const Instance> instance;
  /// The frame's index within its file, from 0.
  Index number = 0;
  Placement place;
  std::shared_ptr<const ValueMap> values;
  Acquisition acquisition;

  /// For messages: the path, and the frame's number if the file has several.
  [[nodiscard]] std::string name() const;
};

SeriesName read_series_name(const Tags& tags);

/// Describes the frames without decoding them. Throws if the tags are invalid or not supported.
std::vector<Frame> read_frames(DicomFile& file, Reading reading);

}  // namespace texwarp::io::dicom
