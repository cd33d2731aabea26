#pragma once
// The steps that turn linked units, in any language, into complete kernel IR.

#include <string>

namespace llvm {
class Module;
} // namespace llvm

namespace picket::frontend {

/// Runs all of the steps below, expands built-ins and `printf`, and drops the functions that no kernel
/// reaches. Appends warnings to `log`. Throws BuildFailed with the log.
void completeProgram(llvm::Module &module, std::string &log);

/// Makes every kernel a function that holds its own code and that nothing calls.
void separateKernels(llvm::Module &module);

/// Turns SPIR's opaque type for `event_t`, which no back end can hold in memory, into a pointer.
void lowerEventType(llvm::Module &module);

/// The errors for all that `docs/kernel-ir.md` forbids, or an empty string.
std::string findForbidden(llvm::Module &module);

} // namespace picket::frontend
