// A host function tells another thread to destroy the stream, which must not fail the call that enqueued it.
// RUN: picket cc %s -o %t
// RUN: env PICKET_DEVICE=cpu %t | FileCheck %s
// RUN: picket check -- %t > %t.checked && FileCheck %s < %t.checked
// RUN: %if gpu %{ env PICKET_DEVICE=cuda %t | FileCheck %s %}
// CHECK:      callback: 0 failed
// CHECK-NEXT: function: 0 failed
// CHECK-NEXT: graph: 0 failed

#include <cstdio>
#include <future>
#include <thread>

static void signalOwner(void *called) {
  std::promise<void> own = std::move(*static_cast<std::promise<void> *>(called));
  own.set_value();
}

static std::promise<void> called;

template <class Enqueue>
void test(const char *name, int rounds, Enqueue enqueue) {
  int failed = 0;
  for (int round = 0; round < rounds; ++round) {
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    called = {};
    std::thread owner([stream, signal = called.get_future()] {
      signal.wait();
      cudaStreamDestroy(stream);
    });
    failed += enqueue(stream) != cudaSuccess;
    owner.join();
  }
  printf("%s: %d failed\n", name, failed);
}

int main() {
  test("callback", 500, [](cudaStream_t stream) {
    return cudaStreamAddCallback(
        stream, [](cudaStream_t, cudaError_t, void *data) { signalOwner(data); }, &called, 0);
  });
  test("function", 500, [](cudaStream_t stream) { return cudaLaunchHostFunc(stream, signalOwner, &called); });

  // The nodes behind the first keep the launch busy.
  cudaGraph_t graph;
  cudaGraphCreate(&graph, 0);
  cudaGraphNode_t last;
  cudaHostNodeParams first{signalOwner, &called};
  cudaGraphAddHostNode(&last, graph, nullptr, 0, &first);
  for (int count = 0; count < 500; ++count) {
    cudaGraphNode_t before = last;
    cudaGraphAddEmptyNode(&last, graph, &before, 1);
  }
  cudaGraphExec_t executable;
  cudaGraphInstantiateWithFlags(&executable, graph, 0);
  test("graph", 20, [&](cudaStream_t stream) { return cudaGraphLaunch(executable, stream); });
}
