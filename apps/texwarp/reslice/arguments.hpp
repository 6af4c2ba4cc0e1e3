// The command line of `texwarp reslice`.
#pragma once

#include "io/points/point_table.hpp"
#include "messages.hpp"
#include "reslice/grey_window.hpp"
#include "reslice/slab.hpp"
#include "sample/probe.hpp"

namespace texwarp::cli {

/// The values as the user typed them, so coordinates are RAS under --ras.
struct ResliceArguments {
  ProbeArguments probe;
  std::filesystem::path output;
  const Format* format = nullptr;
  std::filesystem::path positions;
  std::optional<ElementType> type;
  bool saturate = false;
  bool verbose = false;

  std::optional<Vector> centre;
  std::optional<Vector> normal;
  /// In LPS: the normal of a plane that was given by name.
  std::optional<Vector> named_normal;
  std::vector<Vector> points;
  std::filesystem::path points_file;
  std::filesystem::path curve;
  std::optional<double> degrees;
  std::optional<double> smoothing;
  bool cross_sections = false;
  std::optional<Vector> up;
  PointOptions point_options;

  /// Each of these has one value for both axes, one value per axis, or none if its flag is absent.
  std::vector<double> spacing;
  std::vector<double> field_of_view;
  std::vector<double> size;
  /// 0 stands for `--slices all`: as many as cover the image.
  std::optional<Index> slices;
  std::optional<double> step;

  std::optional<double> slab;
  std::optional<double> slab_step;
  std::optional<Projection> projection;

  std::optional<GreyWindow> preset;
  std::optional<double> window;
  std::optional<double> level;

  [[nodiscard]] const Format& output_format() const { return format_to_write(output, format); }
  [[nodiscard]] PatientAxes axes() const {
    return point_options.ras ? PatientAxes::ras : PatientAxes::lps;
  }
};

std::vector<FlagGroup> reslice_flags(ResliceArguments& arguments);

/// Throws a `UsageError` for flags that contradict each other, or that would do nothing.
void check_together(const ResliceArguments& arguments);

}  // namespace texwarp::cli
