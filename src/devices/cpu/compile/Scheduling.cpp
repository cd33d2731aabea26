// Kernels whose work-items wait in ways that no fixed order of regions can serve.
//
// Most kernels have a fixed schedule: the whole group goes from barrier to barrier, and the lanes of a
// sub-group stay in lockstep. A kernel is *scheduled* instead if
//
//   - it has counted barriers, or its items may pair alive-only barriers from different places;
//   - lanes may have to meet at different masked calls (Partings.cpp);
//   - it spins, and lanes that have left the loop may have to go on without those that are still in it;
//   - it spins on a phase barrier, or in a cooperative launch, where the thread must go on to another group.
//
// Such a kernel is cut and vectorized like any other. But every region is masked, each item that leaves one
// writes down why (Stops.h), and `GroupScheduler` reads that and says who goes on.
//
// The lanes of a sub-group can then come apart: at a branch between meetings or barriers, and in a spin loop.
// A later operation of the sub-group gets them back in one of two ways:
//
//   - A masked call becomes a *meeting*, which waits for just the lanes of its mask, wherever they are. If
//     they are all there it runs on the spot, so lanes that have stayed together pay one test.
//   - Before any other, the lanes *regroup*: each waits while another is further behind in the program.

#include "devices/cpu/compile/Scheduling.h"

#include "devices/cpu/compile/Meetings.h"
#include "devices/cpu/compile/Partings.h"
#include "ir/Masks.h"
#include "ir/Operations.h"
#include "ir/Rules.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace picket::cpu {
namespace {

class StopPlacer {
public:
  StopPlacer(Function &workItem, const GroupGeometry &geometry, const SpinLoops &spins,
             SmallVectorImpl<Pause> &pauses)
      : workItem(workItem), geometry(geometry), spins(spins), pauses(pauses) {}

  /// Says whether items may have to meet from different places.
  bool analyzeMeetings() {
    for (Instruction &instruction : instructions(workItem))
      if (ir::needsSubGroup(instruction))
        calls.push_back(&instruction);
    bool barriersPair = any_of(pauses, [](const Pause &pause) { return pause.kind == Pause::Counted; });
    if (!barriersPair && any_of(pauses, std::mem_fn(&Pause::pairsByCount))) {
      Divergence inGroup(workItem, geometry.idShapesInGroup(), /*rowLength=*/8, Divergence::Among::Group);
      barriersPair = !findBranchesBetweenBarriers(pauses, inGroup).empty();
    }
    if (calls.empty())
      return barriersPair;

    auto masked = filter_to_vector(calls, [](const Instruction *call) { return ir::maskOf(*call); });
    partings = lanes.betweenMaskedCalls(masked);
    if (barriersPair)
      append_range(partings, findBranchesBetweenBarriers(pauses, lanes.inSubGroup()));
    BlockSet afterParting = blocksReachedFrom(partings);
    BlockSet afterSpin = blocksReachedFrom(BlockList(spins.all.begin(), spins.all.end()));
    bool isCuda = ir::rulesOf(workItem).ptxCausality;
    bool glancesAfterSpin = false;
    for (Instruction *call : calls) {
      const Value *mask = ir::maskOf(*call);
      bool followsSpin = afterSpin.contains(call->getParent());
      if (mask && (afterParting.contains(call->getParent()) || (followsSpin && !match(mask, m_AllOnes())))) {
        meetings.push_back(call);
      } else if (isCuda && ir::asksForActiveLanes(*call)) {
        regroups[call] = {.kind = Stop::Glance};
        glancesAfterSpin |= followsSpin;
      } else {
        regroups[call] = {.kind = Stop::Regroup};
      }
    }
    return barriersPair || !meetings.empty() || glancesAfterSpin;
  }

  void place() {
    for (auto &[call, regroup] : regroups)
      regroup.gathersAll =
          regroup.kind == Stop::Regroup && lanes.inSubGroup().isConverged(*call->getParent());

    BlockList apart(spins.all.begin(), spins.all.end());
    for (const BasicBlock *parting : partings)
      append_range(apart, successors(parting));
    for (Instruction *call : meetings)
      apart.push_back(pauses.emplace_back(pauseForMeeting(*call, geometry)).resume);
    pauseInLoops(findRegroups(apart));
    for (Instruction *call : calls)
      if (auto found = regroups.find(call); found != regroups.end() && found->second.isNeeded)
        pauses.push_back({.kind = Pause::Regroup,
                          .resume = call->getParent()->splitBasicBlock(call, "regroup"),
                          .stop = {.kind = found->second.kind}});

    for (Pause &pause : pauses)
      pause.isScheduled = true;
  }

private:
  struct Regroup {
    Stop::Kind kind = Stop::Regroup;
    bool gathersAll = false; ///< All lanes of the sub-group come here, so they are together afterwards.
    bool isNeeded = false;
  };

