// An open TIFF file, whose every failure is a `FileError`.
#pragma once

#include <tiffio.h>

#include <cstdarg>
#include <filesystem>
#include <span>

#include "io/base/elements.hpp"
#include "io/base/errors.hpp"
#include "io/base/owned.hpp"
#include "io/files/file.hpp"

namespace texwarp::io {

/// Classic TIFF has offsets of 32 bits.
enum class TiffOffsets { classic, big };

class TiffFile {
 public:
  /// Opens it at its first page.
  explicit TiffFile(const std::filesystem::path& path);
  /// Creates it, little-endian. Errors name `shown`, the place that the file is meant for.
  TiffFile(const std::filesystem::path& path, std::filesystem::path shown, TiffOffsets offsets);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  [[nodiscard]] TIFF* get() const { return tiff_.get(); }
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::uint64_t size() const;

  /// Whether any page so far had extra samples that it did not declare. libtiff reports such
  /// samples as unspecified.
  [[nodiscard]] bool has_unnamed_samples() const { return has_unnamed_samples_; }
  /// The code of the ResolutionUnit, even if libtiff rejects it.
  [[nodiscard]] std::uint16_t resolution_unit() const {
    return value(TIFFTAG_RESOLUTIONUNIT, refused_resolution_unit_);
  }

  /// Call this after libtiff. Throws if it failed, or met the end of the file or a full disk.
  void check(bool succeeded);
  /// Like `check`, but also throws for errors that a decoder reported and then continued past.
  void check_decoded(bool succeeded) { check(succeeded && fault_.empty()); }

  /// `T` must be the type that libtiff has for the tag.
  template <class T>
  [[nodiscard]] T value(std::uint32_t tag, T absent = {}) const {
    TIFFGetField(get(), tag, &absent);
    return absent;
  }
  template <class... Values>
  void set(std::uint32_t tag, Values... values) {
    check(TIFFSetField(get(), tag, values...) != 0);
  }

  void read_at(std::uint64_t offset, const Buffer& bytes);
  /// Reserves this many bytes, so that all strips are contiguous, with no directory between them.
  /// Call it before anything is written.
  void reserve_for_strips(std::uint64_t bytes);
  /// libtiff may change the bytes.
  void write_strip(std::uint32_t number, std::span<std::byte> bytes);
  void close();

 private:
  void open(const char* mode);
  toff_t seek(toff_t offset, int from);
  tmsize_t transferred(std::size_t count, tmsize_t wanted);
  static int note_error(TIFF*, void* self, const char* module, const char* format, va_list values);
  static int note_warning(TIFF*, void* self, const char* module, const char* format,
                          va_list values);

  std::filesystem::path path_;
  bool writing_ = false;
  bool has_unnamed_samples_ = false;
  std::uint16_t refused_resolution_unit_ = RESUNIT_INCH;
  /// The first fault that libtiff has reported since the last check.
  std::string fault_;
  /// The reason for a short read or write, if there was one.
  std::string shortfall_;
  /// The file offsets of the unused part of the reserved bytes.
  std::uint64_t next_strip_ = 0;
  std::uint64_t reserved_end_ = 0;
  bool in_strip_ = false;
  std::unique_ptr<std::FILE, CloseFile> file_;
  Owned<TIFF> tiff_{nullptr, TIFFCleanup};
};

}  // namespace texwarp::io
