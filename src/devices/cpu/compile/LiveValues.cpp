#include "devices/cpu/compile/LiveValues.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace picket::cpu {
namespace {

constexpr unsigned mostInstructionsRecomputed = 24;

/// Where a use needs its value. For a phi that is the end of the block that it comes from.
Instruction &placeOf(const Use &use) {
  auto *user = cast<Instruction>(use.getUser());
  auto *phi = dyn_cast<PHINode>(user);
  return phi ? *phi->getIncomingBlock(use)->getTerminator() : *user;
}

bool isCheap(const Instruction &instruction) {
  if (!instruction.getType()->isIntOrPtrTy())
    return false;
  if (instruction.isIntDivRem())
    return isa<Constant>(instruction.getOperand(1));
  return isa<BinaryOperator, CastInst, GetElementPtrInst, ICmpInst, SelectInst, FreezeInst, MinMaxIntrinsic>(
      instruction);
}

/// Lists the instructions that compute `value`, operands first. False if they are too costly.
bool findRecipe(Value *value, const Divergence &inGroup, SetVector<Instruction *> &recipe, unsigned &budget) {
  auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction || inGroup.shapeOf(value).isUniform() || recipe.contains(instruction))
    return true;
  if (!isCheap(*instruction) || budget-- == 0)
    return false;
  for (Value *operand : instruction->operand_values())
    if (!findRecipe(operand, inGroup, recipe, budget))
      return false;
  recipe.insert(instruction);
  return true;
}

Instruction *repeatBefore(ArrayRef<Instruction *> recipe, Instruction &place) {
  SmallDenseMap<Value *, Instruction *> copies;
  for (Instruction *original : recipe) {
    Instruction *copy = copies[original] = original->clone();
    copy->insertBefore(place.getIterator());
    for (Use &operand : copy->operands())
      if (Instruction *earlier = copies.lookup(operand))
        operand.set(earlier);
  }
  return copies[recipe.back()];
}

} // namespace

LiveValues findLiveValues(Function &function, ArrayRef<Pause> pauses) {
  DenseMap<const BasicBlock *, unsigned> pauseBefore;
  for (auto [index, pause] : enumerate(pauses))
    pauseBefore[pause.resume] = index;

  LiveValues live;
  if (pauses.empty())
    return live;
  for (Instruction &value : instructions(function)) {
    SmallPtrSet<const BasicBlock *, 16> seen{value.getParent()};
    SmallVector<const BasicBlock *> pending;
    for (const Use &use : value.uses())
      pending.push_back(placeOf(use).getParent());
    while (!pending.empty()) {
      const BasicBlock *block = pending.pop_back_val();
      if (!seen.insert(block).second)
        continue;
      if (auto pause = pauseBefore.find(block); pause != pauseBefore.end())
        live.try_emplace(&value, pauses.size()).first->second.set(pause->second);
      append_range(pending, predecessors(block));
    }
  }
  return live;
}

void recomputeCheapValues(const LiveValues &live, const Divergence &inGroup) {
  // All recipes are found first, since the analysis does not know the copies.
  SmallVector<SmallVector<Instruction *, 0>> recipes;
  for (Instruction *value : make_first_range(live)) {
    SetVector<Instruction *> recipe;
    unsigned budget = mostInstructionsRecomputed;
    if (findRecipe(value, inGroup, recipe, budget) && !recipe.empty())
      recipes.push_back(recipe.takeVector());
  }

  SmallVector<std::pair<Use *, Instruction *>> replacements;
  SmallVector<WeakTrackingVH> originals;
  for (ArrayRef<Instruction *> recipe : recipes) {
    Instruction *value = recipe.back();
    MapVector<BasicBlock *, SmallVector<Use *>> usesByBlock;
    for (Use &use : value->uses())
      if (placeOf(use).getParent() != value->getParent())
        usesByBlock[placeOf(use).getParent()].push_back(&use);
    for (auto &[block, uses] : usesByBlock) {
      Instruction *copy = repeatBefore(recipe, *block->getFirstInsertionPt());
      for (Use *use : uses)
        replacements.emplace_back(use, copy);
    }
    originals.emplace_back(value);
  }
  for (auto [use, copy] : replacements)
    use->set(copy);
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(originals);
}

} // namespace picket::cpu
