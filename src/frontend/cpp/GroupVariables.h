#pragma once
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/BasicBlock.h>

#include <vector>

namespace picket::frontend::cpp {

/// Blocks that are entered only at the first, and left only for `exit`.
struct Section {
  llvm::SetVector<llvm::BasicBlock *> blocks;
  llvm::BasicBlock *exit = nullptr; ///< Null if they are never left.
  llvm::DebugLoc place;

  llvm::BasicBlock *entry() const { return blocks.front(); }
};

/// The first half of `lowerGroupScope`. Inlines everything into `kernel`, gives each variable its home, and
/// returns the bodies of the `for_each_item` calls.
///
/// A variable of the group that no work-item can write becomes a register, of which each work-item has a
/// copy. The others move to local memory. Only the work-items' own variables are still `alloca`s.
std::vector<Section> placeGroupVariables(llvm::Function &kernel);

} // namespace picket::frontend::cpp
