// Opens the image that a request interpolates, and chooses the options that depend on it.
#pragma once

#include "io/request/audience.hpp"
#include "io/request/sampling_flags.hpp"

namespace texwarp::io {

struct InputArguments {
  std::optional<NiftiForm> form;
  std::string series;
  DataFiles data_files = DataFiles::below_header;

  [[nodiscard]] ReadOptions reading() const {
    return {.form = form.value_or(NiftiForm::sform), .data_files = data_files, .series = series};
  }
};

/// --series
Flag series_flag(std::string& series);

/// Opens the image, and passes its header's warnings to `warn`. `check` runs before that, and may
/// throw to refuse the image.
Source open_input(const NamedImage& image, const InputArguments& arguments,
                  const SamplingWishes& sampling, const Tell& warn,
                  const std::function<void(const ImageHeader&)>& check = {});

/// `form` is what --xform chose, if it was given.
void tell_warnings(const fs::path& path, const ImageHeader& header, std::optional<NiftiForm> form,
                   const Tell& warn);

/// Says what was chosen for the user, if anything.
void tell_choice(const fs::path& path, const std::string& choice, const Tell& note);

}  // namespace texwarp::io
