#pragma once
// Clang has few limits of its own: deep nesting overflows its stack, and a few lines of macros can expand
// without end. docs/limits.md states these.

#include <llvm/ADT/STLFunctionalExtras.h>

namespace clang {
class Preprocessor;
} // namespace clang

namespace picket::frontend {

/// Runs `work` on a thread whose stack is enough for any source within the limits, whatever stack the host's
/// thread has. Throws what `work` throws.
void onClangStack(llvm::function_ref<void()> work);

/// Makes the preprocessor throw BuildFailed at the first token that is past a limit. Call it on the thread
/// that will parse.
void enforceSourceLimits(clang::Preprocessor &preprocessor);

} // namespace picket::frontend
