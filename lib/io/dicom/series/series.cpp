#include "io/dicom/series/folder.hpp"

#include <algorithm>
#include <cmath>
#include <exception>
#include <fstream>
#include <map>

#include "io/base/grid.hpp"
#include "io/base/words.hpp"
#include "io/dicom/file/dicom_file.hpp"

namespace texwarp::io::dicom {
namespace {

namespace fs = std::filesystem;

// How far, in pixels, the corners of two frames may diverge for them to count as parallel. Rounding
// the direction cosines to five decimals moves the far corner by about 0.01 pixel.
constexpr double parallel_tolerance = 0.05;

/// A file whose frames could not be read.
struct Fault {
  fs::path path;
  std::exception_ptr error;
  /// Empty if the file is too damaged to name its series.
  std::optional<SeriesName> series;
  /// Columns and rows, if the file is whole and its tags are at fault.
  std::optional<Size> size;
};

struct Series {
  SeriesName name;
  Size size;
  /// Empty if none of its files could be read.
  std::vector<Frame> frames;
  /// What `--series` takes: the series number, and a suffix where that is not unique.
  std::string label;
};

// Whether two frames can be in one stack. The series UID is not enough, because a scanner may put a
// localiser, or several stacks, under one UID.
bool stacks_with(const Frame& a, const Frame& b) {
  const Instance& first = *a.instance;
  const Instance& second = *b.instance;
  Geometry moved = b.place.plane;
  moved.origin = a.place.plane.origin;
  return first.series.matches(second.series) && a.place.anchor == b.place.anchor &&
         first.layout.channels() == second.layout.channels() &&
         first.palette.empty() == second.palette.empty() &&
         first.segmentation == second.segmentation && a.place.plane.size == moved.size &&
         corner_distance(a.place.plane, moved) <= parallel_tolerance * moved.spacing[0];
}

bool have_same_bytes(const fs::path& a, const fs::path& b) {
  std::ifstream first(a, std::ios::binary);
  std::ifstream second(b, std::ios::binary);
  using Bytes = std::istreambuf_iterator<char>;
  return std::equal(Bytes(first), Bytes(), Bytes(second), Bytes());
}

class Study {
 public:
  Study(const fs::path& path, Reading reading) {
    const Folder folder = is_directory(path) ? list_folder(path) : Folder{{path}};
    for (const auto& [file, cause] : folder.lost) {
      faults.push_back({file, std::make_exception_ptr(FileError(file, cause))});
    }
    for (const fs::path& file : folder.files) {
      add_file(file, reading);
    }
    for (const Fault& fault : faults) {
      if (fault.series &&
          std::ranges::none_of(all, [&](const Series& series) { return belongs(fault, series); })) {
        all.push_back({*fault.series, fault.size.value_or(Size{0, 0})});
      }
    }
    give_labels();
  }

  /// Whether the faulty file may be part of this series.
  [[nodiscard]] bool belongs(const Fault& fault, const Series& series) const {
    if (fault.series) {
      return fault.series->matches(series.name) && fault.size.value_or(series.size) == series.size;
    }
    const auto is_in_its_folder = [&](const Series& each) {
      return std::ranges::any_of(each.frames, [&](const Frame& frame) {
        return frame.instance->path.parent_path() == fault.path.parent_path();
      });
    };
    return is_in_its_folder(series) || std::ranges::none_of(all, is_in_its_folder);
  }

  std::vector<Series> all;
  std::vector<Fault> faults;

 private:
  void add_file(const fs::path& path, Reading reading) {
    Fault fault{path};
    try {
      DicomFile file(path);
      if (!file.is_image()) {
        return;
      }
      // Rows follows the series UID in the file, so it shows that the UID was not cut off.
      const Tags& tags = file.tags();
      if (tags.has(DCM_Rows)) {
        fault.series = read_series_name(tags);
      }
      file.expect_whole();
      fault.size = Size{tags.integer_or(DCM_Columns, 0), tags.integer_or(DCM_Rows, 0)};
      add_frames(read_frames(file, reading));
    } catch (const FileError&) {
      fault.error = std::current_exception();
      faults.push_back(std::move(fault));
    }
  }

