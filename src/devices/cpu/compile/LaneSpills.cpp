#include "devices/cpu/compile/LaneSpills.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace picket::cpu {

void readLanesFromStack(Function &function) {
  constexpr size_t fewestLanes = 6;
  constexpr size_t lanesAtOnce = 8;
  for (BasicBlock &block : function) {
    MapVector<Value *, SmallVector<ExtractElementInst *>> byVector;
    for (Instruction &instruction : block)
      if (auto *extract = dyn_cast<ExtractElementInst>(&instruction))
        if (isa<ConstantInt>(extract->getIndexOperand()) &&
            (extract->getType()->isPointerTy() ||
             isPowerOf2_32(extract->getType()->getScalarSizeInBits() / 8)))
          byVector[extract->getVectorOperand()].push_back(extract);

    for (auto &extracts : make_second_range(byVector)) {
      if (extracts.size() < fewestLanes)
        continue;
      Value *vector = extracts.front()->getVectorOperand();
      IRBuilder<> builder(&*function.getEntryBlock().begin());
      AllocaInst *copy = builder.CreateAlloca(vector->getType());
      copy->setAlignment(std::min(copy->getAlign(), Align(64)));
      builder.SetInsertPoint(extracts.front());
      // Volatile, or instruction selection would forward the store to the loads.
      builder.CreateAlignedStore(vector, copy, copy->getAlign(), /*isVolatile=*/true);
      for (auto [index, extract] : enumerate(extracts)) {
        // A load that follows a scattered store may have to wait for its address, so several go first.
        if (index % lanesAtOnce == 0)
          builder.SetInsertPoint(extract);
        Type *type = extract->getType();
        extract->replaceAllUsesWith(
            builder.CreateLoad(type, builder.CreateGEP(type, copy, extract->getIndexOperand())));
      }
      for (ExtractElementInst *extract : extracts)
        extract->eraseFromParent();
    }
  }
}

} // namespace picket::cpu
