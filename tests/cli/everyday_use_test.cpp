// Many inputs, the named fills and the progress bar.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "cli/command.hpp"
#include "cli/dicom_file.hpp"
#include "cli/nifti_file.hpp"

namespace texwarp::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using ManyInputs = CommandTest;
using Fills = CommandTest;
using Feedback = CommandTest;

TEST_F(ManyInputs, GiveWhatEachGivesAlone) {
  NiftiFile::make({6, 5, 4}).save("a.nii.gz");
  NiftiFile::make({3, 7, 4}, DT_INT16).save("b.nii");
  DicomFile{}.save("ct/1");
  write_bytes("m.txt", "1 0.1 0 0.3\n0 1 0 0\n0 0 1 0\n");
  ASSERT_TRUE(succeeds("resample -i a.nii.gz b.nii -t lps:m.txt -i ct/ -o new/out/"));
  for (const auto& [input, name] : {std::pair<std::string, std::string>{"a.nii.gz", "a.nii.gz"},
                                    {"b.nii", "b.nii"},
                                    {"ct", "ct.nii.gz"}}) {
    fs::create_directory("alone");
    ASSERT_TRUE(succeeds("resample -t lps:m.txt -o alone -i " + input));
    EXPECT_GT(fs::file_size("new/out/" + name), 0);
    EXPECT_TRUE(read_bytes("new/out/" + name) == read_bytes("alone/" + name)) << name;
  }
}

TEST_F(ManyInputs, OneThatFailsDoesNotStopTheRest) {
  write_bytes("a.nii", "not an image");
  NiftiFile::make({4, 4, 4}).save("b.nii");
  const Outcome outcome = run("resample -i a.nii b.nii -o out/");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, testing::ContainsRegex("error: a.nii: .*1 of 2 inputs failed"));
  EXPECT_FALSE(fs::exists("out/a.nii"));
  EXPECT_TRUE(fs::exists("out/b.nii"));
}

TEST_F(ManyInputs, NeverOverwriteInputsOrEachOther) {
  fs::create_directory("other");
  NiftiFile::make({4, 4, 4}).save("a.nii");
  NiftiFile::make({4, 4, 4}).save("other/a.nii");
  EXPECT_TRUE(fails(2, "resample -i a.nii other/a.nii -o out/", "overwrite the result for a.nii"));
  EXPECT_TRUE(fails(2, "resample -i a.nii -o .", "overwrite the input"));
  EXPECT_TRUE(fails(2, "resample -i a.nii -r other/a.nii -o other", "overwrite the reference"));
  EXPECT_TRUE(fails(2, "resample -i a.nii other/a.nii -o out.nii", "need a folder"));
}

TEST_F(Fills, MinIsTheLowestRealValueOfAllFrames) {
  NiftiFile in = NiftiFile::make({2, 1, 1, 2});
  in.values = {4, NAN, 6, 2};
  in.header.scl_slope = -2;
  in.save("in.nii");
  write_bytes("away.txt", "1 0 0 99\n0 1 0 0\n0 0 1 0\n");
  ASSERT_TRUE(warns("resample -i in.nii -t lps:away.txt -f min -o out.nii", "overlap"));
  EXPECT_THAT(NiftiFile::load("out.nii").values, ElementsAre(-12, -12, -12, -12));
}

TEST_F(Fills, NanTurnsIntegersIntoFloats) {
  NiftiFile in = NiftiFile::make({2, 1, 1}, DT_INT16);
  in.values = {4, 7};
  in.save("in.nii");
  write_bytes("step.txt", "1 0 0 1\n0 1 0 0\n0 0 1 0\n");
  for (const std::string kernel : {"linear", "nearest"}) {
    ASSERT_TRUE(succeeds("resample -i in.nii -t lps:step.txt -f nan -o out.nii -n " + kernel));
    EXPECT_EQ(largest_difference(NiftiFile::load("out.nii").values, {NAN, 4}), 0);
  }
}

class Bar : public CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    terminal_ = posix_openpt(O_RDWR | O_NOCTTY);
    if (terminal_ < 0) {
      GTEST_SKIP() << "there are no pseudo-terminals here, as in a chroot without /dev/pts";
    }
    ASSERT_TRUE(grantpt(terminal_) == 0 && unlockpt(terminal_) == 0);
  }
  void TearDown() override {
    close(terminal_);
    CommandTest::TearDown();
  }

  /// What `watcher` prints, given the terminal's text. The job ends when the watcher does.
  std::string watch(const std::string& line, const std::string& watcher) {
    const std::string device = ptsname(terminal_);  // NOLINT(concurrency-mt-unsafe)
    return run(line, "export TERM=xterm\nexec 2>" + device + "\n({ " + watcher + "; } <&" +
                         std::to_string(terminal_) + "; kill $$) &")
        .out;
  }

 private:
  int terminal_ = -1;
};

TEST_F(Bar, ShowsDuringLongWork) {
  NiftiFile::make({4, 4, 4, 4000}).save("in.nii");
  EXPECT_THAT(watch("resample -i in.nii --size 160 -n lanczos5 -o out.nii.gz",
                    "dd bs=200 count=1 status=none"),
              testing::ContainsRegex("\\[[#.]{24}\\] [0-9]+%  [0-9]+ s  [a-z]+ing\r"));
}

// Sampling takes the bar from 20% to 80%.
TEST_F(Bar, AdvancesWhileOneVolumeIsSampled) {
  NiftiFile::make({16, 16, 16}).save("in.nii");
  EXPECT_THAT(watch("resample -i in.nii --size 300 --rotate 20 -n lanczos5 --device cpu --threads "
                    "1 -o out.nii",
                    R"(stdbuf -o0 tr '\r' '\n' | grep -m1 -E ' (2[1-9]|[3-8][0-9])%')"),
              HasSubstr("sampling"));
}

TEST_F(Feedback, EverySubcommandHasAnExample) {
  for (const std::string name : {"resample", "reslice", "sample", "info", "demo"}) {
    EXPECT_THAT(run(name + " --help").out, HasSubstr("Examples:\n  texwarp " + name));
  }
}

}  // namespace
}  // namespace texwarp::test
