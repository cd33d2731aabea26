#pragma once
#include "devices/cpu/compile/WorkItem.h"

namespace picket::cpu {

/// Moves the private variables that did not become registers into the memory at the `PrivateMemory`
/// parameter, and returns its size.
///
/// An array is interleaved, so that element i of consecutive work-items is consecutive in memory, if its
/// address is only ever used to load and store elements of one size. Other variables lie one whole copy after
/// another. Unless `wholeGroupIsLive`, one block's memory serves each block of the group in turn.
size_t placePrivateVariables(llvm::Function &workItem, const GroupGeometry &geometry, bool wholeGroupIsLive,
                             bool mayInterleave);

} // namespace picket::cpu
