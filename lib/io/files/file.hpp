// Reading and writing binary files. Every failure is thrown as a `FileError`.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <string>

#include "io/base/errors.hpp"

namespace texwarp::io {

/// The extension in lower case. A final `.gz` includes the extension before it, as in ".nii.gz".
std::string extension_of(const fs::path& path);

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

class InputFile {
 public:
  /// Refuses what is not a regular file, or is empty.
  explicit InputFile(fs::path path);

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] std::uint64_t position() const { return ftello(file_.get()); }

  /// Returns the number of bytes read, which falls short only at the end of the file.
  std::size_t read(std::span<std::byte> bytes);
  std::string read_up_to(std::size_t count);
  std::string read_rest();
  void seek(std::uint64_t offset);

 private:
  fs::path path_;
  std::unique_ptr<std::FILE, CloseFile> file_;
  std::uint64_t size_ = 0;
};

class OutputFile {
 public:
  /// Writes to `path`, but errors name `shown`, the file's final destination.
  OutputFile(const fs::path& path, fs::path shown);

  void write(std::span<const std::byte> bytes);
  void write(std::string_view bytes) { write(std::as_bytes(std::span(bytes))); }
  void close();

 private:
  fs::path shown_;
  std::uint64_t written_ = 0;
  std::unique_ptr<std::FILE, CloseFile> file_;
};

/// Reads an unsigned integer of `width` bytes at `offset`. Throws if the file ends too soon.
std::uint64_t integer_at(InputFile& file, std::uint64_t offset, std::size_t width,
                         std::endian order = std::endian::big);

/// Throws unless the file, with all links followed, is in or below the header's folder, or in the
/// git-annex store of the header's repository. Otherwise an untrusted header could have any of the
/// user's files copied into a result.
void expect_below_header(const fs::path& file, const fs::path& header);

}  // namespace texwarp::io
