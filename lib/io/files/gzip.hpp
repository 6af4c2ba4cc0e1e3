// Streams that may be gzip-compressed, through ISA-L.
#pragma once

#include "io/files/decoder.hpp"

namespace texwarp::io {

/// The content of a file, inflated if it starts with gzip's signature.
class InflatingReader {
 public:
  explicit InflatingReader(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] bool is_compressed() const { return is_compressed_; }
  /// The most content that a file of this size can have.
  [[nodiscard]] double capacity() const { return capacity_; }

  /// Throws unless it can fill `bytes`.
  void read(std::span<std::byte> bytes);
  /// Falls short only at the end. Memory is taken as the bytes arrive, whatever `count` is.
  std::string read_up_to(std::uint64_t count);
  std::string read_rest();
  /// Goes forward to an offset in the content.
  void skip_to(std::uint64_t offset);

 private:
  std::filesystem::path path_;
  bool is_compressed_ = false;
  double capacity_ = 0;
  std::unique_ptr<Decoder> decoder_;
  std::uint64_t position_ = 0;
};

enum class Compression { none, gzip };

/// Blocks are deflated side by side and joined into one gzip member, which any reader takes. The
/// bytes do not depend on the number of threads.
class DeflatingWriter {
 public:
  DeflatingWriter(OutputFile file, Compression compression, int threads);

  void write(std::span<const std::byte> bytes);
  void close();

 private:
  OutputFile file_;
  Compression compression_;
  int threads_;
  std::uint32_t checksum_ = 0;
  /// Modulo 2^32, as gzip stores it.
  std::uint32_t length_ = 0;
};

}  // namespace texwarp::io
