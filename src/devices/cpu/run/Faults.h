#pragma once
#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>

namespace picket::cpu {

struct Fault {
  int signal = 0; ///< 0 if the code was abandoned.
  const void *address = nullptr;
};

/// Runs compiled kernel code, and survives a wild access in it. The code must hold no locks and own nothing.
///
/// The first call installs a handler for SIGSEGV and SIGBUS, which passes every signal that was raised
/// anywhere else on to the handler that the process had before.
std::optional<Fault> runCatchingFaults(llvm::function_ref<void()> code);

/// Leaves the `runCatchingFaults` that this thread is in.
[[noreturn]] void abandonKernelCode();

} // namespace picket::cpu
