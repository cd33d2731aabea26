#pragma once
#include <llvm/IR/Instructions.h>

namespace picket::check {

/// On a private variable's `alloca`, on the global that stands for its unwritten contents, and on a `freeze`
/// that stands for a read of it: its name and, if there is one, its `DILocalVariable`.
inline constexpr llvm::StringLiteral variableTag = "check.variable";

/// Moves private variables into registers, where their checks cost nearly nothing and a pointer shows where
/// it came from.
///
/// Done plainly, that would lose two kinds of fault. So each variable first gets its contents from a tagged
/// global, and what is left of that shows which values are unwritten. And a variable that has an access out
/// of its bounds stays in memory.
void promoteVariables(llvm::Function &function);

/// If the load or copy reads the unwritten contents of a variable, that variable's tag.
const llvm::MDNode *unwrittenVariable(const llvm::Instruction &read);

} // namespace picket::check
