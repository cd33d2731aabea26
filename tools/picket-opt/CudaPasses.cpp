// The steps of the cuda back end. Those that read the launch's facts need `cuda-entry` first.

#include "PassTable.h"

#include "builtins/GpuMath.h"
#include "devices/cuda/compile/Buffers.h"
#include "devices/cuda/compile/Collectives.h"
#include "devices/cuda/compile/EarlyLoads.h"
#include "devices/cuda/compile/Entry.h"
#include "devices/cuda/compile/HostCalls.h"
#include "devices/cuda/compile/InnerLoops.h"
#include "devices/cuda/compile/LaneMasks.h"
#include "devices/cuda/compile/LoopBounds.h"
#include "devices/cuda/compile/NativeInstructions.h"
#include "devices/cuda/compile/Ordering.h"
#include "devices/cuda/compile/Variables.h"
#include "devices/cuda/compile/Waits.h"
#include "ir/Reducible.h"
#include "support/Error.h"

#include <llvm/Target/TargetMachine.h>

using namespace llvm;
using namespace picket::cuda;

namespace picket {
namespace {

struct {
  cuda::Target target;
  Variant variant;
} state;

void assume(Module &, StringRef fact) {
  Variant &variant = state.variant;
  bool *flag = StringSwitch<bool *>(fact)
                   .Case("short-groups", variant.shortGroups.data())
                   .Case("offsets", &variant.offsets)
                   .Case("wide-ids", &variant.wideIds)
                   .Case("folded-grid", &variant.foldedGrid)
                   .Case("distinct-buffers", &variant.distinctBuffers)
                   .Case("aligned-buffers", &variant.alignedBuffers)
                   .Default(nullptr);
  if (!flag)
    throw picket::Error(ErrorKind::InvalidArgument, "a variant has no flag '" + fact.str() + "'");
  *flag = true;
}

Function &asEntry(Function &function) {
  needs(function.getCallingConv() == CallingConv::PTX_Kernel, "cuda-entry");
  return function;
}

ThreadLayout layoutOf(Function &entry) { return layOutThreads(entry, state.variant, warpSize); }

void printBuffers(Function &kernel) {
  for (const BufferUse &use : findBufferUses(kernel)) {
    outs() << "%" << kernel.getArg(use.parameter)->getName();
    if (use.offset)
      outs() << "+" << *use.offset;
    outs() << (use.written ? " is written\n" : " is only read\n");
  }
}

void printLoopBounds(Function &kernel) {
  for (unsigned parameter : findLoopBounds(kernel))
    outs() << "%" << kernel.getArg(parameter)->getName() << " bounds a loop\n";
}

void bindVariable(Module &module, StringRef binding) {
  auto [name, address] = binding.split('@');
  bindVariables(module, {{name.str(), parseSize(address)[0]}});
}

} // namespace

std::vector<NamedPass> cudaPasses() {
  return {
      // Settings, for the passes that follow them.
      {"cuda-target", [](Module &, StringRef name) { state.target = cuda::Target::named(name.str()); }},
      {"cuda-group", [](Module &, StringRef size) { state.variant.groupSize = parseSize(size); }},
      {"cuda-assume", assume},

      {"print-buffers", printBuffers},
      {"print-loop-bounds", printLoopBounds},

      {"cuda-name-variables", nameVariables},
      {"cuda-native-instructions", [](Module &module) { useNativeInstructions(module, state.target); }},
      {"cuda-annotate-buffers", [](Function &kernel) { annotateBuffers(kernel, state.variant); }},
      {"cuda-retarget", [](Module &module) { retarget(module, *state.target.createMachine()); }},
      {"cuda-entry", [](Module &module) { makeEntry(onlyKernel(module)); }},
      {"cuda-bound-group", [](Function &entry) { boundGroupSize(entry, state.variant); }},
      {"cuda-queries", [](Function &entry) { lowerQueries(asEntry(entry), layoutOf(entry)); }},
      {"cuda-host-calls", [](Function &entry) { lowerHostCalls(asEntry(entry)); }},
      {"cuda-fence-barriers", fenceBarriers},
      {"cuda-lane-masks", [](Function &entry) { computeLaneMasks(entry, warpSize); }},
      {"cuda-sub-groups",
       [](Function &entry) { lowerSubGroupOperations(entry, layoutOf(entry), state.target); }},
      {"cuda-barriers", [](Function &entry) { lowerBarriersAndFences(entry, ir::isReducible(entry)); }},
      {"cuda-grid-barriers", expandGridBarriers},
      {"cuda-waits", [](Function &entry) { lowerWaits(entry, state.target, ir::isReducible(entry)); }},
      {"cuda-atomics", lowerAtomics},
      {"cuda-surplus-threads",
       [](Function &entry) { dismissSurplusThreads(asEntry(entry), layoutOf(entry)); }},
      {"link-gpu-math", builtins::linkGpuMath},
      {"cuda-local-variables", [](Function &entry) { placeLocalVariables(asEntry(entry)); }},
      {"cuda-bind-variable", bindVariable}, // NAME@ADDRESS
      {"cuda-inner-loops", unrollInnerLoops},
      {"cuda-early-loads", issueLoadsEarly},
  };
}

} // namespace picket
