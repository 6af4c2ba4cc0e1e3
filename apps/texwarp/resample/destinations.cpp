#include "resample/destinations.hpp"

#include <map>

#include "io/image/format.hpp"
#include "io/image/image_file.hpp"
#include "messages.hpp"

namespace texwarp::cli {
namespace {

fs::path result_name(const fs::path& input, const Format* format) {
  const char* extension = format != nullptr ? "" : ".nii.gz";
  if (is_directory(input)) {
    return weakly_canonical(absolute(input)).filename().concat(extension);
  }
  if (format_by_extension(input)) {
    return input.filename();
  }
  return (extension_of(input) == ".dcm" ? input.stem() : input.filename()).concat(extension);
}

}  // namespace

Destinations::Destinations(const Paths& inputs, const fs::path& output, const Format* format,
                           const fs::path& reference, const Paths& transforms) {
  if (format != nullptr) {
    format_to_write(output, format);
    if (inputs.size() == 1) {
      paths_ = {output};
      return;
    }
  } else if (!output.string().ends_with('/') &&
             (!is_directory(output) || format_by_extension(output))) {
    if (inputs.size() > 1) {
      const bool slices = !is_directory(inputs[0]) && is_dicom(inputs[0]);
      throw UsageError(text("--output: ", inputs.size(), " inputs need a folder, ending in /",
                            slices ? "; to stack DICOM slices, give -i their folder" : ""));
    }
    format_to_write(output);
    paths_ = {output};
    return;
  }
  folder_ = output;
  std::map<fs::path, std::string> taken;
  for (const fs::path& input : inputs) {
    for (const fs::path& file : files_of(input)) {
      taken[place_of(file)] = text("the input ", input.string());
    }
  }
  for (const fs::path& file : transforms) {
    taken[place_of(file)] = text("the transform ", file.string());
  }
  if (!reference.empty()) {
    taken[place_of(reference)] = "the reference";
  }
  for (const fs::path& input : inputs) {
    const std::string result = text("the result for ", input.string());
    const auto [place, is_free] =
        taken.emplace(place_of(paths_.emplace_back(folder_ / result_name(input, format))), result);
    if (!is_free) {
      throw UsageError(text("--output: ", result, " would overwrite ", place->second));
    }
  }
}

void Destinations::create_folder() const {
  std::error_code error;
  if (!folder_.empty() && !create_directories(folder_, error) && error) {
    throw FileError(folder_, "cannot create the folder: ", error.message());
  }
}

}  // namespace texwarp::cli
