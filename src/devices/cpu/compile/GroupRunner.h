#pragma once
#include "devices/cpu/compile/Guards.h"
#include "devices/cpu/compile/Vectorize.h"

namespace picket::cpu {

struct ScratchLayout {
  size_t itemState; ///< Where it starts.
  size_t bytes;     ///< Before the launch's own local memory.
};

/// Builds the module's `GroupRunner`: a loop over groups, in which each region is a loop over the group's
/// vectors. The regions' functions are inlined and erased, and local variables move into scratch memory.
///
/// For a variant that runs in rows, `rows` has the bounds to which it cuts its tiles, which are inlined too.
ScratchLayout buildGroupRunner(llvm::Module &module, const ir::Signature &signature,
                               const GroupGeometry &geometry, const Regions &regions,
                               llvm::ArrayRef<RegionCode> code, size_t privateBytes,
                               const std::optional<Bounds> &rows = std::nullopt);

/// The function of the module that loops over groups.
llvm::Function &groupLoopOf(llvm::Module &module);

/// Moves a variable of that function from the stack to `LaunchRecord::frameOffset`.
void moveBehindScratch(llvm::AllocaInst &frame);

/// The most work-items that any region runs together.
unsigned widestVectorOf(llvm::ArrayRef<RegionCode> code);

} // namespace picket::cpu
