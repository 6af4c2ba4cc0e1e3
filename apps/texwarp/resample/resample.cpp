// texwarp resample
#include <algorithm>
#include <iostream>

#include "io/base/stopwatch.hpp"
#include "io/job/whole.hpp"
#include "io/request/resampler.hpp"
#include "picture/preview.hpp"
#include "progress.hpp"
#include "resample/destinations.hpp"
#include "subcommand.hpp"

namespace texwarp::cli {
namespace {

struct ResampleCommand : ResampleArguments {
  Paths inputs;
  fs::path output;
  fs::path preview;
  bool verbose = false;

  [[nodiscard]] fs::path reference() const { return grid.reference ? grid.reference->path : ""; }
};

std::vector<FlagGroup> command_flags(ResampleCommand& a) {
  std::vector<FlagGroup> groups = resample_flags(a);
  std::vector<Flag>& files = groups.front().flags;
  files.insert(
      files.begin(),
      {{"-i,--input", "IMAGE", "NIfTI, MGH, NRRD, MetaImage, TIFF, PNG, JPEG or a DICOM folder",
        [&a](const std::string& value) { a.inputs.emplace_back(value); }, Flag::Use::list},
       {"-o,--output", "IMAGE",
        "Its extension names the format. Or FOLDER/, where each input keeps its name",
        [&a](const std::string& value) { a.output = value; }, Flag::Use::required}});
  files.insert(files.end(),
               {{"--preview", "PNG", "Also draw three slices of the output, and over the reference",
                 [&a](const std::string& value) { a.preview = picture_path(value); }},
                switch_flag("-v,--verbose", "Say what ran, and how long it took", a.verbose)});
  return groups;
}

void check_preview(const ResampleCommand& a, const fs::path& output) {
  if (a.inputs.size() > 1) {
    throw UsageError("--preview is for one input");
  }
  for (const fs::path& image : {a.inputs[0], output, a.reference()}) {
    if (!image.empty() && place_of(a.preview) == place_of(image)) {
      throw UsageError(text("--preview would overwrite ", image.string()));
    }
  }
  if (a.format != nullptr && place_of(a.preview).parent_path() / "" == place_of(output) / "") {
    throw UsageError("--preview cannot be in the folder of the new series");
  }
}

void resample_one(const ResampleCommand& a, Resampler& resampler, const fs::path& path,
                  const fs::path& output) {
  Stopwatch stopwatch;
  const Resampling resampling = resampler.prepare({path}, format_to_write(output, a.format));
  const Job& job = *resampling.job;
  const WriteOptions writing = resampler.writing(resampling, output);
  ImageWriter writer(output, job.header(), writing);
  const double open_ms = stopwatch.lap();

  std::unique_ptr<ImageWriter> preview;
  double write_ms = resampler.run(resampling, [&](Buffer frames) {
    if (!preview && !a.preview.empty()) {
      preview = draw_preview(job.header(), frames, resampler.open_reference(), writing.threads)
                    .stage(a.preview, writing.inputs);
    }
    writer.write(std::move(frames));
  });
  stopwatch.lap();
  if (preview) {
    preview->commit();
  }
  writer.commit();
  write_ms += stopwatch.lap();

  if (a.verbose) {
    clear_progress();
    std::cout << timing_line("read", open_ms + job.times().read_ms,
                             text(path.string(), ", ", job.input().summary()))
              << sampling_lines(job.times())
              << timing_line("write", write_ms, text(output.string(), ", ", job.header().summary()))
              << std::flush;
  }
}

void run(const ResampleCommand& a) {
  const Destinations outputs(a.inputs, a.output, a.format, a.reference(),
                             transform_paths(a.transform));
  a.check();
  if (!a.preview.empty()) {
    check_preview(a, outputs.paths()[0]);
  }
  ProgressBar progress;
  Resampler resampler(a, progress.audience());
  outputs.create_folder();
  if (a.inputs.size() == 1) {
    resample_one(a, resampler, a.inputs[0], outputs.paths()[0]);
    return;
  }
  // One bad file does not hold up the rest.
  std::size_t failures = 0;
  for (std::size_t i = 0; i < a.inputs.size(); ++i) {
    progress.start_part(i, a.inputs.size());
    try {
      reporting([&] { resample_one(a, resampler, a.inputs[i], outputs.paths()[i]); });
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
  const auto arguments = std::make_shared<ResampleCommand>();
  return {
      "resample", "Put an image on another grid, through any chain of transforms",
      "  texwarp resample -i ct.nii.gz -o ct_1mm.nii.gz --spacing 1 --preview ct_1mm.png\n"
      "  texwarp resample -i dicom/ -o ct.nii.gz --orient RAS --spacing 1\n"
      "  texwarp resample -i pet/ -r ct/ -t TransformParameters.1.txt -o fused --format dicom\n"
      "  texwarp resample -i t1.nii.gz -r atlas.nii.gz -t warp.nii.gz -t affine.mat -o out.nii.gz\n"
      "  texwarp resample -i masks/*.nii.gz -r t1.nii.gz -t [affine.mat,1] -n label -o native/\n"
      "  texwarp resample -i bold.nii.gz --volume-transforms bold_mcf.mat/ --fsl -o still.nii.gz\n"
      "  texwarp resample -i photo.jpg -o small.png --size 640,480 -n lanczos\n"
      "  texwarp resample -i scan.png -o level.png --rotate 3.5 --fit -f 255",
      command_flags(*arguments), [arguments] { run(*arguments); }};
}

}  // namespace texwarp::cli
