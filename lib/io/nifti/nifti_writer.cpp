#include "io/image/whole_image.hpp"
#include "io/nifti/intent.hpp"
#include "io/nifti/nifti_header.hpp"
#include "io/nifti/spm_matrix.hpp"
#include "io/raw/axis_order.hpp"

namespace texwarp::io {
namespace {

class NiftiWriter final : public FrameWriter {
 public:
  NiftiWriter(const ImageHeader& header, const Destination& to) : header_(header) {
    nifti_2_header fields = encode_nifti(header);
    std::vector<NiftiExtension> extensions;
    if (const auto* source = std::any_cast<NiftiSource>(&header.metadata)) {
      const Movement movement(source->geometry, header.space);
      carry_fields(*source, movement, fields);
      extensions = carried_extensions(*source, movement, fields, to.warnings);
    }
    write_sidecars(header, to);
    mend_spm_matrix(header.geometry(), to);

    const NiftiContainer container = container_of(to.path);
    if (container == NiftiContainer::pair) {
      data_ = open(partner(to.path, "img"), to);
      const auto head = open(partner(to.path, "hdr"), to);
      write_stored_header(*head, fields, extensions, container);
      head->close();
    } else {
      data_ = open(to.path, to);
      write_stored_header(*data_, fields, extensions, container);
    }
    if (fields.dim[5] > 1) {
      // Each component is stored as a whole series, so the frames are gathered and transposed.
      expect_room(to.path, header, 2 * header.frames());
      whole_.emplace(header);
      if (fields.dim[5] < header.channels) {
        to.warnings.emplace_back("NIfTI has no place for the mask of the tensors");
      }
    }
  }

  void write(Buffer frames) override {
    frames_left_ -= static_cast<Index>(frames.size() / header_.bytes(1));
    if (!whole_) {
      data_->write({frames.data(), frames.size()});
    } else if (whole_->put(std::move(frames))) {
      const Buffer planes = to_file_order(whole_->release(), header_.type, planar_order(header_));
      const std::size_t plane_bytes = planes.size() / header_.channels;
      for (const Index channel : stored_channels(header_)) {
        data_->write({planes.data() + channel * plane_bytes, plane_bytes});
      }
    }
    if (frames_left_ == 0) {
      data_->close();
    }
  }

 private:
  static std::unique_ptr<DeflatingWriter> open(const std::filesystem::path& file,
                                               const Destination& to) {
    const Compression compression =
        extension_of(file).ends_with(".gz") ? Compression::gzip : Compression::none;
    return std::make_unique<DeflatingWriter>(OutputFile(to.staging.add(file), file), compression,
                                             to.threads);
  }

  ImageHeader header_;
  Index frames_left_ = header_.frames();
  std::unique_ptr<DeflatingWriter> data_;
  std::optional<FrameSink> whole_;
};

}  // namespace

std::unique_ptr<FrameWriter> create_nifti(const ImageHeader& header, const Destination& to) {
  return std::make_unique<NiftiWriter>(header, to);
}

}  // namespace texwarp::io
