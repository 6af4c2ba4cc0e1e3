// Streams that may be gzip-compressed, through ISA-L.
#pragma once

#include "io/files/decoder.hpp"

namespace texwarp::io {

/// The content of a file, inflated if it starts with gzip's signature.
class InflatingReader {
 public:
  explicit InflatingReader(const fs::path& path);

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] Encoding encoding() const { return encoding_; }
  /// An upper bound on the bytes of content, from the size of the file.
  [[nodiscard]] double capacity() const { return capacity_; }

  /// Throws unless it can fill `bytes`.
  void read(std::span<std::byte> bytes);
  /// Returns fewer than `count` bytes only at the end of the data. Memory grows with the bytes that
  /// arrive, so a huge `count` is safe.
  std::string read_up_to(std::uint64_t count);
  std::string read_rest() { return read_up_to(UINT64_MAX); }
  /// Throws unless there are that many bytes.
  void skip(std::uint64_t count);

 private:
  fs::path path_;
  Encoding encoding_ = Encoding::raw;
  double capacity_ = 0;
  std::unique_ptr<Decoder> decoder_;
};

/// Compresses blocks in parallel and joins them into one gzip member, which any reader accepts. The
/// output does not depend on the number of threads.
class DeflatingWriter {
 public:
  /// With any encoding but gzip, the bytes are written unchanged.
  DeflatingWriter(OutputFile file, Encoding encoding, int threads);

  void write(std::span<const std::byte> bytes);
  void write(std::string_view bytes) { write(std::as_bytes(std::span(bytes))); }
  void close();

 private:
  OutputFile file_;
  Encoding encoding_;
  int threads_;
  std::uint32_t checksum_ = 0;
  /// The uncompressed length modulo 2^32, as gzip stores it.
  std::uint32_t length_ = 0;
};

}  // namespace texwarp::io
