#include "io/image/image_file.hpp"

#include <algorithm>

#include "io/base/grid.hpp"
#include "io/base/memory.hpp"
#include "io/base/words.hpp"
#include "io/image/format.hpp"

namespace texwarp::io {
namespace {

/// A folder may be named with a final slash, or through a link.
fs::path target_of(const fs::path& path, const Format& format) {
  const fs::path target = format.is_folder ? weakly_canonical(absolute(path)) : path;
  return format.is_folder && !target.has_filename() ? target.parent_path() : target;
}

}  // namespace

std::unique_ptr<ImageReader> open_image(const fs::path& path, const ReadOptions& options) {
  const Format& format = format_to_read(path);
  if (&format != &dicom_format && !options.series.empty()) {
    throw FileError(path, "--series is for DICOM, which this is not");
  }
  auto reader = naming(path, [&] { return format.open(path, options); });
  if (const auto cause = defect(reader->header().geometry())) {
    throw FileError(path, *cause);
  }
  return reader;
}

Paths files_of(const fs::path& path) {
  const Format* format = format_by_extension(path);
  Paths files{path};
  if (std::error_code absent;
      format != nullptr && format->companions != nullptr && is_regular_file(path, absent)) {
    try {
      std::ranges::copy(format->companions(path), std::back_inserter(files));
    } catch (const std::runtime_error&) {
      // A damaged header names no other file.
      return files;
    }
  }
  return files;
}

bool is_same_image(const fs::path& a, const fs::path& b) {
  return is_among(a, files_of(b)) && is_among(b, files_of(a));
}

Paths files_of_all(const Paths& images, const fs::path& replaced) {
  Paths files;
  for (const fs::path& image : images) {
    if (!is_same_image(image, replaced)) {
      std::ranges::copy(files_of(image), std::back_inserter(files));
    }
  }
  return files;
}

ImageWriter::ImageWriter(const fs::path& path, const ImageHeader& header,
                         const WriteOptions& options)
    : staging_(target_of(path, format_to_write(path, options.format)),
               {.own = files_of(path), .inputs = options.inputs}) {
  const Format& format = format_to_write(path, options.format);
  expect_room(path, header, 1);
  if (!format.holds(header.type)) {
    throw FileError(path, format.name, " cannot hold ", name(header.type),
                    "; choose another format, or with -u one of ", format.types);
  }
  // Warnings are held back until nothing here can throw, so a refused job reports only its error.
  std::vector<std::string> losses;
  frames_ = format.create(header, {path, staging_, options.threads, losses});
  for (const Extra& extra : header.extras) {
    if (!is_one_of(format.name, extra.formats) && !format.is_for_viewing) {
      losses.push_back(text(format.name, " does not keep the input's ", extra.name));
    }
  }
  for (const fs::path& file : format.is_folder ? Paths{} : staging_.left_over()) {
    losses.push_back(text(file.filename().string(), " was the old image's, and is left as it is"));
  }
  for (const std::string& loss : losses) {
    options.warn(text(path.string(), ": ", loss));
  }
}

void expect_room(const fs::path& path, const ImageHeader& header, Index frames) {
  expect_memory(header.frame_bytes() * static_cast<double>(frames),
                text(path.string(), ": ", header.summary()));
}

void expect_room(const fs::path& path, const ImageHeader& output, const ImageHeader& input) {
  expect_memory(output.frame_bytes() + input.frame_bytes(),
                text(path.string(), ": ", output.summary(), " from ", input.summary()));
}

}  // namespace texwarp::io
