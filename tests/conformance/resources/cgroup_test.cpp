// The memory limit of a container or a batch job.
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <limits>

#include "platform/memory.hpp"

namespace texwarp::test {
namespace {

namespace fs = std::filesystem;

class ControlGroups : public testing::Test {
 protected:
  void TearDown() override { fs::remove_all(root_); }

  void put(const fs::path& name, const char* text) const {
    fs::create_directories((root_ / name).parent_path());
    std::ofstream(root_ / name) << text << '\n';
  }
  [[nodiscard]] std::size_t limit() const {
    return detail::cpu::cgroup_limit(root_ / "membership", root_);
  }

 private:
  fs::path root_ = fs::temp_directory_path() / ("texwarp-cgroup-" + std::to_string(getpid()));
};

TEST_F(ControlGroups, TheLeastLimitOnTheWayUpBinds) {
  EXPECT_EQ(limit(), std::numeric_limits<std::size_t>::max());
  put("membership", "0::/slurm/job7/step0");
  put("slurm/job7/step0/memory.max", "max");
  put("slurm/job7/memory.max", "3000");
  put("slurm/job8/memory.max", "1000");
  put("slurm/memory.max", "9000");
  EXPECT_EQ(limit(), 3000);
}

TEST_F(ControlGroups, AContainerUnderVersionOneSeesItsGroupAsTheRoot) {
  put("membership", "5:cpu,cpuacct:/other\n4:memory:/docker/abc\n0::/");
  put("memory/other/memory.limit_in_bytes", "1000");
  put("memory/memory.limit_in_bytes", "2000");
  EXPECT_EQ(limit(), 2000);
  put("membership", "4:hugetlb,memory:/job");
  put("hugetlb,memory/job/memory.limit_in_bytes", "500");
  EXPECT_EQ(limit(), 500);
}

}  // namespace
}  // namespace texwarp::test
