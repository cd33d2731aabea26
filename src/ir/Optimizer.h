#pragma once
#include "ir/Model.h"

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace picket::ir {

struct OptimizerOptions {
  /// The result will be widened across work-items, so loops keep their 32-bit counters and are unrolled only
  /// completely or where the source asks.
  bool forVectorizer = false;
  /// The address space of generic pointers. Those whose origin is known get their own space back.
  unsigned flatSpace = GenericSpace;
  bool unroll = true;
};

/// Optimizes kernels after `inlineEverything`. `target`, which may be null, gives costs.
///
/// No access moves across a barrier or fence, or is merged or dropped across one. Two barriers or collectives
/// are never merged, and one is copied only by unrolling the loop around it. LLVM's standard pipelines
/// promise none of this, and take several times as long.
void optimize(llvm::Module &module, llvm::TargetMachine *target, const OptimizerOptions &options);

} // namespace picket::ir
