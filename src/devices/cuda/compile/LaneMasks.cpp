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
// That covers blocks where all ways from a dominator meet, blocks with one predecessor, and loop headers. If
// a mask is needed anywhere else, as in `if (a || b())`, the function is first rewritten to have only those.

#include "devices/cuda/compile/LaneMasks.h"

#include "ir/ControlFlow.h"
#include "ir/Operations.h"
#include "ir/Passes.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;
using namespace picket::ir;

namespace picket::cuda {
namespace {

bool needsMask(const BasicBlock &block) {
  return any_of(block, [](const Instruction &instruction) {
    const auto *collective = dyn_cast<CollectiveCall>(&instruction);
    const auto *barrier = dyn_cast<BarrierCall>(&instruction);
    return (collective && collective->who() == Who::ActiveLanes) ||
           (barrier && barrier->who() == Who::ActiveLanes);
  });
}

/// Where a block's lanes come from.
struct Source {
  enum Kind { Entry, SameAs, Edge, LoopHeader, Unknown };
  Kind kind = Unknown;
  BasicBlock *from = nullptr;
  BasicBlock *latch = nullptr;
};

class MaskPlan {
public:
  explicit MaskPlan(Function &entry) : entry(entry), dominators(entry), loops(dominators) {
    SmallVector<BasicBlock *> pending;
    for (BasicBlock &block : entry)
      if (needsMask(block))
        pending.push_back(&block);
    while (!pending.empty()) {
      BasicBlock *block = pending.pop_back_val();
      if (!block || sources.contains(block))
        continue;
      Source source = sources[block] = sourceOf(block);
      pending.append({source.from, source.latch});
    }
  }

  bool isExact() const {
    return none_of(sources.values(), [](const Source &source) { return source.kind == Source::Unknown; });
  }

  DenseMap<BasicBlock *, Value *> emit() {
    SmallVector<BasicBlock *> headers;
    for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&entry)) {
      if (!sources.contains(block))
        continue;
      Value *mask = emitMask(block);
      masks[block] = mask;
      if (sources[block].kind == Source::LoopHeader)
        headers.push_back(block);
    }
    for (BasicBlock *header : headers) {
      BasicBlock *latch = sources[header].latch;
      cast<PHINode>(masks[header])->addIncoming(edgeMask(latch, header), latch);
    }
    return masks;
  }

private:
  Source sourceOf(BasicBlock *block) const {
    if (block->isEntryBlock())
      return {Source::Entry};
    Loop *loop = loops.getLoopFor(block);
    if (loop && loop->getHeader() == block) {
      if (!loop->getLoopPreheader() || !loop->getLoopLatch())
        return {};
      return {Source::LoopHeader, loop->getLoopPreheader(), loop->getLoopLatch()};
    }
    DomTreeNode *above = dominators[block]->getIDom();
    while (loops.getLoopFor(above->getBlock()) != loop)
      above = above->getIDom();
    if (alwaysLeadsTo(above->getBlock(), block, loop))
      return {Source::SameAs, above->getBlock()};
    if (block->getUniquePredecessor() == above->getBlock())
      return {Source::Edge, above->getBlock()};
    return {};
  }

  Value *emitMask(BasicBlock *block) {
    const Source &source = sources[block];
    IRBuilder<> builder(block, block->getFirstInsertionPt());
    switch (source.kind) {
    case Source::Entry: return builder.getInt32(~0U);
    case Source::SameAs: return masks[source.from];
    case Source::Edge: return edgeMask(source.from, block);
    case Source::LoopHeader: {
      PHINode *mask = builder.CreatePHI(builder.getInt32Ty(), 2, "lanes");
      mask->addIncoming(masks[source.from], source.from);
      return mask;
    }
    // Only a loop that never ends resists rewriting.
    default: return builder.CreateIntrinsic(Intrinsic::nvvm_activemask, {});
    }
  }

  Value *edgeMask(BasicBlock *from, BasicBlock *to) {
    if (from->getUniqueSuccessor())
      return masks[from];
    IRBuilder<> builder(from->getTerminator());
    Value *taken = emitGoesTo(builder, *from->getTerminator(), from->getTerminator()->getOperand(0), to);
    return builder.CreateIntrinsic(Intrinsic::nvvm_vote_ballot_sync, {masks[from], taken}, {}, "lanes");
  }

  Function &entry;
  DominatorTree dominators;
  LoopInfo loops;
  DenseMap<BasicBlock *, Source> sources;
  DenseMap<BasicBlock *, Value *> masks;
};

} // namespace

DenseMap<BasicBlock *, Value *> computeLaneMasks(Function &entry) {
  if (none_of(entry, needsMask))
    return DenseMap<BasicBlock *, Value *>();
  runPasses(*entry.getParent(), "function(lower-switch,unreachableblockelim,fix-irreducible,loop-simplify)");
  if (MaskPlan plan(entry); plan.isExact())
    return plan.emit();
  for (UnreachableInst *end : collect<UnreachableInst>(entry))
    ReplaceInstWithInst(end, ReturnInst::Create(entry.getContext()));
  runPasses(*entry.getParent(), "function(mergereturn,lcssa,unify-loop-exits,structurizecfg,loop-simplify)");
  return MaskPlan(entry).emit();
}

} // namespace picket::cuda
