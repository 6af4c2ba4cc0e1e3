// Writes a series that derives from a CT, MR or PET scan, as a file for each slice.
#pragma once

#include <dcmtk/dcmdata/dcdatset.h>

#include <deque>
#include <mutex>

#include "io/dicom/series/volumes.hpp"
#include "io/image/format.hpp"

namespace texwarp::io::dicom {

enum class Modality { ct, mr, pet };

/// The tags of a source scan that stay true on any grid. An image that was read from DICOM has a
/// shared pointer to this as its `metadata`.
class Heritage {
 public:
  /// Null unless the volumes are CT, MR or PET.
  static std::shared_ptr<const Heritage> of(const std::vector<Volume>& volumes);

  /// Returns a copy of the series' tags, combined with those of the given volume.
  [[nodiscard]] DcmDataset tags_for(std::size_t volume) const;
  [[nodiscard]] std::size_t volumes() const { return volumes_.size(); }

  Modality modality = Modality::ct;
  /// True for PET without decay correction whose slices differ in time. Its values cannot be
  /// interpreted without each slice's time.
  bool decays_along_slices = false;

 private:
  /// Even reading a DCMTK data set moves a cursor inside it.
  mutable std::mutex mutex_;
  DcmDataset series_;
  mutable std::deque<DcmDataset> volumes_;
};

/// "2.25." and a random UUID, which says nothing of the machine or the time.
std::string new_uid();

/// Numbers between backslashes, each within the 16 characters of a decimal string.
std::string decimal_strings(const std::vector<double>& numbers);

std::string value_of(DcmItem& item, const DcmTagKey& tag);
void put(DcmItem& item, const DcmTagKey& tag, const std::string& value);

/// What the files of a new series share, besides the tags in `Heritage`.
struct DerivedSeries {
  Modality modality;
  std::string frame_of_reference;
  std::string uid = new_uid();
  /// The study UID to use if an anonymiser has removed the scan's own.
  std::string spare_study = new_uid();
};

/// Turns the result of `Heritage::tags_for` into the tags that all slices of that volume share.
void derive(DcmDataset& tags, const DerivedSeries& series, const ImageHeader& header, Index volume);

std::unique_ptr<FrameWriter> create_series(const ImageHeader& header, const Destination& to);

}  // namespace texwarp::io::dicom
