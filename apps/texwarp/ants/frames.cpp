#include "ants/frames.hpp"

#include <algorithm>

#include "ants/reading.hpp"
#include "ants/reorientation.hpp"
#include "io/image/readers.hpp"
#include "io/image/whole_image.hpp"

namespace texwarp::cli::ants {
namespace {

Index length_of_series(const Arguments& a, const ImageHeader& file) {
  return slices_are_frames(a) ? file.geometry().size[2] * file.frames() : file.frames();
}

void check_input(const Arguments& a, const ImageHeader& file) {
  const auto expect = [&](bool condition, const std::string& advice) {
    if (!condition) {
      throw FileError(a.input, "is ", file.summary(), "; ", advice);
    }
  };
  const bool has_slices = file.geometry().size[2] > 1;
  expect(file.content != Content::complex, "complex values are not supported");
  expect(file.frames() == 1 || a.input_kind == InputKind::time_series, "a time series needs -e 3");
  expect(a.rank == 3 || !has_slices || (slices_are_frames(a) && file.frames() == 1),
         "a volume needs -d 3");
  if (a.holds_vectors()) {
    expect(file.channels == a.rank, text("a vector needs ", a.rank, " components"));
  } else if (a.input_kind != InputKind::multichannel) {
    expect(file.channels == 1, "vectors need -e 1 or -e 6, and other channels -e 4");
    expect(file.rank() >= a.rank, "a 2-D image needs -d 2");
  }
  if (a.time_index) {
    const Index length = length_of_series(a, file);
    expect(*a.time_index < length, text("--time-index must be below ", length));
  }
}

/// The frame that --time-index asks for. The rest are read too, so that damage is noticed.
Buffer read_one_frame(const Arguments& a, ImageReader& input) {
  const ImageHeader& file = input.header();
  const Index per_read = length_of_series(a, file) / file.frames();
  const Index wanted = a.time_index.value_or(0);
  Buffer frame(file.bytes(1) / per_read);
  for (Index read = 0; read < file.frames(); ++read) {
    const Buffer frames = input.read(1);
    if (read == wanted / per_read) {
      std::copy_n(frames.data() + wanted % per_read * frame.size(), frame.size(), frame.data());
    }
  }
  return frame;
}

ImageHeader bare_header(const Arguments& a, const ImageHeader& file) {
  ImageHeader header{
      .space = {in_rank(a.input, file.geometry(), a.rank)},
      .type = a.holds_vectors() || file.vectors_are_ras() ? ElementType::float64 : a.real_type,
      .channels = file.channels};
  if (file.channels > 1) {
    header.content = file.content == Content::colour && !a.holds_vectors() ? Content::colour
                                                                           : Content::components;
  }
  if (a.input_kind == InputKind::time_series && !a.time_index) {
    header.time = file.time.value_or(TimeAxis{});
    header.time->frames = length_of_series(a, file);
  }
  return header;
}

}  // namespace

bool slices_are_frames(const Arguments& arguments) {
  return arguments.input_kind == InputKind::time_series && arguments.rank == 2;
}

std::unique_ptr<ImageReader> frames_of(std::unique_ptr<ImageReader> file,
                                       const Arguments& arguments, const Geometry& reference) {
  check_input(arguments, file->header());
  expect_room(arguments.input, file->header(), 1);
  const ImageHeader header = bare_header(arguments, file->header());
  auto slices = std::make_shared<std::optional<FrameSource>>();
  return changed(std::move(file), header, [=, &a = arguments](ImageReader& reader, Index count) {
    const ImageHeader& stored = reader.header();
    const Index per_frame = length_of_series(a, stored) / stored.frames();
    Buffer frames;
    if (a.time_index) {
      frames = read_one_frame(a, reader);
    } else if (per_frame == 1) {
      frames = reader.read(count);
    } else {
      FrameSource& source = *slices ? **slices : slices->emplace(reader.read(1));
      frames = source.take(stored.bytes(count) / per_frame);
    }
    if (stored.type != header.type || !stored.scaling.is_identity()) {
      frames = real_values(frames, stored.type, stored.scaling, header.type);
    }
    if (stored.vectors_are_ras()) {
      flip_x_and_y(header.view(frames));
    }
    if (a.input_kind == InputKind::index_vector) {
      rebase(header.view(frames), reference);
    }
    return frames;
  });
}

}  // namespace texwarp::cli::ants
