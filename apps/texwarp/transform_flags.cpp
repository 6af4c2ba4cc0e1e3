#include "transform_flags.hpp"

#include <algorithm>
#include <cmath>

#include "flags.hpp"
#include "io/base/grid.hpp"
#include "io/base/words.hpp"
#include "io/image/format.hpp"
#include "io/transforms/matrix_file.hpp"
#include "messages.hpp"
#include "plane_transforms.hpp"

namespace texwarp::cli {
namespace {

/// `--fsl` is the prefix of each file that has none, but for a field.
TransformPath with_fsl_flag(TransformPath file, const TransformArguments& arguments) {
  if (arguments.fsl && !file.convention && format_by_extension(file.path) == nullptr) {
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

bool TransformArguments::needs_reference() const {
  return std::ranges::any_of(files, [&](const TransformPath& file) {
    return with_fsl_flag(file, *this)
               .convention.value_or(convention_shown(file.path, "").value_or(Convention::lps)) ==
           Convention::fsl;
  });
}

FlagGroup transform_flags(TransformArguments& a) {
  return {"Transform",
          {{"-t,--transform", "FILE",
            "An ITK .tfm, .txt, .mat or .h5 file, a displacement field, SPM's y_,\n"
            "AFNI's .aff12.1D, an .lta, or a matrix as text. A matrix that does not\n"
            "show its convention needs a prefix: lps:FILE, ras:, fsl:, afni:, mrtrix:,\n"
            "niftyreg: or index:. [FILE,1] inverts an affine.\n"
            "Of several, the first acts first on the output point",
            [&a](const std::string& value) { a.files.push_back(TransformPath::parse(value)); },
            Flag::Use::repeated},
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

TransformContext TransformSource::context(const Space& fixed, const Space& moving) const {
  return {.fixed = fixed,
          .moving = moving,
          .options = {.form = form_.value_or(NiftiForm::sform), .data_files = data_files_},
          .two_placements = form_ ? TwoPlacements::follow_form : TwoPlacements::refuse,
          .warn = print_warning};
}

Transform TransformSource::between(const Geometry& output, const Space& fixed,
                                   const Space& moving) {
  if (arguments_.degrees) {
    return rotation_between(output, moving.geometry, *arguments_.degrees);
  }
  if (arguments_.homography) {
    return homography_between(output, moving.geometry, *arguments_.homography);
  }
  if (!read_ || read_->depends_on_images || output.size != read_for_.size ||
      corner_distance(output, read_for_) > 0) {
    std::vector<TransformPath> files;
    files.reserve(arguments_.files.size());
    for (const TransformPath& file : arguments_.files) {
      files.push_back(with_fsl_flag(file, arguments_));
    }
    TransformContext images = context(fixed, moving);
    images.output = output;
    read_.reset();
    read_ = read_transforms(files, images);
    read_for_ = output;
  }
  return read_->chain.transform();
}

std::vector<Affine> TransformSource::for_frames(const ImageHeader& input) const {
  if (!arguments_.per_volume) {
    return {};
  }
  std::vector<Affine> each = read_transform_series(
      with_fsl_flag(*arguments_.per_volume, arguments_), context(input.space, input.space));
  if (std::ssize(each) != input.frames()) {
    throw FileError(arguments_.per_volume->path, "holds ", each.size(), " transforms for ",
                    input.frames(), " volumes");
  }
  return each;
}

void expect_one_placement(const std::filesystem::path& path, const ImageHeader& header,
                          std::optional<NiftiForm> form) {
  if (!form) {
    io::expect_one_placement(path, header.space);
  }
}

}  // namespace texwarp::cli
