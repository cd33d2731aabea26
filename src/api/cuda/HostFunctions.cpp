#include "api/cuda/HostFunctions.h"

#include "api/cuda/graphs/Capture.h"
#include "support/Fork.h"

using namespace picket;
using namespace picket::cudart;

namespace {

/// The callback gets a thread of its own, so that it may block until the caller has gone on.
runtime::EventPtr enqueueCallback(const StreamPtr &stream, std::function<void(cudaError_t)> callback,
                                  Gate &gate, std::vector<runtime::EventPtr> after, Order order) {
  runtime::EventPtr reached =
      stream->context.enqueue(*stream, {.after = std::move(after), .awaited = true}, order);
  auto returned = std::make_shared<runtime::Event>(stream->context.device.observer());
  std::thread([=, busy = forks::Busy(), callback = std::move(callback), opening = gate.opening()] {
    opening.wait();
    callback(guarded([&] { stream->context.wait(*stream, reached); }));
    returned->finish();
  }).detach();
  return stream->context.enqueue(*stream, {.after = {reached, returned}}, order);
}

} // namespace

std::future<void> Gate::opening() {
  std::future<void> future = held.emplace_back().get_future();
  // The call then waits for its host functions.
  if (Context::waitsAfterEachCommand)
    open();
  return future;
}

void Gate::open() {
  for (std::promise<void> &promise : held)
    promise.set_value();
  held.clear();
}

runtime::EventPtr picket::cudart::enqueueHostFunction(const StreamPtr &stream, cudaHostNodeParams call,
                                                      Gate &gate, std::vector<runtime::EventPtr> after,
                                                      Order order) {
  auto callUnlessFailed = [=](cudaError_t status) {
    if (status == cudaSuccess)
      call.fn(call.userData);
  };
  return enqueueCallback(stream, callUnlessFailed, gate, std::move(after), order);
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data,
                                  unsigned flags) {
  return guarded([&] {
    require(callback && flags == 0);
    auto call = [=](cudaError_t status) { callback(stream, status, data); };
    Gate gate;
    enqueueCallback(findStream(stream), call, gate, {}, Order::InStream);
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
  return guarded([&] {
    require(function);
    Gate gate;
    if (StreamPtr found = findStream(stream); isCapturing(*found))
      capture(*found, cudaGraphNodeParams{.type = cudaGraphNodeTypeHost, .host = {function, data}});
    else
      enqueueHostFunction(found, {function, data}, gate, {}, Order::InStream);
  });
}
