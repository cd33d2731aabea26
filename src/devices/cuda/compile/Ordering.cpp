#include "devices/cuda/compile/Ordering.h"

#include "devices/cuda/compile/ByteAtomics.h"
#include "devices/cuda/compile/Target.h"
#include "ir/NativeAtomics.h"
#include "ir/Operations.h"
#include "ir/Rules.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;
using namespace picket::ir;

namespace picket::cuda {
namespace {

SyncScope::ID syncScope(LLVMContext &context, Scope scope) {
  if (scope == Scope::AllDevices)
    return SyncScope::System;
  return context.getOrInsertSyncScopeID(scope == Scope::Device ? "device" : "block");
}

/// Nobody outside the group sees local memory.
Scope reach(Scope scope, bool onlyLocal) { return onlyLocal ? std::min(scope, Scope::WorkGroup) : scope; }

void emitFence(IRBuilderBase &builder, bool sequential, Scope scope) {
  builder.CreateFence(sequential ? AtomicOrdering::SequentiallyConsistent : AtomicOrdering::AcquireRelease,
                      syncScope(builder.getContext(), scope));
}

/// Such as "add.u32". Empty if the hardware has none.
std::string updateInstruction(const AtomicRMWInst &update) {
  unsigned bits = update.getType()->getScalarSizeInBits();
  auto sized = [&](const char *name, bool exists) { return exists ? name + std::to_string(bits) : ""; };
  if (bits > 64 && update.getOperation() != AtomicRMWInst::Xchg)
    return "";
  switch (unsigned{update.getOperation()}) {
  case AtomicRMWInst::Xchg: return sized("exch.b", bits >= 32);
  case AtomicRMWInst::Add:
  case AtomicRMWInst::Sub: return sized("add.u", bits >= 32);
  case AtomicRMWInst::And: return sized("and.b", bits >= 32);
  case AtomicRMWInst::Or: return sized("or.b", bits >= 32);
  case AtomicRMWInst::Xor: return sized("xor.b", bits >= 32);
  case AtomicRMWInst::Min: return sized("min.s", bits >= 32);
  case AtomicRMWInst::Max: return sized("max.s", bits >= 32);
  case AtomicRMWInst::UMin: return sized("min.u", bits >= 32);
  case AtomicRMWInst::UMax: return sized("max.u", bits >= 32);
  case AtomicRMWInst::UIncWrap: return sized("inc.u", bits == 32);
  case AtomicRMWInst::UDecWrap: return sized("dec.u", bits == 32);
  case AtomicRMWInst::FAdd:
  case AtomicRMWInst::FSub: return sized(bits == 16 ? "add.noftz.f" : "add.f", true);
  default: return "";
  }
}

/// Such as ".acquire.gpu.global". PTX has no sequentially consistent accesses: its memory model maps one to
/// `fence.sc`, which this emits, and an access with the order `strongest`.
std::string prepareAccess(IRBuilderBase &builder, AtomicOrdering order, AtomicOrdering strongest, Scope scope,
                          const Value *pointer) {
  if (order == AtomicOrdering::SequentiallyConsistent) {
    emitFence(builder, true, scope);
    order = strongest;
  }
  unsigned space = pointer->getType()->getPointerAddressSpace();
  return formatv(".{0}.{1}{2}", order == AtomicOrdering::Monotonic ? "relaxed" : toIRString(order),
                 scope == Scope::AllDevices ? "sys"
                 : scope == Scope::Device   ? "gpu"
                                            : "cta",
                 space == GlobalSpace  ? ".global"
                 : space == LocalSpace ? ".shared"
                                       : "");
}

/// The operands are the result, if there is one, the pointer, and `values`. All but the pointer have one
/// type.
Value *emitAccess(IRBuilderBase &builder, const std::string &instruction, Type *result, Value *pointer,
                  ArrayRef<Value *> values) {
  Type *type = values.empty() ? result : values[0]->getType();
  unsigned bits = type->getIntegerBitWidth();
  if (bits == 128)
    requireWideAtomics(*builder.GetInsertBlock()->getParent());
  std::string letter = bits == 16 ? "h" : bits == 32 ? "r" : bits == 64 ? "l" : "q";
  unsigned results = result->isVoidTy() ? 0 : 1;
  std::string text = instruction + (results ? " $0, [$1]" : " [$0]");
  std::string constraints = results ? "=" + letter + ",l" : "l";
  SmallVector<Value *> arguments{pointer};
  SmallVector<Type *> types{pointer->getType()};
  for (Value *value : values) {
    text += ", $" + std::to_string(arguments.size() + results);
    constraints += "," + letter;
    arguments.push_back(value);
    types.push_back(type);
  }
  auto *assembly =
      InlineAsm::get(FunctionType::get(result, types, false), text + ";", constraints + ",~{memory}", true);
  CallInst *call = builder.CreateCall(assembly, arguments);
  call->setDoesNotThrow();
  return call;
}

/// Emits `atom` with operands of one integer type.
Value *emitAtom(IRBuilderBase &builder, StringRef instruction, AtomicOrdering order, Scope scope,
                Value *pointer, ArrayRef<Value *> operands) {
  std::string manner = prepareAccess(builder, order, AtomicOrdering::AcquireRelease, scope, pointer);
  return emitAccess(builder, "atom" + manner + "." + instruction.str(), operands[0]->getType(), pointer,
                    operands);
}

/// Of 128 bits.
Value *emitWideLoadOrStore(Instruction &access, Scope scope) {
  IRBuilder<> builder(&access);
  Value *pointer = getLoadStorePointerOperand(&access);
  if (auto *load = dyn_cast<LoadInst>(&access)) {
    std::string manner = prepareAccess(builder, load->getOrdering(), AtomicOrdering::Acquire, scope, pointer);
    return emitAccess(builder, "ld" + manner + ".b128", load->getType(), pointer, {});
  }
  auto &store = cast<StoreInst>(access);
  std::string manner = prepareAccess(builder, store.getOrdering(), AtomicOrdering::Release, scope, pointer);
  return emitAccess(builder, "st" + manner + ".b128", store.getType(), pointer, store.getValueOperand());
}

Value *toBits(IRBuilderBase &builder, Value *value) {
  return builder.CreateBitCast(value, builder.getIntNTy(value->getType()->getScalarSizeInBits()));
}

Value *emitCompareExchange(IRBuilderBase &builder, AtomicOrdering order, Scope scope, Value *pointer,
                           Value *expected, Value *desired) {
  return emitAtom(builder, formatv("cas.b{0}", expected->getType()->getScalarSizeInBits()).str(), order,
                  scope, pointer, {expected, desired});
}

/// The first guess is 0, and a wrong one costs no more than a load would. A relaxed update is also done once
/// it finds a value that it would not change, so those that add zero do not contend.
Value *emitRetryLoop(AtomicRMWInst &update, Scope scope) {
  BasicBlock *before = update.getParent();
  BasicBlock *loop = before->splitBasicBlock(&update, "retry");
  BasicBlock *after = loop->splitBasicBlock(&update);
  loop->getTerminator()->eraseFromParent();
  IRBuilder<> builder(loop);
  PHINode *guess = builder.CreatePHI(builder.getIntNTy(update.getType()->getScalarSizeInBits()), 2);
  auto updated = [&](Value *bits) {
    Value *old = builder.CreateBitCast(bits, update.getType());
    return toBits(builder, buildAtomicRMWValue(update.getOperation(), builder, old, update.getValOperand()));
  };
  Value *found = emitCompareExchange(builder, update.getOrdering(), scope, update.getPointerOperand(), guess,
                                     updated(guess));
  Value *isDone = builder.CreateICmpEQ(found, guess);
  if (update.getOrdering() == AtomicOrdering::Monotonic)
    isDone = builder.CreateOr(isDone, builder.CreateICmpEQ(found, updated(found)));
  Value *old = builder.CreateBitCast(found, update.getType());
  builder.CreateCondBr(isDone, after, loop);
  guess->addIncoming(Constant::getNullValue(guess->getType()), before);
  guess->addIncoming(found, loop);
  return old;
}

Value *emitUpdate(AtomicRMWInst &update, Scope scope) {
  std::string instruction = updateInstruction(update);
  if (instruction.empty())
    return emitRetryLoop(update, scope);
  IRBuilder<> builder(&update);
  Value *operand = update.getValOperand();
  if (update.getOperation() == AtomicRMWInst::Sub)
    operand = builder.CreateNeg(operand);
  if (update.getOperation() == AtomicRMWInst::FSub)
    operand = builder.CreateFNeg(operand);
  Value *old = emitAtom(builder, instruction, update.getOrdering(), scope, update.getPointerOperand(),
                        toBits(builder, operand));
  return builder.CreateBitCast(old, update.getType());
}

bool flushesSubnormals(const AtomicRMWInst &update) {
  return updateInstruction(update) == "add.f32" && update.getPointerAddressSpace() != LocalSpace;
}

/// Flushing makes no difference to an addend of at least 2^-100: a subnormal number is too small to change
/// it, and a sum that cancels is a multiple of 2^-124. So only smaller ones need the loop.
Value *emitExactAddition(AtomicRMWInst &update, Scope scope) {
  IRBuilder<> builder(&update);
  Value *isTiny = builder.CreateFCmpOLT(builder.CreateUnaryIntrinsic(Intrinsic::fabs, update.getValOperand()),
                                        ConstantFP::get(update.getType(), 0x1p-100));
  Instruction *tinyEnd = nullptr, *usualEnd = nullptr;
  SplitBlockAndInsertIfThenElse(isTiny, update.getIterator(), &tinyEnd, &usualEnd,
                                MDBuilder(update.getContext()).createUnlikelyBranchWeights());
  PHINode *old = PHINode::Create(update.getType(), 2, "", update.getIterator());
  for (Instruction *end : {tinyEnd, usualEnd}) {
    auto *copy = cast<AtomicRMWInst>(update.clone());
    copy->insertBefore(end->getIterator());
    Value *found = end == tinyEnd ? emitRetryLoop(*copy, scope) : emitUpdate(*copy, scope);
    old->addIncoming(found, end->getParent());
    copy->eraseFromParent();
  }
  return old;
}

Value *emitExchange(AtomicCmpXchgInst &exchange, Scope scope) {
  IRBuilder<> builder(&exchange);
  Value *expected = exchange.getCompareOperand();
  Value *old = emitCompareExchange(builder, exchange.getMergedOrdering(), scope, exchange.getPointerOperand(),
                                   expected, exchange.getNewValOperand());
  Value *outcome = builder.CreateInsertValue(PoisonValue::get(exchange.getType()), old, 0);
  return builder.CreateInsertValue(outcome, builder.CreateICmpEQ(old, expected), 1);
}

/// The hardware has no atomics on private memory, which needs none.
void makePlain(Instruction &atomic) {
  if (auto *update = dyn_cast<AtomicRMWInst>(&atomic))
    lowerAtomicRMWInst(update);
  else if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(&atomic))
    lowerAtomicCmpXchgInst(exchange);
  else if (auto *load = dyn_cast<LoadInst>(&atomic))
    load->setAtomic(AtomicOrdering::NotAtomic);
  else
    cast<StoreInst>(atomic).setAtomic(AtomicOrdering::NotAtomic);
}

void lowerAtomic(Instruction &atomic, bool keepsSubnormals) {
  Value *pointer = atomic.getOperand(isa<StoreInst>(atomic) ? 1 : 0);
  if (isa<AllocaInst>(getUnderlyingObject(pointer))) {
    makePlain(atomic);
    return;
  }
  Scope scope = reach(scopeOf(atomic), pointer->getType()->getPointerAddressSpace() == LocalSpace);
  if (isa<LoadInst, StoreInst>(atomic) && !getLoadStoreType(&atomic)->isIntegerTy(128)) {
    setAtomicSyncScopeID(&atomic, syncScope(atomic.getContext(), scope));
    return;
  }
  auto *update = dyn_cast<AtomicRMWInst>(&atomic);
  auto *exchange = dyn_cast<AtomicCmpXchgInst>(&atomic);
  bool needsCare = update && keepsSubnormals && flushesSubnormals(*update);
  atomic.replaceAllUsesWith(needsCare  ? emitExactAddition(*update, scope)
                            : update   ? emitUpdate(*update, scope)
                            : exchange ? emitExchange(*exchange, scope)
                                       : emitWideLoadOrStore(atomic, scope));
  atomic.eraseFromParent();
}

} // namespace

