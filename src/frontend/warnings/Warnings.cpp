#include "frontend/warnings/Warnings.h"

#include "frontend/warnings/Rules.h"
#include "ir/Operations.h"
#include "ir/Reach.h"
#include "ir/Signature.h"

#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace picket::frontend {
namespace {

/// Larger functions are generated, and would only be slower to build.
constexpr unsigned mostInstructions = 20'000;

/// The functions with a barrier that a rule may object to, and their callers.
SetVector<Function *> findSuspects(Module &module) {
  SetVector<Function *> suspects;
  for (Function &function : module)
    if (ir::BarrierCall::declares(function))
      for (User *user : function.users())
        if (auto *barrier = dyn_cast<ir::BarrierCall>(user);
            barrier && (barrier->who() == ir::Who::WorkGroup || barrier->spaces() != ir::OrdersBoth))
          suspects.insert(barrier->getFunction());
  for (size_t next = 0; next < suspects.size(); ++next)
    for (User *user : suspects[next]->users())
      if (auto *call = dyn_cast<CallInst>(user))
        suspects.insert(call->getFunction());
  return suspects;
}

std::string warnOf(Function &function) {
  ValueToValueMapTy copies;
  Function *copy = CloneFunction(&function, copies);
  for (Instruction &instruction : instructions(*copy))
    instruction.dropDbgRecords();
  SmallVector<AllocaInst *> variables = ir::collect<AllocaInst>(*copy);
  erase_if(variables, [](const AllocaInst *variable) { return !isAllocaPromotable(variable); });
  DominatorTree dominators(*copy);
  PromoteMemToReg(variables, dominators);
  SampleGroup group(*copy, ir::isKernel(function));
  std::string warnings = warnOfMissingFlags(*copy, group);
  warnings += warnOfEarlyReturns(*copy, group);
  copy->eraseFromParent();
  return warnings;
}

} // namespace

bool leadsTo(const Instruction &instruction, function_ref<bool(const CallInst &)> matches) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  if (!callee || callee->isDeclaration())
    return call && matches(*call);
  return any_of(ir::reachedFrom({callee}), [&](const GlobalValue *reached) {
    const auto *function = dyn_cast<Function>(reached);
    return function && any_of(instructions(*function), [&](const Instruction &inner) {
             return isa<CallInst>(inner) && matches(cast<CallInst>(inner));
           });
  });
}

std::string warnOfSynchronization(Module &module) {
  SetVector<Function *> suspects = findSuspects(module);
  std::string warnings;
  for (Function *function : to_vector(make_pointer_range(module)))
    if (suspects.contains(function) && function->getInstructionCount() <= mostInstructions)
      warnings += warnOf(*function);
  return warnings;
}

} // namespace picket::frontend
