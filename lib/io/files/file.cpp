#include "io/files/file.hpp"

#include <fcntl.h>

#include <algorithm>

#include "io/base/errors.hpp"
#include "io/base/memory.hpp"
#include "io/base/words.hpp"

namespace texwarp::io {

std::string extension_of(const fs::path& path) {
  const std::string last = lower_case(path.extension().string());
  return last == ".gz" ? lower_case(path.stem().extension().string()) + last : last;
}

InputFile::InputFile(fs::path path) : path_(std::move(path)) {
  std::error_code error;
  const fs::file_status status = fs::status(path_, error);
  if (error) {
    throw FileError(path_, error.message());
  }
  if (!is_regular_file(status)) {
    throw FileError(path_, is_directory(status) ? "is a folder, not a file" : "is not a file");
  }
  file_.reset(std::fopen(path_.c_str(), "rb"));
  if (!file_) {
    throw FileError(path_, system_cause());
  }
  size_ = fs::file_size(path_);
  if (size_ == 0) {
    throw FileError(path_, "the file is empty");
  }
}

std::size_t InputFile::read(std::span<std::byte> bytes) {
  const std::size_t count = std::fread(bytes.data(), 1, bytes.size(), file_.get());
  if (std::ferror(file_.get()) != 0) {
    throw FileError(path_, system_cause());
  }
  return count;
}

std::string InputFile::read_up_to(std::size_t count) {
  std::string bytes(std::min<std::uint64_t>(count, size_), '\0');
  bytes.resize(read(std::as_writable_bytes(std::span(bytes))));
  return bytes;
}

std::string InputFile::read_rest() {
  expect_memory(static_cast<double>(size_), text(path_.string(), ": the file"));
  return read_up_to(size_);
}

void InputFile::seek(std::uint64_t offset) {
  if (fseeko(file_.get(), static_cast<off_t>(std::min(offset, size_)), SEEK_SET) != 0) {
    throw FileError(path_, system_cause());
  }
}

OutputFile::OutputFile(const fs::path& path, fs::path shown)
    : shown_(std::move(shown)), file_(std::fopen(path.c_str(), "wb")) {
  if (!file_) {
    throw FileError(shown_, "cannot write: ", system_cause());
  }
}

void OutputFile::write(std::span<const std::byte> bytes) {
  // Write-back of each piece starts as soon as it is complete, so the final fsync has little to do.
  constexpr std::size_t piece = std::size_t{2} << 20U;
  while (!bytes.empty()) {
    const std::size_t count = std::min(bytes.size(), piece - written_ % piece);
    if (std::fwrite(bytes.data(), 1, count, file_.get()) != count) {
      throw FileError(shown_, "cannot write: ", system_cause());
    }
    bytes = bytes.subspan(count);
    written_ += count;
    if (written_ % piece == 0) {
      sync_file_range(fileno(file_.get()), static_cast<off_t>(written_ - piece), piece,
                      SYNC_FILE_RANGE_WRITE);
    }
  }
}

void OutputFile::close() {
  if (std::fclose(file_.release()) != 0) {
    throw FileError(shown_, "cannot write: ", system_cause());
  }
}

std::uint64_t integer_at(InputFile& file, std::uint64_t offset, std::size_t width,
                         std::endian order) {
  file.seek(offset);
  std::string bytes = file.read_up_to(width);
  if (bytes.size() != width) {
    throw FileError(file.path(), "the file is cut off");
  }
  if (order == std::endian::little) {
    std::ranges::reverse(bytes);
  }
  std::uint64_t value = 0;
  for (const unsigned char byte : bytes) {
    value = value << 8U | byte;
  }
  return value;
}

}  // namespace texwarp::io
