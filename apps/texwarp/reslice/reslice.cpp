// texwarp reslice
#include <algorithm>
#include <iostream>
#include <texwarp/resample.hpp>

#include "io/base/grid.hpp"
#include "io/base/stopwatch.hpp"
#include "io/image/format.hpp"
#include "io/image/readers.hpp"
#include "io/job/storage.hpp"
#include "io/job/turning.hpp"
#include "io/pictures/colours.hpp"
#include "messages.hpp"
#include "progress.hpp"
#include "reslice/cut.hpp"
#include "subcommand.hpp"

namespace texwarp::cli {
namespace {

bool becomes_grey(const ResliceArguments& a, const ImageHeader& image) {
  const bool shows_as_it_is = image.content == Content::colour || image.content == Content::labels;
  return a.preset || a.window || (a.output_format().is_for_viewing && !a.type && !shows_as_it_is);
}

/// A curved cut's grid is not in patient space, so it does not take the input's NIfTI form codes.
Space space_of(const Cut& cut, const ImageHeader& image) {
  Space space = cut.line ? Space{.placed = true} : image.space;
  space.geometry = cut.grid;
  if (!cut.line && image.slice_positions.empty()) {
    space.from_source = index_to_point(cut.grid).then(
        index_to_point(with_rank(image.geometry(), cut.grid.size.rank())).inverse());
  }
  return space;
}

ImageHeader output_header(const ResliceArguments& a, const Source& input, const Cut& cut) {
  const ImageHeader& image = input.reader->header();
  ImageHeader output = image.placed_in(space_of(cut, image));
  output.space.placed = output.space.placed && !a.output_format().is_for_viewing;
  if (!image.scaling.is_identity() && image.type != ElementType::float64) {
    output.type = ElementType::float32;
  }
  output.slab = a.slab.value_or(0);
  output.scaling = {};
  output.missing.reset();
  output.greys.reset();
  const Format& format = a.output_format();
  if (is_directed(image)) {
    output.basis = format.basis != nullptr ? format.basis(output) : Basis{};
  }
  if (!format.places.palette || a.type) {
    output.palette.clear();
  }
  if (cut.line) {
    output.gradients.clear();
  }
  output.type = a.type.value_or(
      type_for_fill(output.type, image.missing ? PerChannel(NAN) : input.options.fill));
  if (image.content == Content::labels &&
      (!copies_values(input.options) || a.projection == Projection::mean)) {
    output.content = Content::intensity;
    output.nifti = {.version = image.nifti.version};
  }
  if (becomes_grey(a, image)) {
    output.type = ElementType::uint8;
    output.content = image.content == Content::colour ? Content::colour : Content::intensity;
    output.nifti = {};
    output.metadata.reset();
  }
  return output;
}

/// Samples the cut's layers, and gives one frame of the output.
class Reslicer {
 public:
  Reslicer(const ResliceArguments& a, const Source& input)
      : a_(a),
        image_(input.header()),
        cut_(choose_cut(a, image_)),
        output_(output_header(a, input, cut_)),
        fill_(becomes_grey(a, image_) ? input.options.fill
                                      : stored_fill(input.options.fill, output_, print_warning)) {
    if (a.slab) {
      slab_ = Slab::sampled(*a.slab, a.slab_step.value_or(finest_spacing(image_) / 2),
                            a.projection.value_or(Projection::max));
    }
    // A layer, the projection and the result are held together.
    if (a.slab || becomes_grey(a, image_)) {
      expect_room(a.output, as(ElementType::float64), output_.type == ElementType::float64 ? 3 : 2);
    }
    expect_room(a.output, output_, image_);
  }

  [[nodiscard]] const ImageHeader& output() const { return output_; }
  [[nodiscard]] const Cut& cut() const { return cut_; }
  [[nodiscard]] Index layers() const { return slab_.layers; }

  Buffer frame(const FrameFunction& function, ElementType value_type, ProgressBar& progress) {
    Buffer result(output_.bytes(1));
    const bool grey = becomes_grey(a_, image_);
    if (!a_.slab && !grey) {
      sample_layer(function, 0, output_.view(result));
      return result;
    }
    const std::vector<double> values = value_type == ElementType::float32
                                           ? projected<float>(function, progress)
                                           : projected<double>(function, progress);
    if (grey) {
      GreyWindow window = a_.preset.value_or(window_around(values));
      window = {a_.window.value_or(window.width), a_.level.value_or(window.level)};
      std::ranges::transform(
          values, result.as<std::uint8_t>(),
          [&, inverted = image_.greys && image_.greys->is_inverted()](double value) {
            return inverted && !std::isnan(value) ? 255 - window.grey(value) : window.grey(value);
          });
    } else {
      convert({values, cut_.grid.size, output_.channels}, output_.view(result), Rounding::nearest,
              a_.probe.sampling.options.threads);
    }
    return result;
  }

 private:
  [[nodiscard]] ImageHeader as(ElementType type) const {
    ImageHeader header = output_;
    header.type = type;
    return header;
  }

  void sample_layer(const FrameFunction& function, double depth, const ImageView& layer) const {
    std::vector<Vector> corners;
    function.resample({cut_.to_patient(depth, corners), image_.placement()}, layer);
  }

  template <class T>
  std::vector<double> projected(const FrameFunction& function, ProgressBar& progress) const {
    const ImageHeader header = as(element_type_of<T>());
    const Buffer layer(header.bytes(1));
    Projector projector(slab_.projection, layer.size() / sizeof(T));
    for (Index i = 0; i < slab_.layers; ++i) {
      const double per_layer = 1 / static_cast<double>(slab_.layers);
      progress.show(static_cast<double>(i) * per_layer, "sampling", per_layer);
      sample_layer(function, slab_.offset(i), header.view(layer));
      projector.add(layer.as<T>(), slab_.weight(i));
    }
    return std::move(projector).finish(fill_.values);
  }

