// The capture of one stream, always in the global mode, and the graphs that it gives.
#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "device_faults/stand_in/machine.hpp"

using namespace texwarp::test::stand_in;

struct CUgraphNode_st {
  cudaGraphNodeType type;
  std::function<void()> work;
};

struct CUuserObject_st {
  /// An entry for each reference that the caller holds.
  std::vector<std::shared_ptr<void>> references;
};

struct CUgraph_st {
  std::vector<CUgraphNode_st> nodes;
  /// The addresses that its copies touch, with the ids of their allocations.
  std::vector<std::pair<const void*, unsigned long long>> needs;
  std::vector<std::shared_ptr<void>> objects;
};

struct CUgraphExec_st : CUgraph_st {};

namespace {

const Handle* captured = nullptr;
cudaGraph_t growing = nullptr;
unsigned long long captures = 0;
thread_local cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;

/// Takes `count` references from the caller, who must not use `object` after the last.
std::shared_ptr<void> take_references(cudaUserObject_t object, unsigned count) {
  require(count > 0 && count <= object->references.size(), "a user object is released too often");
  std::shared_ptr<void> reference = object->references.back();
  object->references.resize(object->references.size() - count);
  return reference;
}

}  // namespace

namespace texwarp::test::stand_in {

bool is_captured(cudaStream_t stream) { return &stream_of(stream) == captured; }
bool any_is_captured() { return captured != nullptr; }

void require_no_capture_to_end() {
  require(captured == nullptr || capture_mode == cudaStreamCaptureModeRelaxed,
          "a query, a wait or an allocation ends a capture");
}

void add_node(cudaGraphNodeType type, std::function<void()> work) {
  growing->nodes.push_back({type, std::move(work)});
}

void* allocate_for_graph(std::size_t bytes) {
  void* const address = create(Kind::pooled, bytes);
  find(address, Kind::pooled).captured = true;
  growing->objects.emplace_back(address, [](void* own) {
    const std::scoped_lock lock(mutex);
    destroy(own, Kind::pooled);
  });
  add_node(cudaGraphNodeTypeMemAlloc, [] {});
  return address;
}

void add_need(const void* address) {
  const auto found = allocation_at(address);
  require(found != handles.end(), "a graph copies from or to pageable memory");
  growing->needs.emplace_back(address, found->second.id);
}

}  // namespace texwarp::test::stand_in

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  return call([&](Gpu&) {
    captured = &stream_of(stream);
    growing = new CUgraph_st;
    ++captures;
  });
}
cudaError_t cudaStreamEndCapture(cudaStream_t /*stream*/, cudaGraph_t* graph) {
  return call([&](Gpu&) {
    const auto count = [](cudaGraphNodeType type) {
      return std::ranges::count(growing->nodes, type, &CUgraphNode_st::type);
    };
    require(count(cudaGraphNodeTypeMemAlloc) == count(cudaGraphNodeTypeMemFree),
            "a graph that does not free its memory can be launched only once");
    captured = nullptr;
    *graph = std::exchange(growing, nullptr);
  });
}
cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  std::swap(*mode, capture_mode);
  return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return call([&](Gpu&) {
    *status = is_captured(stream) ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
    return stream == nullptr && captured != nullptr && captured->blocking
               ? cudaErrorStreamCaptureImplicit
               : cudaSuccess;
  });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* graph,
                                     const cudaGraphNode_t** /*dependencies*/,
#if CUDART_VERSION >= 13000
                                     const cudaGraphEdgeData** /*edges*/,
#endif
                                     std::size_t* /*count*/) {
  const cudaError_t result = cudaStreamIsCapturing(stream, status);
  if (result == cudaSuccess && *status == cudaStreamCaptureStatusActive) {
    if (id != nullptr) {
      *id = captures;
    }
    if (graph != nullptr) {
      *graph = growing;
    }
  }
  return result;
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t* object, void* owned, cudaHostFn_t destroy,
                                 unsigned references, unsigned /*flags*/) {
  auto* const made = *object = new CUuserObject_st;
  made->references.assign(references, std::shared_ptr<void>(made, [=](void*) {
                            destroy(owned);
                            delete made;
                          }));
  return cudaSuccess;
}
cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned count) {
  take_references(object, count);
  return cudaSuccess;
}
cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count,
                                      unsigned flags) {
  graph->objects.push_back(flags == cudaGraphUserObjectMove ? take_references(object, count)
                                                            : object->references.at(0));
  return cudaSuccess;
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, std::size_t* count) {
  *count = graph->nodes.size();
  for (std::size_t i = 0; nodes != nullptr && i < *count; ++i) {
    nodes[i] = &graph->nodes[i];
  }
  return cudaSuccess;
}
cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  *type = node->type;
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* ready, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
  *ready = new CUgraphExec_st{*graph};
  return cudaSuccess;
}
cudaError_t cudaGraphLaunch(cudaGraphExec_t ready, cudaStream_t stream) {
  return call([&](Gpu&) {
    for (const auto& [address, id] : ready->needs) {
      const auto found = allocation_at(address);
      require(found != handles.end() && found->second.id == id, "a graph's memory has been freed");
    }
    enqueue(stream);
    std::ranges::for_each(ready->nodes, [](const CUgraphNode_st& node) { node.work(); });
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t ready) {
  delete ready;
  return cudaSuccess;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
