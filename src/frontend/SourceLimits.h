#pragma once
// Clang has few limits of its own: deep nesting overflows its stack, and a few lines of macros can expand
// without end. docs/limits.md states these.

namespace clang {
class Preprocessor;
} // namespace clang

namespace picket::frontend {

/// Makes the preprocessor throw BuildFailed at the first token that is past a limit. Call it on the thread
/// that will parse.
void enforceSourceLimits(clang::Preprocessor &preprocessor);

} // namespace picket::frontend
