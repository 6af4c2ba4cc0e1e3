// The public calls of <texwarp/io.hpp>.
#include <algorithm>
#include <texwarp/io.hpp>

#include "io/base/grid.hpp"
#include "io/image/readers.hpp"
#include "io/job/job.hpp"
#include "io/job/label_guess.hpp"
#include "io/transforms/read.hpp"

namespace texwarp::io {

struct Image::State {
  ImageHeader header;
  Buffer frames;
};

struct ImageAccess {
  static Image make(ImageHeader header, Buffer frames) {
    return Image(
        std::make_shared<Image::State>(Image::State{std::move(header), std::move(frames)}));
  }
  static const ImageHeader& header(const Image& image) { return image.state_->header; }
};

namespace {

/// Every failure of the library is an `Error`.
template <class Call>
auto reporting(const Call& call) {
  try {
    return call();
  } catch (const Error&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw Error(ErrorCode::out_of_memory, "out of memory");
  } catch (const std::runtime_error& error) {
    throw Error(ErrorCode::invalid_argument, error.what());
  }
}

Image blank(const ImageHeader& header) {
  if (const auto cause = defect(header.geometry())) {
    throw UsageError(*cause);
  }
  expect_room("the image", header, header.frames());
  Buffer zeros(header.bytes(header.frames()));
  std::fill_n(zeros.data(), zeros.size(), std::byte{});
  return ImageAccess::make(header, std::move(zeros));
}

class MemoryReader final : public ImageReader {
 public:
  explicit MemoryReader(Image image)
      : ImageReader(ImageAccess::header(image)), image_(std::move(image)) {}

  Buffer read(Index count) override {
    Buffer frames(header().bytes(count));
    std::copy_n(static_cast<const std::byte*>(image_.view(next_).data), frames.size(),
                frames.data());
    next_ += count;
    return frames;
  }

 private:
  Image image_;
  Index next_ = 0;
};

}  // namespace

Image::Image(const ImageView& samples)
    : Image(reporting([&] {
        const ElementType type =
            samples.type == ElementType::float16 ? ElementType::float32 : samples.type;
        Image copy =
            blank({.space = {samples.geometry, true}, .type = type, .channels = samples.channels});
        convert(samples, copy.view(), Rounding::nearest, 0);
        return copy;
      })) {}

ImageView Image::view(Index frame) const {
  if (frame < 0 || frame >= frames()) {
    throw Error(ErrorCode::invalid_argument,
                text("frame is ", frame, ", but there are ", frames()));
  }
  const auto& [header, all] = *state_;
  void* first = all.data() + header.bytes(frame);
  return ImageView(first, header.type, header.geometry().size, header.channels)
      .with_geometry(header.geometry());
}

Index Image::frames() const { return state_->header.frames(); }
Transform Image::placement() const { return state_->header.placement(); }
std::vector<std::string> Image::warnings() const { return state_->header.warnings; }

bool Image::holds_labels() const {
  const auto& [header, all] = *state_;
  return header.content == Content::labels || looks_like_labels(header, all);
}

Image Image::blank_on(const Geometry& grid) const {
  Space space = state_->header.space;
  space.geometry = grid;
  return reporting([&] { return blank(state_->header.placed_in(space)); });
}

Image read(const std::filesystem::path& path, const ReadChoices& choices) {
  return reporting([&] {
    const auto reader = open_image(
        path, {.data_files = choices.external_data ? DataFiles::anywhere : DataFiles::below_header,
               .series = choices.series});
    ImageHeader header = reader->header();
    Buffer frames = reader->read(header.frames());
    if (header.missing || !header.scaling.is_identity()) {
      frames = real_frames(frames, header, real_type_of(header));
      header.type = real_type_of(header);
      header.missing = header.missing ? std::optional<double>(NAN) : std::nullopt;
      header.scaling = {};
    }
    if (!header.space.disagreement.empty()) {
      header.warnings.push_back(header.space.disagreement + "; using the sform");
    }
    return ImageAccess::make(header, std::move(frames));
  });
}

std::vector<std::string> write(const std::filesystem::path& path, const Image& image) {
  return reporting([&] {
    const ImageHeader& header = ImageAccess::header(image);
    if (!header.slice_positions.empty()) {
      throw FileError(path, "no format holds uneven slices; resample them onto a grid first");
    }
    std::vector<std::string> losses;
    const Tell warn = [&](const std::string& line) { losses.push_back(line); };
    Job job({.reader = std::make_unique<MemoryReader>(image),
             .options = {.kernel = Kernel::nearest(), .device = Device::cpu()}},
            {.space = header.space,
             .samples = header.geometry(),
             .storage = {&format_to_write(path)},
             .values = header.content == Content::components ? Values::channels : Values::unsaid,
             .warn = warn});
    ImageWriter writer(path, job.header(), {.warn = warn});
    for (Index frame = 0; frame < header.frames(); ++frame) {
      writer.write(job.read(1));
    }
    writer.commit();
    return losses;
  });
}

OwnedTransform read_transform(const std::string& file, const Image& moving, const Image& fixed) {
  return reporting([&] {
    const TransformContext context{.fixed = ImageAccess::header(fixed).regular_space(),
                                   .moving = ImageAccess::header(moving).space};
    const auto chain = std::make_shared<TransformChain>(
        read_transforms({TransformPath::parse(file)}, context).chain);
    return OwnedTransform(chain->transform(), chain);
  });
}

}  // namespace texwarp::io
