#pragma once
#include "api/cuda/Context.h"

#include <future>

namespace picket::cudart {

/// Holds back the host functions of one call until all of the call's commands are in the stream. A host
/// function may tell another thread to wait for the stream, or to destroy it.
class Gate {
public:
  ~Gate() { open(); }

  std::future<void> opening();
  void open();

private:
  std::vector<std::promise<void>> held;
};

/// The result ends once the function has returned.
runtime::EventPtr enqueueHostFunction(const StreamPtr &stream, cudaHostNodeParams call, Gate &gate,
                                      std::vector<runtime::EventPtr> after, Order order);

} // namespace picket::cudart
