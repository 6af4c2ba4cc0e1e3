#include "io/image/format.hpp"

#include <algorithm>

#include "io/base/words.hpp"
#include "io/dicom/reader.hpp"

namespace texwarp::io {
namespace {

constexpr std::array formats{&nifti_format, &nrrd_format, &metaimage_format, &mgh_format,
                             &tiff_format,  &png_format,  &jpeg_format};

std::string unknown_extension(const fs::path& path) {
  return text(path.string(), ": the name does not end in one of ",
              joined(formats, " ", &Format::extensions));
}

bool is_signed_by(const Format& format, std::string_view start) {
  return std::ranges::any_of(words(format.signatures), [&](std::string_view signature) {
    return start.starts_with(signature);
  });
}

}  // namespace

bool Format::holds(ElementType type) const { return is_one_of(texwarp::name(type), types); }

fs::path place_of(const fs::path& path) {
  const std::string extension = extension_of(path);
  std::string data = path.string();
  const std::size_t dot = data.size() - extension.size();
  if (is_one_of(extension, ".hdr .img .hdr.gz .img.gz")) {
    data.replace(dot, 4, ".img");
  } else if (is_one_of(extension, ".mhd .nhdr")) {
    data.replace(dot, extension.size(), ".raw");
  }
  return weakly_canonical(fs::absolute(data));
}

bool names_hdf5(const fs::path& path) {
  return extension_of(path) == ".h5" || extension_of(path) == ".hdf5";
}

const Format* format_by_extension(const fs::path& path) {
  const auto* found = std::ranges::find_if(formats, [&](const Format* format) {
    return is_one_of(extension_of(path), format->extensions);
  });
  return found == formats.end() ? nullptr : *found;
}

bool is_dicom(const fs::path& path) {
  std::error_code absent;
  if (is_directory(path, absent)) {
    return true;
  }
  // An .img file starts with arbitrary voxels, so it counts as NIfTI's only if a .hdr lies beside
  // it.
  const bool named_otherwise =
      format_by_extension(path) != nullptr &&
      (extension_of(path) != ".img" || std::ranges::any_of(files_of(path), [&](const auto& file) {
         return extension_of(file).starts_with(".hdr") && exists(file, absent);
       }));
  return !named_otherwise && is_dicom_file(path);
}

const Format& format_to_read(const fs::path& path) {
  if (is_dicom(path)) {
    return dicom_format;
  }
  const std::string start = InputFile(path).read_up_to(8);
  const Format* named = format_by_extension(path);
  if (named != nullptr && named->signatures.empty()) {
    return *named;
  }
  for (const Format* format : formats) {
    if (is_signed_by(*format, start)) {
      return *format;
    }
  }
  if (is_dicom_file(path)) {
    return dicom_format;
  }
  if (named != nullptr) {
    throw FileError(path, "does not start as a ", named->name, " file does");
  }
  throw std::runtime_error(unknown_extension(path));
}

const Format& format_to_write(const fs::path& path, const Format* named) {
  const Format* shown = format_by_extension(path);
  const bool is_slice = extension_of(path) == ".dcm";
  if (named != nullptr ? shown != nullptr || is_slice : shown == nullptr) {
    throw UsageError(named != nullptr || is_slice
                         ? text(path.string(), ": DICOM is written as a folder, which --format ",
                                "dicom asks for; give -o a name without an image's extension")
                         : unknown_extension(path));
  }
  return named != nullptr ? *named : *shown;
}

const Format& format_named(std::string_view name) {
  if (lower_case(name) != "dicom") {
    throw UsageError(text("'", name, "' is not dicom; the extension names any other format"));
  }
  return dicom_format;
}

}  // namespace texwarp::io
