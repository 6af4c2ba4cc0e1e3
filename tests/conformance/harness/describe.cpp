#include <sstream>
#include <variant>

#include "conformance/harness/job.hpp"

namespace texwarp::test {
namespace {

template <class Values>
void print(std::ostream& out, const char* label, const Values& values, int count) {
  out << label << '(';
  for (int i = 0; i < count; ++i) {
    out << (i > 0 ? " " : "") << values[i];
  }
  out << ')';
}

void print(std::ostream& out, const Geometry& geometry) {
  const int rank = geometry.size.rank();
  const Geometry plain;
  print(out, " size", geometry.size, rank);
  if (geometry.spacing != plain.spacing || geometry.origin != plain.origin) {
    print(out, " spacing", geometry.spacing, rank);
    print(out, " origin", geometry.origin, rank);
  }
  for (int row = 0; row < rank && geometry.direction != plain.direction; ++row) {
    print(out, row == 0 ? " direction" : "", geometry.direction[row], rank);
  }
}

void print(std::ostream& out, const ImageView& view) {
  out << ' ' << name(view.type) << " x" << view.channels;
  print(out, view.geometry);
  print(out, " strides", view.strides, view.rank());
  out << " channel stride " << view.channel_stride;
  if (view.items != 1) {
    out << ", " << view.items << " items " << view.item_stride << " apart";
  }
}

void print(std::ostream& out, const Options& options, int rank) {
  for (int axis = 0; axis < rank; ++axis) {
    out << ' ' << options.kernel[axis].name() << '/' << name(options.boundary[axis]);
  }
  out << " outside " << name(options.outside);
  print(out, " fill", options.fill.values, static_cast<int>(options.fill.values.size()));
  out << ' ' << name(options.precision) << ' ' << options.device.name()
      << (options.antialias ? " antialias" : "") << " above " << options.antialias_above
      << (options.clip ? " clip" : "") << (options.argmax ? " argmax" : "")
      << (options.prefilter ? "" : " no-prefilter")
      << (options.rounding == Rounding::truncate ? " truncate" : "") << " threads "
      << options.threads << " budget " << options.memory_budget;
}

void print(std::ostream& out, const Transform& transform, int rank) {
  constexpr std::array kinds{"affine", "projective", "displacement", "B-spline", "map"};
  for (const detail::Step& step : detail::steps_of(transform)) {
    out << "\n  step: " << (step.index() < kinds.size() ? kinds[step.index()] : "other") << ' ';
    if (const auto* affine = std::get_if<Affine>(&step)) {
      for (int row = 0; row < rank; ++row) {
        print(out, "", affine->matrix()[row], max_rank + 1);
      }
    } else if (const auto* projective = std::get_if<Projective>(&step)) {
      for (int i = 0; i < (rank + 1) * (rank + 1); ++i) {
        out << projective->matrix(i / (rank + 1), i % (rank + 1)) << ' ';
      }
    }
  }
}

const char* name(Memory memory) { return memory == Memory::host ? "host" : "device"; }

}  // namespace

std::string describe(const Job& job) {
  constexpr std::array entries{"one call", "in place", "Interpolant", "updated", "Coefficients"};
  constexpr std::array layouts{"interleaved", "planar",  "cropped",   "spread",
                               "reversed",    "flipped", "transposed"};
  std::ostringstream out;
  out.precision(12);
  out << "  call: " << entries.at(static_cast<int>(job.entry)) << "; image on "
      << name(job.placement.image) << ", positions on " << name(job.placement.positions)
      << ", outputs on " << name(job.placement.outputs)
      << (job.placement.own_stream ? "; own stream" : "") << "\n  image:";
  print(out, job.image.view);
  out << "\n  options:";
  print(out, job.options, job.rank());
  out << "\n  output: " << name(job.output_type) << ' '
      << layouts.at(static_cast<int>(job.output_layout));
  if (job.items != 1) {
    constexpr std::array orders{"outermost", "innermost", "backward", "padded"};
    out << ", " << job.items << " items " << orders.at(static_cast<int>(job.item_order));
  }
  if (job.points) {
    out << ", " << job.derivatives << " derivatives\n  points:";
    print(out, job.points->view);
    out << (job.points_are_indices ? " as indices" : "");
  } else {
    print(out, job.grid);
  }
  print(out, job.transform, job.rank());
  for (const Array& field : job.fields) {
    out << "\n  field:";
    print(out, field.view);
  }
  return out.str();
}

}  // namespace texwarp::test
