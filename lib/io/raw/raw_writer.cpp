#include "io/raw/raw_writer.hpp"

#include <bzlib.h>

#include <algorithm>

#include "io/base/words.hpp"
#include "io/image/whole_image.hpp"

namespace texwarp::io {
namespace {

constexpr std::size_t piece_bytes = std::size_t{1} << 16U;

class Bzip {
 public:
  Bzip() {
    constexpr int largest_blocks = 9;
    if (BZ2_bzCompressInit(&stream_, largest_blocks, 0, 0) != BZ_OK) {
      throw std::bad_alloc();
    }
  }
  Bzip(const Bzip&) = delete;
  Bzip& operator=(const Bzip&) = delete;
  ~Bzip() { BZ2_bzCompressEnd(&stream_); }

  /// Compresses a piece, and returns whatever output is ready. An empty piece ends the stream.
  std::string pack(std::span<std::byte> piece) {
    stream_.next_in = reinterpret_cast<char*>(piece.data());
    stream_.avail_in = static_cast<unsigned>(piece.size());
    std::string packed;
    for (int status = BZ_FINISH_OK; stream_.avail_in > 0 || status == BZ_FINISH_OK;) {
      packed.resize(packed.size() + piece_bytes);
      stream_.next_out = &packed[packed.size() - piece_bytes];
      stream_.avail_out = piece_bytes;
      status = BZ2_bzCompress(&stream_, piece.empty() ? BZ_FINISH : BZ_RUN);
      if (status < 0) {
        throw std::runtime_error("bzip2 compression failed");
      }
      packed.resize(packed.size() - stream_.avail_out);
    }
    return packed;
  }

 private:
  bz_stream stream_{};
};

std::string as_hex(std::span<std::byte> piece) {
  constexpr std::string_view digits = "0123456789abcdef";
  constexpr std::size_t per_line = 32;
  std::string lines;
  for (std::size_t i = 0; i < piece.size(); ++i) {
    const auto byte = std::to_integer<unsigned>(piece[i]);
    lines += {digits[byte / 16], digits[byte % 16]};
    if ((i + 1) % per_line == 0 || i + 1 == piece.size()) {
      lines += '\n';
    }
  }
  return lines;
}

std::string as_numbers(ElementType type, std::span<std::byte> piece) {
  return visit_type(type, [&]<class T>(T) {
    std::string lines;
    for (const T value : std::span(reinterpret_cast<T*>(piece.data()), piece.size() / sizeof(T))) {
      lines.append(shortest_text(value)) += '\n';
    }
    return lines;
  });
}

/// `encode` gets an empty piece after the last.
Encoder in_pieces(const std::function<std::string(std::span<std::byte>)>& encode) {
  return [encode](const Buffer& elements, bool are_last, DeflatingWriter& file) {
    for (std::size_t at = 0; at < elements.size(); at += piece_bytes) {
      file.write(encode(elements.bytes().subspan(at, std::min(piece_bytes, elements.size() - at))));
    }
    file.write(are_last ? encode({}) : "");
  };
}

Encoder encoder_for(Encoding encoding, ElementType type) {
  if (encoding == Encoding::bzip2) {
    return in_pieces(std::bind_front(&Bzip::pack, std::make_shared<Bzip>()));
  }
  if (encoding == Encoding::text) {
    return in_pieces(std::bind_front(as_numbers, type));
  }
  return encoding == Encoding::hex ? in_pieces(as_hex) : write_as_is;
}

class ArrayWriter final : public FrameWriter {
 public:
  ArrayWriter(const ImageHeader& header, const Destination& to, DeflatingWriter file,
              AxisOrder axes, Encoder encode)
      : file_(std::move(file)),
        type_(header.type),
        axes_(std::move(axes)),
        encode_(std::move(encode)),
        left_(header.bytes(header.frames())) {
    if (!is_our_order(axes_)) {
      // The whole image is held twice: as it arrives, and reordered.
      expect_room(to.path, header, 2 * header.frames());
      whole_.emplace(header);
    }
  }

  void write(Buffer frames) override {
    left_ -= frames.size();
    if (!whole_) {
      encode_(std::move(frames), left_ == 0, file_);
    } else if (whole_->put(std::move(frames))) {
      Buffer ordered = to_file_order(whole_->release(), type_, axes_);
      encode_(std::move(ordered), /*are_last=*/true, file_);
    }
    if (left_ == 0) {
      file_.close();
    }
  }

 private:
  DeflatingWriter file_;
  ElementType type_;
  AxisOrder axes_;
  Encoder encode_;
  std::size_t left_;
  std::optional<FrameSink> whole_;
};

}  // namespace

void write_as_is(const Buffer& elements, bool /*are_last*/, DeflatingWriter& file) {
  file.write(elements.bytes());
}

DeflatingWriter start_file(const Destination& to, const fs::path& path, std::string_view start) {
  const Encoding encoding = extension_of(path).ends_with("gz") ? Encoding::gzip : Encoding::raw;
  DeflatingWriter file(OutputFile(to.staging.add(path), path), encoding, to.threads);
  file.write(start);
  return file;
}

std::unique_ptr<FrameWriter> create_array(const ImageHeader& header, const Destination& to,
                                          DeflatingWriter file, AxisOrder axes, Encoder encode) {
  return std::make_unique<ArrayWriter>(header, to, std::move(file), std::move(axes),
                                       std::move(encode));
}

std::unique_ptr<FrameWriter> create_raw(const ImageHeader& header, const Destination& to,
                                        const RawOutput& output) {
  OutputFile data(to.staging.add(output.data_file.empty() ? to.path : output.data_file), to.path);
  if (output.data_file.empty()) {
    data.write(output.text);
  } else {
    start_file(to, to.path, output.text).close();
  }
  return create_array(header, to, {std::move(data), output.encoding, to.threads}, output.axes,
                      encoder_for(output.encoding, header.type));
}

}  // namespace texwarp::io
