#include "frontend/CMath.h"

#include "builtins/Builtins.h"
#include "frontend/CMathNames.h"
#include "ir/Operations.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace picket::frontend {
namespace {

using Operands = SmallVector<builtins::Operand>;

/// The built-in that differs from C's function at most in its name.
StringRef builtinFor(StringRef stem) {
  return StringSwitch<StringRef>(stem)
      .Cases({"labs", "llabs"}, "abs")
      .Case("nearbyint", "rint")
      .Case("powi", "pown")
      .Case("scalbn", "ldexp")
      .Default(stem);
}

/// Intrinsics return as a pair what the built-ins return and store.
Value *emitPair(IRBuilderBase &builder, StringRef stem, StructType *pair, Value *operand) {
  BasicBlock &entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  Value *slot = IRBuilder<>(&entry, entry.begin()).CreateAlloca(pair->getElementType(1));
  Value *first = builtins::emitBuiltin(builder, stem, pair->getElementType(0), {{operand}, {slot}});
  if (!first)
    return nullptr;
  Value *second = builder.CreateLoad(pair->getElementType(1), slot);
  return builder.CreateInsertValue(builder.CreateInsertValue(PoisonValue::get(pair), first, 0), second, 1);
}

/// Null if the call does not fit. For `void` the result is only a sign of success.
Value *emit(CallInst &call, StringRef stem, bool approximate) {
  IRBuilder<> builder(&call);
  if (isa<FPMathOperator>(call))
    builder.setFastMathFlags(call.getFastMathFlags());
  Operands operands;
  for (Value *argument : call.args())
    operands.push_back({argument});
  if (operands.empty())
    return nullptr;
  Value *first = operands[0].value;

  if (auto *pair = dyn_cast<StructType>(call.getType()))
    return pair->getNumElements() == 2 ? emitPair(builder, stem, pair, first) : nullptr;
  if (stem == "sincos") {
    if (operands.size() != 3 || !operands[1].value->getType()->isPointerTy())
      return nullptr;
    Value *sine = builtins::emitBuiltin(builder, stem, first->getType(), {operands[0], operands[2]});
    return sine ? builder.CreateStore(sine, operands[1].value) : nullptr;
  }
  if (StringRef rounding = stem.ltrim('l'); rounding != stem && (rounding == "rint" || rounding == "round")) {
    Value *whole = builtins::emitBuiltin(builder, rounding, first->getType(), operands);
    return whole && call.getType()->isIntOrIntVectorTy()
               ? builder.CreateIntrinsic(call.getType(), Intrinsic::fptosi_sat, {whole})
               : nullptr;
  }
  std::string name = builtinFor(stem).str();
  if (approximate)
    name = "native_" + (stem == "pow" ? "powr" : stem == "fdivide" ? "divide" : name);
  return builtins::emitBuiltin(builder, name, call.getType(), operands);
}

} // namespace

void lowerCMath(Module &module) {
  static constexpr Intrinsic::ID intrinsics[] = {Intrinsic::frexp,  Intrinsic::modf,   Intrinsic::sincos,
                                                 Intrinsic::lrint,  Intrinsic::llrint, Intrinsic::lround,
                                                 Intrinsic::llround};
  for (Function *function : to_vector(make_pointer_range(module))) {
    StringRef name = function->getName();
    if (is_contained(intrinsics, function->getIntrinsicID()))
      name = name.split('.').second.split('.').first;
    bool approximate = name.consume_front("__nv_") && name.consume_front("fast_");
    StringRef stem = cMathStem(name);
    if (stem.empty() || !function->isDeclaration())
      continue;
    for (User *user : to_vector(function->users())) {
      auto *call = dyn_cast<CallInst>(user);
      Value *result = call && call->getCalledOperand() == function ? emit(*call, stem, approximate) : nullptr;
      if (!result)
        continue;
      if (!call->getType()->isVoidTy())
        call->replaceAllUsesWith(result);
      call->eraseFromParent();
    }
    if (function->use_empty())
      function->eraseFromParent();
  }
}

} // namespace picket::frontend
