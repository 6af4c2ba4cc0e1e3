#include "io/nifti/sidecars/sidecars.hpp"

#include "io/base/words.hpp"
#include "io/files/file.hpp"
#include "io/files/text_file.hpp"
#include "io/mgh/mgh_header.hpp"
#include "io/nifti/names.hpp"
#include "io/nifti/nifti_header.hpp"

namespace texwarp::io {
namespace {

// If files with both spellings exist, the first is used.
constexpr std::string_view json_extensions = ".json";
constexpr std::string_view b_value_extensions = ".bval .bvals";
constexpr std::string_view b_vector_extensions = ".bvec .bvecs";

std::optional<Sidecar> read_sidecar(const fs::path& image, std::string_view extensions,
                                    DataFiles allowed, std::vector<std::string>& faults) {
  for (const std::string_view extension : words(extensions)) {
    const fs::path path = beside(image, extension);
    if (!is_present(path)) {
      continue;
    }
    try {
      if (allowed == DataFiles::below_header) {
        expect_below_header(path, image);
      }
      return Sidecar{std::string(extension), InputFile(path).read_rest(),
                     read_text_file(path).content, path.filename().string()};
    } catch (const FileError& error) {
      faults.emplace_back(error.what());
    }
  }
  return std::nullopt;
}

Sidecars sidecars_of(const ImageHeader& header) {
  if (const auto* nifti = std::any_cast<NiftiSource>(&header.metadata)) {
    return nifti->sidecars;
  }
  const auto* mgh = std::any_cast<MghSource>(&header.metadata);
  return mgh != nullptr ? mgh->sidecars : Sidecars{};
}

void stage(const Sidecar& sidecar, const Destination& to) {
  const fs::path path = beside(to.path, sidecar.extension);
  if (const auto other = namesake_of(to.path); other && is_present(path)) {
    std::error_code absent;
    if (file_size(path, absent) != sidecar.bytes.size() ||
        InputFile(path).read_rest() != sidecar.bytes) {
      throw FileError(to.path, "it would change ", path.filename().string(), ", which belongs to ",
                      other->filename().string(), " too; choose another name");
    }
  }
  to.staging.add(path, sidecar.bytes);
}

}  // namespace

Paths sidecar_files(const fs::path& image) {
  Paths files;
  for (const auto extensions : {json_extensions, b_value_extensions, b_vector_extensions}) {
    for (const std::string_view extension : words(extensions)) {
      if (is_present(beside(image, extension))) {
        files.push_back(beside(image, extension));
      }
    }
  }
  return files;
}

Sidecars read_sidecars(const fs::path& image, DataFiles allowed, ImageHeader& header) {
  std::vector<std::string> faults;
  Sidecars sidecars{.json = read_sidecar(image, json_extensions, allowed, header.warnings),
                    .b_values = read_sidecar(image, b_value_extensions, allowed, faults),
                    .b_vectors = read_sidecar(image, b_vector_extensions, allowed, faults)};
  try {
    (sidecars.b_values ? header.gradients : sidecars.lone_directions) =
        read_gradient_table(sidecars, header);
  } catch (const FileError& error) {
    faults.emplace_back(error.what());
  }
  if (!faults.empty()) {
    header.warnings.push_back(faults.front());
    // Beside a single volume, a table is left over from a series of that name, so nothing is lost.
    header.lost_gradients = header.frames() > 1;
    header.gradients = sidecars.lone_directions = {};
    sidecars.b_values = sidecars.b_vectors = std::nullopt;
  }
  if (sidecars.json) {
    header.extras.push_back({text("sidecar ", sidecars.json->name), "NIfTI MGH"});
  }
  sidecars.geometry = header.geometry();
  return sidecars;
}

void write_sidecars(const ImageHeader& header, const Destination& to) {
  const Sidecars source = sidecars_of(header);
  const Movement movement(source.geometry, header.space);
  std::vector<Sidecar> sidecars = gradient_table_of(header, source);
  if (std::ssize(source.lone_directions) == header.frames() && header.gradients.empty()) {
    if (movement.keeps_coordinates()) {
      sidecars.push_back(directions_file(source.lone_directions, header.space, source));
    } else {
      to.warnings.push_back(text(source.b_vectors->name,
                                 " is left out: it turns with the image only beside its .bval"));
    }
  }
  if (source.json) {
    sidecars.push_back({source.json->extension,
                        rewritten_bids(*source.json, source.slice_axis, movement, to.warnings)});
  }
  Paths strangers = sidecar_files(to.path);
  for (const Sidecar& sidecar : sidecars) {
    stage(sidecar, to);
    std::erase(strangers, beside(to.path, sidecar.extension));
  }
  // If an image is being replaced, `Staging` reports its leftover sidecars instead.
  for (const fs::path& file : is_present(to.path) ? Paths{} : strangers) {
    to.warnings.push_back(
        text(file.filename().string(), " is not from this job, but will be taken for its sidecar"));
  }
}

}  // namespace texwarp::io
