#include "io/request/input.hpp"

namespace texwarp::io {

Flag series_flag(std::string& series) {
  return {"--series", "NUMBER", "Which series of a DICOM folder: its number or its UID",
          [&series](const std::string& value) { series = value; }};
}

Source open_input(const NamedImage& image, const InputArguments& arguments,
                  const SamplingWishes& sampling, const Tell& warn,
                  const std::function<void(const ImageHeader&)>& check) {
  if (sampling.options.antialias && !sampling.may_low_pass) {
    throw UsageError("give only one of --antialias and --no-antialias");
  }
  Source source = open_source(image, arguments.reading(), sampling);
  if (check) {
    check(source.header());
  }
  tell_warnings(image.path, source.header(), arguments.form, warn);
  return source;
}

void tell_warnings(const fs::path& path, const ImageHeader& header, std::optional<NiftiForm> form,
                   const Tell& warn) {
  if (!header.space.disagreement.empty() && !form) {
    warn(text(path.string(), ": ", header.space.disagreement, "; using the sform"));
  }
  for (const std::string& warning : header.warnings) {
    warn(text(path.string(), ": ", warning));
  }
}

void tell_choice(const fs::path& path, const std::string& choice, const Tell& note) {
  if (!choice.empty()) {
    note(text(path.string(), " ", choice));
  }
}

}  // namespace texwarp::io
