#include "frontend/cpp/Headers.h"

#include "ir/Inlining.h"
#include "ir/Operations.h"
#include "support/Error.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Scalar/SCCP.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace picket::frontend::cpp {
namespace {

bool isHeaderBuiltin(const Function &function) {
  StringRef name = function.getName();
  return function.hasFnAttribute(Attribute::AlwaysInline) &&
         (name.starts_with("_ZN6picket") || name.starts_with("_ZNK6picket"));
}

/// For one function, since the checker must see the user's as they were written.
void makeRegisters(Function &function) {
  FunctionAnalysisManager analyses;
  analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return AssumptionAnalysis(); });
  analyses.registerPass([] { return DominatorTreeAnalysis(); });
  analyses.registerPass([] { return TargetIRAnalysis(); });
  analyses.registerPass([] { return TargetLibraryAnalysis(); });
  SROAPass(SROAOptions::PreserveCFG).run(function, analyses);
  SCCPPass().run(function, analyses);
}

/// Follows the call's result, through the parts of a view, to the variable that it is stored in.
StringRef variableInitializedBy(CallInst &call) {
  SetVector<User *> users(call.user_begin(), call.user_end());
  for (size_t next = 0; next < users.size(); ++next) {
    if (auto *store = dyn_cast<StoreInst>(users[next])) {
      for (const DbgVariableRecord *declaration :
           findDVRDeclares(getUnderlyingObject(store->getPointerOperand())))
        return declaration->getVariable()->getName();
    } else if (isa<InsertValueInst, ExtractValueInst>(users[next])) {
      users.insert_range(users[next]->users());
    }
  }
  return "local";
}

} // namespace

SmallVector<CallInst *> callsOf(Module &module, StringRef name) {
  SmallVector<CallInst *> calls;
  if (Function *callee = module.getFunction(name))
    for (User *user : callee->users())
      calls.push_back(cast<CallInst>(user));
  return calls;
}

void inlineCalls(Function &caller, function_ref<bool(const Function &)> wanted) {
  ir::inlineCalls(caller, [&](Function &callee) {
    if (!wanted(callee))
      return false;
    // Inlining would turn this into a promise that no barrier lets anyone else write.
    for (Argument &parameter : callee.args())
      parameter.removeAttr(Attribute::NoAlias);
    return true;
  });
}

void inlineHeaderBuiltins(Module &module) {
  for (Function &function : module) {
    if (isHeaderBuiltin(function)) {
      inlineCalls(function, isHeaderBuiltin);
      makeRegisters(function);
    }
  }
  for (Function &function : module)
    if (!isHeaderBuiltin(function))
      inlineCalls(function, isHeaderBuiltin);
  for (Function &function : make_early_inc_range(module))
    if (isHeaderBuiltin(function) && function.use_empty())
      function.eraseFromParent();
}

Constant *createLocalVariable(Module &module, Type *type, Align alignment, StringRef name) {
  auto *variable =
      new GlobalVariable(module, type, false, GlobalValue::InternalLinkage, UndefValue::get(type), name,
                         nullptr, GlobalValue::NotThreadLocal, ir::LocalSpace);
  variable->setAlignment(alignment);
  return ConstantExpr::getAddrSpaceCast(variable, PointerType::get(module.getContext(), 0));
}

void defineLocalArrays(Module &module) {
  for (CallInst *call : callsOf(module, "picket.cpp.local")) {
    auto operand = [&](unsigned index) {
      return cast<ConstantInt>(call->getArgOperand(index))->getZExtValue();
    };
    Type *type = ArrayType::get(Type::getInt8Ty(module.getContext()), operand(0));
    call->replaceAllUsesWith(createLocalVariable(module, type, std::max(Align(operand(1)), Align(16)),
                                                 variableInitializedBy(*call)));
    call->eraseFromParent();
  }
}

} // namespace picket::frontend::cpp
