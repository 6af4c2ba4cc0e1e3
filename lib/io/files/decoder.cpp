#include "io/files/decoder.hpp"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <utility>

#include "io/base/errors.hpp"

namespace texwarp::io {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{1} << 19U;

class PlainDecoder final : public Decoder {
 public:
  explicit PlainDecoder(InputFile file) : file_(std::move(file)) {}
  std::size_t read(std::span<std::byte> bytes) override { return file_.read(bytes); }
  std::uint64_t skip(std::uint64_t count) override {
    const std::uint64_t skipped = std::min(count, file_.size() - file_.position());
    file_.seek(file_.position() + skipped);
    return skipped;
  }

 private:
  InputFile file_;
};

enum class Outcome { more, end, damage };

// The codecs of `Decompressor`. The stream structs of ISA-L and libbz2 have members of the same
// names (`next_in`, `avail_out`, ...), so one loop drives both.
struct Inflation {
  static constexpr std::string_view signature = "\x1f\x8b";
  inflate_state stream{};

  void start(std::string_view first_bytes) {
    isal_inflate_init(&stream);
    stream.crc_flag = first_bytes.starts_with(signature) ? ISAL_GZIP : ISAL_ZLIB;
  }
  void end() {}
  Outcome step() {
    if (isal_inflate(&stream) != ISAL_DECOMP_OK) {
      return Outcome::damage;
    }
    return stream.block_state == ISAL_BLOCK_FINISH ? Outcome::end : Outcome::more;
  }
};

struct Bunzip {
  static constexpr std::string_view signature = "BZ";
  bz_stream stream{};

  void start(std::string_view /*first_bytes*/) {
    if (BZ2_bzDecompressInit(&stream, 0, 0) != BZ_OK) {
      throw std::bad_alloc();
    }
  }
  void end() { BZ2_bzDecompressEnd(&stream); }
  Outcome step() {
    const int status = BZ2_bzDecompress(&stream);
    if (status == BZ_STREAM_END) {
      return Outcome::end;
    }
    return status == BZ_OK ? Outcome::more : Outcome::damage;
  }
};

template <class Codec>
class Decompressor final : public Decoder {
 public:
  explicit Decompressor(InputFile file) : input_(std::move(file)) { restart(); }
  ~Decompressor() override { codec_.end(); }

  std::size_t read(std::span<std::byte> bytes) override {
    auto& stream = codec_.stream;
    std::size_t done = 0;
    while (done < bytes.size()) {
      const std::string_view in = input_.pending();
      if (outcome_ == Outcome::end) {
        // Parallel compressors write several streams end to end.
        if (!in.starts_with(Codec::signature)) {
          break;
        }
        restart();
      }
      const std::size_t room = std::min<std::size_t>(bytes.size() - done, INT32_MAX);
      stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<char*>(in.data()));
      stream.avail_in = static_cast<unsigned>(in.size());
      stream.next_out = reinterpret_cast<decltype(stream.next_out)>(bytes.data() + done);
      stream.avail_out = static_cast<unsigned>(room);
      outcome_ = codec_.step();
      if (outcome_ == Outcome::damage) {
        throw FileError(input_.path(), "the compressed data is damaged");
      }
      if (outcome_ == Outcome::more && in.empty() && stream.avail_out == room) {
        throw FileError(input_.path(), "the file is cut off");
      }
      input_.take(in.size() - stream.avail_in);
      done += room - stream.avail_out;
    }
    return done;
  }

 private:
  void restart() {
    codec_.end();
    codec_.start(input_.pending());
  }

  Chunks input_;
  Codec codec_;
  Outcome outcome_ = Outcome::more;
};

}  // namespace

Chunks::Chunks(InputFile file) : file_(std::move(file)), chunk_(chunk_bytes) {}

std::string_view Chunks::pending() {
  if (const std::size_t left = pending_.size(); !ended_ && left < chunk_bytes / 4) {
    std::ranges::copy(pending_, chunk_.as<char>());
    pending_ = {chunk_.as<char>(), left + file_.read({chunk_.data() + left, chunk_bytes - left})};
    ended_ = pending_.size() < chunk_bytes;
  }
  return pending_;
}

std::uint64_t Decoder::skip(std::uint64_t count) {
  const Buffer unused(chunk_bytes);
  std::uint64_t done = 0;
  for (std::size_t last = 1; done < count && last > 0; done += last) {
    last = read({unused.data(), std::min<std::uint64_t>(unused.size(), count - done)});
  }
  return done;
}

std::unique_ptr<Decoder> decoder_of(InputFile file, Encoding encoding, ElementType type) {
  switch (encoding) {
    case Encoding::raw:
      return std::make_unique<PlainDecoder>(std::move(file));
    case Encoding::gzip:
      return std::make_unique<Decompressor<Inflation>>(std::move(file));
    case Encoding::bzip2:
      return std::make_unique<Decompressor<Bunzip>>(std::move(file));
    default:
      return text_decoder(std::move(file), encoding, type);
  }
}

}  // namespace texwarp::io
