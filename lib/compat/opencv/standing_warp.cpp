#include <map>
#include <mutex>
#include <texwarp/detail/cv_video.hpp>

#include "api/one_call.hpp"
#include "compat/opencv/camera.hpp"
#include "compat/opencv/maps.hpp"
#include "core/fail.hpp"

namespace texwarp::detail::compat {
namespace {

/// Chooses the device for a long sequence of such calls. The transform is left out of the estimate,
/// because a map is uploaded only once.
Device lasting_device(const Call& call) {
  // The output does not exist yet, and only its size is looked at.
  const ImageView output(call.image.data, call.image.type, call.size, call.image.channels);
  return device_for_many({call.image, {}, output}, call.options);
}

}  // namespace

/// An output pixel goes through the frame's own matrix first. It then goes through the map in
/// `points` if there is one, and otherwise through `head` and `tail`.
class StandingWarp::State {
 public:
  State(Extent output_size, const Settings& given) : size(output_size), settings(given) {
    check_warp_flags(settings);
  }

  [[nodiscard]] Call describe(const ImageView& image, const Numbers& matrix, const Device& device) {
    const bool moves = !matrix.values.empty();
    const Homography motion =
        moves ? backward_matrix(matrix, MatrixShape::either, settings.flags) : Homography{};
    Transform chain;
    if (points.empty()) {
      chain = {(head * motion).step(settings.extras.antialias), tail};
    } else if (moves) {
      chain = {motion.step(), CoordinateMap{map_on(device)}};
    } else {
      chain = pixel_map_of(map_on(device));
    }
    return call_at_points(image, std::move(chain), size, settings, ties);
  }

  Extent size;
  Settings settings;
  Ties ties = Ties::up;
  Homography head;
  Transform tail;
  std::vector<float> points;

 private:
  ImageView map_on(const Device& device) {
    const ImageView on_host(std::as_const(points), {size.width, size.height}, 2);
    if (device.kind != Device::Kind::cuda) {
      return on_host;
    }
    const std::scoped_lock lock(mutex_);
    return uploaded_.try_emplace(device.ordinal, on_host, device).first->second.view();
  }

  std::mutex mutex_;
  std::map<int, ResidentCopy> uploaded_;
};

StandingWarp::StandingWarp(const Numbers& matrix, Extent size, const Settings& settings)
    : state_(std::make_shared<State>(size, settings)) {
  state_->head = backward_matrix(matrix, MatrixShape::either, settings.flags);
  state_->ties = ties_of(matrix);
}

StandingWarp::StandingWarp(const Maps& maps, const Settings& settings) {
  const PixelMap map = pixel_map_of(maps, settings.flags & ~warp_inverse_map);
  state_ = std::make_shared<State>(Extent{map.x.size()[0], map.x.size()[1]}, settings);
  state_->points = points_of(map, settings.extras.stream);
  state_->ties = ties_of(map);
  state_->settings.fixed_point = map.x.type == ElementType::int16;
}

StandingWarp::StandingWarp(const Camera& camera, Extent size, const Settings& settings)
    : state_(std::make_shared<State>(size, settings)) {
  CameraChain chain = chain_of(camera);
  state_->head = chain.to_ray;
  state_->tail = std::move(chain.to_sensor);
}

Call StandingWarp::describe(const ImageView& image, const Numbers& matrix) const {
  if (!state_) {
    reject("this Warper has been moved from");
  }
  const Device device = lasting_device(call_with_kernel(image, state_->size, state_->settings));
  Call call = state_->describe(image, matrix, device);
  // Only a GPU is fixed here. A choice of the CPU is left open, since the output may turn out to be
  // on a GPU.
  if (device.kind == Device::Kind::cuda) {
    call.options.device = device;
  }
  call.storage = state_;
  return call;
}

}  // namespace texwarp::detail::compat
