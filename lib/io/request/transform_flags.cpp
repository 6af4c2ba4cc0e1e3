#include "io/request/transform_flags.hpp"

#include <algorithm>
#include <cmath>

#include "io/base/grid.hpp"
#include "io/base/words.hpp"
#include "io/request/flags.hpp"
#include "io/request/plane_transforms.hpp"

namespace texwarp::io {
namespace {

/// Applies `--fsl`: a file that has no prefix and is not an image gets the prefix fsl:.
TransformPath with_fsl_flag(TransformPath file, const TransformArguments& arguments) {
  if (arguments.fsl && !file.convention && !file.held &&
      format_by_extension(file.path) == nullptr) {
    file.convention = Convention::fsl;
  }
  return file;
}

}  // namespace

void TransformArguments::check() const {
  if ((degrees && homography) || ((degrees || homography) && !files.empty())) {
    throw UsageError("give only one of --transform, --rotate and --homography");
  }
  if (fsl && !reads_files()) {
    throw UsageError("--fsl needs --transform or --volume-transforms");
  }
}

Flag transform_flag(std::vector<TransformPath>& files) {
  return {"-t,--transform", "FILE",
          "A matrix or a warp of ITK, ANTs, elastix, FSL, AFNI, SPM, MRtrix, NiftyReg\n"
          "or FreeSurfer. One that does not show its convention needs a prefix:\n"
          "lps:FILE, ras:, fsl:, afni:, mrtrix:, niftyreg: or index:. [FILE,1] inverts\n"
          "it. Of several, the first acts first on the output point, and via:IMAGE\n"
          "names the image between two",
          [&files](const std::string& value) { files.push_back(TransformPath::parse(value)); },
          Flag::Use::repeated};
}

FlagGroup transform_flags(TransformArguments& a) {
  return {"Transform",
          {transform_flag(a.files),
           {"--volume-transforms", "PATH",
            "One more transform for each volume of a series, to act last: a folder\n"
            "of files, or a file that lists them",
            [&a](const std::string& value) { a.per_volume = TransformPath::parse(value); }},
           switch_flag("--fsl", "Text matrices are FLIRT's, as with the prefix fsl:", a.fsl),
           {"--rotate", "DEGREES", "Turn each slice anticlockwise about its centre",
            [&a](const std::string& value) {
              a.degrees = to_number(value).value_or(NAN);
              if (!std::isfinite(*a.degrees)) {
                throw UsageError(text("'", value, "' is not a finite number"));
              }
            }},
           {"--homography", "MATRIX",
            "From input to output pixels, as in OpenCV: nine numbers between\n"
            "commas, or a file of them; [FILE,1] for the other way",
            [&a](const std::string& value) { a.homography = value; }}}};
}

Paths transform_paths(const TransformArguments& arguments) {
  Paths paths;
  for (const auto& file : arguments.files) {
    paths.push_back(file.held ? fs::path{} : file.path);
  }
  if (arguments.per_volume) {
    paths.push_back(arguments.per_volume->path);
  }
  std::erase(paths, fs::path{});
  return paths;
}

TransformContext context_for(const InputArguments& reading, const Options& hardware,
                             const Tell& warn) {
  return {.options = {.form = reading.reading().form, .data_files = reading.data_files},
          .two_placements = reading.form ? TwoPlacements::follow_form : TwoPlacements::refuse,
          .hardware = {.device = hardware.device, .threads = hardware.threads},
          .warn = warn};
}

TransformContext context_between(const std::optional<NamedImage>& fixed,
                                 const std::optional<NamedImage>& moving,
                                 const InputArguments& reading, const Options& hardware,
                                 const Tell& warn) {
  const auto space_of = [&](const NamedImage& image) {
    const ImageHeader header = image.open(reading.reading())->header();
    expect_one_placement(image.path, header, reading.form);
    return header.regular_space();
  };
  TransformContext context = context_for(reading, hardware, warn);
  context.fixed = fixed ? space_of(*fixed) : moving ? space_of(*moving) : Space{{{1, 1, 1}}, true};
  context.moving = fixed && moving ? space_of(*moving) : context.fixed;
  context.reference = fixed ? Named::yes : Named::no;
  context.input = moving ? Named::yes : Named::no;
  const int rank =
      std::max(context.fixed.geometry.size.rank(), context.moving.geometry.size.rank());
  for (Space* space : {&context.fixed, &context.moving}) {
    space->geometry = with_rank(space->geometry, rank);
  }
  return context;
}

Transform TransformSource::between(const Geometry& output, const Space& fixed,
                                   const Space& moving) {
  if (arguments_.degrees) {
    read_.steps = {{rotation_between(output, moving.geometry, *arguments_.degrees)}};
    return read_.steps[0].transform;
  }
  if (arguments_.homography) {
    read_.steps = {{homography_between(output, moving.geometry, *arguments_.homography)}};
    return read_.steps[0].transform;
  }
  if (!chain_ || read_.depends_on_images || output.size != read_for_.size ||
      corner_distance(output, read_for_) > 0) {
    std::vector<TransformPath> files;
    files.reserve(arguments_.files.size());
    for (const TransformPath& file : arguments_.files) {
      files.push_back(with_fsl_flag(file, arguments_));
    }
    context_.fixed = fixed;
    context_.moving = moving;
    chain_.reset();
    read_ = {};
    read_ = read_transforms(files, context_);
    chain_ = chain_on(output, read_.steps, context_.hardware);
    read_for_ = output;
  }
  return chain_->transform();
}

std::vector<Affine> TransformSource::for_frames(const ImageHeader& input) const {
  if (!arguments_.per_volume) {
    return {};
  }
  TransformContext within = context_;
  within.fixed = within.moving = input.space;
  std::vector<Affine> each =
      read_transform_series(with_fsl_flag(*arguments_.per_volume, arguments_), within);
  if (std::ssize(each) != input.frames()) {
    throw FileError(arguments_.per_volume->path, "holds ", each.size(), " transforms for ",
                    input.frames(), " volumes");
  }
  return each;
}

void expect_one_placement(const fs::path& path, const ImageHeader& header,
                          std::optional<NiftiForm> form) {
  if (!form) {
    io::expect_one_placement(path, header.space);
  }
}

}  // namespace texwarp::io
