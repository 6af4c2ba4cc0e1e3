#include "device_faults/stage.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <stdexcept>

namespace texwarp::test {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(status));
  }
}

Index elements_of(const ImageView& view) { return view.size().count() * view.channels; }

}  // namespace

ImageView as_batch(ImageView view, Index items) {
  std::array<Index, max_rank> lengths{view.size()[0], view.size()[1], view.size()[2]};
  lengths[view.rank() - 1] /= items;
  view.geometry.size = Size::of_rank(view.rank(), lengths);
  return view.batch(items);
}

Stage::Stage(const Scenario& played, Where arrays, Device device)
    : scenario(played), options(played.options), where_(arrays) {
  options.device = device;
  options.paths = paths_of(scenario.forced);
  if (where_ == Where::device) {
    check(cudaStreamCreateWithFlags(&options.stream, cudaStreamNonBlocking));
    stream_.reset(options.stream, cudaStreamDestroy);
  }
  const Size& size = scenario.size;
  image = allocate(scenario.type, scenario.channels);
  output = allocate(scenario.type, options.argmax ? 1 : scenario.channels);
  field = {allocate(ElementType::float32, size.rank())};
  coordinates_ = allocate(ElementType::float32, 1);
  points = {static_cast<const float*>(coordinates_.data), size.count() / 8, size.rank()};
  values = {output.data, output.type, points.count, output.channels};
  renew();
  rewind();
}

void Stage::renew() {
  fill_with_noise(image, scenario.type == ElementType::uint8 ? 255 : 1);
  fill_with_noise(field.field, 2);
  fill_with_noise(coordinates_, static_cast<float>(scenario.size[0]));
}

void Stage::warp(const ImageView& from, const Transform& transform, const ImageView& to) {
  if (through_a_plan) {
    (plan ? *plan : plan.emplace(from, transform, to, options)).run(from, transform, to);
  } else {
    resample(from, transform, to, options);
  }
}

void Stage::rewind() const {
  copy(output.data, image.data, elements_of(output) * size_of(output.type));
}

void Stage::run() { scenario.call(*this); }

void Stage::clear() {
  plan.reset();
  function.reset();
  spline.reset();
}

std::vector<float> Stage::outputs() const {
  std::vector<float> shares(elements_of(output));
  if (output.type == ElementType::uint8) {
    std::vector<unsigned char> bytes(shares.size());
    copy(bytes.data(), output.data, bytes.size());
    std::ranges::transform(bytes, shares.begin(), [](float byte) { return byte / 255; });
  } else {
    copy(shares.data(), output.data, shares.size() * sizeof(float));
  }
  return shares;
}

ImageView Stage::allocate(ElementType type, Index channels) {
  const std::size_t bytes = scenario.size.count() * channels * size_of(type);
  if (where_ == Where::host) {
    const auto host = std::make_shared<std::vector<std::byte>>(bytes);
    memory_.emplace_back(host, host->data());
  } else {
    void* device = nullptr;
    check(cudaMalloc(&device, bytes));
    memory_.emplace_back(device, cudaFree);
  }
  return {memory_.back().get(), type, scenario.size, channels};
}

void Stage::fill_with_noise(const ImageView& array, float most) {
  std::minstd_rand random(++seed_);
  std::uniform_real_distribution<float> draw(0, most);
  std::vector<float> noise(elements_of(array));
  std::ranges::generate(noise, [&] { return draw(random); });
  if (array.type == ElementType::uint8) {
    copy(array.data, std::vector<unsigned char>(noise.begin(), noise.end()).data(), noise.size());
  } else {
    copy(array.data, noise.data(), noise.size() * sizeof(float));
  }
}

void Stage::copy(void* to, const void* from, std::size_t bytes) const {
  if (where_ == Where::host) {
    std::memcpy(to, from, bytes);
  } else {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, options.stream));
    check(cudaStreamSynchronize(options.stream));
  }
}

}  // namespace texwarp::test
