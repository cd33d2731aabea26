// A cycle with several entries gets a new header. The edges from outside lead to it, and so do some from
// inside, which become the loop's back edges. It passes control on to where they led. The cycles that remain
// are inner loops, and are treated likewise.
//
// Lanes that have parted wait for each other at the end of an iteration, so the choice of back edges matters:
//
//     if (divergent) goto b;
//     a: ...
//     b: sub_group_barrier();
//        if (uniform) goto a;
//
// If the edge from `a` to `b` were one, the lanes that start at `a` would reach the barrier an iteration
// after the others. So in a cycle where all must meet, an iteration ends just after each such meeting.
//
// Other cycles go to LLVM's `fix-irreducible`, which takes the edges to one of the entries. LLVM 22 moves
// them by predecessor: if a block in the cycle has a second edge to an entry, that edge stays, but its values
// move all the same, and stale ones arrive in their place. So every edge to an entry first gets a block of
// its own. That is enough for inner cycles too, since the only new branches to them come from outside, and
// from there all edges are moved. It also leaves no switch among the predecessors, which the pass cannot
// handle.

#include "ir/Reducible.h"

#include "ir/Demotion.h"
#include "ir/Masks.h"
#include "ir/Operations.h"
#include "ir/Passes.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ControlFlowUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace picket::ir {
namespace {

constexpr StringLiteral guardTag = "picket.guard";

/// Outer ones first.
SmallVector<const Cycle *> irreducibleCycles(Function &function, CycleInfo &cycles) {
  cycles.compute(function);
  SmallVector<const Cycle *> found;
  for (const Cycle *outermost : cycles.toplevel_cycles())
    for (const Cycle *cycle : depth_first(outermost))
      if (!cycle->isReducible())
        found.push_back(cycle);
  return found;
}

/// Gives the chosen edges blocks of their own, and returns those.
SmallVector<BasicBlock *> isolateEdges(Function &function,
                                       function_ref<bool(BasicBlock *from, BasicBlock *to)> isChosen) {
  SmallVector<BasicBlock *> isolated;
  for (BasicBlock *block : to_vector(make_pointer_range(function))) {
    Instruction *branch = block->getTerminator();
    bool isPlainJump = isa<BranchInst>(branch) && branch->getNumSuccessors() == 1;
    for (unsigned edge = 0; edge < branch->getNumSuccessors(); ++edge)
      if (isChosen(block, branch->getSuccessor(edge)))
        isolated.push_back(isPlainJump ? block : SplitKnownCriticalEdge(branch, edge));
  }
  return isolated;
}

/// Who must all come to a meeting, from the most to the fewest. A mask that is computed may name the whole
/// sub-group, and mostly does, unless it is made of the lanes that happen to be there.
enum class Breadth { Group, SubGroup, ComputedMask, SomeLanes, PresentLanes };

std::optional<Breadth> breadthOf(const Instruction &instruction) {
  auto classify = [](const auto *call) -> std::optional<Breadth> {
    if (!call || call->who() == Who::ActiveLanes)
      return std::nullopt;
    if (call->who() != Who::MaskedLanes)
      return isWorkGroup(call->who()) ? Breadth::Group : Breadth::SubGroup;
    if (ballotBehind(*call->mask()))
      return Breadth::PresentLanes;
    const auto *mask = dyn_cast<ConstantInt>(call->mask());
    return !mask ? Breadth::ComputedMask : mask->isMinusOne() ? Breadth::SubGroup : Breadth::SomeLanes;
  };
  const auto *barrier = dyn_cast<BarrierCall>(&instruction);
  return barrier ? classify(barrier) : classify(dyn_cast<CollectiveCall>(&instruction));
}

/// Maps each block of the cycle's widest meetings to itself. A loop in the cycle keeps its own iterations, so
/// if one holds the meeting, all its blocks map to its header.
DenseMap<BasicBlock *, BasicBlock *> findMeetingPlaces(Function &function, const Cycle &cycle) {
  LoopInfo loops{DominatorTree(function)};
  DenseMap<BasicBlock *, BasicBlock *> places;
  for (Breadth breadth : {Breadth::Group, Breadth::SubGroup, Breadth::ComputedMask, Breadth::SomeLanes,
                          Breadth::PresentLanes}) {
    for (BasicBlock *block : cycle.blocks()) {
      if (none_of(*block, [&](const Instruction &each) { return breadthOf(each) == breadth; }))
        continue;
      places.try_emplace(block, block);
      for (const Loop *loop = loops.getLoopFor(block); loop && cycle.contains(loop->getHeader());
           loop = loop->getParentLoop())
        for (BasicBlock *member : loop->blocks())
          places[member] = loop->getHeader();
    }
    if (!places.empty())
      break;
  }
  return places;
}

/// Mends one cycle that holds a meeting, and returns whether there was any.
bool endIterationsAtMeetings(Function &function) {
  CycleInfo cycles;
  for (const Cycle *cycle : irreducibleCycles(function, cycles)) {
    DenseMap<BasicBlock *, BasicBlock *> places = findMeetingPlaces(function, *cycle);
    if (places.empty())
      continue;
    SmallVector<AllocaInst *> variables = demoteAround(to_vector(cycle->blocks()));
    auto beginsIteration = [&](BasicBlock *from, BasicBlock *to) {
      return cycle->contains(to) &&
             (!cycle->contains(from) || (places.contains(from) && places.lookup(from) != places.lookup(to)));
    };
    ControlFlowHub header;
    for (BasicBlock *edge : isolateEdges(function, beginsIteration))
      header.addBranch(edge, edge->getSingleSuccessor());
    SmallVector<BasicBlock *> guards;
    header.finalize(nullptr, guards, "met", /*MaxControlFlowBooleans=*/2);
    DominatorTree dominators(function);
    PromoteMemToReg(variables, dominators);
    return true;
  }
  return false;
}

void mendOtherCycles(Function &function) {
  CycleInfo cycles;
  SmallPtrSet<BasicBlock *, 8> entries;
  for (const Cycle *cycle : irreducibleCycles(function, cycles))
    entries.insert_range(cycle->entries());
  isolateEdges(function, [&](BasicBlock *, BasicBlock *to) { return entries.contains(to); });
  runPasses(function, "fix-irreducible");
}

} // namespace

bool isReducible(Function &function) {
  CycleInfo cycles;
  return irreducibleCycles(function, cycles).empty();
}

bool joinsEntries(const BasicBlock &header) { return header.getTerminator()->hasMetadata(guardTag); }

void makeReducible(Function &function) {
  if (isReducible(function))
    return;
  EliminateUnreachableBlocks(function);
  SmallPtrSet<BasicBlock *, 32> old(from_range, make_pointer_range(function));
  while (endIterationsAtMeetings(function)) {
  }
  mendOtherCycles(function);
  assert(isReducible(function));

  for (BasicBlock *block : post_order(&function)) {
    Instruction *guard = block->getTerminator();
    if (old.contains(block) || guard->getNumSuccessors() < 2)
      continue;
    guard->setMetadata(guardTag, MDNode::get(function.getContext(), {}));
    guard->setDebugLoc(guard->getSuccessor(0)->getTerminator()->getDebugLoc());
  }
}

} // namespace picket::ir
