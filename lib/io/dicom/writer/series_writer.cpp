// Converts each volume to 16-bit integers, and writes a file for each slice.
#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmdata/dcfilefo.h>
#include <dcmtk/dcmdata/dcostrmb.h>

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "io/base/grid.hpp"
#include "io/base/words.hpp"
#include "io/dicom/writer/writer.hpp"

namespace texwarp::io::dicom {
namespace {

/// How the values of a volume become 16-bit integers. The intercept is 0, as PET demands.
struct Quantising {
  double slope = 1;
  bool is_signed = true;
  bool has_gaps = false;

  /// The stored value for NaN and infinity. If there are any, no finite value maps to it.
  static constexpr double padding = INT16_MIN;

  template <class T>
  static Quantising of(std::span<const T> values) {
    Quantising how;
    Range range{0, 0};
    bool is_whole = true;
    for (const T stored : values) {
      const auto value = static_cast<double>(stored);
      how.has_gaps = how.has_gaps || !std::isfinite(value);
      range.include(std::isfinite(value) ? value : 0);
      is_whole = is_whole && (!std::isfinite(value) || value == std::floor(value));
    }
    how.is_signed = !std::is_unsigned_v<T>;
    const double top = how.is_signed ? INT16_MAX : UINT16_MAX;
    const double least = how.has_gaps ? -top : padding;
    if (!is_whole || range.high > top || range.low < least) {
      // Round the slope now to the digits that the file will hold, and raise it slightly so that
      // the largest value still fits.
      const double exact = std::max(range.high, -range.low) / top;
      how.slope = to_number(text(std::setprecision(7), exact * (1 + 1e-6))).value_or(1);
    }
    return how;
  }

  [[nodiscard]] std::uint16_t operator()(double value) const {
    return static_cast<std::uint16_t>(std::lrint(std::isfinite(value) ? value / slope : padding));
  }
};

void describe_pixels(DcmDataset& tags, const Quantising& how, Modality modality) {
  put(tags, DCM_SamplesPerPixel, "1");
  put(tags, DCM_PhotometricInterpretation, "MONOCHROME2");
  put(tags, DCM_BitsAllocated, "16");
  put(tags, DCM_BitsStored, "16");
  put(tags, DCM_HighBit, "15");
  put(tags, DCM_PixelRepresentation, how.is_signed ? "1" : "0");
  if (modality != Modality::mr || how.slope != 1) {
    put(tags, DCM_RescaleIntercept, "0");
    put(tags, DCM_RescaleSlope, decimal_strings({how.slope}));
  } else {
    tags.findAndDeleteElement(DCM_RescaleType);
  }
  if (how.has_gaps) {
    tags.putAndInsertSint16(DcmTag(DCM_PixelPaddingValue, EVR_SS), INT16_MIN);
  }
}

/// Replaces DCMTK's `saveFile`, which misses a disk-full error that occurs as the file is closed.
void save(DcmFileFormat& file, const fs::path& path, const fs::path& shown) {
  OutputFile output(path, shown);
  std::vector<std::byte> buffer(std::size_t{1} << 16U);
  DcmOutputBufferStream stream(buffer.data(), static_cast<offile_off_t>(buffer.size()));
  OFCondition status = EC_StreamNotifyClient;
  for (file.transferInit(); status == EC_StreamNotifyClient;) {
    status = file.write(stream, EXS_LittleEndianExplicit, EET_ExplicitLength, nullptr,
                        EGL_withoutGL, EPD_noChange, 0, 0, 0, EWM_createNewMeta);
    void* filled = nullptr;
    offile_off_t length = 0;
    stream.flushBuffer(filled, length);
    output.write({static_cast<const std::byte*>(filled), static_cast<std::size_t>(length)});
  }
  file.transferEnd();
  if (status.bad()) {
    throw FileError(shown, "cannot write: ", status.text());
  }
  output.close();
}

class SeriesWriter final : public FrameWriter {
 public:
  SeriesWriter(ImageHeader header, std::shared_ptr<const Heritage> heritage, const Destination& to)
      : header_(std::move(header)),
        heritage_(std::move(heritage)),
        path_(to.path),
        staging_(to.staging),
        series_{heritage_->modality, header_.space.frame_of_reference.empty()
                                         ? new_uid()
                                         : header_.space.frame_of_reference} {
    // Derive the tags once now, so that a missing one is reported before any resampling.
    std::ignore = shared_tags();
  }

  void write(Buffer frames) override;

