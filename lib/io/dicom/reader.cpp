#include "io/dicom/reader.hpp"

#include "io/base/words.hpp"
#include "io/dicom/series/folder.hpp"
#include "io/dicom/series/slices.hpp"
#include "io/dicom/series/values.hpp"
#include "io/dicom/series/volumes.hpp"
#include "io/dicom/writer/writer.hpp"
#include "io/image/format.hpp"

namespace texwarp::io::dicom {
namespace {

/// A DICOMDIR indexes the folder that it lies in, so it stands for that folder.
std::filesystem::path images_of(const std::filesystem::path& path) {
  if (lower_case(path.filename().string()) != "dicomdir" || is_directory(path)) {
    return path;
  }
  return path.has_parent_path() ? path.parent_path() : ".";
}

class Reader final : public ImageReader {
 public:
  Reader(const std::filesystem::path& path, const ReadOptions& options)
      : frames_(find_series(images_of(path), options)) {
    // Decode a frame before trusting the size in the tags, which only the codec can verify.
    store_.keep(frames_[0]);
    pass_midnight(frames_);
    std::vector<Slice> slices = find_slices(frames_);
    stack_slices(slices, header_);
    describe_space();
    expect_room(path, header_, 1);
    find_volumes(std::move(slices));
    // Cache at most one volume, so that a long series takes no more memory than a short one. A
    // mosaic's volume is one stored frame.
    store_.room =
        frames_[0].instance->layout.columns > header_.geometry().size[0] ? 1 : volumes_[0].size();
    fill_ = describe_values(frames_, store_, options.padding, header_);
    expect_room(path, header_, 1);
    header_.nifti.description = frames_[0].instance->series.description;
    if (options.reading == Reading::own) {
      header_.metadata = Heritage::of(volumes_);
    }
  }

  Buffer read(Index count) override {
    Buffer values(header_.bytes(count));
    for (Index i = 0; i < count; ++i) {
      paint(volumes_.at(next_++), header_, fill_, store_, values.data() + header_.bytes(i));
    }
    return values;
  }

 private:
  void describe_space() {
    const Frame& first = frames_[0];
    Space& space = header_.space;
    space.placed = first.place.anchor >= Anchor::slide;
    space.scale = first.place.scale;
    space.patient = first.instance->patient;
    space.frame_of_reference = first.instance->frame_of_reference;
    if (!space.placed && header_.rank() == 3) {
      header_.warnings.emplace_back("the slices lack a position or an orientation in the patient");
    }
  }

  void find_volumes(std::vector<Slice> slices) {
    const Segmentation segmentation = frames_[0].instance->segmentation;
    if (segmentation == Segmentation::none && frames_[0].place.anchor != Anchor::slide) {
      volumes_ = volumes_in_time(std::move(slices));
      if (volumes_.size() > 1) {
        describe_volumes(volumes_, header_);
      }
      return;
    }
    volumes_ = volumes_by_layer(slices);
    if (segmentation == Segmentation::binary) {
      if (std::optional<Volume> merged = merge_segments(volumes_, store_)) {
        volumes_ = {std::move(*merged)};
      }
    }
    if (volumes_.size() > 1) {
      header_.time = TimeAxis{.frames = std::ssize(volumes_), .kind = FrameKind::list};
    }
  }

  std::vector<Frame> frames_;
  FrameStore store_;
  std::vector<Volume> volumes_;
  std::size_t next_ = 0;
  double fill_ = 0;
};

}  // namespace
}  // namespace texwarp::io::dicom

namespace texwarp::io {

const Format dicom_format{.name = "DICOM",
                          .is_folder = true,
                          .open = [](const std::filesystem::path& path,
                                     const ReadOptions& options) -> std::unique_ptr<ImageReader> {
                            return std::make_unique<dicom::Reader>(path, options);
                          },
                          .create = dicom::create_series};

}  // namespace texwarp::io
