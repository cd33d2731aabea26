#pragma once
#include "ir/Model.h"

namespace llvm {
class Function;
class Instruction;
} // namespace llvm

namespace picket::ir {

/// Turns `picket.atomic` calls into LLVM's atomic instructions, which its optimizer understands. Their
/// synchronization scopes are "subgroup", "workgroup", "device" and the default. Fences and barriers stay
/// calls.
///
/// It applies the function's rules `legacyGroupScope` and `volatileIsAtomic`. Run it after
/// inlining, since an order or scope that is not a constant becomes the strongest.
void lowerAtomicCalls(llvm::Function &function);

/// The scope of an atomic instruction that `lowerAtomicCalls` made.
Scope scopeOf(const llvm::Instruction &atomic);

/// Whether another work-item can change the result without a race, once atomic calls are lowered.
bool polls(const llvm::Instruction &instruction);

} // namespace picket::ir
