// A CUDA graph of the work that some calls put on a stream.
#pragma once

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <vector>

namespace texwarp::test {

class Graph {
 public:
  /// Captures in the strictest mode, which is PyTorch's. Fails the test if `calls` throws, or if
  /// the capture is not valid at its end.
  Graph(cudaStream_t stream, const std::function<void()>& calls) {
    EXPECT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
    EXPECT_NO_THROW(calls());
    cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
    EXPECT_EQ(cudaThreadExchangeStreamCaptureMode(&mode), cudaSuccess);
    EXPECT_EQ(mode, cudaStreamCaptureModeGlobal);
    cudaGraph_t graph = nullptr;
    EXPECT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
    if (graph == nullptr) {
      return;
    }
    count_kernels(graph);
    cudaGraphExec_t ready = nullptr;
    EXPECT_EQ(cudaGraphInstantiate(&ready, graph, 0), cudaSuccess);
    ready_.reset(ready, cudaGraphExecDestroy);
    // As PyTorch does, it keeps only the form that can be launched.
    cudaGraphDestroy(graph);
  }

  [[nodiscard]] long kernels() const { return kernels_; }
  void launch(cudaStream_t stream) const {
    ASSERT_NE(ready_, nullptr);
    EXPECT_EQ(cudaGraphLaunch(ready_.get(), stream), cudaSuccess);
  }

 private:
  void count_kernels(cudaGraph_t graph) {
    std::size_t count = 0;
    EXPECT_EQ(cudaGraphGetNodes(graph, nullptr, &count), cudaSuccess);
    std::vector<cudaGraphNode_t> nodes(count);
    EXPECT_TRUE(count == 0 || cudaGraphGetNodes(graph, nodes.data(), &count) == cudaSuccess);
    kernels_ = std::ranges::count_if(nodes, [](cudaGraphNode_t node) {
      cudaGraphNodeType type{};
      return cudaGraphNodeGetType(node, &type) == cudaSuccess && type == cudaGraphNodeTypeKernel;
    });
  }

  std::shared_ptr<CUgraphExec_st> ready_;
  long kernels_ = 0;
};

}  // namespace texwarp::test
