#include "frontend/cuda/Steps.h"
#include "ir/Operations.h"

#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace picket::frontend::cuda {
namespace {

bool isLibrary(const Function &function) {
  return !function.isDeclaration() && function.hasFnAttribute(Attribute::AlwaysInline) &&
         !function.getSubprogram();
}

/// Parameters become registers, so that orders, scopes and formats arrive as constants.
void promoteLocals(Function &function) {
  SmallVector<AllocaInst *> slots = ir::collect<AllocaInst>(function);
  erase_if(slots, [](AllocaInst *slot) { return !isAllocaPromotable(slot); });
  DominatorTree dominators(function);
  PromoteMemToReg(slots, dominators);
}

void inlineInto(Function &function, SmallPtrSetImpl<Function *> &visited) {
  if (!visited.insert(&function).second)
    return;
  for (CallInst *call : ir::collect<CallInst>(function)) {
    Function *callee = call->getCalledFunction();
    if (callee && ir::isAbstract(*callee)) {
      // Clang makes every call convergent, which would pin a query in place.
      call->setAttributes({});
    } else if (callee && isLibrary(*callee)) {
      inlineInto(*callee, visited);
      InlineFunctionInfo unused;
      InlineFunction(*call, unused, false, nullptr, false);
    }
  }
  if (isLibrary(function))
    promoteLocals(function);
}

Value *emitIndex(IRBuilderBase &builder, ir::Query query, unsigned dimension) {
  return builder.CreateTrunc(ir::QueryCall::create(builder, query, dimension), builder.getInt32Ty(), "", true,
                             true);
}

/// For code that takes the variable's address or copies it whole.
Value *makeCopy(Function &function, ir::Query query) {
  IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Type *type = ArrayType::get(builder.getInt32Ty(), 3);
  Value *copy = new AllocaInst(type, 0, "", function.getEntryBlock().begin());
  for (unsigned dimension = 0; dimension < 3; ++dimension)
    builder.CreateStore(emitIndex(builder, query, dimension),
                        builder.CreateConstInBoundsGEP2_32(type, copy, 0, dimension));
  return copy;
}

void lowerIndexVariable(GlobalVariable &variable, ir::Query query) {
  for (Function &function : *variable.getParent()) {
    for (LoadInst *load : ir::collect<LoadInst>(function)) {
      int64_t offset = 0;
      if (GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, function.getDataLayout()) ==
              &variable &&
          load->getType()->isIntegerTy(32) && is_contained({0, 4, 8}, offset)) {
        IRBuilder<> builder(load);
        load->replaceAllUsesWith(emitIndex(builder, query, offset / 4));
        load->eraseFromParent();
      }
    }
  }
  convertUsersOfConstantsToInstructions({&variable});
  DenseMap<Function *, Value *> copies;
  for (Use &use : make_early_inc_range(variable.uses())) {
    auto *user = dyn_cast<Instruction>(use.getUser());
    if (!user)
      continue;
    Value *&copy = copies[user->getFunction()];
    if (!copy)
      copy = makeCopy(*user->getFunction(), query);
    if (isa<AddrSpaceCastInst>(user)) {
      user->replaceAllUsesWith(copy);
      user->eraseFromParent();
    }
  }
  if (variable.use_empty())
    variable.eraseFromParent();
}

} // namespace

void inlineDeviceLibrary(Module &module) {
  if (any_of(module, [](Function &function) { return function.getName().contains("__assert_fail"); }))
    module.setModuleFlag(Module::Max, assertsFlag, 1);
  SmallPtrSet<Function *, 32> visited;
  for (Function &function : module)
    inlineInto(function, visited);
  for (Function &function : make_early_inc_range(module))
    if (isLibrary(function) && function.use_empty())
      function.eraseFromParent();
}

void lowerIndexVariables(Module &module) {
  using enum ir::Query;
  for (auto [name, query] : {std::pair{"threadIdx", LocalId},
                             {"blockIdx", GroupId},
                             {"blockDim", LocalSize},
                             {"gridDim", GroupCount}})
    if (GlobalVariable *variable = module.getNamedGlobal(name))
      lowerIndexVariable(*variable, query);
}

} // namespace picket::frontend::cuda
