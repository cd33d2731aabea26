#include "ir/NativeAtomics.h"

#include "ir/Operations.h"
#include "ir/Rules.h"
#include "support/Error.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace picket::ir {
namespace {

constexpr std::pair<Scope, StringLiteral> namedScopes[] = {
    {Scope::SubGroup, "subgroup"}, {Scope::WorkGroup, "workgroup"}, {Scope::Device, "device"}};

SyncScope::ID syncScope(LLVMContext &context, Scope scope) {
  for (auto [named, name] : namedScopes)
    if (scope <= named)
      return context.getOrInsertSyncScopeID(name);
  return SyncScope::System;
}

bool mayBeGlobal(const Value *pointer) {
  unsigned space = getUnderlyingObject(pointer)->getType()->getPointerAddressSpace();
  return space == GlobalSpace || space == GenericSpace;
}

AtomicOrdering ordering(MemoryOrder order) {
  constexpr AtomicOrdering orderings[] = {AtomicOrdering::Monotonic, AtomicOrdering::Acquire,
                                          AtomicOrdering::Release, AtomicOrdering::AcquireRelease,
                                          AtomicOrdering::SequentiallyConsistent};
  return orderings[static_cast<unsigned>(order)];
}

/// A load can only acquire and a store only release, which is `possible`.
AtomicOrdering oneSided(MemoryOrder order, AtomicOrdering possible) {
  return order == MemoryOrder::Relaxed || order == MemoryOrder::SequentiallyConsistent ? ordering(order)
                                                                                       : possible;
}

AtomicRMWInst::BinOp updateOf(AtomicOp op, bool real) {
  switch (op) {
  case AtomicOp::Exchange: return AtomicRMWInst::Xchg;
  case AtomicOp::Add: return real ? AtomicRMWInst::FAdd : AtomicRMWInst::Add;
  case AtomicOp::Sub: return real ? AtomicRMWInst::FSub : AtomicRMWInst::Sub;
  case AtomicOp::And: return AtomicRMWInst::And;
  case AtomicOp::Or: return AtomicRMWInst::Or;
  case AtomicOp::Xor: return AtomicRMWInst::Xor;
  case AtomicOp::Min: return real ? AtomicRMWInst::FMin : AtomicRMWInst::Min;
  case AtomicOp::Max: return real ? AtomicRMWInst::FMax : AtomicRMWInst::Max;
  case AtomicOp::UnsignedMin: return AtomicRMWInst::UMin;
  case AtomicOp::UnsignedMax: return AtomicRMWInst::UMax;
  case AtomicOp::IncrementWrap: return AtomicRMWInst::UIncWrap;
  case AtomicOp::DecrementWrap: return AtomicRMWInst::UDecWrap;
  case AtomicOp::Load:
  case AtomicOp::Store:
  case AtomicOp::CompareExchange: break;
  }
  internalError("an atomic operation that is no `atomicrmw`");
}

Scope effectiveScope(const AtomicCall &call, const Rules &rules) {
  bool maybeLegacy = rules.legacyGroupScope && call.scope() == Scope::WorkGroup &&
                     call.order() == MemoryOrder::Relaxed && rowOf(call.op()).isReadModifyWrite() &&
                     mayBeGlobal(call.pointer());
  return maybeLegacy ? Scope::Device : call.scope();
}

Value *emitNative(AtomicCall &call, const Rules &rules) {
  IRBuilder<> builder(&call);
  Type *type = call.getType();
  Align alignment(type->getScalarSizeInBits() / 8);
  SyncScope::ID scope = syncScope(call.getContext(), effectiveScope(call, rules));
  if (call.op() == AtomicOp::Load) {
    LoadInst *load = builder.CreateAlignedLoad(type, call.pointer(), alignment);
    load->setAtomic(oneSided(call.order(), AtomicOrdering::Acquire), scope);
    return load;
  }
  if (call.op() == AtomicOp::Store) {
    builder.CreateAlignedStore(call.value(), call.pointer(), alignment)
        ->setAtomic(oneSided(call.order(), AtomicOrdering::Release), scope);
    return Constant::getNullValue(type);
  }
  if (call.op() == AtomicOp::CompareExchange) {
    Type *bits = builder.getIntNTy(type->getScalarSizeInBits());
    Value *expected = builder.CreateBitCast(call.expected(), bits);
    Value *desired = builder.CreateBitCast(call.value(), bits);
    Value *outcome =
        builder.CreateAtomicCmpXchg(call.pointer(), expected, desired, alignment, ordering(call.order()),
                                    oneSided(call.failureOrder(), AtomicOrdering::Acquire), scope);
    return builder.CreateBitCast(builder.CreateExtractValue(outcome, 0), type);
  }
  return builder.CreateAtomicRMW(updateOf(call.op(), type->isFloatingPointTy()), call.pointer(), call.value(),
                                 alignment, ordering(call.order()), scope);
}

/// Accesses that no hardware makes in one piece stay volatile.
template <class Access>
void makeVolatileAtomic(Function &function) {
  for (Access *access : collect<Access>(function)) {
    if (!access->isVolatile() || !mayBeGlobal(access->getPointerOperand()))
      continue;
    Type *type = getLoadStoreType(access);
    uint64_t bits = function.getDataLayout().getTypeSizeInBits(type);
    if ((type->isIntOrPtrTy() || type->isFloatingPointTy()) && is_contained({8U, 16U, 32U, 64U}, bits) &&
        access->getAlign().value() * 8 >= bits) {
      access->setVolatile(false);
      access->setAtomic(AtomicOrdering::Monotonic);
    }
  }
}

} // namespace

void lowerAtomicCalls(Function &function) {
  Rules rules = rulesOf(function);
  for (AtomicCall *call : collect<AtomicCall>(function)) {
    call->replaceAllUsesWith(emitNative(*call, rules));
    call->eraseFromParent();
  }
  if (rules.volatileIsAtomic) {
    makeVolatileAtomic<LoadInst>(function);
    makeVolatileAtomic<StoreInst>(function);
  }
}

Scope scopeOf(const Instruction &atomic) {
  for (auto [scope, name] : namedScopes)
    if (getAtomicSyncScopeID(&atomic) == atomic.getContext().getOrInsertSyncScopeID(name))
      return scope;
  return Scope::AllDevices;
}

bool polls(const Instruction &instruction) {
  return (instruction.isAtomic() || instruction.isVolatile() || isa<PhaseBarrierCall>(instruction)) &&
         !instruction.use_empty();
}

} // namespace picket::ir
