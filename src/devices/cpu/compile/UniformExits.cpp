#include "devices/cpu/compile/UniformExits.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace picket::cpu {

bool splitUniformExits(Function &region, const Divergence &divergence) {
  struct Exit {
    BranchInst *branch;
    Value *uniform;
    Value *varying;
    unsigned side; ///< The successor that leaves the loop, which either half can choose alone.
  };
  SmallVector<Exit> exits;
  for (BasicBlock &block : region) {
    const Loop *loop = divergence.tree().loops().getLoopFor(&block);
    if (!loop || !loop->isLoopExiting(&block))
      continue;
    Exit exit{.branch = cast<BranchInst>(block.getTerminator())};
    exit.side = loop->contains(exit.branch->getSuccessor(0));
    Value *condition = exit.branch->getCondition();
    if (exit.side == 1 ? !match(condition, m_LogicalAnd(m_Value(exit.uniform), m_Value(exit.varying)))
                       : !match(condition, m_LogicalOr(m_Value(exit.uniform), m_Value(exit.varying))))
      continue;
    if (!divergence.shapeOf(exit.uniform).isUniform())
      std::swap(exit.uniform, exit.varying);
    if (divergence.shapeOf(exit.uniform).isUniform() && !divergence.shapeOf(exit.varying).isUniform())
      exits.push_back(exit);
  }

  for (auto [branch, uniform, varying, side] : exits) {
    BasicBlock *first = branch->getParent();
    BasicBlock *outside = branch->getSuccessor(side);
    BasicBlock *second = first->splitBasicBlock(branch);
    branch->setCondition(varying);
    for (PHINode &phi : outside->phis())
      phi.addIncoming(phi.getIncomingValueForBlock(second), first);
    first->getTerminator()->eraseFromParent();
    // It may have been the second half, which need not be defined where the first decides.
    IRBuilder<> builder(first);
    builder.CreateCondBr(builder.CreateFreeze(uniform), side == 0 ? outside : second,
                         side == 0 ? second : outside);
  }
  return !exits.empty();
}

} // namespace picket::cpu
