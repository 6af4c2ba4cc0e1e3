// FreeSurfer's tagged records, found at the end of an MGH file and in its NIfTI extension.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/nifti/movement.hpp"

namespace texwarp::io {

struct FreeSurferTags {
  struct Tag {
    int id = 0;
    /// The whole record, including its id and length.
    std::string bytes;
  };
  std::vector<Tag> list;
  /// If true, `list` holds only the tags before the damage.
  bool is_damaged = false;

  [[nodiscard]] bool has_colour_table() const;
};

/// In NIfTI every tag gives its length; in MGH the older ones do not.
enum class TagLengths { always, where_new };
FreeSurferTags split_tags(std::string_view bytes, TagLengths lengths);

struct TagChanges {
  const Movement& movement;
  bool keeps_frames = true;
  bool keeps_labels = true;
};
/// Concatenates the tags that are still true after `changes`.
std::string carried_tags(const FreeSurferTags& tags, const TagChanges& changes);

}  // namespace texwarp::io
