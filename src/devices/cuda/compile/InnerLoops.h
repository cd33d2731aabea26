#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace picket::cuda {

/// Unrolls small inner loops, or marks them for LLVM's unroller, which must run next. That saves their
/// counting and gives `issueLoadsEarly` several iterations to work on.
void unrollInnerLoops(llvm::Function &entry);

} // namespace picket::cuda
