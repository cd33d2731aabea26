#pragma once
#include <llvm/ADT/StringRef.h>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace picket::ir {

/// Drops the other kernels and whatever only they reach. Variables that live as long as the program stay.
void keepOnlyKernel(llvm::Module &module, llvm::StringRef name);

/// Inlines every call of a function with a body into the kernels, and drops the other functions. Locals
/// become registers, so that orders and scopes that the source passes through helpers end up as constants.
/// Source lines stay, and information about variables goes.
///
/// It first removes the promises that hold for one work-item but not for a group: `restrict` in code that
/// synchronizes, and that a value handed to a collective is initialized in every lane.
///
/// Throws BuildFailed for recursion, and for a kernel of more than `maxInlinedInstructions`.
void inlineEverything(llvm::Module &module);

/// Only inlines. This is for a device's own library, which it links after `inlineEverything`.
void inlineCalls(llvm::Function &kernel);

inline constexpr unsigned maxInlinedInstructions = 2'000'000;

} // namespace picket::ir
