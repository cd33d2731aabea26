#pragma once
#include "devices/check/KernelMap.h"

#include <llvm/IR/Module.h>

namespace picket::check {

inline constexpr llvm::StringLiteral startSymbol = "check.start";

/// The global that stands for the block of arguments.
inline constexpr llvm::StringLiteral argumentsSymbol = "check.arguments";

/// On a global that stands for a `local` argument: the parameter's index.
inline constexpr llvm::StringLiteral parameterTag = "check.parameter";

/// On an instruction without a line: the name of the function that it came from.
inline constexpr llvm::StringLiteral functionTag = "check.function";

/// Turns the kernel of `map.signature` into a `StartFunction` that calls nothing with a body, and lays out
/// its arguments in `map`. Each chain of calls to a barrier is then a barrier of its own.
///
/// Unlike `ir::inlineEverything` it keeps the names of variables and optimizes nothing, since a report must
/// show the accesses and barriers that the user wrote.
llvm::Function &flatten(llvm::Module &module, KernelMap &map);

} // namespace picket::check
