#pragma once
// Each rule looks at a copy of one function, whose variables are in registers, and returns its warnings.

#include "frontend/warnings/SampleGroup.h"

namespace picket::frontend {

/// A barrier whose flags omit an address space that is written before it and read through another index after
/// it.
std::string warnOfMissingFlags(llvm::Function &function, SampleGroup &group);

/// A plain barrier after a return that depends on the work-item's id.
std::string warnOfEarlyReturns(llvm::Function &function, SampleGroup &group);

/// Whether the instruction is a call that `matches`, or leads to one.
bool leadsTo(const llvm::Instruction &instruction, llvm::function_ref<bool(const llvm::CallInst &)> matches);

} // namespace picket::frontend
