#include "devices/cuda/compile/Reducible.h"

#include "ir/Passes.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace picket::cuda {

void makeReducible(Function &entry) {
  DominatorTree dominators(entry);
  ReversePostOrderTraversal<const Function *> order(&entry);
  if (containsIrreducibleCFG<const BasicBlock *>(order, LoopInfo(dominators)))
    ir::runPasses(*entry.getParent(), "function(lower-switch,fix-irreducible)");
}

} // namespace picket::cuda
