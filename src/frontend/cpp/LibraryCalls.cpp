#include "frontend/cpp/LibraryCalls.h"

#include "frontend/cpp/Headers.h"
#include "frontend/cpp/Lifted.h"
#include "ir/ControlFlow.h"
#include "ir/Operations.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace picket::frontend::cpp {
namespace {

Value *emitPrintf(IRBuilderBase &builder, ArrayRef<Value *> operands) {
  Module &module = *builder.GetInsertBlock()->getModule();
  return builder.CreateCall(
      module.getOrInsertFunction("printf", FunctionType::get(builder.getInt32Ty(), builder.getPtrTy(), true)),
      operands);
}

void emitFailedAssert(IRBuilderBase &builder, Value *file, Value *line, Value *condition) {
  auto id = [&](unsigned dimension) {
    return ir::QueryCall::create(builder, ir::Query::GlobalId, dimension);
  };
  emitPrintf(builder,
             {builder.CreateGlobalString("%s:%u: assertion '%s' failed in work-item (%lu, %lu, %lu)\n"), file,
              line, condition, id(0), id(1), id(2)});
  ir::TrapCall::create(builder);
}

Value *emitCompareMemory(IRBuilderBase &builder, Value *left, Value *right, Value *bytes) {
  auto byteAt = [&](Value *base, Value *index) {
    return builder.CreateZExt(builder.CreateLoad(builder.getInt8Ty(), builder.CreatePtrAdd(base, index)),
                              builder.getInt32Ty());
  };
  return ir::emitLoop(builder, builder.getInt64(0), bytes, builder.getInt64(1), builder.getInt32(0),
                      [&](Value *index, Value *verdict) {
                        Value *difference = builder.CreateSub(byteAt(left, index), byteAt(right, index));
                        return builder.CreateSelect(builder.CreateIsNull(verdict), difference, verdict);
                      });
}

/// (a + bi) times or over (c + di), without Annex G's recovery of infinities from NaN.
Value *emitComplex(IRBuilderBase &builder, const CallInst &call, bool divide) {
  Value *a = call.getArgOperand(0), *b = call.getArgOperand(1);
  Value *c = call.getArgOperand(2), *d = call.getArgOperand(3);
  Value *divisor = ConstantFP::get(a->getType(), 1);
  if (divide) {
    // Multiplying by the conjugate, scaled to a size near 1, overflows no sooner than the result does.
    auto size = [&](Value *part) { return builder.CreateUnaryIntrinsic(Intrinsic::fabs, part); };
    Value *scale = builder.CreateMaxNum(size(c), size(d));
    Value *scaledC = builder.CreateFDiv(c, scale);
    Value *scaledD = builder.CreateFDiv(d, scale);
    divisor = builder.CreateFAdd(builder.CreateFMul(c, scaledC), builder.CreateFMul(d, scaledD));
    c = scaledC;
    d = builder.CreateFNeg(scaledD);
  }
  Value *parts[] = {builder.CreateFSub(builder.CreateFMul(a, c), builder.CreateFMul(b, d)),
                    builder.CreateFAdd(builder.CreateFMul(a, d), builder.CreateFMul(b, c))};
  Value *result = PoisonValue::get(call.getType());
  for (unsigned index : {0U, 1U}) {
    Value *part = builder.CreateFDiv(parts[index], divisor);
    result = call.getType()->isVectorTy() ? builder.CreateInsertElement(result, part, index)
                                          : builder.CreateInsertValue(result, part, index);
  }
  return result;
}

/// Returns the call's new result, if it has one.
Value *lower(CallInst &call, LibraryCall kind) {
  IRBuilder<> builder(&call);
  SmallVector<Value *> operands(call.args());
  switch (kind) {
  case LibraryCall::FortifiedPrintf: return emitPrintf(builder, ArrayRef(operands).drop_front());
  case LibraryCall::SizedPrintf: operands.erase(operands.begin() + 1); return emitPrintf(builder, operands);
  case LibraryCall::FailedAssert: emitFailedAssert(builder, operands[1], operands[2], operands[0]); break;
  case LibraryCall::FailedLibraryAssert:
    emitFailedAssert(builder, operands[0], operands[1], operands[3]);
    break;
  case LibraryCall::Abort: ir::TrapCall::create(builder); break;
  case LibraryCall::CompareMemory: return emitCompareMemory(builder, operands[0], operands[1], operands[2]);
  case LibraryCall::FortifiedCopy:
    builder.CreateMemCpy(operands[0], Align(), operands[1], Align(), operands[2]);
    return operands[0];
  case LibraryCall::FortifiedMove:
    builder.CreateMemMove(operands[0], Align(), operands[1], Align(), operands[2]);
    return operands[0];
  case LibraryCall::FortifiedSet:
    builder.CreateMemSet(operands[0], builder.CreateTrunc(operands[1], builder.getInt8Ty()), operands[2],
                         Align());
    return operands[0];
  case LibraryCall::MultiplyComplex: return emitComplex(builder, call, false);
  case LibraryCall::DivideComplex: return emitComplex(builder, call, true);
  case LibraryCall::HostCheck:
  case LibraryCall::Printf:
  case LibraryCall::None: break;
  }
  return nullptr;
}

} // namespace

void lowerLibraryCalls(Module &module) {
  for (Function &callee : module) {
    LibraryCall kind = classifyLibraryCall(callee.getName());
    if (!callee.isDeclaration() || kind == LibraryCall::None || kind == LibraryCall::Printf)
      continue;
    for (CallInst *call : callsOf(module, callee.getName())) {
      if (Value *result = lower(*call, kind))
        call->replaceAllUsesWith(result);
      call->eraseFromParent();
    }
  }
}

} // namespace picket::frontend::cpp
