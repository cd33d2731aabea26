#include "devices/cuda/compile/LoopBounds.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace picket::cuda {

std::vector<unsigned> findLoopBounds(Function &kernel) {
  DominatorTree dominators(kernel);
  LoopInfo loops(dominators);
  SetVector<const Value *> sources;
  for (const BasicBlock &block : kernel)
    if (const Loop *loop = loops.getLoopFor(&block); loop && loop->isLoopExiting(&block))
      sources.insert(block.getTerminator()->getOperand(0));
  for (size_t next = 0; next < sources.size(); ++next)
    if (const auto *step = dyn_cast<Instruction>(sources[next]); step && !step->mayReadOrWriteMemory())
      sources.insert_range(step->operand_values());

  std::vector<unsigned> bounds;
  for (const Argument &argument : kernel.args())
    if (argument.getType()->isIntegerTy() && argument.getType()->getIntegerBitWidth() <= 64 &&
        sources.contains(&argument))
      bounds.push_back(argument.getArgNo());
  return bounds;
}

} // namespace picket::cuda
