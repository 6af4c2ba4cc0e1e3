// texwarp resample
#include <algorithm>
#include <iostream>

#include "flags.hpp"
#include "picture/canvas.hpp"
#include "resample/destinations.hpp"
#include "resample/resampler.hpp"

namespace texwarp::cli {
namespace {

namespace fs = std::filesystem;

FlagGroup file_flags(ResampleArguments& a) {
  return {"Files",
          {{"-i,--input", "IMAGE", "NIfTI, MGH, NRRD, MetaImage, TIFF, PNG, JPEG or a DICOM folder",
            [&a](const std::string& value) { a.inputs.emplace_back(value); }, Flag::Use::list},
           {"-o,--output", "IMAGE",
            "Its extension names the format. Or FOLDER/, where each input keeps its name",
            [&a](const std::string& value) { a.output = value; }, Flag::Use::required},
           {"-u,--type", "TYPE",
            "Of the output: uint8 to uint64, int8 to int64, float32 or float64\n"
            "(default: that of the input)",
            [&a](const std::string& value) { a.type = element_type_named(value); }},
           saturate_flag(a.saturate),
           {"--values", "KIND",
            "What the channels are: vectors, which turn with the image, or channels",
            [&a](const std::string& value) {
              if (value != "vectors" && value != "channels") {
                throw UsageError(text("'", value, "' is not vectors or channels"));
              }
              a.values = value == "vectors" ? Values::vectors : Values::channels;
            }},
           {"--preview", "PNG", "Also draw three orthogonal slices of the output",
            [&a](const std::string& value) { a.preview = picture_path(value); }},
           series_flag(a.input.series),
           nifti_form_flag(a.input.form),
           data_files_flag(a.input.data_files),
           switch_flag("-v,--verbose", "Say what ran, and how long it took", a.verbose)}};
}

void check_together(const ResampleArguments& a, const std::vector<fs::path>& outputs) {
  a.transform.check();
  a.grid.check(a.transform);
  if (a.sampling.options.outside == Outside::keep &&
      (!a.grid.reference || !a.grid.spacing.empty() || !a.grid.size.empty())) {
    throw UsageError("--outside keep needs --reference, whose grid and values it keeps");
  }
  if (a.preview.empty()) {
    return;
  }
  if (a.inputs.size() > 1) {
    throw UsageError("--preview is for one input");
  }
  for (const fs::path& image : {a.inputs[0], outputs[0], a.grid.reference.value_or("")}) {
    if (!image.empty() && place_of(a.preview) == place_of(image)) {
      throw UsageError(text("--preview would overwrite ", image.string()));
    }
  }
}

void run(const ResampleArguments& a) {
  const Destinations outputs(a.inputs, a.output, a.grid.reference, transform_paths(a.transform));
  check_together(a, outputs.paths());
  ProgressBar progress;
  Resampler resampler(a);
  outputs.create_folder();
  if (a.inputs.size() == 1) {
    resampler.resample(a.inputs[0], outputs.paths()[0], progress);
    return;
  }
  // One bad file does not hold up the rest.
  std::size_t failures = 0;
  for (std::size_t i = 0; i < a.inputs.size(); ++i) {
    progress.start_part(i, a.inputs.size());
    try {
      resampler.resample(a.inputs[i], outputs.paths()[i], progress);
    } catch (const std::runtime_error& error) {
      const std::string name = a.inputs[i].string();
      const std::string cause = error.what();
      std::cerr << error_line(cause.starts_with(name) ? cause : text(name, ": ", cause));
      ++failures;
    }
  }
  if (failures > 0) {
    throw std::runtime_error(text(failures, " of ", a.inputs.size(), " inputs failed"));
  }
}

}  // namespace

Subcommand resample_subcommand() {
  const auto arguments = std::make_shared<ResampleArguments>();
  return {
      "resample",
      "Put an image on another grid, through any chain of transforms",
      "  texwarp resample -i ct.nii.gz -o ct_1mm.nii.gz --spacing 1 --preview ct_1mm.png\n"
      "  texwarp resample -i dicom/ -o ct.nii.gz --orient RAS --spacing 1\n"
      "  texwarp resample -i t1.nii.gz -r atlas.nii.gz -t warp.nii.gz -t affine.mat -o out.nii.gz\n"
      "  texwarp resample -i masks/*.nii.gz -r t1.nii.gz -t [affine.mat,1] -n label -o native/\n"
      "  texwarp resample -i bold.nii.gz --volume-transforms bold_mcf.mat/ --fsl -o still.nii.gz\n"
      "  texwarp resample -i photo.jpg -o small.png --size 640,480 -n lanczos\n"
      "  texwarp resample -i scan.png -o level.png --rotate 3.5 --expand -f 255",
      {file_flags(*arguments), grid_flags(arguments->grid), transform_flags(arguments->transform),
       sampling_flags(arguments->sampling), hardware_flags(arguments->sampling.options)},
      [arguments] { run(*arguments); }};
}

}  // namespace texwarp::cli
