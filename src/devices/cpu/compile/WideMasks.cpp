#include "devices/cpu/compile/WideMasks.h"

#include "ir/Operations.h"

#include <llvm/ADT/SmallVectorExtras.h>

using namespace llvm;

namespace picket::cpu {

void carryMasksWide(Function &function) {
  SmallVector<Instruction *> masks =
      filter_to_vector(ir::collect<Instruction>(function), [](Instruction *value) {
        return value->getType()->isVectorTy() && value->getType()->isIntOrIntVectorTy(1);
      });
  DenseMap<Value *, Value *> wideForms;
  auto wideFormOf = [&](Value *mask) {
    Value *&wide = wideForms[mask];
    if (wide)
      return wide;
    Type *type = mask->getType()->getWithNewBitWidth(32);
    IRBuilder<> builder(function.getContext());
    if (auto *phi = dyn_cast<PHINode>(mask))
      return wide = PHINode::Create(type, phi->getNumIncomingValues(), "", phi->getIterator());
    if (auto *instruction = dyn_cast<Instruction>(mask))
      builder.SetInsertPoint(instruction->getNextNode());
    return wide = builder.CreateSExt(mask, type);
  };

  for (Instruction *mask : masks) {
    SmallDenseMap<BasicBlock *, Value *> narrowed;
    for (Use &use : make_early_inc_range(mask->uses())) {
      auto *user = cast<Instruction>(use.getUser());
      if (isa<PHINode>(user) || (user->getParent() == mask->getParent() && !isa<PHINode>(mask)))
        continue;
      Value *&narrow = narrowed[user->getParent()];
      if (!narrow) {
        Value *wide = wideFormOf(mask);
        narrow = IRBuilder<>(user->getParent(), user->getParent()->getFirstInsertionPt()).CreateIsNeg(wide);
      }
      use.set(narrow);
    }
  }
  SmallVector<PHINode *> phis;
  for (Instruction *mask : masks)
    if (auto *phi = dyn_cast<PHINode>(mask)) {
      auto *wide = cast<PHINode>(wideFormOf(phis.emplace_back(phi)));
      for (auto [value, block] : zip(phi->incoming_values(), phi->blocks()))
        wide->addIncoming(wideFormOf(value), block);
    }
  for (PHINode *phi : phis) {
    phi->replaceAllUsesWith(PoisonValue::get(phi->getType()));
    phi->eraseFromParent();
  }
}

} // namespace picket::cpu
