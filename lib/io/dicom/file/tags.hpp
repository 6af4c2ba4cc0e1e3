// The values of DICOM tags.
#pragma once

#include <dcmtk/dcmdata/dcdeftag.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

class DcmElement;
class DcmItem;

namespace texwarp::io::dicom {

/// A vendor's private tag. `element` is the low byte of the element number; the high byte is the
/// block that `creator` has reserved in the file.
struct PrivateTag {
  const char* creator;
  std::uint16_t group;
  std::uint16_t element;
};

namespace siemens {
constexpr PrivateTag b_value{"SIEMENS MR HEADER", 0x0019, 0x0c};
constexpr PrivateTag gradient{"SIEMENS MR HEADER", 0x0019, 0x0e};
}  // namespace siemens

/// The tags of a file, a frame, or an item of a sequence. An empty tag counts as absent.
class Tags {
 public:
  /// Both arguments must outlive this object. Error messages name `path`.
  Tags(const std::filesystem::path& path, DcmItem& item);

  /// Returns a copy in which the tags in these functional groups override the existing ones.
  [[nodiscard]] Tags overlaid(const Tags& groups) const;

  [[nodiscard]] const std::filesystem::path& path() const { return *path_; }
  [[nodiscard]] bool has(const DcmTagKey& tag) const { return find(tag) != nullptr; }
  /// Whether the tag is in the functional groups that were overlaid last.
  [[nodiscard]] bool has_in_front(const DcmTagKey& tag) const;

  /// The private tag's number in this file. If its creator is absent, the key matches no tag.
  [[nodiscard]] DcmTagKey key_of(const PrivateTag& tag) const;
  /// The group's tags, except for its group length. Overlaid functional groups are ignored.
  [[nodiscard]] std::vector<DcmTagKey> keys_in(std::uint16_t group) const;
  /// Null if the tag is absent.
  [[nodiscard]] DcmElement* find(const DcmTagKey& tag) const;

  /// The value as trimmed text, with backslashes between multiple values.
  [[nodiscard]] std::string word(const DcmTagKey& tag) const;
  /// Free text, in UTF-8.
  [[nodiscard]] std::string phrase(const DcmTagKey& tag) const;
  /// Empty unless all the tag's values are finite numbers.
  [[nodiscard]] std::vector<double> numbers(const DcmTagKey& tag) const;
  /// The first of `numbers`.
  [[nodiscard]] std::optional<double> number(const DcmTagKey& tag) const;
  /// For a tag that must not be ignored. Returns `count` numbers, or none if the tag is absent or
  /// blank. Throws if it holds anything else.
  [[nodiscard]] std::vector<double> exactly(const DcmTagKey& tag, std::size_t count) const;
  /// Like `exactly`, for one number.
  [[nodiscard]] double number_or(const DcmTagKey& tag, double otherwise) const;
  /// Like `exactly`, for one integer that fits 32 bits.
  [[nodiscard]] std::int32_t integer_or(const DcmTagKey& tag, std::int32_t otherwise) const;
  /// The value as 16-bit words, whatever type it declares.
  [[nodiscard]] std::vector<std::uint16_t> shorts(const DcmTagKey& tag) const;
  [[nodiscard]] std::vector<Tags> items(const DcmTagKey& sequence) const;

 private:
  using Layer = std::map<DcmTagKey, DcmElement*>;

  [[noreturn]] void refuse(const DcmTagKey& tag, const std::string& wanted) const;

  const std::filesystem::path* path_;
  /// A later layer overrides the tags of an earlier one.
  std::vector<std::shared_ptr<const Layer>> layers_;
};

/// Returns the tags of each of `count` frames. Per-frame functional groups override the shared
/// ones, which override the file's tags. Without per-frame groups, one entry serves all frames.
std::vector<Tags> tags_of_frames(const Tags& file, std::size_t count);

}  // namespace texwarp::io::dicom
