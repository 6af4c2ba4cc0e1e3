// Holds the command to surface.txt.
#include <algorithm>
#include <cmath>
#include <iterator>
#include <regex>
#include <sstream>

#include "cli/command.hpp"
#include "cli/dicom_file.hpp"
#include "cli/nifti_file.hpp"

namespace texwarp::test {
namespace {

using Surface = CommandTest;
using Words = std::vector<std::string>;

/// The first group of each match.
std::set<std::string> all_matches(const std::string& text, const std::string& pattern) {
  const std::regex expression(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {}};
}

/// The lines that start with one of these kinds, as words.
std::vector<Words> recorded(const std::string& kinds) {
  std::istringstream file(read_bytes(TEXWARP_SOURCE_DIR "/tests/cli/surface.txt"));
  const std::regex start("(" + kinds + ")[ |].*");
  std::vector<Words> lines;
  for (std::string line; std::getline(file, line);) {
    if (std::istringstream words(line); std::regex_match(line, start)) {
      lines.push_back({std::istream_iterator<std::string>(words), {}});
    }
  }
  return lines;
}

TEST_F(Surface, EachSubcommandHasItsFlags) {
  std::map<std::string, std::set<std::string>> flags;
  for (const Words& line : recorded("[a-z|]+(?= -)")) {
    for (const std::string& subcommand : all_matches(line[0], "([a-z]+)")) {
      flags[subcommand].merge(all_matches(line[1], "([^|]+)"));
    }
  }
  EXPECT_EQ(all_matches(run("--help").out, "\n  ([a-z]+)  ").size(), flags.size());
  for (const auto& [subcommand, names] : flags) {
    std::set<std::string> listed;
    for (const std::string& list : all_matches(run(subcommand + " --help").out, "\n  (-\\S+)")) {
      listed.merge(all_matches(list, "([^,]+)"));
    }
    EXPECT_EQ(listed, names) << subcommand;
  }
}

// Each run tries one word of every flag. What it may then object to is their combination.
TEST_F(Surface, EachFlagTakesItsWords) {
  const auto refusal = testing::ContainsRegex("error: --[a-zA-Z-]+: ");
  for (const std::string subcommand : {"resample", "reslice", "ants"}) {
    EXPECT_THAT(run(subcommand + " -o o.nii --precision none").err, refusal);
    for (std::size_t column = 2;; ++column) {
      std::string flags;
      for (const Words& line : recorded(subcommand)) {
        if (column < line.size()) {
          flags += " " + line[1].substr(line[1].find("--")) + " '" + line[column] + "'";
        }
      }
      if (flags.empty()) {
        break;
      }
      const std::string start = subcommand == "ants" ? "ants -o o.nii" : subcommand;
      EXPECT_THAT(run(start + flags).err, testing::Not(refusal)) << flags;
    }
  }
}

TEST_F(Surface, InfoHasItsKeys) {
  NiftiFile series = NiftiFile::make({2, 1, 1, 2});
  series.values[0] = NAN;
  series.header.scl_slope = 2;
  series.save("a.nii");
  for (const double z : {0, 1, 3}) {
    DicomFile{.position = {0, z, z}}.save("tilted/" + std::to_string(z));
  }
  const std::string printed = run("info --json", "export CUDA_VISIBLE_DEVICES=").out +
                              run("info --json a.nii").out + run("info --json tilted").out;
  std::set<std::string> keys;
  for (const Words& line : recorded("json")) {
    keys.insert(line.begin() + 1, line.end());
  }
  EXPECT_EQ(all_matches(printed, "\"(\\w+)\": "), keys);
}

TEST_F(Surface, EachExitStatusKeepsItsMeaning) {
  const std::vector<Words> lines = recorded("status");
  EXPECT_EQ(lines.size(), 3);
  for (const Words& line : lines) {
    EXPECT_EQ(run(line[2] + (line.size() > 3 ? " " + line[3] : "")).status, std::stoi(line[1]));
  }
}

}  // namespace
}  // namespace texwarp::test
