// OpenCL's shuffles and ballots work on all the lanes that reach the call. The hardware's `activemask` is not
// that: since Volta it only tells who happens to be there, and lanes that took different ways need not have
// met again. So the masks are computed as a machine in lockstep would, and the `.sync` instructions then wait
// for those lanes:
//
//     m0 = all lanes
//     if (a) {            m1 = ballot(m0, a)
//       do {              m2 = m1 at first, then ballot(m2, b)
//       } while (b);
//     }                   m0 again, since all ways lead here
//
// Any other block, such as the body of `if (a || b())`, holds a roll call. Each lane that began the iteration
// of the innermost loop votes once: yes if it gets to the block, and no on the edge by which it passes the
// block in a fixed order of the code. Votes with one mask meet wherever they stand, and since all lanes take
// the roll calls in the same order, the right ones meet.
//
// Lanes at an alive-only barrier wait for the others to return, so those must not wait for them. A lane with
// no meeting ahead just stops voting: the hardware excuses it once it has left. But whether a lane with one
// ahead will be followed is known only at run time:
//
//     do {
//       if (a) alive_only_barrier();
//     } while (b);
//     ballot();           with those who leave later, unless they come to the barrier first
//
// So such a barrier counts as a way out of the kernel. Its lanes first vote no at all the roll calls ahead of
// them, and the others run to their end. After the barrier only its own lanes are alive, and they go on with
// the masks that they had, and take those roll calls again among themselves.
//
// Sub-groups that share a warp vote apart, since one may be spinning until the other has got further.
//
// CUDA's lanes may also wait for each other out of that order: in a spin loop, or at `__syncwarp` or an
// unaligned barrier in another branch or iteration. A vote could then wait for a lane that waits for the
// voter. In such a kernel
// `__activemask()` is the hardware's, which waits for nobody, and is all that CUDA promises.

#include "devices/cuda/compile/LaneMasks.h"

#include "devices/cuda/compile/Uniformity.h"
#include "devices/cuda/compile/Variant.h"
#include "ir/ControlFlow.h"
#include "ir/Masks.h"
#include "ir/NativeAtomics.h"
#include "ir/Operations.h"
#include "ir/Passes.h"
#include "ir/Reducible.h"
#include "ir/Rules.h"
#include "support/Error.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;
using namespace picket::ir;

