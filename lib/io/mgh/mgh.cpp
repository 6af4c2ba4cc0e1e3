// Reads and writes FreeSurfer's MGH, and MGZ, which is gzipped MGH. It has no standalone library.
#include <algorithm>
#include <utility>

#include "io/base/words.hpp"
#include "io/files/byte_order.hpp"
#include "io/mgh/mgh_header.hpp"
#include "io/raw/raw_reader.hpp"
#include "io/raw/raw_writer.hpp"

namespace texwarp::io {
namespace {

std::unique_ptr<ImageReader> open_mgh(const fs::path& path, const ReadOptions& options) {
  InflatingReader file(path);
  std::string start(mgh_header_bytes, '\0');
  file.read(std::as_writable_bytes(std::span(start)));
  ImageHeader header = decode_mgh_header(start);
  RawData data = array_in(file, header, mgh_header_bytes, std::endian::big);
  // The time step and the colour table follow the voxels, so skip to them now, which also verifies
  // the checksum. The voxels are inflated again later, so that a series can be streamed.
  file.skip(header.bytes(header.frames()));
  decode_mgh_footer(file.read_rest(), header);
  if (options.reading == Reading::own) {
    std::any_cast<MghSource&>(header.metadata).sidecars =
        read_sidecars(path, options.data_files, header);
  }
  return open_raw(path, std::move(header), std::move(data), DataFiles::anywhere);
}

ElementType mgh_type_for(ElementType type) {
  if (type == ElementType::int8) {
    return ElementType::int16;
  }
  if (!is_integer(type)) {
    return ElementType::float32;
  }
  return size_of(type) > 2 ? ElementType::int32 : type;
}

/// Whether `To` can hold the value. Fractions may be rounded, but an integer may be a label, and so
/// must stay exact.
template <class To, class From>
bool survives(From value) {
  if constexpr (std::is_integral_v<From>) {
    return std::in_range<To>(value);
  } else {
    constexpr double largest_id = 0x1p53;
    const bool is_whole = std::abs(value) <= largest_id && value == std::trunc(value);
    return is_whole ? static_cast<To>(value) == value
                    : std::isinf(static_cast<To>(value)) == std::isinf(value);
  }
}

Buffer in_mgh_type(const Buffer& frames, ElementType type, const fs::path& path) {
  return visit_type(type, [&]<class From>(From) {
    using Whole = std::conditional_t<sizeof(From) == 1, std::int16_t, std::int32_t>;
    using To = std::conditional_t<std::is_integral_v<From>, Whole, float>;
    const std::span values(frames.as<From>(), frames.size() / sizeof(From));
    Buffer result(values.size() * sizeof(To));
    std::ranges::transform(values, result.as<To>(), [&](From value) {
      if (!survives<To>(value)) {
        throw FileError(path, "MGH has no ", name(type), ", and ", name(mgh_type_for(type)),
                        " cannot hold the value ", shortest_text(value),
                        "; choose another format, or a type with -u");
      }
      return static_cast<To>(value);
    });
    return result;
  });
}

std::unique_ptr<FrameWriter> create_mgh(const ImageHeader& header, const Destination& to) {
  if (header.channels > 1 && header.frames() > 1) {
    throw FileError(to.path, "MGH cannot hold ", header.summary(), "; choose another format");
  }
  if (header.channels > 1) {
    to.warnings.emplace_back("MGH has no channels, so they become frames");
  }
  if (!header.space.placed) {
    to.warnings.emplace_back("MGH always gives an orientation, though this image has none");
  }
  const MghSource none{.geometry = header.geometry()};
  const auto* known = std::any_cast<MghSource>(&header.metadata);
  const MghSource& source = known != nullptr ? *known : none;
  write_sidecars(header, to);
  const ElementType type = mgh_type_for(header.type);
  if (type != header.type) {
    to.warnings.push_back(
        text("MGH has no ", name(header.type), ", so it is written as ", name(type)));
  }
  const std::string footer = encode_mgh_footer(header, source);
  const auto encode = [=, path = to.path](Buffer values, bool are_last, DeflatingWriter& file) {
    if (type != header.type) {
      values = in_mgh_type(values, header.type, path);
    }
    reorder_bytes(values.bytes(), size_of(type), std::endian::big);
    file.write(values.bytes());
    file.write(are_last ? footer : "");
  };
  return create_array(header, to, start_file(to, to.path, encode_mgh_header(header, type, source)),
                      planar_order(header), encode);
}

}  // namespace

const Format mgh_format{.name = "MGH",
                        .extensions = ".mgh .mgz .mgh.gz",
                        .open = open_mgh,
                        .create = create_mgh,
                        .companions = sidecar_files,
                        .basis = [](const ImageHeader& /*header*/) { return Basis::ras(); }};

}  // namespace texwarp::io
