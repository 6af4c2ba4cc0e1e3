#include "io/itk_image.hpp"

#include <itkJPEGImageIO.h>
#include <itkMetaImageIO.h>
#include <itkNrrdImageIO.h>
#include <itkPNGImageIO.h>
#include <itkTIFFImageIO.h>

#include <algorithm>
#include <span>

#include "io/file.hpp"
#include "io/integrity.hpp"
#include "io/itk_call.hpp"
#include "io/itk_header.hpp"
#include "io/png_writer.hpp"
#include "io/staging.hpp"
#include "io/whole_image.hpp"
#include "messages.hpp"

namespace texwarp::cli {
namespace {

namespace fs = std::filesystem;

itk::ImageIOBase::Pointer make_io(Format format, const fs::path& path) {
  itk::ImageIOBase::Pointer io;
  if (format == Format::nrrd) {
    io = itk::NrrdImageIO::New();
  } else if (format == Format::metaimage) {
    io = itk::MetaImageIO::New();
  } else if (format == Format::tiff) {
    io = itk::TIFFImageIO::New();
  } else if (format == Format::png) {
    io = itk::PNGImageIO::New();
  } else {
    io = itk::JPEGImageIO::New();
  }
  io->SetFileName(path.string());
  return io;
}

void check_integrity(const fs::path& path, Format format) {
  switch (format) {
    case Format::png:
      return check_png(path);
    case Format::jpeg:
      return check_jpeg(path);
    case Format::metaimage:
      return check_metaimage(path);
    case Format::nrrd:
      return check_nrrd(path);
    case Format::nifti:
    case Format::tiff:
      return;
  }
}

std::string header_failure(const fs::path& path, Format format) {
  if (const auto codec = format == Format::tiff ? optional_tiff_codec(path) : std::nullopt) {
    return text("cannot read a TIFF compressed with ", *codec,
                "; save it uncompressed, or with LZW or Deflate");
  }
  return text("the ", format_name(format), " header is damaged or cut off");
}

// MetaIO stops without a word when compressed data runs out, so the end of the buffer is marked
// beforehand. The bytes of each 8-byte word are alike, so that swapping them leaves the mark.
constexpr std::string_view unread_mark =
    "\xa5\xa5\xa5\xa5\xa5\xa5\xa5\xa5\x3c\x3c\x3c\x3c\x3c\x3c\x3c\x3c";

class ItkReader final : public ImageReader {
 public:
  ItkReader(fs::path path, Format format)
      : path_(std::move(path)), format_(format), io_(make_io(format, path_)) {
    check_integrity(path_, format);
    call_itk(path_, header_failure(path_, format), [&] { io_->ReadImageInformation(); });
    header_ = header_from_itk(path_, format, *io_);
    if (format == Format::tiff) {
      if (const std::optional<std::string> warning = check_tiff(path_, header_)) {
        header_.warnings.push_back(*warning);
      }
    }
    // ITK names the type of a 32-bit integer TIFF, and then reads none of it.
    if (!holds(format, header_.type)) {
      throw FileError(path_, "cannot read a ", format_name(format), " of ", name(header_.type));
    }
  }

  [[nodiscard]] const ImageHeader& header() const override { return header_; }

  Buffer read(Index count) override {
    if (!whole_) {
      whole_.emplace(read_whole());
    }
    return whole_->take(header_.bytes(count));
  }

 private:
  Buffer read_whole() {
    expect_room(path_, header_, header_.frames());
    Buffer image(header_.bytes(header_.frames()));
    itk::ImageIORegion region(io_->GetNumberOfDimensions());
    for (unsigned axis = 0; axis < io_->GetNumberOfDimensions(); ++axis) {
      region.SetSize(axis, io_->GetDimensions(axis));
    }
    io_->SetIORegion(region);

    const std::span tail =
        std::span(image.as<char>(), image.size()).last(std::min(image.size(), unread_mark.size()));
    unread_mark.copy(tail.data(), tail.size());
    const std::string failure = "the data is missing, damaged or cut off";
    const std::string printed = call_itk(path_, failure, [&] { io_->Read(image.data()); });
    // The other libraries throw for a fault, and print only remarks.
    if (!printed.empty() && (format_ == Format::metaimage || format_ == Format::jpeg)) {
      throw FileError(path_, failure, " (", printed, ")");
    }
    if (tail.size() == unread_mark.size() && std::ranges::equal(tail, unread_mark)) {
      throw FileError(path_, failure);
    }
    return image;
  }

  fs::path path_;
  Format format_;
  itk::ImageIOBase::Pointer io_;
  ImageHeader header_;
  std::optional<FrameSource> whole_;
};

/// Of a .mhd or .nhdr header that is about to be written.
fs::path data_file_for(const fs::path& header) {
  const bool nrrd = extension_of(header) == ".nhdr";
  fs::path data = fs::path(header).replace_extension(".raw");
  const std::string name = data.filename().string();
  // The header would take these for a pattern, a list of files, padding or a drive.
  if (name.find_first_of("%\n") != std::string::npos || name.starts_with("LIST") ||
      std::string_view(" \t:=").find(name[0]) != std::string_view::npos || name[1] == ':') {
    throw FileError(header, "a header cannot refer to a file of this name; choose another, or ",
                    nrrd ? ".nrrd" : ".mha");
  }
  // Any other header may name it, such as one that has been renamed.
  if (std::error_code absent;
      is_regular_file(data, absent) &&
      (!is_regular_file(header, absent) ||
       InputFile(header).read_up_to(1000000).find(name) == std::string::npos)) {
    throw FileError(header, "it would overwrite ", name, ", which may be another header's data");
  }
  return data;
}

class ItkWriter final : public ImageWriter {
 public:
  ItkWriter(fs::path path, Format format, const ImageHeader& header)
      : path_(std::move(path)), format_(format), header_(header), staging_(path_), whole_(header) {
    expect_room(path_, header, header.frames());
    if (const std::string extension = extension_of(path_);
        extension == ".mhd" || extension == ".nhdr") {
      staging_.add(data_file_for(path_));
    }
    staged_ = staging_.add(path_);
  }

  void write(Buffer frames) override {
    if (!whole_.put(std::move(frames))) {
      return;
    }
    if (format_ == Format::png) {
      return write_png({staged_, path_}, path_, header_, whole_.release().data());
    }
    const std::string failure = "cannot write the whole file; is the disk full?";
    call_itk(path_, failure, [&] {
      const itk::ImageIOBase::Pointer io = make_io(format_, staged_);
      describe_to_itk(header_, *io);
      io->Write(whole_.release().data());
    });
    if (!reads_back()) {
      throw FileError(path_, failure);
    }
  }

  void commit() override { staging_.commit(); }

 private:
  // Several of ITK's writers do not notice a full disk.
  bool reads_back() {
    try {
      ItkReader reader(staged_, format_);
      const ImageHeader& found = reader.header();
      return reader.read(found.frames()).size() == header_.bytes(header_.frames());
    } catch (const FileError&) {
      return false;
    }
  }

  fs::path path_;
  Format format_;
  ImageHeader header_;
  Staging staging_;
  fs::path staged_;
  FrameSink whole_;
};

}  // namespace

std::unique_ptr<ImageReader> open_with_itk(const fs::path& path, Format format) {
  return std::make_unique<ItkReader>(path, format);
}

std::unique_ptr<ImageWriter> create_with_itk(const fs::path& path, Format format,
                                             const ImageHeader& header) {
  return std::make_unique<ItkWriter>(path, format, header);
}

}  // namespace texwarp::cli
