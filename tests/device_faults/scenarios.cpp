#include <algorithm>
#include <tuple>

#include "api/one_call.hpp"
#include "device_faults/stage.hpp"

namespace texwarp::test {
namespace {

Affine turn_of(const Stage& s) {
  return s.image.rank() == 3 ? Affine::rotation({1, 2, 3}, 0.3, {9, 8, 7})
                             : Affine::rotation(0.3, {9, 8});
}

void turn(Stage& s) { s.warp(s.image, turn_of(s), s.output); }
void turn_in_place(Stage& s) { s.warp(s.output, turn_of(s), s.output); }
void displace(Stage& s) { s.warp(s.image, s.field, s.output); }
void at_points(Stage& s) { sample(s.image, s.points, s.values, s.options); }
void filter(Stage& s) { prefilter(s.image, s.output, s.options); }
void filter_in_place(Stage& s) { prefilter(s.output, s.output, s.options); }

void zoom(Stage& s) {
  s.warp(s.image, Affine::scaling(Vector{1.31, 0.83, s.image.rank() == 3 ? 0.71 : 1}), s.output);
}

void turn_and_shrink(Stage& s) {
  s.warp(s.image, turn_of(s).then(Affine::scaling({2, 2})), s.output);
}

void lay_flat(Stage& s) {
  s.warp(s.image, Projective{{{2, 0.1, 3}, {0, 2, 1}, {0, -0.01, 1}}}, s.output);
}

void turn_back(Stage& s) { adjoint(s.image, turn_of(s), s.output, s.options); }
void zoom_back(Stage& s) { adjoint(s.image, Affine::scaling({0.7, 1.1}), s.output, s.options); }

void plan_and_turn(Stage& s) {
  s.through_a_plan = true;
  turn(s);
}

void turn_items(Stage& s, const ImageView& from) {
  const PerItem<Affine> turns{{turn_of(s), turn_of(s).inverse(), Affine::translation({1.5, 0.25})}};
  s.warp(as_batch(from, 3), turns, as_batch(s.output, 3));
}
void turn_each(Stage& s) { turn_items(s, s.image); }
void turn_each_in_place(Stage& s) { turn_items(s, s.output); }

void displace_each(Stage& s) {
  s.warp(as_batch(s.image, 3), DisplacementField{as_batch(s.field.field, 3)},
         as_batch(s.output, 3));
}

void shrink_each(Stage& s) {
  const PerItem<Affine> zooms{{Affine::scaling({2, 1.5}), Affine::scaling({0.9, 3})}};
  s.warp(as_batch(s.image, 2), zooms, as_batch(s.output, 2));
}

void move_points(Stage& s) {
  const Size size{s.points.rank, s.points.count};
  transform_points(s.field, s.points, {s.output.data, s.output.type, size}, s.options);
}

void two_frames(Stage& s) {
  ImageView top = s.output;
  top.geometry.size = {top.size()[0], top.size()[1] / 2};
  ImageView bottom = top;
  bottom.data =
      static_cast<char*>(top.data) + top.size().count() * top.channels * size_of(top.type);
  const detail::Frame frames[] = {{s.image, turn_of(s), top}, {s.image, {}, bottom}};
  detail::resample_frames(frames, s.options);
}

void average(Stage& s) {
  const detail::Frame frame{s.image, Affine::scaling({0.9, 0.8}), s.output};
  detail::resample_frames({&frame, 1}, s.options, {.area = true});
}

void from_a_resident_copy(Stage& s) {
  const detail::ResidentCopy copy(s.image, s.options.device);
  resample(copy.view(), turn_of(s), s.output, s.options);
}

Interpolant& function_of(Stage& s) {
  return s.function ? *s.function : s.function.emplace(s.image, s.options);
}

void update_and_turn(Stage& s) {
  function_of(s).update(s.image);
  s.function->resample(turn_of(s), s.output);
}

void lend_a_sampler(Stage& s) {
  // The latest update may have failed.
  function_of(s).update(s.image);
  std::ignore = detail::sampler_of(function_of(s));
  update_and_turn(s);
}

void gradients(Stage& s) {
  const ImageView slopes(static_cast<float*>(s.output.data) + s.points.count,
                         {s.points.rank, s.points.count});
  function_of(s).update(s.image);
  s.function->gradient(s.points, s.values, slopes);
}

void spline(Stage& s) {
  constexpr float knots[] = {0, 0.2F, 0.3F, 0.7F, 1};
  if (!s.spline) {
    s.spline.emplace(ImageView(knots, 5), ImageView(s.image.data, s.image.type, 5),
                     SplineOptions{.device = s.options.device, .stream = s.options.stream});
  }
  std::ignore = s.spline->sampler<float>();
  s.spline->sample(s.image, s.output);
}

}  // namespace

const std::vector<Scenario>& scenarios() {
  using enum Sampler;
  constexpr auto always = Binning::always;
  constexpr auto bytes = ElementType::uint8;
  const Size volume{24, 20, 18};
  const Size frame{70, 50};
  const Options linear{.kernel = Kernel::linear()};
  const Options filtered{.kernel = Kernel::keys(), .precision = Precision::hardware};
  const Options filled{.boundary = Boundary::constant, .fill = {0.25, 0.5}, .clip = true};
  static const std::vector<Scenario> all{
      {"Tiles", "tiles", turn, volume, {}, {tiles}},
      {"TilesInPlace", "tiles, in place", turn, volume, linear, {tiles}},
      {"OverItsImage", "gather", turn_in_place, volume, {}, {gather}},
      {"Field", "gather", displace, frame, filled, {gather}, 2},
      {"FieldByColumns", "gather, by columns", displace, frame, filled, {}, 2},
      {"Marching", "marching", zoom, volume},
      {"ArgMax",
       "marching, in place",
       zoom,
       volume,
       {.kernel = Kernel::linear(), .argmax = true},
       {},
       3},
      {"Separable", "separable", zoom, volume, {.antialias = true}},
      {"Strips", "in strips", zoom, volume, {.kernel = Kernel::keys(), .antialias = true}},
      {"Smoothed", "smoothed", turn_and_shrink, frame, {.antialias = true}},
      {"Probes", "probes", lay_flat, frame, {.antialias = true}},
      {"Anisotropic",
       "anisotropic",
       lay_flat,
       frame,
       {.precision = Precision::hardware, .antialias = true}},
      {"Adjoint", "adjoint, scatter", turn_back, volume},
      {"AdjointByPasses", "adjoint, separable", zoom_back, frame},
      {"Labels",
       "discrete",
       turn,
       volume,
       {.kernel = Kernel::label(), .outside = Outside::keep},
       {},
       1,
       bytes},
      {"Hardware", "hardware", turn, volume, filtered},
      {"Binned",
       "binned",
       at_points,
       volume,
       {.kernel = Kernel::lanczos(3)},
       {tiles, Storage::texture, always}},
      {"Frames", "in place, 2 items", two_frames, frame, linear},
      {"Resized",
       "resized",
       zoom,
       frame,
       {.kernel = Kernel::linear(), .boundary = Boundary::clamp}},
      {"FrameAndField", "in place", displace, frame, linear},
      {"ByteFrames", "packed bytes, 2 items", two_frames, frame, linear, {}, 3, bytes},
      {"AreaFrame",
       "means of cells",
       average,
       frame,
       {.kernel = Kernel::linear(), .boundary = Boundary::clamp},
       {},
       3,
       bytes},
      {"HardwareFrame", "colour texture", turn, frame, filtered, {}, 3, bytes},
      {"ResidentCopy", "in place", from_a_resident_copy, frame, linear},
      {"CutIntoTiles", "cut into", turn, {150, 120}, {.threads = 3, .memory_budget = 70000}},
      {"TilesOverItsImage", "cut into", turn_in_place, {150, 120}, {.memory_budget = 70000}},
      {"FrameOverItsImage", "cuda", turn_in_place, frame, linear, {}, 3, bytes},
      {"Plan", "cuda", plan_and_turn, volume, filled, {}, 2},
      {"Batch", "3 items in one launch", turn_each, {24, 20, 36}, filled, {}, 2},
      {"BatchOfFrames", "packed bytes, 3 items", turn_each, {70, 90}, linear, {}, 3, bytes},
      {"BatchOfFields", "3 items in one launch", displace_each, volume},
      {"BatchInHardware", "hardware", turn_each, {70, 90}, filtered},
      {"BatchOfShrinks", "2 items", shrink_each, frame, {.antialias = true}},
      {"BatchOverItsImage", "3 items in one launch", turn_each_in_place, {70, 90}},
      {"GroupsOverItsImage", "3 items", turn_each_in_place, {70, 90}, {.memory_budget = 30000}},
      {"CutIntoBricks", "brick(s)", at_points, {100, 100}, {.memory_budget = 40000}},
      {"Prefilter", "prefilter", filter, volume},
      {"PrefilterOverItsImage", "prefilter", filter_in_place, volume},
      {"MovedPoints", "transform of points", move_points, volume},
      {"Interpolant", "texture", update_and_turn, volume, filled, {}, 2},
      {"Gradients", "slopes, binned", gradients, volume, {}, {automatic, Storage::linear, always}},
      {"Sampler", "hardware", lend_a_sampler, frame, filtered},
      {"NearestSampler", "discrete", lend_a_sampler, frame, {.kernel = Kernel::nearest()}},
      {"Spline", "cubic spline", spline, 300}};
  return all;
}

const Scenario& scenario_named(std::string_view name) {
  return *std::ranges::find(scenarios(), name, &Scenario::name);
}

}  // namespace texwarp::test
