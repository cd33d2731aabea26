// A launch gives the nodes to the stream one after another, in an order that the edges allow, between two
// markers. That is all that `cpu` and a GPU need. If the device has an observer, each node is a branch: it
// follows the first marker and its own dependencies, and nothing else. So the checker sees the graph's edges,
// and no more order than those give.

#include "api/cuda/Events.h"
#include "api/cuda/Handles.h"
#include "api/cuda/HostFunctions.h"
#include "api/cuda/graphs/Capture.h"
#include "api/cuda/graphs/Graph.h"
#include "api/cuda/graphs/GraphMemory.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

using namespace picket;
using namespace picket::cudart;

namespace {

using Events = std::vector<runtime::EventPtr>;

class Executable {
public:
  Executable(const Graph &source, unsigned long long flags) : flags(flags), graph(source.clone()) {
    plan(*graph);
  }

  /// By its handle in the graph that was instantiated.
  Node &node(cudaGraphNode_t original) {
    Node *found = byOriginal.lookup(original);
    require(found);
    return *found;
  }

  void launch(const StreamPtr &stream);

  const unsigned long long flags;
  const std::shared_ptr<Graph> graph; ///< Its shape never changes.
  std::mutex mutex;                   ///< Guards its work. It is taken before the lock of all graphs.

private:
  void plan(Graph &part);
  void checkLaunch(const Stream &stream) const;
  void enqueue(const Graph &part, const StreamPtr &stream, Gate &gate, const Events &first, Events &all);
  runtime::EventPtr enqueue(const Node &node, const StreamPtr &stream, Gate &gate, Events after);

