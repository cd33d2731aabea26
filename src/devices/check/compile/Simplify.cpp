#include "devices/check/compile/Simplify.h"

#include "ir/Operations.h"

#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace picket::check {
namespace {

/// Calls `visit` with the indices, type and offset of each scalar or vector in an aggregate.
void forEachLeaf(Type *type, uint64_t offset, SmallVector<unsigned> path, const DataLayout &layout,
                 function_ref<void(ArrayRef<unsigned>, Type *, uint64_t)> visit) {
  if (!type->isAggregateType())
    return visit(path, type, offset);
  auto *record = dyn_cast<StructType>(type);
  for (path.push_back(0); Type *member = ExtractValueInst::getIndexedType(type, path.back()); ++path.back())
    forEachLeaf(member,
                offset + (record ? layout.getStructLayout(record)->getElementOffset(path.back())
                                 : path.back() * layout.getTypeAllocSize(member)),
                path, layout, visit);
}

void splitAggregateAccess(Instruction &access) {
  IRBuilder<> builder(&access);
  Type *type = getLoadStoreType(&access);
  Value *whole = isa<LoadInst>(access) ? Constant::getNullValue(type) : access.getOperand(0);
  forEachLeaf(type, 0, {}, access.getDataLayout(), [&](ArrayRef<unsigned> path, Type *leaf, uint64_t offset) {
    Value *address = builder.CreatePtrAdd(getLoadStorePointerOperand(&access), builder.getInt64(offset));
    Align alignment = commonAlignment(getLoadStoreAlignment(&access), offset);
    if (isa<LoadInst>(access))
      whole = builder.CreateInsertValue(
          whole, builder.CreateAlignedLoad(leaf, address, alignment, access.isVolatile()), path);
    else
      builder.CreateAlignedStore(builder.CreateExtractValue(whole, path), address, alignment,
                                 access.isVolatile());
  });
  if (isa<LoadInst>(access))
    access.replaceAllUsesWith(whole);
  access.eraseFromParent();
}

/// Dividing by zero, or the least number by -1, gives some value on a GPU.
void guardDivision(BinaryOperator &division) {
  IRBuilder<> builder(&division);
  Type *type = division.getType();
  Value *divisor = division.getOperand(1);
  if (!isa<Constant>(divisor))
    divisor = builder.CreateFreeze(divisor);
  Value *faults = builder.CreateIsNull(divisor);
  if (division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem) {
    Value *least = ConstantInt::get(type, APInt::getSignedMinValue(type->getScalarSizeInBits()));
    Value *isMinusOne = builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type));
    if (!isa<Constant>(isMinusOne) || !cast<Constant>(isMinusOne)->isNullValue())
      faults = builder.CreateOr(
          faults, builder.CreateAnd(isMinusOne, builder.CreateICmpEQ(division.getOperand(0), least)));
  }
  division.setOperand(1, builder.CreateSelect(faults, ConstantInt::get(type, 1), divisor));
}

bool isHint(const IntrinsicInst &call) {
  return call.use_empty() &&
         (call.isAssumeLikeIntrinsic() || is_contained({Intrinsic::prefetch, Intrinsic::stackrestore,
                                                        Intrinsic::donothing, Intrinsic::fake_use},
                                                       call.getIntrinsicID()));
}

} // namespace

void simplifyForInstrumenting(Function &function) {
  SmallVector<Constant *> variables(make_pointer_range(function.getParent()->globals()));
  convertUsersOfConstantsToInstructions(variables, &function);
  // Backwards, so that the end of a hint goes before its start.
  SmallVector<Instruction *> all = ir::collect<Instruction>(function);
  for (Instruction *instruction : reverse(all)) {
    instruction->dropPoisonGeneratingAnnotations();
    if (auto *call = dyn_cast<IntrinsicInst>(instruction); call && isHint(*call))
      call->eraseFromParent();
    else if (isa<LoadInst, StoreInst>(instruction) && getLoadStoreType(instruction)->isAggregateType())
      splitAggregateAccess(*instruction);
    else if (instruction->isIntDivRem())
      guardDivision(*cast<BinaryOperator>(instruction));
  }
}

} // namespace picket::check
