// In lockstep, a masked call runs with the lanes that are at it. That is right unless a lane of its mask is
// elsewhere and would still come to a call of the same kind and mask:
//
//     if (id < n) shuffle(all);                  right: the others return, and are excused
//     if (id < 32) shuffle(all); shuffle(all);   right: no warp is divided
//     if (id < 16) sync(all); else sync(all);    wrong: the halves must meet
//     if (id < n) shuffle(all); shuffle(all);    may be wrong: the others' first call is the second one
//
// So it takes a branch that can divide the lanes of the mask, a call that some reach before they rejoin, and
// a partner for it ahead on both sides. A barrier of the group ends the search: lanes that wait there for
// those that wait for them would hang a GPU.

#include "devices/cpu/compile/Partings.h"

#include "devices/cpu/compile/SegmentDivergence.h"
#include "ir/Masks.h"
#include "ir/Operations.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace picket::cpu {
namespace {

constexpr unsigned deepestMask = 6;

using CallKind = std::optional<Exchange>; ///< Nothing for a barrier.

CallKind kindOf(const Instruction &call) {
  const auto *collective = dyn_cast<ir::CollectiveCall>(&call);
  return collective ? CallKind(Exchange::of(*collective)) : std::nullopt;
}

/// For a mask such as `0xff << (lane & 24)`, the size of the tiles that it can stand for.
std::optional<unsigned> tileOf(const Value *mask, const DataLayout &layout) {
  const APInt *lanes = nullptr;
  const Value *first = nullptr;
  if (!match(mask, m_Shl(m_APInt(lanes), m_Value(first))))
    return std::nullopt;
  unsigned size = bit_ceil(lanes->getActiveBits());
  return computeKnownBits(first, layout).countMinTrailingZeros() >= Log2_32(size) ? std::optional(size)
                                                                                  : std::nullopt;
}

/// The size of the smallest segments of which one is sure to hold the whole mask.
unsigned segmentOf(const Value *mask, const DataLayout &layout, unsigned subGroupSize) {
  const APInt *lanes = nullptr;
  if (match(mask, m_APInt(lanes)) && !lanes->isZero())
    return std::min(subGroupSize, bit_ceil((lanes->countr_zero() ^ (lanes->getActiveBits() - 1)) + 1));
  return std::min(subGroupSize, tileOf(mask, layout).value_or(subGroupSize));
}

/// A ballot or match whose result holds all of the mask's lanes, which were therefore together there.
const ir::CollectiveCall *originOf(const Value *mask, unsigned depth = 0) {
  if (const auto *call = dyn_cast<ir::CollectiveCall>(mask))
    return call->op() == ir::CollectiveOp::Ballot || call->op() == ir::CollectiveOp::Match ? call : nullptr;
  const Value *left = nullptr;
  const Value *right = nullptr;
  if (depth == deepestMask || !match(mask, m_And(m_Value(left), m_Value(right))))
    return nullptr;
  const ir::CollectiveCall *origin = originOf(left, depth + 1);
  return origin ? origin : originOf(right, depth + 1);
}

/// Whether the lanes that `origin` names cannot be divided at this branch: it comes before, or it tests what
/// they voted for.
bool keepsTogether(const ControlTree &tree, const ControlTree::Node &branch,
                   const ir::CollectiveCall &origin) {
  if (!tree.nodeOf(*origin.getParent()).contains(branch))
    return true;
  const Value *condition = cast<BranchInst>(branch.block->getTerminator())->getCondition();
  return origin.op() == ir::CollectiveOp::Ballot && match(origin.value(), m_ZExt(m_Specific(condition)));
}

} // namespace

const Divergence &Partings::inSegments(unsigned lanes) {
  std::unique_ptr<Divergence> &analysis = analyses[lanes];
  if (!analysis)
    analysis = analyzeSegments(workItem, geometry, lanes);
  return *analysis;
}

/// Whether lanes that are together have masks that are either equal or apart. Otherwise a lane can be at the
/// right call with the wrong mask, and bring the right one to a later call.
bool Partings::dividesLanes(const Value *mask, unsigned depth) {
  const DataLayout &layout = workItem.getDataLayout();
  if (isa<Constant>(mask) || tileOf(mask, layout) || inSubGroup().shapeOf(mask).isUniform())
    return true;
  if (depth == deepestMask)
    return false;
  if (const auto *call = dyn_cast<ir::CollectiveCall>(mask))
    return originOf(call) && dividesLanes(call->mask(), depth + 1);
  const Value *left = nullptr;
  const Value *right = nullptr;
  return (match(mask, m_And(m_Value(left), m_Value(right))) ||
          (match(mask, m_Select(m_Value(), m_Value(left), m_Value(right))) &&
           haveNoCommonBitsSet(left, right, layout))) &&
         dividesLanes(left, depth + 1) && dividesLanes(right, depth + 1);
}

/// For calls of one kind and one mask, which may meet those in `partners`.
void Partings::findBranches(ArrayRef<Instruction *> alike, const BlockSet &partners, BlockList &found) {
  const Value *mask = ir::maskOf(*alike.front());
  const Divergence &divergence = inSegments(segmentOf(mask, workItem.getDataLayout(), geometry.subGroupSize));
  const ir::CollectiveCall *origin = originOf(mask);
  BlockSet sites;
  for (const Instruction *call : alike)
    // Nothing can part the lanes of a mask that they have just made together.
    if (!divergence.isConverged(*call->getParent()) && !(origin && origin->getParent() == call->getParent()))
      sites.insert(call->getParent());
  if (sites.empty())
    return;
  BlockSet barriers;
  for (const Pause &pause : pauses)
    barriers.insert(pause.resume);
  // A barrier's resuming block is entered only through the barrier.
  BlockSet ahead = blocksLeadingTo(partners, barriers);
  ahead.remove_if([&](const BasicBlock *block) { return barriers.contains(block); });
  const ControlTree &tree = divergence.tree();
  for (const ControlTree::Node *node : tree.preorder())
    if (!node->isLoop() && divergence.hasDivergentBranch(*node) &&
        !(origin && keepsTogether(tree, *node, *origin)) && reachesWhileApart(tree, *node, ahead, sites))
      found.push_back(node->block);
}

BlockList Partings::betweenMaskedCalls(ArrayRef<Instruction *> calls) {
  using ByMask = MapVector<const Value *, SmallVector<Instruction *>>;
  SmallVector<std::pair<CallKind, ByMask>> kinds;
  for (Instruction *call : calls) {
    auto *same = find_if(kinds, [&](const auto &each) { return each.first == kindOf(*call); });
    (same == kinds.end() ? kinds.emplace_back(kindOf(*call), ByMask()) : *same)
        .second[ir::maskOf(*call)]
        .push_back(call);
  }
  BlockList found;
  for (const ByMask &byMask : make_second_range(kinds)) {
    for (const auto &[mask, alike] : byMask) {
      BlockSet partners;
      for (const auto &[otherMask, others] : byMask)
        if (mask == otherMask || !isa<Constant>(mask) || !isa<Constant>(otherMask))
          for (const Instruction *other : others)
            partners.insert(other->getParent());
      // A mask that is computed once is the same at each of its calls.
      auto isInLoop = [&](const Value *value) {
        const auto *made = dyn_cast<Instruction>(value);
        return made && inSubGroup().tree().loops().getLoopFor(made->getParent());
      };
      if ((byMask.size() > 1 || isInLoop(mask)) && !dividesLanes(mask))
        append_range(found, partners);
      else
        findBranches(alike, partners, found);
    }
  }
  return found;
}

} // namespace picket::cpu
