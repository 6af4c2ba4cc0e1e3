// Runs the command lines of the README and of the pages in docs, on small files of the same names.
#include <algorithm>
#include <regex>
#include <sstream>

#include "cli/command.hpp"
#include "cli/dicom_file.hpp"
#include "cli/itk_files.hpp"
#include "cli/nifti_file.hpp"

namespace texwarp::test {
namespace {

namespace fs = std::filesystem;

class Examples : public CommandTest {
 protected:
  void make_files() {
    for (const char* folder : {"masks", "bold_mcf.mat"}) {
      fs::create_directory(folder);
    }
    for (const std::string name :
         {"ct", "t1", "atlas", "moving", "fixed", "fixed_labels", "mask", "masks/a", "masks/b"}) {
      NiftiFile::make({6, 5, 4}, DT_INT16).save(name + ".nii.gz");
    }
    for (const std::string name : {"bold", "scores", "example4d"}) {
      NiftiFile::make({6, 5, 4, 2}).save(name + ".nii.gz");
    }
    for (const std::string name : {"1Warp", "reg_1Warp", "reg_1InverseWarp"}) {
      ItkImage::make({6, 5, 4}, "float", 3).save(name + ".nii.gz");
    }
    NiftiFile::make({6, 5, 4}).save("t1.nii");
    ItkImage::make({6, 5, 4}, "float", 3).save("y_t1.nii");
    NiftiFile positions = NiftiFile::load("y_t1.nii");
    std::ranges::copy("Mapping", positions.header.intent_name);
    positions.save("y_t1.nii");
    write_bytes("bold_to_t1.lta",
                "type = 1\nnxforms = 1\n1 4 4\n1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n");
    DicomFile{}.save("dose.dcm");
    ItkImage::make({6, 5, 4}).save("t2.nrrd");
    ItkImage::make({16, 12}, "unsigned_char", 3).save("photo.jpg");
    ItkImage::make({16, 12}, "unsigned_char").save("scan.png");
    ItkImage::make({6, 5, 4}, "unsigned_short").save("cells.tif");
    for (const double z : {0, 20, 50}) {
      const DicomFile slice{.position = {-15, z / 10 - 10, z}, .spacing = {10, 10}};
      slice.save("ct_tilted/" + std::to_string(z));
      slice.save("dicom/" + std::to_string(z));
    }
    for (const char* name : {"bold_to_t1.mat", "bold_mcf.mat/MAT_0000", "bold_mcf.mat/MAT_0001"}) {
      write_bytes(name, "1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n");
    }
    write_bytes("TransformParameters.1.txt",
                "(Transform \"TranslationTransform\")\n(TransformParameters 1 0 0)\n");
    write_bytes("peaks.csv", "x,y,z\n1,2,3\n");
    ASSERT_TRUE(succeeds("ants -o 'Linear[0GenericAffine.mat]'"));
    fs::copy("0GenericAffine.mat", "reg_0GenericAffine.mat");
  }
};

struct Page {
  /// The `sh` and `console` blocks that call the command.
  std::string script;
  /// The lines that call it, in a block or not.
  std::ptrdiff_t calls = 0;
};

// In a console block only the lines after "$ " are commands, and `cat FILE` shows a file to make.
std::string script_of_console(const std::vector<std::string>& lines) {
  std::string script;
  std::string shown;
  for (const std::string& line : lines) {
    if (line.starts_with("$ ")) {
      shown = line.starts_with("$ cat ") ? line.substr(6) : "";
      script += shown.empty() ? line.substr(2) + '\n' : ": >" + shown + '\n';
    } else if (!shown.empty()) {
      script.append("echo '").append(line).append("' >>").append(shown) += '\n';
    }
  }
  return script;
}

Page read_page(const fs::path& path) {
  const std::regex call(
      R"(\s*(\$ )?(\S*/)?texwarp (resample|reslice|sample|transform|ants|info|demo|--\w+)\b.*)");
  const auto is_call = [&](const std::string& line) {
    return line.find("texwarp ") != std::string::npos && std::regex_match(line, call);
  };
  Page page;
  std::string fence;
  std::vector<std::string> block;
  std::istringstream text(read_bytes(path));
  for (std::string line; std::getline(text, line);) {
    page.calls += is_call(line) ? 1 : 0;
    if (!line.starts_with("```")) {
      block.push_back(line);
      continue;
    }
    if (fence == "```sh" && std::ranges::any_of(block, is_call)) {
      std::ranges::for_each(block, [&](const std::string& part) { page.script += part + '\n'; });
    } else if (fence == "```console" && std::ranges::any_of(block, is_call)) {
      page.script += script_of_console(block);
    }
    fence = line;
    block.clear();
  }
  return page;
}

TEST_F(Examples, AllOfThemRun) {
  make_files();
  const fs::path root = TEXWARP_SOURCE_DIR;
  std::vector<fs::path> paths{fs::recursive_directory_iterator(root / "docs"), {}};
  std::erase_if(paths, [](const fs::path& path) { return path.extension() != ".md"; });
  paths.push_back(root / "README.md");
  std::ranges::sort(paths);
  const std::string counting =
      "set -e\n: >calls\ntexwarp() { echo >>calls; '" + program().string() + "' \"$@\"; }\n";
  std::ptrdiff_t calls = 0;
  for (const fs::path& path : paths) {
    const Page page = read_page(path);
    const Outcome outcome = run("", counting + page.script + "exit");
    ASSERT_EQ(outcome.status, 0) << path << '\n' << outcome.err;
    EXPECT_EQ(std::ssize(read_bytes("calls")), page.calls)
        << path << " has an example that is not a plain `texwarp` in an sh or console block";
    calls += page.calls;
  }
  EXPECT_GT(calls, 20);
}

}  // namespace
}  // namespace texwarp::test
