#include "ir/ControlFlow.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace picket::ir {
namespace {

/// Keeps the builder's source line, which `SetInsertPoint` would replace.
void moveTo(IRBuilderBase &builder, Instruction *next) {
  DebugLoc location = builder.getCurrentDebugLocation();
  builder.SetInsertPoint(next);
  builder.SetCurrentDebugLocation(location);
}

} // namespace

void emitIf(IRBuilderBase &builder, Value *condition, function_ref<void()> body) {
  Instruction *next = &*builder.GetInsertPoint();
  moveTo(builder, SplitBlockAndInsertIfThen(condition, next->getIterator(), false));
  body();
  moveTo(builder, next);
}

Value *emitChoice(IRBuilderBase &builder, Value *condition, function_ref<Value *()> whenTrue,
                  function_ref<Value *()> whenFalse) {
  if (auto *known = dyn_cast<ConstantInt>(condition))
    return known->isOne() ? whenTrue() : whenFalse();
  Instruction *next = &*builder.GetInsertPoint();
  Instruction *trueEnd = nullptr;
  Instruction *falseEnd = nullptr;
  SplitBlockAndInsertIfThenElse(condition, next->getIterator(), &trueEnd, &falseEnd);
  moveTo(builder, trueEnd);
  Value *trueValue = whenTrue();
  moveTo(builder, falseEnd);
  Value *falseValue = whenFalse();
  moveTo(builder, next);
  PHINode *result = builder.CreatePHI(trueValue->getType(), 2);
  result->addIncoming(trueValue, trueEnd->getParent());
  result->addIncoming(falseValue, falseEnd->getParent());
  return result;
}

Value *emitLoop(IRBuilderBase &builder, Value *begin, Value *end, Value *step, Value *carried,
                function_ref<Value *(Value *, Value *)> body) {
  Instruction *next = &*builder.GetInsertPoint();
  BasicBlock *before = next->getParent();
  BasicBlock *header = before->splitBasicBlock(next, "loop");
  moveTo(builder, next);
  auto startWith = [&](Value *first) {
    PHINode *phi = builder.CreatePHI(first->getType(), 2);
    phi->addIncoming(first, before);
    return phi;
  };
  PHINode *index = startWith(begin);
  PHINode *state = carried ? startWith(carried) : nullptr;
  emitIf(builder, builder.CreateICmpULT(index, end), [&] {
    Instruction *latch = &*builder.GetInsertPoint();
    Value *updated = body(index, state);
    if (state)
      state->addIncoming(updated, latch->getParent());
    index->addIncoming(builder.CreateAdd(index, step), latch->getParent());
    latch->setSuccessor(0, header);
  });
  return state;
}

Value *emitGoesTo(IRBuilderBase &builder, Instruction &branch, Value *condition, const BasicBlock *target) {
  auto *choice = dyn_cast<SwitchInst>(&branch);
  if (!choice)
    return branch.getSuccessor(0) == target ? condition : builder.CreateNot(condition);
  bool byDefault = choice->getDefaultDest() == target;
  Value *differsFromDefault = builder.getFalse();
  for (auto option : choice->cases())
    if ((option.getCaseSuccessor() == target) != byDefault)
      differsFromDefault =
          builder.CreateOr(builder.CreateICmpEQ(condition, option.getCaseValue()), differsFromDefault);
  return byDefault ? builder.CreateNot(differsFromDefault) : differsFromDefault;
}

bool alwaysLeadsTo(const BasicBlock *start, const BasicBlock *goal, const Loop *loop) {
  SmallPtrSet<const BasicBlock *, 16> seen{goal};
  SmallVector<const BasicBlock *> pending{start};
  while (!pending.empty()) {
    const BasicBlock *block = pending.pop_back_val();
    if (succ_empty(block))
      return false;
    for (const BasicBlock *next : successors(block)) {
      if (next == start || (loop && (next == loop->getHeader() || !loop->contains(next))))
        return false;
      if (seen.insert(next).second)
        pending.push_back(next);
    }
  }
  return true;
}

} // namespace picket::ir
