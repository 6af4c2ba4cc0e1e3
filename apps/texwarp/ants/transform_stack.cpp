#include "ants/transform_stack.hpp"

#include "ants/reading.hpp"
#include "io/image/format.hpp"
#include "io/transforms/field_image.hpp"
#include "io/transforms/itk_steps.hpp"
#include "messages.hpp"

namespace texwarp::cli::ants {
namespace {

std::vector<TransformStep> read_steps(const std::filesystem::path& path, const Arguments& arguments,
                                      int rank) {
  if (extension_of(path) == ".xfm") {
    throw FileError(path, "MINC transforms are not supported");
  }
  if (format_by_extension(path) == nullptr) {
    return itk_steps(path, read_itk_members(path), rank);
  }
  const std::unique_ptr<ImageReader> field = open(path, arguments);
  expect_itk_field(path, field->header());
  return {read_field(path, *field, Convention::itk, rank)};
}

}  // namespace

TransformStack::TransformStack(const Arguments& arguments, const Geometry& grid)
    : chain_(grid, arguments.hardware) {
  for (const TransformFile& file : arguments.transforms) {
    if (file.path.empty()) {
      continue;
    }
    std::vector<TransformStep> steps = read_steps(file.path, arguments, grid.size.rank());
    if (file.inverted) {
      const std::optional<Affine> affine = as_one_affine(steps);
      if (!affine) {
        throw FileError(file.path, "as in ANTs, only a linear transform can be inverted; give the ",
                        "InverseWarp or InverseComposite file, or use `texwarp resample`");
      }
      steps = {{affine->inverse()}};
    }
    Entry& entry = entries_.emplace_back(Entry{file, {}});
    for (const TransformStep& step : steps) {
      chain_.append(step);
      entry.transform.append(step.function ? chain_.transform() : step.transform);
    }
  }
}

}  // namespace texwarp::cli::ants
