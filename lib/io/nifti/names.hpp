// The names of the files that go with an image.
#pragma once

#include <optional>
#include <string_view>

#include "io/base/errors.hpp"

namespace texwarp::io {

/// One .nii file, or a .hdr and an .img.
enum class NiftiContainer { single, pair };
NiftiContainer container_of(const fs::path& path);

/// The .hdr or .img that goes with `path`, with the same letter case and the same .gz, if any.
fs::path partner(const fs::path& path, std::string_view three_letters);
/// Like `partner`, but adds or removes .gz if only that file exists.
fs::path existing_partner(const fs::path& path, std::string_view three_letters);

/// "a.json" for "a.nii.gz" and ".json".
fs::path beside(const fs::path& image, std::string_view extension);
/// Whether the path exists, even as a broken link. Never throws.
bool is_present(const fs::path& path);
/// Finds another image with the same stem, which would share this image's sidecars.
std::optional<fs::path> namesake_of(const fs::path& image);

}  // namespace texwarp::io
