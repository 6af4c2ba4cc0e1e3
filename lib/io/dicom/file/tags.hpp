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

/// A maker's own tag. Its element is the last two hexadecimal digits of the number.
struct PrivateTag {
  const char* creator;
  std::uint16_t group;
  std::uint16_t element;
};

namespace siemens {
constexpr PrivateTag b_value{"SIEMENS MR HEADER", 0x0019, 0x0c};
constexpr PrivateTag gradient{"SIEMENS MR HEADER", 0x0019, 0x0e};
}  // namespace siemens

/// Of a file, a frame, or an item of a sequence. An empty tag counts as absent.
class Tags {
 public:
  /// Both must outlive this. Errors name `path`.
  Tags(const std::filesystem::path& path, DcmItem& item);

  /// With the tags in these functional groups in front.
  [[nodiscard]] Tags overlaid(const Tags& groups) const;

  [[nodiscard]] const std::filesystem::path& path() const { return *path_; }
  [[nodiscard]] bool has(const DcmTagKey& tag) const { return find(tag) != nullptr; }
  /// Whether the groups that were overlaid last have it.
  [[nodiscard]] bool has_in_front(const DcmTagKey& tag) const;

  /// Its number in this file. If the file lacks it, that is one which no file has.
  [[nodiscard]] DcmTagKey key_of(const PrivateTag& tag) const;
  /// Of the file itself, without the group's length.
  [[nodiscard]] std::vector<DcmTagKey> keys_in(std::uint16_t group) const;
  /// Null if it is absent.
  [[nodiscard]] DcmElement* find(const DcmTagKey& tag) const;

  /// Trimmed, with backslashes between its values.
  [[nodiscard]] std::string word(const DcmTagKey& tag) const;
  /// Free text, in UTF-8.
  [[nodiscard]] std::string phrase(const DcmTagKey& tag) const;
  /// None unless all its values are finite numbers.
  [[nodiscard]] std::vector<double> numbers(const DcmTagKey& tag) const;
  /// The first of `numbers`.
  [[nodiscard]] std::optional<double> number(const DcmTagKey& tag) const;
  /// For a tag that must not be ignored: none if it is absent, else `count` numbers or an error.
  [[nodiscard]] std::vector<double> exactly(const DcmTagKey& tag, std::size_t count) const;
  /// The same for one number.
  [[nodiscard]] double number_or(const DcmTagKey& tag, double otherwise) const;
  /// The same for a whole number that fits 32 bits.
  [[nodiscard]] std::int32_t integer_or(const DcmTagKey& tag, std::int32_t otherwise) const;
  /// The value as 16-bit words, whatever type it declares.
  [[nodiscard]] std::vector<std::uint16_t> shorts(const DcmTagKey& tag) const;
  [[nodiscard]] std::vector<Tags> items(const DcmTagKey& sequence) const;

 private:
  using Layer = std::map<DcmTagKey, DcmElement*>;

  [[noreturn]] void refuse(const DcmTagKey& tag, const std::string& wanted) const;

  const std::filesystem::path* path_;
  /// A later one hides the tags of an earlier one.
  std::vector<std::shared_ptr<const Layer>> layers_;
};

/// The tags as each of `count` frames has them: those of its own functional groups, then of the
/// shared ones, then of the file. If the frames have none of their own, there is one for all.
std::vector<Tags> tags_of_frames(const Tags& file, std::size_t count);

}  // namespace texwarp::io::dicom
