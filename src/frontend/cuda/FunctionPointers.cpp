// Kernel IR has no indirect call, but a linked program is closed: a pointer can only lead to a function whose
// address it takes somewhere. So each such function gets a number for an address, and a call through a
// pointer, a virtual one too, becomes a switch over the functions of its type.

#include "frontend/cuda/Cuda.h"
#include "ir/Operations.h"
#include "ir/Signature.h"

using namespace llvm;

namespace picket::frontend::cuda {
namespace {

struct Target {
  Function *function;
  ConstantInt *number;
};

bool takesAddress(Use &use) {
  auto *call = dyn_cast<CallBase>(use.getUser());
  return !call || !call->isCallee(&use);
}

std::vector<Target> numberFunctions(Module &module) {
  // A pointer to a member function keeps a flag in the lowest bit.
  constexpr uint64_t spacing = 16;
  std::vector<Target> targets;
  for (Function &function : module) {
    function.removeDeadConstantUsers();
    if (none_of(function.uses(), takesAddress))
      continue;
    auto *number = ConstantInt::get(Type::getInt64Ty(module.getContext()), spacing * (targets.size() + 1));
    function.replaceUsesWithIf(ConstantExpr::getIntToPtr(number, function.getType()), takesAddress);
    targets.push_back({&function, number});
  }
  erase_if(targets, [](const Target &target) {
    return ir::isKernel(*target.function) || target.function->getName() == "__cxa_pure_virtual";
  });
  return targets;
}

void dispatch(CallInst &call, ArrayRef<Target> targets) {
  BasicBlock *before = call.getParent();
  BasicBlock *after = before->splitBasicBlock(&call);
  before->getTerminator()->eraseFromParent();
  IRBuilder<> builder(&call);
  PHINode *result = call.getType()->isVoidTy() ? nullptr : builder.CreatePHI(call.getType(), 0);
  auto startBlock = [&] {
    builder.SetInsertPoint(BasicBlock::Create(call.getContext(), "", before->getParent(), after));
    return builder.GetInsertBlock();
  };

  BasicBlock *invalid = startBlock();
  ir::TrapCall::create(builder);
  builder.CreateUnreachable();
  builder.SetInsertPoint(before);
  SwitchInst *choice =
      builder.CreateSwitch(builder.CreatePtrToInt(call.getCalledOperand(), builder.getInt64Ty()), invalid);
  for (const Target &target : targets) {

    choice->addCase(target.number, startBlock());
    auto *direct = builder.Insert(cast<CallInst>(call.clone()));
    direct->setCalledFunction(target.function);
    direct->setCallingConv(target.function->getCallingConv());
    if (result)
      result->addIncoming(direct, builder.GetInsertBlock());
    builder.CreateBr(after);
  }
  if (result)
    call.replaceAllUsesWith(result);
  call.eraseFromParent();
}

} // namespace

void resolveFunctionPointers(Module &module) {
  std::vector<Target> targets = numberFunctions(module);
  for (Function &function : module) {
    for (CallInst *call : ir::collect<CallInst>(function)) {
      std::vector<Target> fitting;
      copy_if(targets, std::back_inserter(fitting), [&](const Target &target) {
        return target.function->getFunctionType() == call->getFunctionType();
      });
      // A call that can lead nowhere stays, and is reported.
      if (call->isIndirectCall() && !fitting.empty())
        dispatch(*call, fitting);
    }
  }
}

} // namespace picket::frontend::cuda
