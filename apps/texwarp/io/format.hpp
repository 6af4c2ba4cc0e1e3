// The image formats: how each is recognised, and what it can hold.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "io/image_header.hpp"

namespace texwarp::cli {

enum class Format { nifti, nrrd, metaimage, tiff, png, jpeg };

std::string_view format_name(Format format);

bool holds(Format format, ElementType type);

/// In lower case, with a final `.gz` and what precedes it: ".nii.gz".
std::string extension_of(const std::filesystem::path& path);

/// Where an image of this name is stored, as an absolute path. It is the same for two names if
/// writing one would change the other: a.hdr and a.img, or a.mhd and a.nhdr, which share a.raw.
std::filesystem::path place_of(const std::filesystem::path& path);

/// Which holds transforms, and is no format of images here.
bool names_hdf5(const std::filesystem::path& path);

std::optional<Format> format_by_extension(const std::filesystem::path& path);
/// By the file's first bytes where the format has a signature, else by the extension.
Format format_to_read(const std::filesystem::path& path);
/// An unknown extension is a `UsageError`.
Format format_to_write(const std::filesystem::path& path);

/// The header as the format will store it, with a warning for each thing that is dropped.
/// Throws if the values themselves do not fit.
ImageHeader fit_to_format(const std::filesystem::path& path, Format format, ImageHeader header);

}  // namespace texwarp::cli
