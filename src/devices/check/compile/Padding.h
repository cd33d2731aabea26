#pragma once
// A struct's padding, the rest of a union and the fourth lane of a three-element vector may go to global
// memory unwritten.

#include <llvm/IR/Instructions.h>

namespace picket::check {

/// On a `freeze` whose result counts as written.
inline constexpr llvm::StringLiteral paddingTag = "check.padding";

/// Splits each copy of a type that it can recognize into its data and its padding, which passes through a
/// tagged `freeze`.
void excusePadding(llvm::Function &function);

/// For a store or copy that is left after that: whether a part of it may rightly be unwritten.
bool mayHoldPadding(const llvm::Instruction &write);

} // namespace picket::check
