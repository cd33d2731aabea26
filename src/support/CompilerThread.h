#pragma once
// The host's thread may have a small stack, another rounding mode or floating-point traps. LLVM recurses
// deeply, and folds constants with the processor's own arithmetic.

#include <llvm/ADT/STLFunctionalExtras.h>

#include <future>

namespace picket {

/// Runs `work`, which must not throw, as `onCompilerThread` does.
void runOnCompilerThread(llvm::function_ref<void()> work);

/// Runs `work` on a thread that has the default floating-point environment, and stack enough for any source
/// within the limits. Returns or throws what `work` does. Throws OutOfResources if there can be no such
/// thread.
template <class Work>
auto onCompilerThread(Work work) {
  std::packaged_task<decltype(work())()> task(std::move(work));
  runOnCompilerThread(task);
  return task.get_future().get();
}

} // namespace picket
