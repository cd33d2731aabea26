#include "devices/cpu/compile/SpinLoops.h"

#include "devices/cpu/compile/LoopEvolution.h"
#include "devices/cpu/compile/OwnMemory.h"
#include "devices/cpu/compile/PhaseBarriers.h"
#include "ir/NativeAtomics.h"
#include "ir/Operations.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using picket::ir::polls;

namespace picket::cpu {
namespace {

/// Whether this is the success of a compare-exchange that expects what it last saw. Such a loop retries only
/// when someone else has made progress, and waits for nobody.
bool isRetryTest(const Instruction &instruction, const Loop &loop) {
  using namespace PatternMatch;
  const Value *source = nullptr;
  const Value *expected = nullptr;
  if (!match(&instruction, m_ExtractValue<1>(m_Value(source))) &&
      !match(&instruction, m_c_ICmp(m_ExtractValue<0>(m_Value(source)), m_Value(expected))))
    return false;
  const auto *exchange = dyn_cast<AtomicCmpXchgInst>(source);
  if (!exchange || (expected && expected != exchange->getCompareOperand()))
    return false;
  const Value *seen = exchange->getCompareOperand();
  if (const auto *cast = dyn_cast<BitCastInst>(seen))
    seen = cast->getOperand(0);
  const auto *phi = dyn_cast<PHINode>(seen);
  if (phi && phi->getParent() == loop.getHeader())
    seen = phi->getIncomingValueForBlock(loop.getLoopLatch());
  if (const auto *cast = dyn_cast<BitCastInst>(seen))
    seen = cast->getOperand(0);
  return !loop.isLoopInvariant(seen) &&
         ((isa<LoadInst>(seen) && getLoadStorePointerOperand(seen) == exchange->getPointerOperand()) ||
          match(seen, m_ExtractValue<0>(m_Specific(exchange))));
}

/// A generic pointer may lead to a private variable, as most do in code that was compiled for debugging.
bool mayPassOn(const StoreInst &store, const LoadInst &load) {
  auto mayBeOwn = [](const auto &access) {
    return accessesOwnMemory(access) || (access.getPointerAddressSpace() == ir::GenericSpace &&
                                         any_of(access.getFunction()->getEntryBlock(), IsaPred<AllocaInst>));
  };
  return (mayBeOwn(store) && mayBeOwn(load)) ||
         getUnderlyingObject(store.getPointerOperand()) == getUnderlyingObject(load.getPointerOperand());
}

/// Whether any branch in the loop depends on what it polls. A wrong yes costs a needless yield, and a wrong
/// no could spin for ever on an item that this thread has yet to run.
bool branchesOnPolling(const Loop &loop) {
  SmallSetVector<const Instruction *, 16> sources;
  for (const BasicBlock *block : loop.blocks())
    sources.insert(block->getTerminator());
  for (size_t next = 0; next < sources.size(); ++next) {
    const Instruction &source = *sources[next];
    if (polls(source))
      return true;
    if (isRetryTest(source, loop))
      continue;
    // What was polled may have been passed on through memory.
    if (const auto *load = dyn_cast<LoadInst>(&source))
      for (const BasicBlock *block : loop.blocks())
        for (const Instruction &other : *block)
          if (const auto *store = dyn_cast<StoreInst>(&other); store && mayPassOn(*store, *load))
            sources.insert(&other);
    for (const Value *operand : source.operand_values())
      if (!loop.isLoopInvariant(operand))
        sources.insert(cast<Instruction>(operand));
  }
  return false;
}

/// Whether it neither changes nor depends on anything but the group's own memory.
bool staysInGroup(const Instruction &instruction) {
  if (isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction))
    return accessesOwnMemory(instruction);
  const auto *call = dyn_cast<CallInst>(&instruction);
  if (!call || !call->mayReadOrWriteMemory())
    return true;
  if (isa<ir::BarrierCall, ir::CollectiveCall, ir::FenceCall, ir::CountedBarrierCall>(call))
    return true;
  // A clock that nobody looks at is left over from a wait without a time limit.
  return call->getCalledOperand()->getName() == phaseStepSymbol ||
         (call->getIntrinsicID() == Intrinsic::readcyclecounter && call->use_empty());
}

} // namespace

bool contains(const Loop &loop, function_ref<bool(const Instruction &)> property) {
  return any_of(loop.blocks(), [&](const BasicBlock *block) { return any_of(*block, property); });
}

SpinLoops findSpinLoops(Function &workItem) {
  SpinLoops spins;
  if (none_of(instructions(workItem), polls))
    return spins;
  LoopEvolution analyses(workItem);
  for (const Loop *loop : analyses.loops.getLoopsInPreorder()) {
    if (analyses.evolution.hasLoopInvariantBackedgeTakenCount(loop) || !contains(*loop, polls) ||
        !branchesOnPolling(*loop))
      continue;
    spins.all.insert(loop->getHeader());
    if (!contains(*loop, std::not_fn(staysInGroup)))
      spins.closed.insert(loop->getHeader());
    if (contains(*loop, isPhaseTest))
      spins.onPhases.insert(loop->getHeader());
  }
  return spins;
}

void markClosedPauses(Function &workItem, const SpinLoops &spins, MutableArrayRef<Pause> pauses) {
  if (spins.closed.empty())
    return;
  LoopInfo loops((DominatorTree(workItem)));
  for (Pause &pause : pauses)
    for (const Loop *loop = loops.getLoopFor(pause.resume); loop; loop = loop->getParentLoop())
      pause.stop.isClosed |= spins.closed.contains(loop->getHeader());
}

} // namespace picket::cpu
