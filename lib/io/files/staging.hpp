// An output is written in a hidden folder beside its target, and renamed into place when whole.
#pragma once

#include <string_view>
#include <vector>

#include "io/base/errors.hpp"

namespace texwarp::io {

using Paths = std::vector<fs::path>;

/// Whether it exists, and is one of them under any name.
bool is_among(const fs::path& file, const Paths& files);

/// Which existing files a result may replace, besides the one that the user named.
struct Ownership {
  /// Those that belong to the image that is being replaced.
  Paths own;
  /// Those that the job reads. They are never replaced, even if they are `own` or named.
  Paths inputs;
};

/// Removes what it staged when it is destroyed.
class Staging {
 public:
  /// Throws if nothing can be written beside `target`, which is the file that the user named.
  explicit Staging(fs::path target, Ownership ownership = {});
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  /// Where to write the file meant for `file`, which is the target or lies beside it. The staged
  /// name is the same but for an extension in lower case. Throws if it may not replace what is
  /// there. Add a data file before the header that refers to it.
  fs::path add(const fs::path& file);
  /// Adds and writes a small file, unless the one that is there has this content already.
  void add(const fs::path& file, std::string_view content);
  /// The same for a file in the target, which is then a folder. That must be new or empty, and it
  /// appears with all its files at once.
  fs::path add_within(const fs::path& name);
  /// Throws unless the target could be such a folder.
  void expect_empty_folder() const;
  /// The files of the old image that nothing has been added for.
  [[nodiscard]] Paths left_over() const;
  /// If it throws, the old files are in their places.
  void commit();

 private:
  struct Move {
    fs::path from;
    fs::path to;
  };
  fs::path target_;
  Ownership ownership_;
  Paths unchanged_;
  fs::path folder_;
  std::vector<Move> moves_;
  Paths within_;
};

/// Nothing appears at the path unless all of it does.
void write_whole_file(const fs::path& path, std::string_view content, const Paths& inputs = {});

/// For a process that is about to end; safe in a signal handler. It waits for a commit that is
/// under way, and no other can start after it.
void remove_staged_files();

}  // namespace texwarp::io
