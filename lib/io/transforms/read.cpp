#include "io/transforms/read.hpp"

#include <algorithm>
#include <cstring>
#include <variant>

#include "io/image/format.hpp"
#include "io/transforms/field_image.hpp"
#include "io/transforms/itk_steps.hpp"
#include "io/transforms/matrix_file.hpp"

namespace texwarp::io {
namespace {

void expect_no_conflict(const TransformPath& file, Convention shown) {
  const bool same = file.convention.value_or(shown) == shown ||
                    (shown == Convention::itk && file.convention == Convention::lps);
  if (!same) {
    throw Flaw("shows that its convention is ", name_of(shown), ", so it is not ",
               file.convention == Convention::fsl
                   ? "an FSL matrix; in place of --fsl, put fsl: before the files that are"
                   : name_of(file.convention.value_or(shown)));
  }
}

/// Of a file that is not an image.
std::variant<TransformRecords, Matrices> read_numbers_of(const TransformPath& file, int rank) {
  const fs::path& path = file.path;
  if (std::optional<TransformRecords> records = read_binary_transforms(path)) {
    expect_no_conflict(file, Convention::itk);
    return std::move(*records);
  }
  const std::string content = read_typed_text(path);
  if (shows_itk(content)) {
    expect_no_conflict(file, Convention::itk);
    return parse_text_transforms(content);
  }
  if (shows_lta(path, content)) {
    expect_no_conflict(file, Convention::freesurfer);
    if (rank != max_rank) {
      throw Flaw("is a 3-D transform, but the image is ", rank, "-D");
    }
    return Matrices{parse_lta(content), Convention::freesurfer};
  }
  refuse_foreign_text(path, content);
  const std::optional<Convention> shown = convention_shown(path, content);
  // These two take the numbers as they stand, whoever wrote them.
  if (shown && file.convention != Convention::lps && file.convention != Convention::ras) {
    expect_no_conflict(file, *shown);
  }
  return Matrices{affines_of(parse_number_rows(path, content), rank),
                  file.convention ? file.convention : shown};
}

TransformStep read_field_file(const TransformPath& file, const TransformContext& context) {
  const std::unique_ptr<ImageReader> reader = open_image(file.path, context.options);
  const ImageHeader& header = reader->header();
  if (context.two_placements == TwoPlacements::refuse) {
    expect_one_placement(file.path, header.space);
  }
  for (const std::string& warning : header.warnings) {
    context.warn(text(file.path.string(), ": ", warning));
  }
  return read_field(file.path, *reader,
                    file.convention ? *file.convention : field_convention(file.path, header),
                    context.moving.geometry.size.rank());
}

struct FileSteps {
  std::vector<TransformStep> steps;
  /// Empty for a matrix on which all conventions agree.
  std::optional<Convention> convention;
};

FileSteps steps_of_file(const TransformPath& file, const Space& fixed,
                        const TransformContext& context) {
  const int rank = context.moving.geometry.size.rank();
  if (format_by_extension(file.path) != nullptr) {
    if (file.inverse) {
      throw no_inverse(file.path);
    }
    return {{read_field_file(file, context)}, Convention::lps};
  }
  auto numbers = read_numbers_of(file, rank);
  if (const auto* matrices = std::get_if<Matrices>(&numbers)) {
    if (matrices->affines.size() != 1) {
      throw Flaw("holds ", matrices->affines.size(), " matrices, where one is ",
                 "needed; `resample --volume-transforms` takes one for each volume");
    }
    return {{{maps_in_lps(*matrices, file.inverse, fixed, context.moving).front()}},
            matrices->convention};
  }
  std::vector<TransformStep> steps =
      itk_steps(file.path, members_of(std::get<TransformRecords>(std::move(numbers))), rank);
  if (file.inverse) {
    steps = {inverse_of(file.path, steps)};
  }
  return {steps, Convention::lps};
}

Affine only_affine(const std::vector<TransformStep>& steps) {
  const std::optional<Affine> affine = as_one_affine(steps);
  if (!affine) {
    throw Flaw("--volume-transforms takes affine transforms only");
  }
  return *affine;
}

std::vector<Affine> series_in_file(const TransformPath& file, const TransformContext& context) {
  if (format_by_extension(file.path) != nullptr) {
    throw Flaw("--volume-transforms takes affine transforms only");
  }
  const int rank = context.moving.geometry.size.rank();
  auto numbers = read_numbers_of(file, rank);
  if (const auto* matrices = std::get_if<Matrices>(&numbers)) {
    return maps_in_lps(*matrices, file.inverse, context.fixed, context.moving);
  }
  std::vector<Affine> series;
  for (TransformRecord& record : std::get<TransformRecords>(numbers)) {
    if (record.is_composite()) {
      throw Flaw("a CompositeTransform is one transform, not one for each volume");
    }
    const Affine affine = only_affine(itk_steps(file.path, {std::move(record)}, rank));
    series.push_back(file.inverse ? affine.inverse() : affine);
  }
  return series;
}

/// In the order of their names, with numbers compared by value.
std::vector<fs::path> visible_files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.is_regular_file() && !entry.path().filename().string().starts_with('.')) {
      files.push_back(entry.path());
    }
  }
  std::ranges::sort(files, [](const fs::path& a, const fs::path& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  return files;
}

}  // namespace

ReadTransforms read_transforms(const std::vector<TransformPath>& files,
                               const TransformContext& context) {
  ReadTransforms result{TransformChain(context.output.value_or(context.fixed.geometry))};
  std::optional<Convention> previous;
  for (const TransformPath& file : files) {
    // The image between two files is unknown. If both have one convention its grid cancels, so any
    // will do.
    const FileSteps read = naming(file.path, [&] {
      return steps_of_file(file, previous ? context.moving : context.fixed, context);
    });
    const Convention convention = read.convention.value_or(previous.value_or(Convention::lps));
    if (previous && convention != previous &&
        (follows_grids(convention) || follows_grids(*previous))) {
      throw FileError(file.path, "a matrix of ",
                      name_of(follows_grids(convention) ? convention : *previous),
                      " cannot be chained with another convention, since the grid of the image ",
                      "between them is unknown",
                      convention == Convention::afni || previous == Convention::afni
                          ? "; if neither of its own images is oblique, put lps: before its name"
                          : "");
    }
    previous = convention;
    result.depends_on_images |= !read.convention || follows_grids(convention);
    for (const TransformStep& step : read.steps) {
      result.chain.append(file.path, step);
    }
  }
  return result;
}

std::vector<Affine> read_transform_series(const TransformPath& source,
                                          const TransformContext& context) {
  if (!is_directory(source.path)) {
    return naming(source.path, [&] { return series_in_file(source, context); });
  }
  std::vector<Affine> series;
  for (const fs::path& path : visible_files_in(source.path)) {
    const TransformPath file{path, source.inverse, source.convention};
    series.push_back(naming(
        path, [&] { return only_affine(steps_of_file(file, context.fixed, context).steps); }));
  }
  return series;
}

void expect_one_placement(const fs::path& path, const Space& space) {
  if (!space.disagreement.empty()) {
    throw FileError(path, space.disagreement, "; choose with --xform sform, qform or itk");
  }
}

}  // namespace texwarp::io