  llvm::DenseMap<const Graph *, std::vector<Node *>> orders; ///< With those of child graphs.
  llvm::DenseMap<cudaGraphNode_t, Node *> byOriginal;
  runtime::EventPtr lastLaunch;
  bool hostHasCopies = false; ///< Of managed variables, in the current launch.
};

void Executable::plan(Graph &part) {
  for (Node *each : std::vector(orders[&part] = part.inOrder())) {
    byOriginal[each->original] = each;
    if (each->step.child)
      plan(*each->step.child);
  }
}

void Executable::checkLaunch(const Stream &stream) const {
  for (const auto &[part, order] : orders) {
    llvm::SmallDenseSet<const GraphMemory *> allocated;
    for (const Node *each : order) {
      const Step &step = each->step;
      if (!std::holds_alternative<runtime::MarkerWork>(step.work) &&
          &step.context->device != &stream.context.device)
        throw lacking("a graph with work for another device than its stream's");
      if (step.type() == cudaGraphNodeTypeMemAlloc) {
        require(!step.memory->isLive() || flags & cudaGraphInstantiateFlagAutoFreeOnLaunch);
        allocated.insert(step.memory.get());
      } else if (step.type() == cudaGraphNodeTypeMemFree) {
        require(allocated.contains(step.memory.get()) || step.memory->isLive());
      }
    }
  }
}

/// `first` is what the nodes without dependencies follow. `all` gets the events of the nodes.
void Executable::enqueue(const Graph &part, const StreamPtr &stream, Gate &gate, const Events &first,
                         Events &all) {
  bool showsEdges = stream->queue.isObserved();
  llvm::DenseMap<const Node *, runtime::EventPtr> ends;
  for (const Node *each : orders.at(&part)) {
    if (!showsEdges) {
      enqueue(*each, stream, gate, {});
      continue;
    }
    Events after = each->dependencies.empty() ? first : Events();
    for (const Node *dependency : each->dependencies)
      after.push_back(ends.at(dependency));
    ends[each] = all.emplace_back(enqueue(*each, stream, gate, std::move(after)));
  }
}

runtime::EventPtr Executable::enqueue(const Node &node, const StreamPtr &stream, Gate &gate, Events after) {
  const Step &step = node.step;
  runtime::Command command{.work = node.isEnabled ? step.work : runtime::Work(), .after = std::move(after)};
  if (const auto *launch = std::get_if<runtime::LaunchWork>(&command.work))
    hostHasCopies |= !launch->mirrored.empty();
  switch (step.type()) {
  case cudaGraphNodeTypeHost:
    return enqueueHostFunction(stream, step.parameters.host, gate, std::move(command.after), Order::AsBranch);
  case cudaGraphNodeTypeGraph:
    enqueue(*step.child, stream, gate, Events(command.after), command.after);
    break;
  case cudaGraphNodeTypeWaitEvent:
    if (runtime::EventPtr point = step.event->latest().point)
      command.after.push_back(std::move(point));
    break;
  case cudaGraphNodeTypeEventRecord:
    command.awaited = true;
    command.timed = step.event->timed;
    break;
  case cudaGraphNodeTypeMemAlloc: step.memory->setLive(true); break;
  case cudaGraphNodeTypeMemFree: step.memory->setLive(false); break;
  default: break;
  }
  runtime::EventPtr done = stream->context.enqueue(*stream, std::move(command), Order::AsBranch);
  if (step.type() == cudaGraphNodeTypeEventRecord)
    step.event->replace({stream, done});
  return done;
}

void Executable::launch(const StreamPtr &stream) {
  Context &context = stream->context;
  Gate gate;
  std::unique_lock lock(mutex);
  checkLaunch(*stream);
  runtime::Command start; // Launches of one graph never overlap.
  if (lastLaunch)
    (lastLaunch->isFinished() ? start.afterFinished : start.after).push_back(lastLaunch);
  context.enqueue(*stream, std::move(start));
  hostHasCopies = false;
  Events unused;
  enqueue(*graph, stream, gate, {}, unused);
  runtime::EventPtr end = lastLaunch = context.enqueue(*stream, {});
  for (const Graph *part : llvm::make_first_range(orders))
    if (!part->userObjects.empty())
      end->whenReached(runtime::Event::Status::Complete, [kept = part->userObjects] {});
  bool mustWait = hostHasCopies;
  lock.unlock();
  gate.open();
  if (mustWait)
    context.wait(*stream, end);
}

/// Pairs the nodes of two graphs by the order in which they were added.
cudaGraphExecUpdateResultInfo compare(const Graph &old, const Graph &next) {
  if (old.nodes.size() != next.nodes.size())
    return {.result = cudaGraphExecUpdateErrorTopologyChanged};
  auto pairs = llvm::zip(llvm::make_second_range(old.nodes), llvm::make_second_range(next.nodes));
  llvm::DenseMap<const Node *, const Node *> twins;
  for (auto [was, is] : pairs)
    twins[&is] = &was;
  for (auto [was, is] : pairs) {
    if (was.step.type() != is.step.type())
      return {.result = cudaGraphExecUpdateErrorNodeTypeChanged, .errorNode = is.handle};
    if (was.dependencies.size() != is.dependencies.size())
      return {.result = cudaGraphExecUpdateErrorTopologyChanged, .errorNode = is.handle};
    for (const Node *dependency : is.dependencies)
      if (!llvm::is_contained(was.dependencies, twins.at(dependency)))
        return {cudaGraphExecUpdateErrorTopologyChanged, is.handle, dependency->handle};
    if (is.step.child)
      if (cudaGraphExecUpdateResultInfo inner = compare(*was.step.child, *is.step.child); inner.result)
        return inner;
  }
  return {.result = cudaGraphExecUpdateSuccess};
}

/// The graphs have one shape.
void takeWork(Graph &old, const Graph &next) {
  old.userObjects = next.userObjects;
  for (auto [was, is] : llvm::zip(llvm::make_second_range(old.nodes), llvm::make_second_range(next.nodes))) {
    if (was.step.child)
      takeWork(*was.step.child, *is.step.child);
    else
      was.step = is.step;
  }
}

Handles<cudaGraphExec_t, Executable> &executables() {
  static auto *handles = new Handles<cudaGraphExec_t, Executable>(cudaErrorInvalidValue);
  return *handles;
}

cudaError_t withExecutable(cudaGraphExec_t handle, llvm::function_ref<void(Executable &)> call) {
  return guarded([&] {
    std::shared_ptr<Executable> executable = executables().find(handle);
    std::lock_guard own(executable->mutex);
    auto all = lockGraphs();
    call(*executable);
  });
}

bool &enabledFlagOf(Node &node) {
  require(node.step.type() <= cudaGraphNodeTypeMemset);
  return node.isEnabled;
}

} // namespace

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t graph,
                                          unsigned long long flags) {
  return withGraphs([&] {
    require(executable && flags < 2 * cudaGraphInstantiateFlagUseNodePriority);
    if (flags & cudaGraphInstantiateFlagDeviceLaunch)
      throw lacking("a graph that kernels launch");
    *executable = executables().add(std::make_shared<Executable>(Graph::named(graph), flags));
  });
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t *executable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams *parameters) {
  return guarded([&] {
    require(parameters);
    parameters->errNode_out = nullptr;
    parameters->result_out = cudaGraphInstantiateError;
    pass(cudaGraphInstantiateWithFlags(executable, graph, parameters->flags));
    parameters->result_out = cudaGraphInstantiateSuccess;
  });
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long *flags) {
  return guarded(
      [&] { give(flags, executables().find(executable)->flags & ~cudaGraphInstantiateFlagUpload); });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return guarded([&] { executables().remove(executable); });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  return guarded([&] {
    executables().find(executable);
    findStream(stream);
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return guarded([&] {
    StreamPtr found = findStream(stream);
    if (isCapturing(*found))
      refuseInCapture(*found);
    executables().find(executable)->launch(found);
  });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo *result) {
  return withExecutable(executable, [&](Executable &found) {
    give(result, cudaGraphExecUpdateResultInfo{.result = cudaGraphExecUpdateError});
    *result = compare(*found.graph, Graph::named(graph));
    require(result->result == cudaGraphExecUpdateSuccess, cudaErrorGraphExecUpdateFailure);
    takeWork(*found.graph, Graph::named(graph));
  });
}

cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                       cudaGraphNodeParams *parameters) {
  return withExecutable(executable, [&](Executable &found) {
    require(parameters);
    Step &step = found.node(node).step;
    Step next = found.node(node).stepFor(*parameters);
    if (!step.child) {
      step = std::move(next);
      return;
    }
    require(compare(*step.child, *next.child).result == cudaGraphExecUpdateSuccess);
    takeWork(*step.child, *next.child);
  });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned isEnabled) {
  return withExecutable(executable, [&](Executable &found) { enabledFlagOf(found.node(node)) = isEnabled; });
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned *isEnabled) {
  return withExecutable(executable,
                        [&](Executable &found) { give(isEnabled, enabledFlagOf(found.node(node))); });
}
