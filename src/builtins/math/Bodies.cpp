#include "builtins/math/Bodies.h"

#include "ir/Operations.h"
#include "support/Error.h"

#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace picket::builtins {
namespace {

BasicBlock *newBlock(IRBuilderBase &builder) {
  return BasicBlock::Create(builder.getContext(), "", builder.GetInsertBlock()->getParent());
}

void branchIfAny(Expr mask, BasicBlock *taken, BasicBlock *usual) {
  IRBuilderBase &builder = mask.builder();
  builder.CreateCondBr(mask.isVector() ? builder.CreateOrReduce(mask.value()) : mask.value(), taken, usual,
                       MDBuilder(builder.getContext()).createUnlikelyBranchWeights());
}

void markPure(Function &function) {
  function.setDoesNotAccessMemory();
  function.setDoesNotThrow();
  function.setWillReturn();
}

} // namespace

void defineMathFunctions(Module &module, function_ref<Expr(StringRef, Operands)> define) {
  for (Function &function : module) {
    if (!function.isDeclaration() || !ir::MathCall::declares(function))
      continue;
    std::string overload = function.getName().substr(ir::MathCall::name.size() + 1).str();
    IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", &function));
    // A body may branch on all lanes together, and one that is switched off may hold poison.
    auto operands = to_vector(map_range(
        function.args(), [&](Argument &each) { return Expr(builder, builder.CreateFreeze(&each)); }));
    Value *result =
        operands.empty() ? nullptr : define(StringRef(overload).split('.').first, operands).value();
    if (!result)
      throw Error(ErrorKind::InvalidInput, "unknown function picket.math." + overload);
    builder.CreateRet(result);
    function.setName("math." + overload);
    function.setLinkage(Function::InternalLinkage);
    function.addFnAttr(Attribute::AlwaysInline);
    markPure(function);
  }
}

Expr callPure(const Twine &name, Operands operands) {
  const Expr &first = operands.front();
  SmallVector<Type *> types(operands.size(), first.type());
  FunctionCallee callee = first.builder().GetInsertBlock()->getModule()->getOrInsertFunction(
      name.str(), FunctionType::get(first.type(), types, false));
  markPure(*cast<Function>(callee.getCallee()));
  return first.with(
      first.builder().CreateCall(callee, to_vector(map_range(operands, std::mem_fn(&Expr::value)))));
}

Expr unlessRare(Expr usual, Expr rare, function_ref<Expr()> slow) {
  IRBuilderBase &builder = usual.builder();
  BasicBlock *before = builder.GetInsertBlock(), *detour = newBlock(builder), *after = newBlock(builder);
  branchIfAny(rare, detour, after);
  builder.SetInsertPoint(detour);
  Expr mended = select(rare, slow(), usual);
  detour = builder.CreateBr(after)->getParent();
  builder.SetInsertPoint(after);
  PHINode *result = builder.CreatePHI(usual.type(), 2);
  result->addIncoming(usual.value(), before);
  result->addIncoming(mended.value(), detour);
  return usual.with(result);
}

Expr repeatWhile(Expr value, function_ref<Expr(Expr)> unfinished, function_ref<Expr(Expr)> step) {
  IRBuilderBase &builder = value.builder();
  BasicBlock *test = newBlock(builder), *body = newBlock(builder), *after = newBlock(builder);
  BasicBlock *before = builder.CreateBr(test)->getParent();
  builder.SetInsertPoint(test);
  PHINode *current = builder.CreatePHI(value.type(), 2);
  current->addIncoming(value.value(), before);
  value = value.with(current);
  Expr active = unfinished(value);
  branchIfAny(active, body, after);
  builder.SetInsertPoint(body);
  Expr next = select(active, step(value), value);
  current->addIncoming(next.value(), builder.CreateBr(test)->getParent());
  builder.SetInsertPoint(after);
  return value;
}

} // namespace picket::builtins
