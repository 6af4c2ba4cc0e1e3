// Reads elastix's parameter files, by turning each transform into ITK's with the same parameters.
#include <algorithm>

#include "io/base/grid.hpp"
#include "io/base/words.hpp"
#include "io/files/file.hpp"
#include "io/image/format.hpp"
#include "io/transforms/elastix_parameters.hpp"
#include "io/transforms/field_image.hpp"
#include "io/transforms/itk_steps.hpp"
#include "io/transforms/typed_numbers.hpp"

namespace texwarp::io {
namespace {

/// ITK's fixed parameters of a B-spline: the size, origin, spacing and direction of its control
/// grid.
std::vector<double> elastix_grid(const ElastixParameters& file, std::size_t rank) {
  if (file.word("UseCyclicTransform") == "true") {
    throw Flaw("a cyclic B-spline is not supported");
  }
  if (std::ranges::any_of(file.numbers("GridIndex"), [](double first) { return first != 0; })) {
    throw Flaw("a GridIndex other than 0 is not supported");
  }
  std::vector<double> fixed;
  for (const char* name : {"GridSize", "GridOrigin", "GridSpacing"}) {
    std::ranges::copy(file.exactly(name, rank), std::back_inserter(fixed));
  }
  // elastix lists the direction by columns, and ITK by rows.
  const std::vector<double> columns = file.exactly("GridDirection", rank * rank);
  for (std::size_t i = 0; i < rank * rank; ++i) {
    fixed.push_back(columns[i % rank * rank + i / rank]);
  }
  return fixed;
}

TransformRecord elastix_record(const ElastixParameters& file, const std::string& kind, int rank) {
  const auto type = [&](const auto&... name) { return text(name..., "_double_", rank, "_", rank); };
  const bool as_itk = file.has("ITKTransformParameters");
  TransformRecord record{type(kind),
                         file.numbers(as_itk ? "ITKTransformParameters" : "TransformParameters"),
                         file.numbers("ITKTransformFixedParameters")};
  if (kind.ends_with("BSplineTransform")) {
    record.type =
        text(type("BSplineTransform"), "_", file.word("BSplineTransformSplineOrder", "3"));
    record.fixed_parameters = as_itk ? record.fixed_parameters : elastix_grid(file, rank);
    return record;
  }
  if (kind == "EulerTransform" || kind == "SimilarityTransform") {
    record.type = type(replaced(kind, "Transform", text(rank, "DTransform")));
  }
  if (kind != "TranslationTransform" && !as_itk) {
    record.fixed_parameters = file.exactly("CenterOfRotationPoint", rank);
    if (kind == "EulerTransform" && rank == max_rank) {
      record.fixed_parameters.push_back(file.word("ComputeZYX") == "true" ? 1 : 0);
    }
  }
  return record;
}

/// Reads a parameter file together with the chain of initial transforms that it names.
class ElastixChain {
 public:
  ElastixChain(int rank, ReadOptions options) : rank_(rank), options_(std::move(options)) {}

  TransformSteps read(const fs::path& path) {
    constexpr std::size_t most_files = 200;
    if (is_among(path, files) || files.size() >= most_files) {
      throw FileError(path, "its initial transforms lead back to it, or never end");
    }
    files.push_back(path);
    const std::string content = read_typed_text(path);
    if (!shows_elastix(content)) {
      throw FileError(path, "is named as an initial transform, but is not one of elastix's");
    }
    return naming(path, [&] { return with_initial(path, ElastixParameters(content)); });
  }

  bool ignores_directions = false;
  /// Every file that has been read.
  Paths files;

 private:
  /// Finds the file that the parameter file `holder` names as `typed`. elastix records a path as it
  /// was typed, so once the folder has moved, only the file's name is still right.
  static fs::path find(const fs::path& holder, const std::string& typed) {
    const fs::path named = replaced(typed, "\\", "/");
    const fs::path folder = holder.parent_path();
    // A relative path started in the folder where elastix ran, which is often above this one.
    const bool ends_alike = absolute(folder / named.filename())
                                .lexically_normal()
                                .string()
                                .ends_with("/" + named.lexically_normal().string());
    for (const fs::path& path : {ends_alike ? folder / named.filename() : folder / named, named,
                                 folder / named.filename()}) {
      if (std::error_code absent; is_regular_file(path, absent) && !is_among(path, {holder})) {
        return path;
      }
    }
    throw Flaw("names ", typed.substr(0, 200), ", which is neither there nor beside it");
  }

