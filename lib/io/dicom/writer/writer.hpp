// Writes a series that derives from a CT, MR or PET scan, as a file for each slice.
#pragma once

#include <dcmtk/dcmdata/dcdatset.h>

#include <deque>
#include <mutex>

#include "io/dicom/series/volumes.hpp"
#include "io/image/format.hpp"

namespace texwarp::io::dicom {

enum class Modality { ct, mr, pet };

/// The tags of a scan that hold on any grid. As a shared pointer, it is the `metadata` of an image
/// that was read from DICOM.
class Heritage {
 public:
  /// Null unless the volumes are CT, MR or PET.
  static std::shared_ptr<const Heritage> of(const std::vector<Volume>& volumes);

  /// A copy of those of the series and of that volume.
  [[nodiscard]] DcmDataset tags_for(std::size_t volume) const;
  [[nodiscard]] std::size_t volumes() const { return volumes_.size(); }

  Modality modality = Modality::ct;
  /// Of PET whose values mean something only with the time of each slice.
  bool decays_along_slices = false;

 private:
  /// DCMTK moves a cursor even as it reads.
  mutable std::mutex mutex_;
  DcmDataset series_;
  mutable std::deque<DcmDataset> volumes_;
};

/// "2.25." and a random UUID, which says nothing of the machine or the time.
std::string new_uid();

/// Numbers between backslashes, each within the 16 characters of a decimal string.
std::string decimal_strings(const std::vector<double>& numbers);

void put(DcmItem& item, const DcmTagKey& tag, const std::string& value);

/// What the files of a new series have in common, beside their heritage.
struct DerivedSeries {
  Modality modality;
  std::string frame_of_reference;
  std::string uid = new_uid();
  /// For a scan whose own an anonymiser has removed.
  std::string spare_study = new_uid();
};

/// Turns the heritage of one volume into the tags that all of its slices share.
void derive(DcmDataset& tags, const DerivedSeries& series, const ImageHeader& header, Index volume);

std::unique_ptr<FrameWriter> create_series(const ImageHeader& header, const Destination& to);

}  // namespace texwarp::io::dicom
