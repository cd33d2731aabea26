#pragma once
#include "api/cuda/Context.h"

#include <future>

namespace picket::cudart {

/// Holds back the host functions of one call until all of the call's commands are in the stream, which is
/// when this is destroyed. A host function may tell another thread to wait for the stream, or to destroy it.
class Gate {
public:
  Gate();

  std::shared_future<void> opening() const { return future; }

private:
  std::promise<void> promise;
  std::shared_future<void> future = promise.get_future();
};

/// The result ends once the function has returned.
runtime::EventPtr enqueueHostFunction(const StreamPtr &stream, cudaHostNodeParams call, const Gate &gate,
                                      std::vector<runtime::EventPtr> after, Order order);

} // namespace picket::cudart
