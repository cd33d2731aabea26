#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace picket::cuda {

/// Has the next unroller copy the bodies of small inner loops, which saves their counting and gives
/// `issueLoadsEarly` several iterations to work on.
void requestPartialUnrolling(llvm::Function &entry);

/// Moves invariant loads to the start of the kernel or of their loop's body, each under the condition that
/// control would have reached it. It must be the last pass, since others would move them back.
void issueLoadsEarly(llvm::Function &entry);

} // namespace picket::cuda
