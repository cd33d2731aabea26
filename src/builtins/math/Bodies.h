#pragma once
// Building the bodies of `picket.math` functions, which unlike other built-ins may branch.

#include "builtins/Expr.h"

namespace picket::builtins {

using Operands = llvm::ArrayRef<Expr>;

/// Gives every `picket.math` declaration the body that `define` emits for a name such as "exp", makes it
/// internal and renames it. Throws InvalidInput if `define` returns no value.
void defineMathFunctions(llvm::Module &module, llvm::function_ref<Expr(llvm::StringRef, Operands)> define);

/// Calls the pure function `name`, which is declared if need be. Its result has the type of its first
/// operand.
Expr callPure(const llvm::Twine &name, Operands operands);

/// Like `select(rare, slow(), usual)`, but runs `slow` only if some lane needs it.
Expr unlessRare(Expr usual, Expr rare, llvm::function_ref<Expr()> slow);

/// Applies `step` to each lane of `value` for as long as `unfinished` holds for it.
Expr repeatWhile(Expr value, llvm::function_ref<Expr(Expr)> unfinished, llvm::function_ref<Expr(Expr)> step);

} // namespace picket::builtins