namespace picket::cuda {
namespace {

/// A counted barrier waits for the lanes of a warp that have not returned, just as an alive-only one does.
std::optional<Who> meetingAt(const Instruction &instruction) {
  return isa<CountedBarrierCall>(instruction) ? Who::AliveWorkGroup : whoMeets(instruction);
}

bool needsMask(const BasicBlock &block) {
  return any_of(block,
                [](const Instruction &instruction) { return whoMeets(instruction) == Who::ActiveLanes; });
}

Instruction *firstAliveOnlyBarrier(BasicBlock &block) {
  auto found = find_if(block, [](const Instruction &each) { return meetingAt(each) == Who::AliveWorkGroup; });
  return found == block.end() ? nullptr : &*found;
}

void askHardwareForActiveLanes(Function &entry) {
  for (CollectiveCall *call : collect<CollectiveCall>(entry)) {
    if (!asksForActiveLanes(*call))
      continue;
    IRBuilder<> builder(call);
    call->replaceAllUsesWith(builder.CreateSelect(builder.CreateIsNull(call->operand()),
                                                  builder.CreateIntrinsic(Intrinsic::nvvm_activemask, {}),
                                                  builder.getInt32(0)));
    call->eraseFromParent();
  }
}

using Blocks = df_iterator_default_set<BasicBlock *>;

/// The blocks whose lanes others may wait for: those from which a meeting can still be reached. That is all
/// of them if no meeting waits for lanes to return.
Blocks blocksThatVote(Function &entry) {
  bool everyone = none_of(instructions(entry), [](const Instruction &instruction) {
    std::optional<Who> who = meetingAt(instruction);
    return who && rowOf(*who).excusesReturned;
  });
  Blocks voting;
  for (BasicBlock &block : entry)
    if (everyone || any_of(block, [](const Instruction &each) { return meetingAt(each).has_value(); }))
      for_each(inverse_depth_first_ext(&block, voting), [](BasicBlock *) {});
  return voting;
}

/// The blocks with an alive-only barrier at which some lanes may wait while others still vote. The two have
/// parted at a divergent branch since the last such barrier, and the others will return without passing one.
Blocks findPartingBarriers(Function &entry, const Blocks &voting, const LoopInfo &loops) {
  Blocks barriers;
  for (BasicBlock &block : entry)
    if (firstAliveOnlyBarrier(block))
      barriers.insert(&block);
  // Both searches stop at barriers, by taking them as seen.
  Blocks wayOut = barriers;
  for (BasicBlock &block : entry)
    if (isa<ReturnInst>(block.getTerminator()))
      for_each(inverse_depth_first_ext(&block, wayOut), [](BasicBlock *) {});
  auto mayReturnVoting = [&](BasicBlock *block) {
    return voting.contains(block) && wayOut.contains(block) && !barriers.contains(block);
  };
  Blocks parted = barriers;
  Blocks parting;
  for (BasicBlock &fork : entry) {
    if (fork.getUniqueSuccessor() || none_of(successors(&fork), mayReturnVoting) ||
        isUniformBranch(*fork.getTerminator(), loops))
      continue;
    auto noteBarriersAfter = [&](BasicBlock *block) {
      for (BasicBlock *next : successors(block))
        if (barriers.contains(next))
          parting.insert(next);
    };
    noteBarriersAfter(&fork);
    for (BasicBlock *side : successors(&fork))
      for_each(depth_first_ext(side, parted), noteBarriersAfter);
  }
  return parting;
}

/// Where a block's lanes come from.
struct Source {
  enum Kind { Entry, SameAs, Edge, LoopHeader, RollCall };
  Kind kind = Entry;
  BasicBlock *from = nullptr;
  BasicBlock *latch = nullptr;
};

class MaskBuilder {
public:
  MaskBuilder(Function &entry, unsigned subGroupSize)
      : entry(entry), dominators(entry), loops(dominators),
        order(to_vector(ReversePostOrderTraversal<Function *>(&entry))), voting(blocksThatVote(entry)),
        parting(findPartingBarriers(entry, voting, loops)), subGroupSize(subGroupSize) {
    for (auto [index, block] : enumerate(order))
      positions[block] = index;
  }

  /// Whether lanes may wait for others that lockstep would not let run. The answer errs towards yes.
  bool mayWaitOutOfStep() const {
    return any_of(instructions(entry), [&](Instruction &instruction) {
      if (const auto *barrier = dyn_cast<CountedBarrierCall>(&instruction))
        return !barrier->isAligned() && !staysTogether(nullptr, instruction.getParent());
      const Value *mask = maskOf(instruction);
      if (!mask)
        return polls(instruction) && loops.getLoopFor(instruction.getParent());
      const CollectiveCall *ballot = ballotBehind(*mask);
      return !staysTogether(ballot ? ballot->getParent() : nullptr, instruction.getParent());
    });
  }

  LaneMasks build() {
    findSources();
    // Every source comes before its block in this order, except a latch, so back edges are filled in
    // afterwards.
    for (BasicBlock *block : order)
      if (sources.contains(block))
        masks.try_emplace(block, emitMask(block));
    for (BasicBlock *block : order)
      if (Source source = sources.lookup(block); source.kind == Source::LoopHeader)
        cast<PHINode>(masks[block])->addIncoming(edgeMask(source.latch, block), source.latch);
    emitAbsences();
    // A loop that all lanes leave together keeps its mask, which the assembler likes to know.
    for (BasicBlock *block : order) {
      auto *phi = sources.lookup(block).kind == Source::LoopHeader ? cast<PHINode>(masks[block]) : nullptr;
      if (Value *same = phi ? phi->hasConstantValue() : nullptr)
        phi->replaceAllUsesWith(same);
    }
    return std::move(masks);
  }

private:
  void findSources() {
    SmallVector<BasicBlock *> pending =
        filter_to_vector(order, [](BasicBlock *block) { return needsMask(*block); });
    while (!pending.empty()) {
      BasicBlock *block = pending.pop_back_val();
      if (!block || sources.contains(block))
        continue;
      Source source = sources[block] = sourceOf(block);
      pending.append({source.from, source.latch});
    }
  }

