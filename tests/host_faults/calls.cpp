#include "host_faults/calls.hpp"

#include <algorithm>
#include <memory>
#include <numeric>
#include <random>
#include <texwarp/detail/region.hpp>

namespace texwarp::test {

Calls::Calls(const Size& size)
    : output(size.count()),
      size_(size),
      image_(size.count()),
      points_(3 * size.count()),
      gradients_(3 * size.count()),
      knots_(size.count()) {
  std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed): the same every run
  const auto draw = [&] { return static_cast<float>(random() % 1024) / 1024; };
  std::ranges::generate(image_, draw);
  for (std::size_t i = 0; i < points_.size(); ++i) {
    points_[i] = draw() * static_cast<float>(size[static_cast<int>(i % 3)]);
  }
  std::iota(knots_.begin(), knots_.end(), 0);

  const ImageView volume(image_, size);
  const ImageView frame(image_, {size[0], size[1] * size[2]});
  const Affine turn = Affine::rotation({1, 2, 3}, 0.4, {3, 3, 3});
  const Affine zoom = Affine::scaling({0.7, 0.8, 0.9});
  const Affine shrink = Affine::scaling({1.5, 1.5, 1.5});
  add_grid("oblique", volume, turn, {});
  add_grid("zoom", volume, zoom, {.boundary = Boundary::clamp, .clip = true});
  add_grid("antialiased zoom", volume, shrink, {.antialias = true});
  add_grid("antialiased turn", volume, shrink.then(turn), {.antialias = true});
  add_grid("label", volume, turn, {.kernel = Kernel::label()});
  add_grid("field", volume, {turn, DisplacementField{{points_, size, 3}}}, {});
  add_grid("antialiased homography", frame, Projective{{{2, 0.1, 3}, {0, 2, 1}, {0, 0.01, 1}}},
           {.antialias = true});
  all.push_back(
      {"adjoint", [=, this, chain = Transform(turn), options = Options{.device = Device::cpu()}] {
         adjoint(volume, chain, {output, size}, options);
       }});
  add_grid("frame", frame, Affine::rotation(0.3), {.kernel = Kernel::keys()});
  add_grid("frame zoom", frame, zoom, {.kernel = Kernel::lanczos(3)});
  add_grid("tiles", frame, Affine::rotation(0.01),
           {.boundary = Boundary::wrap, .clip = true, .memory_budget = tight_budget()});
  const ImageView slices = ImageView(image_.data(), {size[0], size[1]}).batch(size[2]);
  PerItem<Affine> turns;
  for (Index item = 0; item < slices.items; ++item) {
    turns.each.push_back(Affine::rotation(0.1 * static_cast<double>(item)));
  }
  add_grid("batch", slices, turns, {.clip = true});
  add_grid("batch of frames", slices, turns, {.kernel = Kernel::keys()});
  add_grid("groups", slices, turns, {.memory_budget = tight_budget()});
  add_points();
  add_splines();
}

void Calls::add_grid(const std::string& name, const ImageView& from, const Transform& transform,
                     Options options) {
  options.device = Device::cpu();
  const ImageView to = ImageView(output.data(), from.size()).batch(from.items);
  all.push_back({name, [=] { resample(from, transform, to, options); }});
  all.push_back({name + " onto itself",
                 [=, this] {
                   std::ranges::copy(image_, output.begin());
                   resample(to, transform, to, options);
                 },
                 true});
  all.push_back({name + " by a new plan",
                 [=] { Plan(from, transform, to, options).run(from, transform, to); }});
}

void Calls::add_points() {
  const ImageView volume(image_, size_);
  const ImageView line(image_);
  const Points points(points_.data(), size_.count(), 3);
  const ImageView slopes(gradients_, {3, size_.count()});
  const Options options{.device = Device::cpu()};
  const Options tight{
      .kernel = Kernel::linear(), .device = Device::cpu(), .memory_budget = tight_budget()};
  const Transform halve = Affine::scaling({0.5, 0.5, 0.5});
  const auto lasting = std::make_shared<Interpolant>(volume, options);

  all.push_back({"sample", [=, this] { sample(volume, points, output, options); }});
  all.push_back(
      {"bricks", [=, this] { sample(line, {points_.data(), size_.count(), 1}, output, tight); }});
  all.push_back({"Interpolant", [=, this] {
                   const Interpolant function(volume, options);
                   function.gradient(points, output, slopes);
                 }});
  all.push_back({"update", [=, this] {
                   lasting->update(volume);
                   lasting->sample(points, output);
                 }});
  all.push_back({"prefilter", [=, this] {
                   const Interpolant function(prefilter(volume, {output, size_}, options), options);
                   function.sample(points, output);
                 }});
  all.push_back({"transform_points", [=, this] {
                   transform_points(halve, points, slopes, options);
                   std::copy_n(gradients_.begin(), output.size(), output.begin());
                 }});
  all.push_back({"input_region", [=, this] {
                   const auto region = detail::input_region({size_}, halve, {size_}, options);
                   std::ranges::fill(output, static_cast<float>(region[0].size()));
                 }});
}

void Calls::add_splines() {
  const SplineOptions options{.device = Device::cpu()};
  const std::vector<SplineSet::Member> members{{knots_, image_}};
  all.push_back(
      {"CubicSpline", [=, this] { CubicSpline(knots_, image_, options).sample(image_, output); }});
  all.push_back(
      {"SplineSet", [=, this] { SplineSet(members, {}, options).sample(image_, output); }});
}

}  // namespace texwarp::test
