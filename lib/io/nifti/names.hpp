// The names of the files that go with an image.
#pragma once

#include <optional>
#include <string_view>

#include "io/base/errors.hpp"

namespace texwarp::io {

/// One .nii file, or a .hdr and an .img.
enum class NiftiContainer { single, pair };
NiftiContainer container_of(const fs::path& path);

/// The .hdr or .img that goes with `path`, in the same case and compressed if that is.
fs::path partner(const fs::path& path, std::string_view three_letters);
/// Either file of a pair may be compressed without the other.
fs::path existing_partner(const fs::path& path, std::string_view three_letters);

/// "a.json" for "a.nii.gz" and ".json".
fs::path beside(const fs::path& image, std::string_view extension);
/// A broken link counts too. Never throws.
bool is_present(const fs::path& path);
/// Another image with the same stem, and so with the same sidecars.
std::optional<fs::path> namesake_of(const fs::path& image);

}  // namespace texwarp::io
