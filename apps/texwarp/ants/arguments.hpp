// The flags of antsApplyTransforms.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "ants/interpolator.hpp"
#include "io/image/image_file.hpp"
#include "messages.hpp"

namespace texwarp::cli::ants {

enum class InputKind { scalar, index_vector, time_series, multichannel, physical_vector };
enum class OutputKind { image, displacement_field, composite, linear, inverse_linear };

struct TransformFile {
  /// Empty for `identity`.
  std::filesystem::path path;
  bool inverted = false;
};

struct Arguments {
  int rank = 3;
  InputKind input_kind = InputKind::scalar;
  std::optional<Index> time_index;
  std::filesystem::path input;
  std::filesystem::path reference;
  OutputKind output_kind = OutputKind::image;
  std::filesystem::path output;
  std::optional<ElementType> output_type;
  /// The type that ANTs would compute in, as set by --float. It is also the default output type.
  ElementType real_type = ElementType::float64;
  Interpolator interpolator;
  /// In the order in which they act on a point of the reference.
  std::vector<TransformFile> transforms;
  double default_value = 0;
  bool verbose = false;
  std::optional<NiftiForm> form;
  DataFiles data_files = DataFiles::below_header;
  /// The device, the precision and the threads.
  Options hardware;

  [[nodiscard]] bool holds_vectors() const {
    return input_kind == InputKind::index_vector || input_kind == InputKind::physical_vector;
  }
  [[nodiscard]] ElementType stored_type() const { return output_type.value_or(real_type); }
};

/// The flags write to `arguments`, which must outlive them.
std::vector<FlagGroup> flags(Arguments& arguments);

}  // namespace texwarp::cli::ants
