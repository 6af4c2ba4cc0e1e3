#include "io/raw/raw_reader.hpp"

#include <algorithm>
#include <fstream>
#include <limits>

#include "io/files/byte_order.hpp"
#include "io/files/file.hpp"
#include "io/image/whole_image.hpp"

namespace texwarp::io {
namespace {

std::uint64_t after_lines(const fs::path& path, std::uint64_t offset, std::uint64_t lines) {
  std::ifstream file(path, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(offset));
  for (; lines > 0 && file.good(); --lines) {
    offset += file.ignore(std::numeric_limits<std::streamsize>::max(), '\n').gcount();
  }
  return offset;
}

class RawReader final : public ImageReader {
 public:
  RawReader(fs::path path, ImageHeader header, RawData data, DataFiles allowed)
      : ImageReader(std::move(header)),
        path_(std::move(path)),
        data_(std::move(data)),
        allowed_(allowed) {}

  Buffer read(Index count) override {
    if (is_our_order(data_.axes)) {
      return next_frames(count);
    }
    if (!whole_) {
      whole_.emplace(to_our_order(next_frames(header_.frames()), header_.type, data_.axes));
    }
    return whole_->take(header_.bytes(count));
  }

 private:
  [[nodiscard]] bool is_compressed() const {
    return data_.encoding == Encoding::gzip || data_.encoding == Encoding::bzip2;
  }

  Buffer next_frames(Index count) {
    expect_room(path_, header_, count);
    Buffer frames(header_.bytes(count));
    for (std::span rest = frames.bytes(); !rest.empty();) {
      const DataFile& file = data_.files.at(next_file_);
      if (!decoder_ && allowed_ == DataFiles::below_header) {
        expect_below_header(path_of(file, path_), path_);
      }
      try {
        rest = rest.subspan(read_from(file, rest));
      } catch (const FileError& error) {
        if (file.name.empty()) {
          throw;
        }
        throw FileError(path_, "its data file ", error.what());
      }
    }
    if (data_.encoding != Encoding::text) {
      reorder_bytes(frames.bytes(), size_of(header_.type), data_.byte_order);
    }
    return frames;
  }

  std::size_t read_from(const DataFile& file, std::span<std::byte> bytes) {
    if (!decoder_) {
      left_in_file_ = header_.bytes(header_.frames()) / data_.files.size();
      decoder_ = open_at_samples(file);
    }
    const std::size_t count = std::min<std::uint64_t>(bytes.size(), left_in_file_);
    if (decoder_->read(bytes.first(count)) != count) {
      cut_off(file);
    }
    left_in_file_ -= count;
    if (left_in_file_ == 0) {
      if (is_compressed()) {
        decoder_->skip_rest();
      }
      decoder_.reset();
      ++next_file_;
    }
    return count;
  }

  [[nodiscard]] std::unique_ptr<Decoder> open_at_samples(const DataFile& file) const {
    const fs::path path = path_of(file, path_);
    const std::uint64_t size = InputFile(path).size();
    const std::uint64_t start = std::min(after_lines(path, data_.offset, data_.lines), size);
    const auto open_at = [&](std::uint64_t offset) {
      InputFile input(path);
      input.seek(offset);
      return decoder_of(std::move(input), data_.encoding, header_.type);
    };
    auto skip = static_cast<std::uint64_t>(file.skip);
    if (file.skip < 0) {
      const std::uint64_t length = is_compressed() ? open_at(start)->skip_rest() : size - start;
      const std::uint64_t needed = left_in_file_ + static_cast<std::uint64_t>(-1 - file.skip);
      if (length < needed) {
        cut_off(file);
      }
      skip = length - needed;
    }
    if (!is_compressed()) {
      return open_at(start + skip);
    }
    std::unique_ptr<Decoder> decoder = open_at(start);
    decoder->skip(skip);
    return decoder;
  }

  [[noreturn]] void cut_off(const DataFile& file) const {
    throw FileError(path_of(file, path_), "the file is cut off: it is too short for ",
                    header_.summary());
  }

  fs::path path_;
  RawData data_;
  DataFiles allowed_;
  std::size_t next_file_ = 0;
  std::uint64_t left_in_file_ = 0;
  std::unique_ptr<Decoder> decoder_;
  std::optional<FrameSource> whole_;
};

}  // namespace

RawData array_in(const InflatingReader& file, const ImageHeader& header, double offset,
                 std::endian byte_order) {
  const double bytes = header.frame_bytes() * static_cast<double>(header.frames());
  if (offset + bytes > file.capacity()) {
    throw FileError(file.path(), "the file is cut off: it is too short for ", header.summary(),
                    ", which needs ", size_text(bytes));
  }
  return {.files = {{.skip = static_cast<std::int64_t>(offset)}},
          .encoding = file.encoding(),
          .byte_order = byte_order};
}

std::unique_ptr<ImageReader> open_raw(const fs::path& path, ImageHeader header, RawData data,
                                      DataFiles allowed) {
  if (const double bytes = header.frame_bytes() * static_cast<double>(header.frames());
      bytes > 0x1p62) {
    throw FileError(path, header.summary(), " needs ", size_text(bytes), ", which no file holds");
  }
  const auto has_negative_skip = [](const DataFile& file) { return file.skip < 0; };
  if ((data.encoding == Encoding::text || data.encoding == Encoding::hex) &&
      std::ranges::any_of(data.files, has_negative_skip)) {
    throw FileError(path, "data that is text cannot be found by counting from the file's end");
  }
  return std::make_unique<RawReader>(path, std::move(header), std::move(data), allowed);
}

}  // namespace texwarp::io