  const ResliceArguments& a_;
  ImageHeader image_;
  Cut cut_;
  ImageHeader output_;
  PerChannel fill_;
  Slab slab_;
};

/// The files that `output` must not overwrite. It may replace the whole input image, but not just
/// one of its files.
Paths files_to_keep(const ResliceArguments& a, const std::filesystem::path& output) {
  Paths files = files_of_all({a.probe.image}, output);
  files.insert(files.end(), {a.points_file, a.curve});
  return files;
}

std::unique_ptr<ImageWriter> stage_positions(const ResliceArguments& a, const Cut& cut,
                                             const ImageHeader& image) {
  const ImageHeader header{.space = space_of(cut, image),
                           .type = ElementType::float64,
                           .channels = max_rank,
                           .content = Content::components};
  const int threads = a.probe.sampling.options.threads;
  std::unique_ptr<ImageWriter> writer = std::make_unique<ImageWriter>(
      a.positions, header,
      WriteOptions{
          .threads = threads, .inputs = files_to_keep(a, a.positions), .warn = print_warning});
  Buffer positions(header.bytes(1));
  const Size& size = cut.grid.size;
  std::vector<Vector> corners;
  const Transform to_patient = cut.to_patient(0, corners);
  const Index per_slice = size[0] * size[1];
  for (Index first = 0; first < size.count(); first += per_slice) {
    const std::vector<Vector> points = grid_points(cut.grid, first, per_slice);
    transform_points(to_patient, points,
                     {positions.as<double>() + first * max_rank, {max_rank, per_slice}},
                     {.device = Device::cpu(), .threads = threads});
  }
  writer->write(std::move(positions));
  return writer;
}

/// In a slab, positions outside the image give NaN, which the projection ignores. The exception is
/// a constant boundary, which blends the fill into the edge and so needs the real fill value.
Options layer_options(const ResliceArguments& a, Options options) {
  if (a.slab && std::ranges::count(a.probe.sampling.boundaries, Boundary::constant) == 0) {
    options.fill = NAN;
  }
  return options;
}

void run(const ResliceArguments& a) {
  check_together(a);
  ProgressBar progress;
  Stopwatch stopwatch;
  Source input = open_input(a.probe);
  const Format& format = a.output_format();
  if (a.slab || becomes_grey(a, input.header()) ||
      (format.is_for_viewing && !format.places.palette)) {
    input.reader = without_palette(std::move(input.reader));
  }
  const ImageHeader image = input.header();
  Reslicer reslicer(a, input);
  const Geometry& grid = reslicer.cut().grid;
  input.reader =
      with_basis(std::move(input.reader), reslicer.output().basis.on(grid), input.options.threads);
  // Only a thin, flat cut is low-passed. A slab's layers already cover its thickness.
  if (!a.slab && !reslicer.cut().line) {
    low_pass_if_shrunk(input, image.geometry(), image.placement(), grid);
  }
  const std::unique_ptr<ImageWriter> writer =
      std::make_unique<ImageWriter>(a.output, reslicer.output(),
                                    WriteOptions{.threads = input.options.threads,
                                                 .inputs = files_to_keep(a, a.output),
                                                 .warn = print_warning,
                                                 .format = a.format});
  const std::unique_ptr<ImageWriter> positions =
      a.positions.empty() ? nullptr : stage_positions(a, reslicer.cut(), image);
  input.options.progress = progress.listener();
  Probe probe(*input.reader, layer_options(a, input.options),
              a.saturate || becomes_grey(a, image) ? std::nullopt : a.type);
  probe.read_ms = stopwatch.lap();

  double sample_ms = 0;
  double write_ms = 0;
  std::string ran;
  for (Index frame = 0; frame < image.frames(); ++frame) {
    progress.start_part(frame, image.frames());
    const FrameFunction& function = probe.next_frame();
    stopwatch.lap();
    progress.show(0, "sampling", 1);
    Buffer result = reslicer.frame(function, probe.value_type(), progress);
    sample_ms += stopwatch.lap();
    ran = function.path();
    progress.show(1, "writing");
    writer->write(std::move(result));
    write_ms += stopwatch.lap();
  }
  if (positions) {
    positions->commit();
  }
  writer->commit();
  write_ms += stopwatch.lap();

  tell_choice(a.probe.image, input.choice, print_note);
  if (a.verbose) {
    clear_progress();
    std::cout << probe.timing_lines(a.probe.image)
              << timing_line("sample", sample_ms,
                             a.slab ? text(ran, ", ", reslicer.layers(), " layers") : ran)
              << timing_line("write", write_ms,
                             text(a.output.string(), ", ", reslicer.output().summary()));
  }
}

}  // namespace

Subcommand reslice_subcommand() {
  const auto arguments = std::make_shared<ResliceArguments>();
  return {
      "reslice", "Cut oblique planes, thick slabs and curved surfaces",
      "  texwarp reslice -i dicom/ --normal sagittal --preset bone -o side.png\n"
      "  texwarp reslice -i t1.nii.gz --center 0,12,8 --normal 0,1,3 --slices all -o cut.nii.gz\n"
      "  texwarp reslice -i ct.nii.gz --points three.mrk.json --slab 10 --project max -o mip.png\n"
      "  texwarp reslice -i ct.nii.gz --curve aorta.csv --fov 60 -o straight.nii.gz",
      reslice_flags(*arguments), [arguments] { run(*arguments); }};
}

}  // namespace texwarp::cli
