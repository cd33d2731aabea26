#pragma once
#include "devices/cuda/compile/Variant.h"

namespace picket::cuda {

/// How a kernel's work-items lie on the hardware's threads.
struct ThreadLayout {
  Variant variant;
  unsigned subGroupSize = warpSize;
  /// The work-items of a short group take the first threads of the block, so that its sub-groups have no
  /// holes. Otherwise a work-item's local id is its thread's.
  bool packsShortGroups = false;

  /// Whether every sub-group has all its lanes.
  bool hasFullSubGroups() const;
};

ThreadLayout layOutThreads(llvm::Function &entry, const Variant &variant, unsigned subGroupSize);

/// Answers `picket.query` and `picket.space_of`, with constants and 32-bit arithmetic where the variant
/// allows.
void lowerQueries(llvm::Function &entry, const ThreadLayout &layout);

/// Makes the threads that stand for no work-item return at once. To everything else they never existed, so
/// this comes after the analysis of control flow.
void dismissSurplusThreads(llvm::Function &entry, const ThreadLayout &layout);

} // namespace picket::cuda
