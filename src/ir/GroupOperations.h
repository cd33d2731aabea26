#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace picket::ir {

/// Builds what a whole work-group does together from what every device has. Work-group collectives become
/// sub-group collectives, new local variables and barriers. An asynchronous copy becomes a loop that the
/// work-items share, and the wait for it a barrier.
///
/// `kernel` must be fully inlined. Groups have at most 1024 work-items, and sub-groups 8 to 32 lanes.
void lowerGroupOperations(llvm::Function &kernel);

} // namespace picket::ir
