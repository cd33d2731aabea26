#pragma once
#include "devices/cpu/compile/Vectorize.h"

namespace picket::cpu {

/// Builds the module's `GroupRunner`: a loop over groups, in which each region is a loop over the group's
/// vectors. The regions' functions are inlined and erased, and local variables move into scratch memory.
///
/// Returns how much scratch memory it needs before the launch's own local memory.
size_t buildGroupRunner(llvm::Module &module, const ir::Signature &signature, const GroupGeometry &geometry,
                        const Regions &regions, llvm::ArrayRef<RegionCode> code, size_t privateBytes);

} // namespace picket::cpu