void fenceBarriers(Function &entry) {
  for (BarrierCall *barrier : collect<BarrierCall>(entry)) {
    Scope scope = reach(barrier->scope(), barrier->spaces() == OrdersLocal);
    if (barrier->spaces() == OrdersNothing || scope <= rowOf(barrier->who()).extent)
      continue;
    // The first releases what this item wrote, and the second acquires on behalf of what it will read.
    for (Instruction *next : {static_cast<Instruction *>(barrier), barrier->getNextNode()}) {
      IRBuilder<> builder(next);
      emitFence(builder, false, scope);
    }
  }
}

void lowerBarriersAndFences(Function &entry, bool warpsStayAligned) {
  for (BarrierCall *barrier : collect<BarrierCall>(entry)) {
    // The aligned form promises that a warp arrives as one, which lanes on their way out would break.
    IRBuilder<> builder(barrier);
    if (warpsStayAligned && barrier->who() == Who::WorkGroup) {
      builder.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_aligned_all, {builder.getInt32(0)});
    } else {
      builder.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_all, {builder.getInt32(0)});
      // A warp may leave this form in parts, and a spin loop in one part can then starve the other.
      builder.CreateIntrinsic(Intrinsic::nvvm_bar_warp_sync, {builder.getInt32(~0U)});
    }
    barrier->eraseFromParent();
  }
  for (FenceCall *fence : collect<FenceCall>(entry)) {
    IRBuilder<> builder(fence);
    if (fence->order() != MemoryOrder::Relaxed && fence->spaces() != OrdersNothing &&
        fence->scope() != Scope::WorkItem)
      emitFence(builder, fence->order() == MemoryOrder::SequentiallyConsistent,
                reach(fence->scope(), fence->spaces() == OrdersLocal));
    fence->eraseFromParent();
  }
}

void lowerAtomics(Function &entry) {
  bool keepsSubnormals =
      !ownRules(entry).ptxCausality && !entry.getDenormalMode(APFloat::IEEEsingle()).outputsAreZero();
  widenByteAtomics(entry);
  for (Instruction *instruction : collect<Instruction>(entry))
    if (instruction->isAtomic() && !isa<FenceInst>(instruction))
      lowerAtomic(*instruction, keepsSubnormals);
}

} // namespace picket::cuda
