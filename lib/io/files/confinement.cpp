// Checks that the data files which a header names do not lie outside its folder.
#include "io/files/file.hpp"

#include <algorithm>

#include "io/base/errors.hpp"

namespace texwarp::io {
namespace {

bool lies_below(const fs::path& file, const fs::path& folder) {
  return std::ranges::mismatch(folder, file).in1 == folder.end();
}

// git-annex and DataLad make each file a link into the store of the repository that holds it.
bool is_annexed(const fs::path& file, fs::path folder) {
  for (std::error_code absent;; folder = folder.parent_path()) {
    if (const fs::path git = fs::canonical(folder / ".git", absent);
        !absent && lies_below(file, git / "annex" / "objects")) {
      return true;
    }
    if (!folder.has_relative_path()) {
      return false;
    }
  }
}

}  // namespace

void expect_below_header(const fs::path& file, const fs::path& header) {
  std::error_code error;
  const fs::path target = fs::weakly_canonical(fs::absolute(file), error);
  if (error) {
    throw FileError(header, "its file ", file.string(), ": ", error.message());
  }
  const fs::path folder = fs::canonical(fs::absolute(header).parent_path());
  // Workflow managers make symbolic links to a header and its data in a working folder, so the
  // folder of the link's target is allowed too.
  const fs::path real_folder = fs::canonical(header).parent_path();
  if (!lies_below(target, folder) && !lies_below(target, real_folder) &&
      !is_annexed(target, folder)) {
    throw FileError(header, "its file ", file.string(), " leads out of its folder; ",
                    "if you trust the header, --external-data allows that");
  }
}

}  // namespace texwarp::io