  void add_frames(std::vector<Frame> frames) {
    // Skip an exact copy of a file, which would otherwise be taken for another time point.
    const Instance& instance = *frames[0].instance;
    const auto [first, is_new] = first_with_uid_.emplace(instance.uid, instance.path);
    if (!is_new && have_same_bytes(first->second, instance.path)) {
      return;
    }
    for (Frame& frame : frames) {
      auto home = std::find_if(all.rbegin(), all.rend(), [&](const Series& series) {
        return stacks_with(series.frames[0], frame);
      });
      if (home == all.rend()) {
        all.push_back({instance.series, {instance.layout.columns, instance.layout.rows}});
        home = all.rbegin();
      }
      home->frames.push_back(std::move(frame));
    }
  }

  void give_labels() {
    const auto number = [](const Series& series) {
      const double value = to_number(series.name.number).value_or(0);
      return std::abs(value) <= INT32_MAX ? static_cast<Index>(value) : 0;
    };
    std::ranges::stable_sort(all, {}, number);
    for (auto series = all.begin(); series != all.end(); ++series) {
      const auto alike = std::ranges::equal_range(all, number(*series), {}, number);
      series->label =
          text(number(*series), alike.size() > 1 ? text(".", series - alike.begin() + 1) : "");
    }
  }

  std::map<std::string, fs::path> first_with_uid_;
};

std::string describe(const Series& series) {
  const std::string& description = series.name.description;
  const std::string name = text(series.label, " (", series.name.modality,
                                description.empty() ? "" : text(" '", description, "'"), ", ");
  if (series.frames.empty()) {
    return name + "cannot be read)";
  }
  const Placement& place = series.frames[0].place;
  const Size& size = place.plane.size;
  return text(name, size[0], "x", size[1],
              place.anchor == Anchor::slide ? "" : text("x", series.frames.size()), ")");
}

Series& choose(const fs::path& path, std::vector<Series>& all, const std::string& wanted) {
  std::vector<Series*> matches;
  std::string list;
  for (Series& series : all) {
    // Unless a series is named, ignore screenshots, such as a dose report, beside other series.
    const bool is_screenshot = !series.frames.empty() && series.frames[0].instance->is_screenshot;
    if (wanted.empty() ? !is_screenshot || all.size() == 1
                       : wanted == series.label || wanted == series.name.uid) {
      matches.push_back(&series);
    }
    list += text(list.empty() ? "" : "; ", describe(series));
  }
  if (matches.size() != 1) {
    throw FileError(path,
                    wanted.empty()    ? text("holds ", all.size(), " series")
                    : matches.empty() ? text("has no series '", wanted, "'")
                                      : text("'", wanted, "' names ", matches.size(), " series"),
                    "; choose with --series: ", list);
  }
  return *matches[0];
}

}  // namespace

std::vector<Frame> find_series(const fs::path& path, const ReadOptions& options) {
  Study study(path, options.reading);
  // If no series is named, any faulty file may belong to the intended one, so report it. But a
  // complete file with bad tags, in a folder of several series, is left for `choose` to list.
  for (const Fault& fault : study.faults) {
    const bool is_of_another_series =
        fault.series && fault.size && std::ranges::any_of(study.all, [&](const Series& series) {
          return !series.name.matches(*fault.series);
        });
    if (study.all.empty() || (options.series.empty() && !is_of_another_series)) {
      std::rethrow_exception(fault.error);
    }
  }
  if (study.all.empty()) {
    throw FileError(path, is_directory(path) ? "is a folder with no DICOM images"
                                             : "is DICOM, but holds no image");
  }
  Series& series = choose(path, study.all, options.series);
  for (const Fault& fault : study.faults) {
    if (study.belongs(fault, series)) {
      std::rethrow_exception(fault.error);
    }
  }
  return std::move(series.frames);
}

}  // namespace texwarp::io::dicom
