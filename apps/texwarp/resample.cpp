// texwarp resample
#include <cmath>
#include <iomanip>
#include <iostream>

#include "flags.hpp"
#include "grid.hpp"
#include "io/format.hpp"
#include "io/transform_chain.hpp"
#include "job.hpp"
#include "messages.hpp"
#include "picture/canvas.hpp"
#include "sampling_flags.hpp"
#include "stopwatch.hpp"
#include "words.hpp"

namespace texwarp::cli {
namespace {

namespace fs = std::filesystem;

struct Arguments {
  fs::path input;
  fs::path output;
  fs::path preview;
  std::optional<ElementType> type;
  std::optional<NiftiForm> form;
  bool verbose = false;

  std::optional<fs::path> reference;
  std::vector<double> spacing;
  std::vector<Index> size;
  std::optional<Alignment> alignment;
  std::vector<fs::path> transforms;

  SamplingArguments sampling;
};

FlagGroup file_flags(Arguments& a) {
  return {"Files",
          {{"-i,--input", "IMAGE", "NIfTI, NRRD, MetaImage, TIFF, PNG or JPEG",
            [&a](const std::string& value) { a.input = value; }, Flag::Use::required},
           {"-o,--output", "IMAGE", "Its extension names the format",
            [&a](const std::string& value) {
              a.output = value;
              format_to_write(a.output);
            },
            Flag::Use::required},
           {"-u,--type", "TYPE",
            "Of the output: uint8 to uint64, int8 to int64, float32 or float64\n"
            "(default: that of the input)",
            [&a](const std::string& value) { a.type = element_type_named(value); }},
           {"--preview", "PNG", "Also draw three orthogonal slices of the output",
            [&a](const std::string& value) { a.preview = picture_path(value); }},
           nifti_form_flag(a.form),
           switch_flag("-v,--verbose", "Say what ran, and how long it took", a.verbose)}};
}

FlagGroup grid_flags(Arguments& a) {
  return {"Grid and transform",
          {{"-r,--reference", "IMAGE", "Use this image's grid (default: the input's)",
            [&a](const std::string& value) { a.reference = value; }},
           {"--spacing", "S[,S,S]", "Use this spacing, in millimetres",
            [&a](const std::string& value) {
              a.spacing = parse_numbers(value);
              for (const double spacing : a.spacing) {
                if (!std::isfinite(spacing) || spacing <= 0) {
                  throw UsageError(text("a spacing must be above zero, not ", spacing));
                }
              }
            }},
           {"--size", "N[,N,N]", "Use this many samples",
            [&a](const std::string& value) {
              for (const std::string_view word : split(value, ',')) {
                if (a.size.emplace_back(parse_count(word)) == 0) {
                  throw UsageError("a size must be at least 1");
                }
              }
            }},
           {"--align", "WHAT", "--spacing and --size keep the centre (default) or the first voxel",
            [&a](const std::string& value) {
              if (value != "centre" && value != "center" && value != "first") {
                throw UsageError(text("'", value, "' is not centre or first"));
              }
              a.alignment = value == "first" ? Alignment::first : Alignment::centre;
            }},
           {"-t,--transform", "FILE",
            "From output to input points: an ITK .tfm, .txt, .mat or .h5 file, or a\n"
            "displacement field. Of several, the first acts first on the output point",
            [&a](const std::string& value) { a.transforms.emplace_back(value); },
            Flag::Use::repeated}}};
}

void check_together(const Arguments& a) {
  const bool regrids = !a.spacing.empty() || !a.size.empty();
  if ((a.reference && regrids) || (!a.spacing.empty() && !a.size.empty())) {
    throw UsageError("give only one of --reference, --spacing and --size");
  }
  if (a.alignment && !regrids) {
    throw UsageError("--align needs --spacing or --size");
  }
  if (a.sampling.options.outside == Outside::keep && !a.reference) {
    throw UsageError("--outside keep needs --reference, whose values it keeps");
  }
  for (const fs::path& image : {a.input, a.output, a.reference.value_or("")}) {
    if (!a.preview.empty() && !image.empty() &&
        weakly_canonical(absolute(a.preview)) == weakly_canonical(absolute(image))) {
      throw UsageError(text("--preview would overwrite ", image.string()));
    }
  }
}

std::unique_ptr<ImageReader> open(const fs::path& path, const Arguments& a) {
  std::unique_ptr<ImageReader> reader = open_image(path, a.form.value_or(NiftiForm::sform));
  const ImageHeader& header = reader->header();
  if (const std::string& doubt = header.space.disagreement; !doubt.empty() && !a.form) {
    // The transform was estimated between ITK's placements, which may not be the sforms.
    if (!a.transforms.empty()) {
      throw FileError(path, doubt, "; choose with --xform sform, qform or itk");
    }
    print_warning(text(path.string(), ": ", doubt, "; using the sform"));
  }
  for (const std::string& warning : header.warnings) {
    print_warning(text(path.string(), ": ", warning));
  }
  return reader;
}

Space regridded(Space space, const Arguments& a) {
  const int rank = space.geometry.size.rank();
  expect_per_axis("--spacing", a.spacing.size(), rank);
  expect_per_axis("--size", a.size.size(), rank);
  const auto on_each_axis = []<class T>(const std::vector<T>& list) {
    return std::array{list[0], list[1 % list.size()], list[2 % list.size()]};
  };
  const Alignment alignment = a.alignment.value_or(Alignment::centre);
  if (!a.spacing.empty()) {
    space.geometry = with_spacing(space.geometry, on_each_axis(a.spacing), alignment);
  } else if (!a.size.empty()) {
    space.geometry =
        with_size(space.geometry, Size::of_rank(rank, on_each_axis(a.size)), alignment);
  }
  return space;
}

// A 2-D reference is a slice of a volume, and a volume of one slice can be a 2-D input's reference.
Space reference_space(const fs::path& path, Space space, int input_rank) {
  const Size size = space.geometry.size;
  for (int axis = input_rank; axis < size.rank(); ++axis) {
    if (size[axis] > 1) {
      throw FileError(path, "a grid of ", to_text(size), " is no reference for a ", input_rank,
                      "-D image");
    }
  }
  space.geometry = with_rank(space.geometry, std::max(input_rank, size.rank()));
  return space;
}

void run(const Arguments& a) {
  check_together(a);
  Stopwatch stopwatch;
  const std::unique_ptr<ImageReader> input = open(a.input, a);
  const std::unique_ptr<ImageReader> reference = a.reference ? open(*a.reference, a) : nullptr;
  const ImageHeader& header = input->header();
  const Options options = options_for(a.sampling, header);
  const Space space = a.reference
                          ? reference_space(*a.reference, reference->header().space, header.rank())
                          : regridded(header.space, a);

  TransformChain chain(space.geometry);
  for (const fs::path& path : a.transforms) {
    if (format_by_extension(path)) {
      chain.append_field(path, *open(path, a));
    } else {
      chain.append_itk_file(path);
    }
  }
  const double open_ms = stopwatch.lap();

  const JobReport report =
      run_job({.input = input.get(),
               .space = space,
               .transform = chain.transform(),
               .options = options,
               .output = a.output,
               .type = a.type,
               .background = options.outside == Outside::keep ? reference.get() : nullptr,
               .preview = a.preview});
  if (a.verbose) {
    std::cout << std::fixed << std::setprecision(1)                                   //
              << "read      " << std::setw(8) << open_ms + report.read_ms << " ms  "  //
              << a.input.string() << ", " << header.summary() << '\n'                 //
              << "resample  " << std::setw(8) << report.resample_ms << " ms  "        //
              << report.path << '\n'                                                  //
              << "write     " << std::setw(8) << report.write_ms << " ms  "           //
              << a.output.string() << ", " << report.output.summary() << '\n';
  }
}

}  // namespace

Subcommand resample_subcommand() {
  const auto arguments = std::make_shared<Arguments>();
  return {
      "resample",
      "Put an image on another grid, through any chain of transforms",
      "  texwarp resample -i ct.nii.gz -o ct_1mm.nii.gz --spacing 1 --preview ct_1mm.png\n"
      "  texwarp resample -i t1.nii.gz -r atlas.nii.gz -t warp.nii.gz -t affine.mat -o out.nii.gz\n"
      "  texwarp resample -i photo.jpg -o small.png --size 640,480 -n lanczos --antialias",
      {file_flags(*arguments), grid_flags(*arguments), sampling_flags(arguments->sampling),
       hardware_flags(arguments->sampling.options)},
      [arguments] { run(*arguments); }};
}

}  // namespace texwarp::cli
