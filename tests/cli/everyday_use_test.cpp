// Many inputs, the named fills, hints and the progress bar.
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
  ASSERT_TRUE(succeeds("resample -i a.nii.gz b.nii -t m.txt -i ct/ -o new/out/"));
  for (const auto& [input, name] : {std::pair<std::string, std::string>{"a.nii.gz", "a.nii.gz"},
                                    {"b.nii", "b.nii"},
                                    {"ct", "ct.nii.gz"}}) {
    fs::create_directory("alone");
    ASSERT_TRUE(succeeds("resample -t m.txt -o alone -i " + input));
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
  ASSERT_TRUE(succeeds("resample -i in.nii -t away.txt -f min -o out.nii"));
  EXPECT_THAT(NiftiFile::load("out.nii").values, ElementsAre(-12, -12, -12, -12));
}

TEST_F(Fills, NanTurnsIntegersIntoFloats) {
  NiftiFile in = NiftiFile::make({2, 1, 1}, DT_INT16);
  in.values = {4, 7};
  in.save("in.nii");
  write_bytes("step.txt", "1 0 0 1\n0 1 0 0\n0 0 1 0\n");
  for (const std::string kernel : {"linear", "nearest"}) {
    ASSERT_TRUE(succeeds("resample -i in.nii -t step.txt -f nan -o out.nii -n " + kernel));
    EXPECT_EQ(largest_difference(NiftiFile::load("out.nii").values, {NAN, 4}), 0);
  }
}

TEST_F(Feedback, BlendingLabelsGetsAHint) {
  NiftiFile image = NiftiFile::make({96, 8, 8}, DT_INT16);
  const auto printed = [&](const std::string& flags) {
    image.save("in.nii");
    return run("resample -i in.nii -o out.nii --spacing 0.9 " + flags).err;
  };
  EXPECT_EQ(printed(""), "") << "noise";
  for (std::size_t i = 0; i < image.values.size(); ++i) {
    image.values[i] = std::floor(static_cast<double>(i % 96) / 4);
  }
  EXPECT_EQ(printed(""), "") << "a gentle ramp";
  std::ranges::transform(image.values, image.values.begin(),
                         [](double level) { return std::fmod(level * 7, 23); });
  EXPECT_THAT(printed(""), testing::MatchesRegex("texwarp: hint: [^\n]*-n label[^\n]*\n"));
  EXPECT_EQ(printed("-n label"), "");
  EXPECT_EQ(printed("-n nearest"), "");
}

TEST_F(Feedback, ShrinkingALotGetsAHint) {
  NiftiFile::make({16, 16, 16}).save("in.nii");
  const std::string command = "resample -i in.nii -o out.nii --spacing ";
  EXPECT_THAT(run(command + "1,4,1").err,
              testing::MatchesRegex("texwarp: hint: shrinking 4 times[^\n]*--antialias[^\n]*\n"));
  EXPECT_EQ(run(command + "4 --antialias").err, "");
  EXPECT_EQ(run(command + "2").err, "");
}

TEST_F(Feedback, LongWorkShowsABarOnATerminal) {
  NiftiFile::make({4, 4, 4, 4000}).save("in.nii");
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  if (terminal < 0) {
    GTEST_SKIP() << "there are no pseudo-terminals here, as in a chroot without /dev/pts";
  }
  ASSERT_TRUE(grantpt(terminal) == 0 && unlockpt(terminal) == 0);
  const std::string device = ptsname(terminal);  // NOLINT(concurrency-mt-unsafe)
  // The job is far too long to finish; the first thing that it draws ends it.
  const std::string watcher =
      "(dd bs=200 count=1 status=none <&" + std::to_string(terminal) + "; kill $$) &";
  const Outcome outcome = run("resample -i in.nii --size 160 -n lanczos5 -o out.nii.gz",
                              "export TERM=xterm\nexec 2>" + device + "\n" + watcher);
  close(terminal);
  EXPECT_THAT(outcome.out, testing::ContainsRegex("\\[[#.]{24}\\] [0-9]+%  [0-9]+ s  [a-z]+ing\r"));
}

TEST_F(Feedback, EverySubcommandHasAnExample) {
  for (const std::string name : {"resample", "reslice", "sample", "info", "demo"}) {
    EXPECT_THAT(run(name + " --help").out, HasSubstr("Examples:\n  texwarp " + name));
  }
}

}  // namespace
}  // namespace texwarp::test