  Source sourceOf(BasicBlock *block) const {
    if (block->isEntryBlock())
      return {Source::Entry};
    Loop *loop = loops.getLoopFor(block);
    ensure(!loop || (loop->getLoopPreheader() && loop->getLoopLatch()), "a loop that is not simplified");
    if (loop && loop->getHeader() == block)
      return {Source::LoopHeader, loop->getLoopPreheader(), loop->getLoopLatch()};
    // From the cheapest answer to the dearest: no vote, a vote at one branch, or one on every way past the
    // block.
    DomTreeNode *above = dominators[block]->getIDom();
    while (loops.getLoopFor(above->getBlock()) != loop)
      above = above->getIDom();
    if (alwaysLeadsTo(above->getBlock(), block, loop) && !mayPartBetween(above->getBlock(), block))
      return {Source::SameAs, above->getBlock()};
    if (block->getUniquePredecessor() == above->getBlock())
      return {Source::Edge, above->getBlock()};
    return {Source::RollCall, loop ? loop->getHeader() : &entry.getEntryBlock()};
  }

  bool keepsLanesTogether(const BasicBlock *fork) const {
    return fork->getUniqueSuccessor() || isUniformBranch(*fork->getTerminator(), loops);
  }

  /// Whether `block` is reached by all the lanes of `start` at once, or by the whole warp.
  bool staysTogether(const BasicBlock *start, BasicBlock *block) const {
    while (block != start && !block->isEntryBlock()) {
      Source source = sourceOf(block);
      if (source.kind == Source::RollCall ||
          (source.kind == Source::Edge && !keepsLanesTogether(source.from)) ||
          (source.latch && !(keepsLanesTogether(source.latch) && staysTogether(block, source.latch))))
        return false;
      block = source.from;
    }
    return true;
  }

  bool mayPartBetween(BasicBlock *start, BasicBlock *goal) const {
    Blocks seen;
    seen.insert(goal);
    return any_of(drop_begin(depth_first_ext(start, seen)),
                  [&](BasicBlock *block) { return parting.contains(block); });
  }

  Value *vote(IRBuilderBase &builder, Value *voters, Value *yes) const {
    if (subGroupSize != warpSize) {
      Value *lane = builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_laneid, {});
      Value *own = builder.CreateShl(builder.getInt32(maskTrailingOnes<uint32_t>(subGroupSize)),
                                     builder.CreateAnd(lane, warpSize - subGroupSize));
      voters = builder.CreateAnd(voters, own);
    }
    return builder.CreateIntrinsic(Intrinsic::nvvm_vote_ballot_sync, {voters, yes}, {}, "lanes");
  }

  Value *emitMask(BasicBlock *block) {
    const Source &source = sources[block];
    IRBuilder<> builder(block, block->getFirstInsertionPt());
    ensure(!source.from || masks.contains(source.from), "a mask is needed before its source has one");
    switch (source.kind) {
    case Source::SameAs: return masks[source.from];
    case Source::Edge: return edgeMask(source.from, block);
    case Source::RollCall: return vote(builder, masks[source.from], builder.getTrue());
    case Source::LoopHeader: {
      PHINode *mask = builder.CreatePHI(builder.getInt32Ty(), 2, "lanes");
      mask->addIncoming(masks[source.from], source.from);
      return mask;
    }
    case Source::Entry: break;
    }
    return builder.getInt32(~0U);
  }

