#pragma once

namespace texwarp::test {

/// While one exists, the CPU works on copies of its arrays as a GPU does. So staging, and the tiles
/// that it makes necessary, are checked for their values on any machine.
class StagesAsAGpu {
 public:
  StagesAsAGpu();
  StagesAsAGpu(const StagesAsAGpu&) = delete;
  StagesAsAGpu& operator=(const StagesAsAGpu&) = delete;
  ~StagesAsAGpu();
};

}  // namespace texwarp::test
