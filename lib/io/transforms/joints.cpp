// Joins the files of a chain. Some conventions need the image that lies between two of them.
#include <algorithm>

#include "io/base/grid.hpp"
#include "io/transforms/read.hpp"

namespace texwarp::io {
namespace {

/// The place before, between or after the transforms of a chain.
struct Joint {
  std::optional<Space> image;
  Named named = Named::yes;
  const char* flag = "";
};

Space image_named_by(const TransformPath& file, const TransformContext& context) {
  if (file.inverse) {
    throw UsageError(text("via: names an image, which has no inverse: ", file.path.string()));
  }
  Space space = open_image(file.path, context.options)->header().regular_space();
  if (context.two_placements == TwoPlacements::refuse) {
    expect_one_placement(file.path, space);
  }
  space.geometry = with_rank(space.geometry, context.moving.geometry.size.rank());
  return space;
}

void expect_named(const Joint& joint, Convention convention, const fs::path& path) {
  if (follows_grids(convention) && (joint.named == Named::no || (joint.named == Named::stands_in &&
                                                                 convention == Convention::fsl))) {
    throw UsageError(text(path.string(), ": ", convention == Convention::fsl ? "an FSL" : "this",
                          " transform needs ", joint.flag,
                          ", the image that it was estimated against"));
  }
}

/// Throws unless the unknown image between two transforms does not matter. With the same convention
/// on both sides, the conversions through its grid cancel.
void expect_to_cancel(Convention before, Convention after, const fs::path& path) {
  if (before != after && (follows_grids(before) || follows_grids(after))) {
    throw FileError(path, "a transform of ", name_of(follows_grids(after) ? after : before),
                    " cannot be chained with another convention, since the grid of the image ",
                    "between them is unknown; name that between the two, as in -t via:t1.nii.gz");
  }
}

}  // namespace

ReadTransforms read_transforms(const std::vector<TransformPath>& files,
                               const TransformContext& context) {
  std::vector<std::pair<fs::path, OpenTransform>> links;
  std::vector<Joint> joints{{context.fixed, context.reference, "--reference"}};
  for (const TransformPath& file : files) {
    if (file.convention == Convention::via) {
      joints.back() = {image_named_by(file, context)};
      continue;
    }
    const OpenTransform link = naming(file.path, [&] { return open_transform(file, context); });
    joints.back().image = joints.back().image ? joints.back().image : link.fixed;
    joints.push_back({link.moving});
    links.emplace_back(file.path, link);
  }
  if (!files.empty() && files.back().convention != Convention::via) {
    joints.back() = {context.moving, context.input, "--input"};
  }

  ReadTransforms result;
  Convention previous = Convention::lps;
  for (std::size_t i = 0; i < links.size(); ++i) {
    const fs::path& path = links[i].first;
    const OpenTransform& link = links[i].second;
    // A matrix without a convention is accepted only if all conventions agree on it, so any will
    // do.
    const Convention convention = link.convention.value_or(previous);
    if (!joints[i].image) {
      expect_to_cancel(previous, convention, path);
    }
    const auto image_at = [&](const Joint& joint, const std::optional<Space>& own) {
      if (!own) {
        expect_named(joint, convention, path);
      }
      // If the image is unknown, its grid cancels out, so any grid will do.
      return own.value_or(joint.image.value_or(Space{context.moving.geometry}));
    };
    const Space fixed = image_at(joints[i], link.fixed);
    const Space moving = image_at(joints[i + 1], link.moving);
    for (TransformStep& step : naming(path, [&] { return link.between(fixed, moving); })) {
      result.steps.push_back(std::move(step));
    }
    result.depends_on_images |= !link.convention || follows_grids(convention);
    std::ranges::copy(link.other_files, std::back_inserter(result.other_files));
    previous = convention;
  }
  return result;
}

TransformChain chain_on(const Geometry& grid, const TransformSteps& steps,
                        const Options& hardware) {
  TransformChain chain(grid, hardware);
  for (const TransformStep& step : steps) {
    chain.append(step);
  }
  return chain;
}

}  // namespace texwarp::io
