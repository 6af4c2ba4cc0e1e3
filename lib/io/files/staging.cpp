#include "io/files/staging.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <list>
#include <ranges>

#include "io/base/errors.hpp"
#include "io/base/words.hpp"
#include "io/files/file.hpp"

namespace texwarp::io {
namespace {

// The files and folders that `remove_staged_files` removes.
std::list<fs::path> leftovers;
std::atomic_flag leftovers_in_use;

void take_leftovers() {
  while (leftovers_in_use.test_and_set()) {
    usleep(1000);
  }
}

/// Locks `leftovers` against signal handlers. Signals are blocked on this thread, and a handler on
/// another thread waits for the lock.
class Uninterrupted {
 public:
  Uninterrupted() {
    sigset_t blocked{};
    sigfillset(&blocked);
    pthread_sigmask(SIG_BLOCK, &blocked, &old_);
    take_leftovers();
  }
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted() {
    leftovers_in_use.clear();
    pthread_sigmask(SIG_SETMASK, &old_, nullptr);
  }

 private:
  sigset_t old_{};
};

/// Syncs a file or folder to disk. Otherwise a power cut after a rename can leave an empty file.
bool reaches_disk(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  // Some file systems cannot sync at all.
  const bool synced = descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL);
  close(descriptor);
  return synced;
}

}  // namespace

bool is_among(const fs::path& file, const Paths& files) {
  return std::ranges::any_of(files, [&](const fs::path& other) {
    std::error_code absent;
    return fs::equivalent(file, other, absent);
  });
}

void remove_staged_files() {
  take_leftovers();
  // Two rounds, because another thread may create its file between the first unlink and rmdir.
  for (const auto remove : {unlink, rmdir, unlink, rmdir}) {
    for (const fs::path& path : leftovers) {
      remove(path.c_str());
    }
  }
}

Staging::Staging(fs::path target, Ownership ownership)
    : target_(std::move(target)), ownership_(std::move(ownership)) {
  std::string pattern = (target_.parent_path() / ".texwarp-XXXXXX").string();
  const Uninterrupted uninterrupted;
  if (mkdtemp(pattern.data()) == nullptr) {
    throw FileError(target_, "cannot write in its folder: ", system_cause());
  }
  folder_ = leftovers.emplace_front(pattern);
}

Staging::~Staging() {
  const Uninterrupted uninterrupted;
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
  leftovers.remove_if([&](const fs::path& path) {
    return std::ranges::mismatch(folder_, path).in1 == folder_.end();
  });
}

fs::path Staging::add(const fs::path& file) {
  if (std::error_code absent; fs::exists(file, absent)) {
    if (!fs::is_regular_file(file, absent)) {
      throw FileError(file, "cannot write: it exists and is not a file");
    }
    if (is_among(file, ownership_.inputs)) {
      throw FileError(target_, "it would overwrite ", file.string(), ", which the job reads");
    }
    if (file != target_ && !is_among(file, ownership_.own)) {
      throw FileError(target_, "it would overwrite ", file.filename().string(),
                      ", which may belong to another image; remove that, or choose another name");
    }
  }
  fs::path staged = folder_ / file.filename();
  staged.replace_extension(lower_case(file.extension().string()));
  moves_.push_back({staged, file});
  const Uninterrupted uninterrupted;
  return leftovers.emplace_front(staged);
}

void Staging::add(const fs::path& file, std::string_view content) {
  if (std::error_code absent; !content.empty() && fs::file_size(file, absent) == content.size() &&
                              InputFile(file).read_rest() == content) {
    unchanged_.push_back(file);
    return;
  }
  OutputFile output(add(file), file);
  output.write(content);
  output.close();
}

void Staging::expect_empty_folder() const {
  if (std::error_code error;
      fs::exists(target_, error) && !(fs::is_directory(target_) && fs::is_empty(target_, error))) {
    throw FileError(target_, "cannot write: it exists, and is not an empty folder");
  }
  // Replacing the current folder would leave the user's shell in a deleted one.
  if (is_among(target_, {"."})) {
    throw FileError(target_, "cannot write: it is the current folder; name a new one within it");
  }
  // An input folder is read recursively, so no output may go anywhere below it.
  for (fs::path above = target_; above.has_relative_path(); above = above.parent_path()) {
    if (is_among(above, ownership_.inputs)) {
      throw FileError(target_, "cannot write: it would mix a new series into ", above.string());
    }
  }
}

fs::path Staging::add_within(const fs::path& name) {
  // mkdtemp made the hidden folder private. This one gets the user's default permissions.
  const fs::path inner = folder_ / "new";
  const Uninterrupted uninterrupted;
  if (moves_.empty()) {
    moves_.push_back({leftovers.emplace_front(inner), target_});
    if (std::error_code error; !fs::create_directory(inner, error)) {
      throw FileError(target_, "cannot write: ", error.message());
    }
  }
  return within_.emplace_back(leftovers.emplace_front(inner / name));
}

Paths Staging::left_over() const {
  Paths written = unchanged_;
  std::ranges::transform(moves_, std::back_inserter(written), &Move::to);
  Paths rest = ownership_.own;
  std::erase_if(rest, [&](const fs::path& file) {
    return !is_among(file, {file}) || is_among(file, written) || is_among(file, ownership_.inputs);
  });
  return rest;
}

// Two files cannot be replaced atomically. So the old header is moved aside first and the new one
// is moved in last, and a header never lies beside data that is not its own.
void Staging::commit() {
  Paths all = within_;
  std::ranges::transform(moves_, std::back_inserter(all), &Move::from);
  if (!std::ranges::all_of(all, reaches_disk)) {
    throw FileError(target_, "cannot write: ", system_cause());
  }
  const Uninterrupted uninterrupted;
  const fs::path aside = folder_ / "old";
  std::error_code error;
  std::vector<Move> steps;
  for (const auto& [staged, target] : std::views::reverse(moves_)) {
    if (const fs::file_status old = fs::status(target, error); !error) {
      // A file that was private stays private.
      fs::permissions(staged, old.permissions(), error);
      if (moves_.size() > 1) {
        fs::create_directory(aside, error);
        steps.push_back({target, aside / target.filename()});
      }
    }
  }
  steps.insert(steps.end(), moves_.begin(), moves_.end());
  for (std::size_t done = 0; done < steps.size(); ++done) {
    fs::rename(steps[done].from, steps[done].to, error);
    if (error) {
      for (std::error_code ignored; done-- > 0;) {
        fs::rename(steps[done].to, steps[done].from, ignored);
      }
      throw FileError(moves_.back().to, "cannot write: ", error.message());
    }
  }
  reaches_disk(folder_ / "..");
  fs::remove_all(aside, error);
}

void write_whole_file(const fs::path& path, std::string_view content, const Paths& inputs) {
  Staging staging(path, {.inputs = inputs});
  staging.add(path, content);
  staging.commit();
}

}  // namespace texwarp::io
