#pragma once
#include "devices/cpu/compile/SplitBarriers.h"
#include "devices/cpu/compile/WorkItem.h"

#include <map>
#include <memory>

namespace picket::cpu {

/// Finds where the lanes of a sub-group part in a way that running them in lockstep would get wrong.
class Partings {
public:
  /// `pauses` are the function's barriers. It must be normalized, and not change while this is in use.
  Partings(llvm::Function &workItem, const GroupGeometry &geometry, llvm::ArrayRef<Pause> pauses)
      : workItem(workItem), geometry(geometry), pauses(pauses) {}

  /// The blocks from which on lanes may have to meet although they are at different masked calls, or at one
  /// in different iterations.
  BlockList betweenMaskedCalls(llvm::ArrayRef<llvm::Instruction *> calls);

  const Divergence &inSubGroup() { return inSegments(geometry.subGroupSize); }

private:
  const Divergence &inSegments(unsigned lanes);
  bool dividesLanes(const llvm::Value *mask, unsigned depth = 0);
  void findBranches(llvm::ArrayRef<llvm::Instruction *> alike, const BlockSet &partners, BlockList &found);

  llvm::Function &workItem;
  const GroupGeometry &geometry;
  llvm::ArrayRef<Pause> pauses;
  std::map<unsigned, std::unique_ptr<Divergence>> analyses;
};

} // namespace picket::cpu
