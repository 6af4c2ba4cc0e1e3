// The content of a file, from where it stands, whether it is compressed or not.
#pragma once

#include <memory>
#include <span>

#include "io/base/elements.hpp"
#include "io/files/file.hpp"

namespace texwarp::io {

class Decoder {
 public:
  virtual ~Decoder() = default;

  /// Returns the number of bytes read, which falls short only at the end of the data.
  virtual std::size_t read(std::span<std::byte> bytes) = 0;

  /// Drops that many bytes, or all that are left, and returns their number. A checksum is tested
  /// when the data before it has been read or dropped.
  virtual std::uint64_t skip(std::uint64_t count);
  std::uint64_t skip_rest() { return skip(UINT64_MAX); }
};

/// `gzip` also reads zlib's wrapper. `text` is numbers between spaces or commas.
enum class Encoding { raw, gzip, bzip2, text, hex };

/// `type` is that of the numbers in `text`.
std::unique_ptr<Decoder> decoder_of(InputFile file, Encoding encoding, ElementType type = {});
/// The same, for `text` and `hex` alone.
std::unique_ptr<Decoder> text_decoder(InputFile file, Encoding encoding, ElementType type);

/// A file's bytes, for a decoder that takes as many at a time as suit it.
class Chunks {
 public:
  explicit Chunks(InputFile file);

  [[nodiscard]] const fs::path& path() const { return file_.path(); }
  /// The next bytes. ISA-L wants the header of a gzip stream in one piece, so there are always
  /// enough for one, unless the file ends sooner.
  std::string_view pending();
  void take(std::size_t count) { pending_.remove_prefix(count); }

 private:
  InputFile file_;
  Buffer chunk_;
  std::string_view pending_;
  bool ended_ = false;
};

}  // namespace texwarp::io