  /// Marks the calls that lanes may reach at different times, and returns the blocks that they may leave so.
  BlockSet findRegroups(BlockList pending) {
    BlockSet seen(from_range, pending);
    BlockSet passed;
    while (!pending.empty()) {
      const BasicBlock *block = pending.pop_back_val();
      bool areTogether = false;
      for (const Instruction &instruction : *block) {
        auto found = regroups.find(&instruction);
        if (found == regroups.end())
          continue;
        found->second.isNeeded = true;
        areTogether = found->second.gathersAll;
        if (found->second.kind == Stop::Regroup)
          break;
      }
      if (areTogether)
        continue;
      passed.insert(block);
      for (const BasicBlock *next : successors(block))
        if (seen.insert(next).second)
          pending.push_back(next);
    }
    return passed;
  }

  /// How lanes wait for each other at the end of an iteration, if they do.
  std::optional<Stop::Kind> regroupingOf(const Loop &loop) const {
    for (Stop::Kind kind : {Stop::Regroup, Stop::Glance})
      if (any_of(regroups,
                 [&](const auto &each) { return each.second.kind == kind && loop.contains(each.first); }))
        return kind;
    return std::nullopt;
  }

  /// Lanes regroup by their places in the program, so none may get an iteration ahead in a loop around a
  /// call.
  void pauseInLoops(const BlockSet &passedApart) {
    struct Edge {
      BasicBlock *latch; ///< Null for a pause at the top of the loop.
      BasicBlock *header;
      Stop stop;
    };
    SmallVector<Edge> edges;
    LoopInfo loops((DominatorTree(workItem)));
    for (const Loop *loop : loops.getLoopsInPreorder()) {
      BasicBlock *header = loop->getHeader();
      bool polls = spins.all.contains(header);
      if (std::optional<Stop::Kind> kind = regroupingOf(*loop);
          kind && (polls || passedApart.contains(loop->getLoopLatch())))
        edges.push_back({loop->getLoopLatch(), header, {.kind = *kind, .polls = polls}});
      // Most items fail their first test of a phase. If they yield before it, all can then pass in one
      // vector, and what follows the loop is not compiled twice.
      else if (polls)
        edges.push_back(
            {loop->isInnermost() && spins.onPhases.contains(header) ? nullptr : loop->getLoopLatch(),
             header,
             {.kind = Stop::Yield, .polls = true}});
    }
    for (auto [latch, header, stop] : edges) {
      Instruction *next = latch ? SplitEdge(latch, header)->getTerminator() : &*header->getFirstNonPHIIt();
      pauses.push_back({.kind = stop.kind == Stop::Yield ? Pause::Yield : Pause::Regroup,
                        .resume = next->getParent()->splitBasicBlock(next, "again"),
                        .stop = stop,
                        .holdsAllItems = !latch});
    }
  }

  Function &workItem;
  const GroupGeometry &geometry;
  const SpinLoops &spins;
  SmallVectorImpl<Pause> &pauses;
  Partings lanes{workItem, geometry, pauses}; ///< Only until the first pause is added.
  SmallVector<Instruction *> calls;           ///< Those that need a sub-group.
  BlockList partings;
  SmallVector<Instruction *> meetings;
  DenseMap<const Instruction *, Regroup> regroups; ///< The other calls.
};

} // namespace

bool addStops(Function &workItem, const GroupGeometry &geometry, const SpinLoops &spins, bool isCooperative,
              SmallVectorImpl<Pause> &pauses) {
  StopPlacer placer(workItem, geometry, spins, pauses);
  bool spinsNeedIt = !(isCooperative ? spins.all : spins.onPhases).empty();
  if (!placer.analyzeMeetings() && !spinsNeedIt)
    return false;
  placer.place();
  return true;
}

BlockSet findBlocksOutOfStep(ArrayRef<Pause> pauses, const Divergence &inGroup) {
  BlockList starts;
  for (const BasicBlock *branch : findBranchesBetweenBarriers(pauses, inGroup))
    append_range(starts, successors(branch));
  for (const Pause &pause : pauses)
    if (pause.kind == Pause::Counted)
      starts.push_back(pause.resume);
  return blocksReachedFrom(starts);
}

} // namespace picket::cpu