 private:
  [[nodiscard]] DcmDataset shared_tags() const {
    DcmDataset tags = heritage_->tags_for(volume_);
    naming(path_, [&] { derive(tags, series_, header_, volume_); });
    return tags;
  }

  template <class T>
  void write_volume(std::span<const T> values) {
    const Size& size = header_.geometry().size;
    const Quantising how = Quantising::of(values);
    DcmDataset tags = shared_tags();
    describe_pixels(tags, how, series_.modality);
    std::vector<std::uint16_t> pixels(size[0] * size[1]);
    for (Index slice = 0; slice < size[2]; ++slice) {
      std::ranges::transform(values.subspan(slice * pixels.size(), pixels.size()), pixels.begin(),
                             [&](T value) { return how(static_cast<double>(value)); });
      write_slice(tags, slice, pixels);
    }
    ++volume_;
  }

  void write_slice(DcmDataset& shared, Index slice, const std::vector<std::uint16_t>& pixels) {
    const Geometry& grid = header_.geometry();
    const Vector normal = cross(axis_of(grid, 0), axis_of(grid, 1));
    // Number the slices along the normal, as PET requires.
    const bool ascends = dot(normal, axis_of(grid, 2)) > 0;
    const Index number = volume_ * grid.size[2] + (ascends ? slice + 1 : grid.size[2] - slice);
    const Vector position = grid.origin + static_cast<double>(slice) * step_along(grid, 2);
    DcmFileFormat file(&shared);
    DcmDataset& tags = *file.getDataset();
    put(tags, DCM_SOPInstanceUID, new_uid());
    put(tags, DCM_InstanceNumber, text(number));
    put(tags, DCM_ImagePositionPatient, decimal_strings({position.begin(), position.end()}));
    put(tags, DCM_SliceLocation, decimal_strings({dot(position, normal)}));
    if (series_.modality == Modality::pet) {
      put(tags, DCM_ImageIndex, text(number));
    }
    tags.putAndInsertUint16Array(DCM_PixelData, pixels.data(), pixels.size());
    const int width = std::max(static_cast<int>(text(header_.frames() * grid.size[2]).size()), 4);
    const std::string name = text(std::setfill('0'), std::setw(width), number, ".dcm");
    save(file, staging_.add_within(name), path_ / name);
  }

  ImageHeader header_;
  std::shared_ptr<const Heritage> heritage_;
  fs::path path_;
  Staging& staging_;
  DerivedSeries series_;
  Index volume_ = 0;
};

// Defined outside the class, because inside it Clang 16 fails to instantiate `write_volume`.
void SeriesWriter::write(Buffer frames) {
  visit_type(header_.type, [&]<class T>(T) {
    const auto count = static_cast<std::size_t>(header_.geometry().size.count());
    for (std::size_t first = 0; first < frames.size() / sizeof(T); first += count) {
      write_volume<T>({frames.as<T>() + first, count});
    }
  });
}

}  // namespace

std::unique_ptr<FrameWriter> create_series(const ImageHeader& header, const Destination& to) {
  const auto* heritage = std::any_cast<std::shared_ptr<const Heritage>>(&header.metadata);
  if (heritage == nullptr || !*heritage || header.channels > 1) {
    throw FileError(to.path, "DICOM is written only from a CT, MR or PET scan that was read from ",
                    "DICOM, whose patient and study it takes");
  }
  if (std::cmp_not_equal((*heritage)->volumes(), header.frames())) {
    throw FileError(to.path, "the image has ", header.frames(), " volumes but its series had ",
                    (*heritage)->volumes(),
                    ", so the times and echoes that DICOM needs are unknown");
  }
  if ((*heritage)->decays_along_slices) {
    throw FileError(to.path, "the PET is not corrected for decay and its slices have different ",
                    "times, which new slices cannot keep; an SUV from them would be wrong");
  }
  const Geometry& grid = header.geometry();
  if (!header.space.placed) {
    throw FileError(to.path, "DICOM needs a grid that says where it lies in the patient");
  }
  if (is_sheared(grid)) {
    throw FileError(to.path, "DICOM's readers need a grid without shear; give another reference");
  }
  const bool is_pet = (*heritage)->modality == Modality::pet;
  if (std::max({grid.size[0], grid.size[1], is_pet ? grid.size[2] * header.frames() : 0}) >
          UINT16_MAX ||
      grid.size[0] * grid.size[1] > INT32_MAX) {
    throw FileError(to.path, "DICOM cannot hold ", header.summary());
  }
  to.staging.expect_empty_folder();
  return std::make_unique<SeriesWriter>(header, *heritage, to);
}

}  // namespace texwarp::io::dicom
