#include "frontend/cuda/Steps.h"
#include "ir/Operations.h"

using namespace llvm;

namespace picket::frontend::cuda {
namespace {

Value *clampedShift(BinaryOperator &shift) {
  IRBuilder<> builder(&shift);
  Type *type = shift.getType();
  Value *amount = shift.getOperand(1);
  Constant *most = ConstantInt::get(type, type->getScalarSizeInBits() - 1);
  if (shift.getOpcode() == Instruction::AShr)
    return builder.CreateAShr(shift.getOperand(0),
                              builder.CreateBinaryIntrinsic(Intrinsic::umin, amount, most));
  return builder.CreateSelect(builder.CreateICmpULE(amount, most),
                              builder.CreateBinOp(shift.getOpcode(), shift.getOperand(0), amount),
                              Constant::getNullValue(type));
}

/// A narrower integer is cut from one of 32 bits.
Value *saturatedConversion(CastInst &conversion) {
  IRBuilder<> builder(&conversion);
  Type *type = conversion.getType();
  Value *wide =
      builder.CreateIntrinsic(type->getWithNewBitWidth(std::max(type->getScalarSizeInBits(), 32U)),
                              isa<FPToSIInst>(conversion) ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat,
                              {conversion.getOperand(0)});
  return builder.CreateTrunc(wide, type);
}

} // namespace

void defineOverflows(Module &module) {
  for (Function &function : module)
    for (Instruction *instruction : ir::collect<Instruction>(function)) {
      Value *defined = nullptr;
      if (instruction->isShift() && !isa<Constant>(instruction->getOperand(1)))
        defined = clampedShift(cast<BinaryOperator>(*instruction));
      else if (isa<FPToSIInst, FPToUIInst>(instruction))
        defined = saturatedConversion(cast<CastInst>(*instruction));
      if (defined) {
        instruction->replaceAllUsesWith(defined);
        instruction->eraseFromParent();
      }
    }
}

} // namespace picket::frontend::cuda
