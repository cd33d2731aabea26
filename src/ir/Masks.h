#pragma once
// The calls by which CUDA names the lanes of a warp.

#include "ir/Operations.h"

namespace picket::ir {

/// The lanes that a barrier or a collective names. Null for any other instruction.
inline llvm::Value *maskOf(const llvm::Instruction &instruction) {
  if (const auto *barrier = llvm::dyn_cast<BarrierCall>(&instruction))
    return rowOf(barrier->who()).hasMask ? barrier->mask() : nullptr;
  const auto *collective = llvm::dyn_cast<CollectiveCall>(&instruction);
  return collective && rowOf(collective->who()).hasMask ? collective->mask() : nullptr;
}

/// The ballot of the lanes that reach it, if a call names just its result.
inline const CollectiveCall *ballotBehind(const llvm::Value &mask) {
  const auto *call = llvm::dyn_cast<CollectiveCall>(&mask);
  return call && call->op() == CollectiveOp::Ballot && call->who() == Who::ActiveLanes ? call : nullptr;
}

/// Whether this is `__activemask()`. CUDA lets that name any lanes, and a lane that holds a lock may ask for
/// it.
inline bool asksForActiveLanes(const llvm::Instruction &instruction) {
  const CollectiveCall *ballot = ballotBehind(instruction);
  const auto *vote = ballot ? llvm::dyn_cast<llvm::ConstantInt>(ballot->value()) : nullptr;
  return vote && vote->isOne();
}

} // namespace picket::ir
