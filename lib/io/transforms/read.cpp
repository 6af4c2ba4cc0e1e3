#include "io/transforms/read.hpp"

#include <algorithm>
#include <cstring>
#include <variant>

#include "io/base/words.hpp"
#include "io/image/format.hpp"
#include "io/transforms/field_image.hpp"
#include "io/transforms/folds.hpp"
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

using Contents = std::variant<TransformRecords, Matrices, OpenTransform>;

/// Reads a transform file that is not an image.
Contents read_numbers_of(const TransformPath& file, const TransformContext& context) {
  const fs::path& path = file.path;
  const int rank = context.moving.geometry.size.rank();
  if (std::optional<TransformRecords> records = read_binary_transforms(path)) {
    expect_no_conflict(file, Convention::itk);
    return std::move(*records);
  }
  const std::string content = read_typed_text(path);
  if (shows_elastix(content)) {
    expect_no_conflict(file, Convention::elastix);
    return open_elastix(path, rank, context.options);
  }
  if (shows_itk(content)) {
    expect_no_conflict(file, Convention::itk);
    return parse_text_transforms(content);
  }
  if (shows_lta(path, content)) {
    expect_no_conflict(file, Convention::freesurfer);
    if (rank != max_rank) {
      throw Flaw(rank_mismatch("3", rank));
    }
    return Matrices{parse_lta(content), Convention::freesurfer};
  }
  refuse_foreign_text(path, content);
  const std::optional<Convention> shown = convention_shown(path, content);
  // The prefixes lps: and ras: override the convention that the file shows.
  if (shown && file.convention != Convention::lps && file.convention != Convention::ras) {
    expect_no_conflict(file, *shown);
  }
  return Matrices{affines_of(parse_number_rows(path, content), rank),
                  file.convention ? file.convention : shown};
}

OpenTransform open_field_file(const TransformPath& file, const TransformContext& context) {
  const std::unique_ptr<ImageReader> reader = open_image(file.path, context.options);
  const ImageHeader& header = reader->header();
  if (!has_fnirt_coefficients(header.nifti)) {
    if (context.two_placements == TwoPlacements::refuse) {
      expect_one_placement(file.path, header.space);
    }
    for (const std::string& warning : header.warnings) {
      context.warn(text(file.path.string(), ": ", warning));
    }
  }
  return open_field(file.path, *reader, field_convention(file, header),
                    context.moving.geometry.size.rank());
}

OpenTransform open_forward(const TransformPath& file, const TransformContext& context) {
  if (file.held) {
    return OpenTransform::of({{*file.held}});
  }
  if (format_by_extension(file.path) != nullptr) {
    return open_field_file(file, context);
  }
  Contents numbers = read_numbers_of(file, context);
  if (const auto* matrices = std::get_if<Matrices>(&numbers)) {
    if (matrices->affines.size() != 1) {
      throw Flaw("holds ", matrices->affines.size(), " matrices, where one is ",
                 "needed; `resample --volume-transforms` takes one for each volume");
    }
    return {[one = *matrices](const Space& fixed, const Space& moving) {
              return TransformSteps{{maps_in_lps(one, false, fixed, moving).front()}};
            },
            matrices->convention};
  }
  if (auto* records = std::get_if<TransformRecords>(&numbers)) {
    return OpenTransform::of(
        itk_steps(file.path, members_of(std::move(*records)), context.moving.geometry.size.rank()));
  }
  return std::get<OpenTransform>(std::move(numbers));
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
  Contents numbers = read_numbers_of(file, context);
  if (const auto* matrices = std::get_if<Matrices>(&numbers)) {
    return maps_in_lps(*matrices, file.inverse, context.fixed, context.moving);
  }
  if (std::holds_alternative<OpenTransform>(numbers)) {
    throw Flaw("is one transform of elastix; give a folder that has one for each volume");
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
    const std::string name = lower_case(entry.path().filename().string());
    if (entry.is_regular_file() && !name.starts_with('.') &&
        !is_one_of(name, "thumbs.db desktop.ini")) {
      files.push_back(entry.path());
    }
  }
  std::ranges::sort(files, [](const fs::path& a, const fs::path& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  return files;
}

}  // namespace

OpenTransform open_transform(const TransformPath& file, const TransformContext& context) {
  OpenTransform forward = open_forward(file, context);
  if (!file.inverse) {
    return forward;
  }
  const auto between = [&, steps_between = forward.between](const Space& fixed,
                                                            const Space& moving) {
    TransformSteps inverse = inverse_of(steps_between(moving, fixed));
    warn_of_folds(inverse, context.hardware, [&](const std::string& line) {
      context.warn(text(file.path.string(), ": ", line));
    });
    return inverse;
  };
  return {between, forward.convention, forward.moving, forward.fixed, forward.other_files};
}

std::vector<Affine> read_transform_series(const TransformPath& source,
                                          const TransformContext& context) {
  if (!is_directory(source.path)) {
    return naming(source.path, [&] { return series_in_file(source, context); });
  }
  std::vector<Affine> series;
  for (const fs::path& path : visible_files_in(source.path)) {
    const TransformPath file{path, source.inverse, source.convention};
    series.push_back(naming(path, [&] {
      return only_affine(open_transform(file, context).between(context.fixed, context.moving));
    }));
  }
  return series;
}

void expect_one_placement(const fs::path& path, const Space& space) {
  if (!space.disagreement.empty()) {
    throw FileError(path, space.disagreement, "; choose with --xform sform, qform or itk");
  }
}

}  // namespace texwarp::io
