#pragma once
#include <llvm/IR/Function.h>

namespace picket::check {

/// Leaves less for the instrumenter to know: no load or store of an aggregate, no variable inside a constant
/// expression, no hints, and no promise whose breach would let LLVM drop a check or let the processor fault.
void simplifyForInstrumenting(llvm::Function &function);

} // namespace picket::check
