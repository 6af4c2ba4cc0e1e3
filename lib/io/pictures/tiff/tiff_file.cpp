#include "io/pictures/tiff/tiff_file.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

namespace texwarp::io {
namespace {

TiffFile& tiff_file_at(void* handle) { return *static_cast<TiffFile*>(handle); }

}  // namespace

TiffFile::TiffFile(const std::filesystem::path& path)
    : path_(path), file_(std::fopen(path.c_str(), "rb")) {
  // "m" turns off mmap, which raises a signal if the file shrinks. "c" turns off strip chopping.
  open("rmc");
}

TiffFile::TiffFile(const std::filesystem::path& path, std::filesystem::path shown,
                   TiffOffsets offsets)
    : path_(std::move(shown)), writing_(true), file_(std::fopen(path.c_str(), "w+b")) {
  open(offsets == TiffOffsets::big ? "wl8" : "wl");
}

void TiffFile::open(const char* mode) {
  if (!file_) {
    throw FileError(path_, writing_ ? "cannot write: " : "", system_cause());
  }
  // Writes are unbuffered, so that the one that meets a full disk is the one that fails.
  std::setvbuf(file_.get(), nullptr, writing_ ? _IONBF : _IOFBF, BUFSIZ);
  const auto options = owned(TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), note_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), note_warning, this);
  // Track short reads here, since libtiff ignores some, such as that of the link to the next page.
  const auto read = [](thandle_t handle, void* bytes, tmsize_t count) {
    TiffFile& self = tiff_file_at(handle);
    return self.transferred(std::fread(bytes, 1, count, self.file_.get()), count);
  };
  const auto write = [](thandle_t handle, void* bytes, tmsize_t count) {
    TiffFile& self = tiff_file_at(handle);
    return self.transferred(std::fwrite(bytes, 1, count, self.file_.get()), count);
  };
  const auto seek = [](thandle_t handle, toff_t offset, int from) {
    return tiff_file_at(handle).seek(offset, from);
  };
  tiff_.reset(TIFFClientOpenExt(
      "TIFF", mode, this, read, write, seek, [](thandle_t) { return 0; },
      [](thandle_t handle) { return tiff_file_at(handle).size(); }, nullptr, nullptr,
      options.get()));
  check(tiff_ != nullptr);
}

std::uint64_t TiffFile::size() const {
  struct stat status{};
  fstat(fileno(file_.get()), &status);
  return status.st_size;
}

toff_t TiffFile::seek(toff_t offset, int from) {
  // libtiff appends strips and directories by seeking to the end. Redirect strips into the reserved
  // bytes, and directories past them.
  if (from == SEEK_END && reserved_end_ > 0) {
    offset += in_strip_ ? next_strip_ : std::max(size(), reserved_end_);
    from = SEEK_SET;
  }
  return fseeko(file_.get(), static_cast<off_t>(offset), from) == 0 ? ftello(file_.get()) : -1;
}

tmsize_t TiffFile::transferred(std::size_t count, tmsize_t wanted) {
  if (std::cmp_less(count, wanted) && shortfall_.empty()) {
    shortfall_ = std::ferror(file_.get()) != 0 ? system_cause() : "the file is cut off";
  }
  return static_cast<tmsize_t>(count);
}

int TiffFile::note_error(TIFF* /*tiff*/, void* self, const char* /*module*/, const char* format,
                         va_list values) {
  TiffFile& file = tiff_file_at(self);
  std::array<char, 256> bytes{};
  std::vsnprintf(bytes.data(), bytes.size(), format, values);
  const std::string_view message = bytes.data();
  // libtiff drops a unit that TIFF 6 lacks, and gives its code only in this message.
  if (constexpr std::string_view end = " for \"ResolutionUnit\" tag"; message.ends_with(end)) {
    const char* last = message.data() + message.size() - end.size();
    const char* first = message.data() + message.rfind(' ', message.size() - end.size() - 1) + 1;
    std::from_chars(first, last, file.refused_resolution_unit_);
  } else if (file.fault_.empty()) {
    file.fault_ = message;
  }
  return 1;
}

int TiffFile::note_warning(TIFF* tiff, void* self, const char* module, const char* format,
                           va_list values) {
  // These decoders only warn of data that is corrupt or falls short.
  const std::string_view source = module == nullptr ? "" : module;
  if (source == "JPEGLib" || source == "LibJpeg" || source == "PackBitsDecode" ||
      source.starts_with("Fax") || std::string_view(format).starts_with("Improper JPEG strip")) {
    note_error(tiff, self, module, format, values);
  } else if (source == "TIFFFetchStripThing") {
    // libtiff invents empty strips, which would look like those that a sparse file omits.
    tiff_file_at(self).shortfall_ = "the file is damaged: it lists too few strips or tiles";
  } else if (std::string_view(format).starts_with("Sum of Photometric")) {
    tiff_file_at(self).has_unnamed_samples_ = true;
  }
  return 1;
}

void TiffFile::check(bool succeeded) {
  const std::string fault = std::exchange(fault_, {});
  if (succeeded && shortfall_.empty()) {
    return;
  }
  if (writing_) {
    throw FileError(path_, "cannot write: ", shortfall_.empty() ? fault : shortfall_);
  }
  if (!shortfall_.empty()) {
    throw FileError(path_, shortfall_);
  }
  throw FileError(path_, "the file is damaged or cut off", fault.empty() ? "" : " (" + fault + ")");
}

void TiffFile::read_at(std::uint64_t offset, const Buffer& bytes) {
  check(fseeko(file_.get(), static_cast<off_t>(offset), SEEK_SET) == 0);
  transferred(std::fread(bytes.data(), 1, bytes.size(), file_.get()), std::ssize(bytes));
  check(true);
}

void TiffFile::reserve_for_strips(std::uint64_t bytes) {
  next_strip_ = size();
  reserved_end_ = next_strip_ + bytes;
}

void TiffFile::write_strip(std::uint32_t number, std::span<std::byte> bytes) {
  in_strip_ = true;
  const tmsize_t written = TIFFWriteEncodedStrip(get(), number, bytes.data(), std::ssize(bytes));
  in_strip_ = false;
  next_strip_ += bytes.size();
  check(written > 0);
}

void TiffFile::close() {
  tiff_.reset();
  if (std::fclose(file_.release()) != 0) {
    throw FileError(path_, "cannot write: ", system_cause());
  }
  check(true);
}

}  // namespace texwarp::io