  Value *edgeMask(BasicBlock *from, BasicBlock *to) {
    if (keepsLanesTogether(from))
      return masks[from];
    Instruction *branch = from->getTerminator();
    IRBuilder<> builder(branch);
    return vote(builder, masks[from], emitGoesTo(builder, *branch, branch->getOperand(0), to));
  }

  /// The position of a block in the order of `level`, where an inner loop counts as one block.
  unsigned positionIn(const Loop *level, BasicBlock *block) const {
    for (Loop *loop = loops.getLoopFor(block); loop != level; loop = loop->getParentLoop())
      block = loop->getHeader();
    return positions.lookup(block);
  }

  /// Whether the lanes in `block` have yet to answer the roll call in this iteration of its loop.
  bool isAhead(BasicBlock *rollCall, BasicBlock *block) const {
    const Loop *level = loops.getLoopFor(rollCall);
    return (!level || level->contains(block)) && positionIn(level, block) < positions.lookup(rollCall);
  }

  /// Whether the edge jumps over the roll call. Positions only rise within an iteration, so each path through
  /// one either meets the block or has exactly one such edge. That is why each lane votes exactly once.
  bool passes(BasicBlock *from, BasicBlock *to, BasicBlock *rollCall) const {
    if (!isAhead(rollCall, from))
      return false;
    const Loop *level = loops.getLoopFor(rollCall);
    bool endsIteration = level && (to == level->getHeader() || !level->contains(to));
    return endsIteration || positionIn(level, to) > positions.lookup(rollCall);
  }

  /// Puts the votes of the lanes that miss a roll call on their edges, and before their barriers.
  void emitAbsences() {
    auto rollCalls = filter_to_vector(
        order, [&](BasicBlock *block) { return sources.lookup(block).kind == Source::RollCall; });
    // An edge that leaves several loops passes the roll calls of the innermost first.
    std::ranges::sort(rollCalls, {}, [&](BasicBlock *block) {
      return std::pair(-static_cast<int>(loops.getLoopDepth(block)), positions.lookup(block));
    });
    for (BasicBlock *block : order)
      for (BasicBlock *rollCall : rollCalls)
        if (parting.contains(block) && isAhead(rollCall, block)) {
          IRBuilder<> builder(firstAliveOnlyBarrier(*block));
          vote(builder, masks[sources[rollCall].from], builder.getFalse());
        }

    MapVector<std::pair<BasicBlock *, BasicBlock *>, SmallVector<Value *, 2>> absences;
    for (BasicBlock *from : order)
      for (BasicBlock *to : SmallSetVector<BasicBlock *, 2>(succ_begin(from), succ_end(from)))
        for (BasicBlock *rollCall : rollCalls)
          if (voting.contains(to) && passes(from, to, rollCall))
            absences[{from, to}].push_back(masks[sources[rollCall].from]);

    for (const auto &[edge, missed] : absences) {
      IRBuilder<> builder(SplitBlockPredecessors(edge.second, edge.first, ".absent")->getTerminator());
      for (Value *voters : missed)
        vote(builder, voters, builder.getFalse());
    }
  }

  Function &entry;
  DominatorTree dominators;
  LoopInfo loops;
  SmallVector<BasicBlock *> order;
  Blocks voting;
  Blocks parting;
  unsigned subGroupSize;
  DenseMap<BasicBlock *, unsigned> positions;
  DenseMap<BasicBlock *, Source> sources;
  LaneMasks masks;
};

} // namespace

LaneMasks computeLaneMasks(Function &entry, unsigned subGroupSize) {
  if (none_of(entry, needsMask))
    return LaneMasks();
  makeReducible(entry);
  runPasses(*entry.getParent(), "function(unreachableblockelim,loop-simplify)");
  MaskBuilder masks(entry, subGroupSize);
  if (ownRules(entry).ptxCausality && subGroupSize == warpSize && masks.mayWaitOutOfStep())
    askHardwareForActiveLanes(entry);
  return masks.build();
}

} // namespace picket::cuda
