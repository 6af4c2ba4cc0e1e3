// The public calls of <texwarp/io.hpp>.
#include <algorithm>
#include <texwarp/io.hpp>

#include "io/base/grid.hpp"
#include "io/job/label_guess.hpp"
#include "io/job/whole.hpp"
#include "io/request/flags.hpp"
#include "io/transforms/read.hpp"

namespace texwarp::io {

struct Image::State : WholeImage {};

struct ImageAccess {
  static Image make(WholeImage whole) {
    return Image(std::make_shared<Image::State>(Image::State{std::move(whole)}));
  }
  static const ImageHeader& header(const Image& image) { return image.state_->header; }
};

namespace {

Image blank(const ImageHeader& header) {
  if (const auto cause = defect(header.geometry())) {
    throw UsageError(*cause);
  }
  expect_room("the image", header, header.frames());
  Buffer zeros(header.bytes(header.frames()));
  std::fill_n(zeros.data(), zeros.size(), std::byte{});
  return ImageAccess::make({header, std::move(zeros)});
}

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
    const bool has_form = !choices.xform.empty();
    const auto reader = open_image(
        path, {.form = has_form ? form_named(choices.xform) : NiftiForm::sform,
               .data_files = choices.external_data ? DataFiles::anywhere : DataFiles::below_header,
               .series = choices.series});
    ImageHeader header = reader->header();
    if (has_form) {
      header.space.disagreement.clear();
    } else if (!header.space.disagreement.empty()) {
      header.warnings.push_back(header.space.disagreement + "; using the sform");
    }
    return ImageAccess::make(with_real_values({header, reader->read(header.frames())}));
  });
}

std::vector<std::string> write(const std::filesystem::path& path, const Image& image,
                               const std::string& format) {
  return reporting([&] {
    const auto held = std::make_shared<HeldImage>(
        HeldImage{.header = ImageAccess::header(image),
                  .frames = static_cast<std::byte*>(image.view().data)});
    std::vector<std::string> losses;
    write_whole(path, {path, held}, format.empty() ? nullptr : &format_named(format),
                [&](const std::string& line) { losses.push_back(line); });
    return losses;
  });
}

OwnedTransform read_transform(const std::string& file, const Image& moving, const Image& fixed) {
  return reporting([&] {
    std::vector<std::string> warnings;
    const TransformContext context{
        .fixed = ImageAccess::header(fixed).regular_space(),
        .moving = ImageAccess::header(moving).space,
        .warn = [&](const std::string& line) { warnings.push_back(line); }};
    for (const auto& [role, space] :
         {std::pair{"fixed", &context.fixed}, {"moving", &context.moving}}) {
      if (!space->disagreement.empty()) {
        throw UsageError(text("in the ", role, " image ", space->disagreement,
                              "; read it with ReadChoices::xform set to sform, qform or itk"));
      }
    }
    const auto chain = std::make_shared<TransformChain>(chain_on(
        context.fixed.geometry, read_transforms({TransformPath::parse(file)}, context).steps, {}));
    return OwnedTransform(chain->transform(), chain, warnings);
  });
}

}  // namespace texwarp::io
