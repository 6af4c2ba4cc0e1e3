#include "io/nifti/names.hpp"

#include "io/base/words.hpp"
#include "io/image/format.hpp"

namespace texwarp::io {

NiftiContainer container_of(const fs::path& path) {
  return extension_of(path).starts_with(".nii") ? NiftiContainer::single : NiftiContainer::pair;
}

fs::path partner(const fs::path& path, std::string_view three_letters) {
  std::string name = path.string();
  const std::size_t first = name.size() - extension_of(path).size() + 1;
  for (std::size_t i = 0; i < three_letters.size(); ++i) {
    const bool upper = name[first + i] < 'a';
    name[first + i] = static_cast<char>(three_letters[i] + (upper ? 'A' - 'a' : 0));
  }
  return name;
}

fs::path existing_partner(const fs::path& path, std::string_view three_letters) {
  const fs::path same = partner(path, three_letters);
  fs::path other = same;
  other = extension_of(same).ends_with(".gz") ? other.replace_extension() : other.concat(".gz");
  return !is_present(same) && is_present(other) ? other : same;
}

fs::path beside(const fs::path& image, std::string_view extension) {
  std::string name = image.string();
  name.resize(name.size() - extension_of(image).size());
  return name.append(extension);
}

bool is_present(const fs::path& path) {
  std::error_code absent;
  return fs::exists(fs::symlink_status(path, absent));
}

std::optional<fs::path> namesake_of(const fs::path& image) {
  for (const Format* format : {&nifti_format, &mgh_format}) {
    for (const std::string_view extension : words(format->extensions)) {
      fs::path other = beside(image, extension);
      const bool same_pair = format_by_extension(image) == format && format == &nifti_format &&
                             container_of(image) == NiftiContainer::pair &&
                             container_of(other) == NiftiContainer::pair;
      if (extension != extension_of(image) && !same_pair && is_present(other)) {
        return other;
      }
    }
  }
  return std::nullopt;
}

}  // namespace texwarp::io
