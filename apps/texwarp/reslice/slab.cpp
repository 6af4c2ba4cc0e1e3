#include "reslice/slab.hpp"

#include <cmath>

#include "messages.hpp"

namespace texwarp::cli {
namespace {

// Far more than any image has voxels across, so exceeding it suggests a mistaken unit.
constexpr double most_layers = 1e6;
// So that 1.1 / 0.1 counts as 11.
constexpr double rounding_slack = 1e-9;

}  // namespace

Projection projection_named(std::string_view name) {
  if (name != "max" && name != "min" && name != "mean") {
    throw UsageError(text("'", name, "' is not max, min or mean"));
  }
  if (name == "mean") {
    return Projection::mean;
  }
  return name == "max" ? Projection::max : Projection::min;
}

Slab Slab::sampled(double thickness, double step, Projection projection) {
  const double layers = 1 + 2 * std::ceil(thickness / (2 * step) * (1 - rounding_slack));
  if (layers > most_layers) {
    throw UsageError(text("--slab: ", thickness, " mm in steps of ", step, " mm is over ",
                          static_cast<Index>(most_layers), " layers"));
  }
  return {thickness, static_cast<Index>(layers), projection};
}

double Slab::offset(Index layer) const {
  return layers > 1 ? thickness * (static_cast<double>(layer) / (layers - 1) - 0.5) : 0;
}

double Slab::weight(Index layer) const { return layer == 0 || layer == layers - 1 ? 0.5 : 1; }

Projector::Projector(Projection projection, std::size_t count)
    : projection_(projection),
      values_(count, projection == Projection::mean ? 0 : NAN),
      weights_(projection == Projection::mean ? count : 0) {}

template <class T>
void Projector::add(const T* layer, double weight) {
  const double sign = projection_ == Projection::max ? 1 : -1;
  for (std::size_t i = 0; i < values_.size(); ++i) {
    if (std::isnan(layer[i])) {
      continue;
    }
    if (projection_ == Projection::mean) {
      values_[i] += weight * layer[i];
      weights_[i] += weight;
    } else {
      values_[i] = sign * values_[i] >= sign * layer[i] ? values_[i] : layer[i];
    }
  }
}
template void Projector::add(const float* layer, double weight);
template void Projector::add(const double* layer, double weight);

std::vector<double> Projector::finish(std::span<const double> fill) && {
  for (std::size_t i = 0; i < values_.size(); ++i) {
    const double value = projection_ == Projection::mean ? values_[i] / weights_[i] : values_[i];
    values_[i] = std::isnan(value) ? fill[i % fill.size()] : value;
  }
  return std::move(values_);
}

}  // namespace texwarp::cli
