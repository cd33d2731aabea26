#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace picket::frontend::cpp {

/// Turns a kernel that runs once for each group, and that starts its work-items with `for_each_item`, into
/// one that every work-item runs. It leaves other kernels alone.
///
/// The leader alone carries out the group's side effects. The group's variables become registers or local
/// memory, and barriers separate the leader's accesses from the work-items'. Those are ordinary barriers, so
/// no later pass moves an access across them. Throws BuildFailed for nested loops over work-items.
void lowerGroupScope(llvm::Function &kernel);

} // namespace picket::frontend::cpp
