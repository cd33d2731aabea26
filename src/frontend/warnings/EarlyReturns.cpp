#include "frontend/BuildLog.h"
#include "frontend/warnings/Rules.h"
#include "ir/Operations.h"

using namespace llvm;

namespace picket::frontend {
namespace {

/// `global_id / 64` may well be the same for a whole group, so a global id must tell near neighbours apart.
constexpr size_t neighbours = 8;

bool dependsOnId(Value *condition, SampleGroup &group) {
  const SampleGroup::Values &outcome = group.valuesOf(condition);
  if (outcome.sources & (SampleGroup::Memory | SampleGroup::Unknown))
    return false;
  auto varies = [&](const Value *value) {
    const SampleGroup::Values &values = group.valuesOf(value);
    return values.variesAmongFirst(values.sources & SampleGroup::GlobalId ? neighbours : SampleGroup::size);
  };
  auto *comparison = dyn_cast<ICmpInst>(condition);
  if (!comparison)
    return varies(condition);
  // The group's limit may lie in another group, or at other arguments.
  bool limitIsOpen = outcome.sources & (SampleGroup::Argument | SampleGroup::GlobalId);
  return limitIsOpen ? varies(comparison->getOperand(0)) != varies(comparison->getOperand(1))
                     : varies(comparison);
}

bool isLoopCondition(const BasicBlock &block, const LoopInfo &loops) {
  const Loop *loop = loops.getLoopFor(&block);
  return loop && loop->isLoopExiting(&block) && (loop->getHeader() == &block || loop->isLoopLatch(&block));
}

} // namespace

std::string warnOfEarlyReturns(Function &function, SampleGroup &group) {
  // For each block from which a plain barrier can be reached, the nearest one.
  MapVector<const BasicBlock *, const Instruction *> barrierAhead;
  for (const Instruction &instruction : instructions(function))
    if (leadsTo(instruction, [](const CallInst &call) {
          return isa<ir::BarrierCall>(call) && cast<ir::BarrierCall>(call).who() == ir::Who::WorkGroup;
        }))
      barrierAhead.insert({instruction.getParent(), &instruction});
  for (size_t next = 0; next < barrierAhead.size(); ++next) {
    auto [block, barrier] = barrierAhead.begin()[next];
    for (const BasicBlock *before : predecessors(block))
      barrierAhead.insert({before, barrier});
  }

  std::string warnings;
  SmallPtrSet<const Instruction *, 4> reported;
  for (BranchInst *branch : ir::collect<BranchInst>(function)) {
    if (!branch->isConditional() || isLoopCondition(*branch->getParent(), group.loops))
      continue;
    const Instruction *ifTrue = barrierAhead.lookup(branch->getSuccessor(0));
    const Instruction *ifFalse = barrierAhead.lookup(branch->getSuccessor(1));
    const Instruction *barrier = ifTrue ? ifTrue : ifFalse;
    const BasicBlock *leaving = branch->getSuccessor(ifTrue ? 1 : 0);
    if (!ifTrue == !ifFalse || isa<UnreachableInst>(leaving->getTerminator()) ||
        !dependsOnId(branch->getCondition(), group) || !reported.insert(barrier).second)
      continue;
    warnings +=
        warningAt(*barrier, "some work-items may have returned before this barrier, which all of the group "
                            "must reach; work_group_barrier_alive_onlyEXT excuses them [barrier-divergence]");
    warnings += noteAt(*branch, "whether a work-item returns depends on its id here");
  }
  return warnings;
}

} // namespace picket::frontend
