#include "io/job/whole.hpp"

#include <algorithm>

#include "io/job/job.hpp"

namespace texwarp::io {

WholeImage with_real_values(WholeImage image) {
  ImageHeader& header = image.header;
  if (header.missing || !header.scaling.is_identity()) {
    image.frames = real_frames(image.frames, header, real_type_of(header));
    header.type = real_type_of(header);
    header.missing = header.missing ? std::optional<double>(NAN) : std::nullopt;
    header.scaling = {};
  }
  return image;
}

void write_whole(const fs::path& path, const NamedImage& image, const Format* format,
                 const Tell& warn) {
  std::unique_ptr<ImageReader> reader = image.open();
  const ImageHeader header = reader->header();
  if (!header.slice_positions.empty()) {
    throw FileError(path, "no format holds uneven slices; resample them onto a grid first");
  }
  Job job({.reader = std::move(reader),
           .options = {.kernel = Kernel::nearest(), .device = Device::cpu()}},
          {.space = header.space,
           .samples = header.geometry(),
           .storage = {&format_to_write(path, format)},
           .values = header.content == Content::components ? Values::channels : Values::unsaid,
           .warn = warn});
  std::ranges::for_each(header.warnings, warn);
  ImageWriter writer(path, job.header(), {.warn = warn, .format = format});
  for (Index frame = 0; frame < header.frames(); ++frame) {
    writer.write(job.read(1));
  }
  writer.commit();
}

}  // namespace texwarp::io
