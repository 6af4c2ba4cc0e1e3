// Reads the content of a file from its current position, decompressing or parsing it as needed.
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

  /// Skips `count` bytes, or all that are left, and returns how many it skipped. A checksum is
  /// verified once the data before it has been read or skipped.
  virtual std::uint64_t skip(std::uint64_t count);
  std::uint64_t skip_rest() { return skip(UINT64_MAX); }
};

/// `gzip` also reads zlib streams. `text` is numbers separated by white space or commas.
enum class Encoding { raw, gzip, bzip2, text, hex };

/// `type` is the element type to parse numbers into, and matters only for `Encoding::text`.
std::unique_ptr<Decoder> decoder_of(InputFile file, Encoding encoding, ElementType type = {});
/// The part of `decoder_of` that handles `text` and `hex`.
std::unique_ptr<Decoder> text_decoder(InputFile file, Encoding encoding, ElementType type);

/// Buffers a file for a decoder, which looks at the `pending` bytes and then `take`s those it used.
class Chunks {
 public:
  explicit Chunks(InputFile file);

  [[nodiscard]] const fs::path& path() const { return file_.path(); }
  /// The bytes that are buffered and not yet taken. ISA-L needs the header of a gzip stream in one
  /// piece, so there are always enough for a header, unless the file ends sooner.
  std::string_view pending();
  void take(std::size_t count) { pending_.remove_prefix(count); }

 private:
  InputFile file_;
  Buffer chunk_;
  std::string_view pending_;
  bool ended_ = false;
};

}  // namespace texwarp::io
