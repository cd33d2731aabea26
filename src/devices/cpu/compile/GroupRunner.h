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

/// Moves a variable of the function that runs the groups from its stack to the end of scratch memory, and
/// returns the new size of that. A variable of any other function stays.
size_t moveIntoScratch(llvm::AllocaInst &variable, size_t scratchBytes);

/// The most work-items that any region runs together.
unsigned widestVectorOf(llvm::ArrayRef<RegionCode> code);

} // namespace picket::cpu
