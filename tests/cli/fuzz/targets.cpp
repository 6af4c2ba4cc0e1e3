// What libFuzzer calls. TEXWARP_FUZZ names the parser. A refusal is a right answer, if it is one
// that was meant: any exception but a std::runtime_error ends the run, as a sanitizer does.
#include <algorithm>
#include <cstring>
#include <fstream>
#include <map>

#include "../dicom_file.hpp"
#include "command_line.hpp"
#include "io/base/memory.hpp"
#include "io/base/words.hpp"
#include "io/points/point_table.hpp"
#include "io/request/orientation.hpp"
#include "io/transforms/read.hpp"

// In place of memory.cpp: a machine so small that no job is slow.
void texwarp::io::expect_memory(double bytes, const std::string& what) {
  if (bytes > 1e6) {
    throw std::runtime_error(what);
  }
}

namespace texwarp::cli {
namespace {

using namespace io;

fs::path saved(const fs::path& name, const std::string& bytes) {
  // Truncating a file would make ext4 wait for the disk.
  fs::remove(name);
  std::ofstream(name, std::ios::binary) << bytes;
  return name;
}

void fuzz_points(const std::string& bytes) {
  const int rank = bytes.size() % 5 == 0 ? 2 : 3;
  PointOptions options;
  if (bytes.size() % 7 == 0) {
    options.columns = bytes.size() % 2 == 0 ? std::vector<std::string>{"3", "1", "2"}
                                            : std::vector<std::string>{"x", "y", "z"};
  }
  const PointTable table = read_points(saved("in.csv", bytes), rank, options);
  const auto fits = [&](const auto& row) { return row.size() == table.names.size(); };
  if (table.rows.size() != table.points.size() || !std::ranges::all_of(table.rows, fits)) {
    throw std::logic_error("the table is ragged");
  }
}

void fuzz_transforms(const std::string& bytes) {
  const fs::path path = saved(bytes.starts_with('\0') ? "in.mat" : "in.txt", bytes);
  const int rank = bytes.size() % 3 == 0 ? 2 : 3;
  const Space space{{Size::of_rank(rank, {2, 2, 2})}};
  read_transforms({{path}}, {space, space});
}

void read_and_write(const fs::path& path) {
  const auto reader = open_image(path);
  const ImageHeader& header = reader->header();
  Buffer frames = reader->read(header.frames());
  ImageWriter("out.nii", header).write(std::move(frames));
  oriented(header.regular_space().geometry, parse_orientation("RAS"));
}

void fuzz_nifti(const std::string& bytes) { read_and_write(saved("in.nii", bytes)); }

// The others are known by their first bytes, and MetaImage by its name.
void fuzz_images(const std::string& bytes) {
  read_and_write(saved(bytes.starts_with("ObjectType") ? "in.mha" : "in", bytes));
}

// DCMTK is not ours to fuzz, so the files are well formed, and a line gives the numbers of each.
void fuzz_dicom(const std::string& bytes) {
  fs::remove_all("series");
  test::DicomFile file;
  int slices = 0;
  for (const std::string_view line : split(std::string_view(bytes).substr(0, 400), '\n')) {
    std::vector<double*> fields{&file.position[2], &file.position[1], &file.position[0],
                                &file.slope,       &file.intercept,   &file.spacing[0]};
    for (double& cosine : file.cosines) {
      fields.push_back(&cosine);
    }
    const std::vector<std::string_view> numbers = words(line);
    for (std::size_t i = 0; i < std::min(numbers.size(), fields.size()); ++i) {
      *fields[i] = to_number(numbers[i]).value_or(*fields[i]);
    }
    if (slices < 5) {
      file.save("series/" + std::to_string(slices++));
    }
  }
  read_and_write("series");
}

// The job runs too, among fresh copies of the files in ../files. Without a slash it stays here.
void fuzz_arguments(const std::string& bytes) {
  const std::string line = replaced(bytes, {"\0", 1}, "");
  if (line.find('/') != std::string::npos || line.find("..") != std::string::npos ||
      line.find("demo") != std::string::npos) {
    return;
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(".")) {
    fs::remove_all(entry);
  }
  fs::copy("../files", ".");
  std::vector<std::string> typed{"texwarp"};
  for (const std::string_view word : split(line, ' ')) {
    typed.emplace_back(word);
  }
  std::vector<char*> pointers(typed.size());
  std::ranges::transform(typed, pointers.begin(), [](std::string& word) { return word.data(); });
  run_command_line(static_cast<int>(pointers.size()), pointers.data());
}

}  // namespace
}  // namespace texwarp::cli

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace texwarp::cli;
  static const auto target = std::map<std::string, void (*)(const std::string&)>{
      {"points", fuzz_points}, {"transforms", fuzz_transforms}, {"nifti", fuzz_nifti},
      {"images", fuzz_images}, {"dicom", fuzz_dicom},           {"arguments", fuzz_arguments},
      {"ants", fuzz_arguments}}.at(std::getenv("TEXWARP_FUZZ"));
  try {
    target({data, size});
  } catch (const std::runtime_error&) {
    return 0;
  }
  return 0;
}