  /// Like `find`, but throws if a different file of the same name lies beside `holder`, as happens
  /// when a folder was copied and the original then reused. Only a name that sorts before
  /// `holder`'s counts, since that is how elastix names the previous stage.
  static fs::path find_initial(const fs::path& holder, const std::string& typed) {
    fs::path found = find(holder, typed);
    const fs::path beside = holder.parent_path() / found.filename();
    if (std::error_code absent; found.filename() < holder.filename() &&
                                is_regular_file(beside, absent) &&
                                read_typed_text(beside) != read_typed_text(found)) {
      throw Flaw("names ", found.string(), " as its initial transform, but a different ",
                 beside.string(), " lies beside it; put the path of the right one into the file");
    }
    return found;
  }

  [[nodiscard]] TransformSteps own_steps(const fs::path& path, const ElastixParameters& file) {
    const std::string kind = file.word("Transform");
    if (kind == "File" || file.has("TransformFileName")) {
      const fs::path other = data_file(path, file.word("TransformFileName"));
      return itk_steps(other, read_itk_members(other), rank_);
    }
    if (kind == "DeformationFieldTransform") {
      if (file.word("DeformationFieldInterpolationOrder", "0") != "1") {
        throw Flaw(
            "a DeformationFieldTransform is supported with an interpolation order of 1 only");
      }
      const fs::path other = data_file(path, file.word("DeformationFieldFileName"));
      const std::unique_ptr<ImageReader> field = open_image(other, options_);
      expect_itk_field(other, field->header());
      return {read_field(other, *field, Convention::itk, rank_)};
    }
    if (!is_one_of(kind,
                   "TranslationTransform EulerTransform SimilarityTransform AffineTransform "
                   "BSplineTransform RecursiveBSplineTransform")) {
      throw Flaw("elastix's transform '", kind.substr(0, 60), "' is not supported; ",
                 "`transformix -def all` makes a displacement field of it");
    }
    return itk_steps(path, {elastix_record(file, kind, rank_)}, rank_);
  }

  [[nodiscard]] fs::path data_file(const fs::path& holder, const std::string& typed) {
    fs::path file = find(holder, typed);
    if (options_.data_files == DataFiles::below_header) {
      expect_below_header(file, holder);
    }
    files.push_back(file);
    return file;
  }

  TransformSteps with_initial(const fs::path& path, const ElastixParameters& file) {
    if (const std::string axes = file.word("FixedImageDimension", text(rank_));
        axes != text(rank_)) {
      throw Flaw(rank_mismatch(axes, rank_));
    }
    ignores_directions = ignores_directions || file.word("UseDirectionCosines") == "false";
    TransformSteps own = own_steps(path, file);
    const std::string initial =
        file.word("InitialTransformParameterFileName",
                  file.word("InitialTransformParametersFileName", "NoInitialTransform"));
    if (initial == "NoInitialTransform") {
      return own;
    }
    TransformSteps steps = read(find_initial(path, initial));
    const std::string how = file.word("HowToCombineTransforms", "Compose");
    if (how == "Compose") {
      steps.insert(steps.end(), own.begin(), own.end());
      return steps;
    }
    if (how != "Add") {
      throw Flaw("HowToCombineTransforms is '", how.substr(0, 40), "', not Compose or Add");
    }
    return {{.function = std::bind_front(add_displacements, steps, own, rank_)}};
  }

  static void add_displacements(const TransformSteps& first, const TransformSteps& second, int rank,
                                std::vector<Vector>& points) {
    std::array moved{points, points};
    move_points(first, moved[0], rank, {.device = Device::cpu()});
    move_points(second, moved[1], rank, {.device = Device::cpu()});
    for (std::size_t i = 0; i < points.size(); ++i) {
      points[i] = moved[0][i] + moved[1][i] - points[i];
    }
  }

  int rank_;
  ReadOptions options_;
};

}  // namespace

bool shows_elastix(std::string_view content) {
  const auto has = [&](std::string_view name) {
    return holds(content, text('(', name, ' ')) || holds(content, text('(', name, '\t'));
  };
  return has("Transform") || has("TransformParameters") || has("NumberOfParameters");
}

OpenTransform open_elastix(const fs::path& path, int rank, const ReadOptions& options) {
  ElastixChain chain(rank, options);
  const TransformSteps steps = chain.read(path);
  OpenTransform open = OpenTransform::of(steps);
  open.other_files = chain.files;
  if (chain.ignores_directions) {
    open.convention = Convention::elastix;
    open.between = [steps](const Space& fixed, const Space& moving) {
      TransformSteps all{{to_coordinates(Convention::elastix, fixed)}};
      all.insert(all.end(), steps.begin(), steps.end());
      all.push_back({to_coordinates(Convention::elastix, moving).inverse()});
      return all;
    };
  }
  return open;
}

}  // namespace texwarp::io
