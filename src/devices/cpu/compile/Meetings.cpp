#include "devices/cpu/compile/Meetings.h"

#include "ir/Masks.h"
#include "ir/Operations.h"

#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace picket::cpu {
namespace {

/// One work-item's `StopSlots`.
class Slots {
public:
  Slots(IRBuilderBase &builder, const GroupGeometry &geometry)
      : builder(builder), offsets(geometry.paddedItems()) {}

  Value *stop() { return loadWord(StopSlots::stops); }
  Value *key() { return loadWord(offsets.keys); }
  Value *operand() { return loadWord(offsets.operands); }
  Value *value(Type *type) {
    Value *bits = builder.CreateLoad(builder.getInt64Ty(), address(offsets.values, builder.getInt64Ty()));
    return builder.CreateBitCast(builder.CreateTrunc(bits, integerLike(type)), type);
  }

  void setKey(Value *key) { store(offsets.keys, key); }
  void setOperand(Value *operand) { store(offsets.operands, operand); }
  void setValue(Value *value) {
    store(offsets.values, builder.CreateZExt(builder.CreateBitCast(value, integerLike(value->getType())),
                                             builder.getInt64Ty()));
  }

private:
  Type *integerLike(Type *type) { return builder.getIntNTy(type->getScalarSizeInBits()); }
  Value *address(size_t offset, Type *type) { return emitItemAddress(builder, offset, type); }
  Value *loadWord(size_t offset) {
    return builder.CreateLoad(builder.getInt32Ty(), address(offset, builder.getInt32Ty()));
  }
  void store(size_t offset, Value *value) { builder.CreateStore(value, address(offset, value->getType())); }

  IRBuilderBase &builder;
  StopSlots offsets;
};

/// Whether all lanes of the mask are at this call, and bring the same mask.
Value *emitAllAreHere(IRBuilderBase &builder, Value *mask, const GroupGeometry &geometry) {
  bool isShared = isa<Constant>(mask);
  Value *here = ir::CollectiveCall::create(
      builder, isShared ? ir::CollectiveOp::Ballot : ir::CollectiveOp::Match, ir::Who::ActiveLanes,
      ir::Combine::None, isShared ? builder.getInt32(1) : mask);
  Value *existing =
      builder.CreateAnd(mask, maskTrailingOnes<uint32_t>(std::min(geometry.subGroupSize, geometry.items())));
  return builder.CreateIsNull(builder.CreateAnd(existing, builder.CreateNot(here)));
}

} // namespace

void simplifyCountedBarriers(Function &kernel) {
  auto calls = ir::collect<ir::CountedBarrierCall>(kernel);
  if (calls.empty())
    return;
  const auto *id = dyn_cast<ConstantInt>(calls.front()->id());
  auto isOfGroup = [](const Instruction &instruction) {
    std::optional<ir::Who> who = ir::whoMeets(instruction);
    return who && ir::isWorkGroup(*who);
  };
  auto isPlain = [&](const ir::CountedBarrierCall *call) {
    return call->waits() && call->id() == id && match(call->count(), m_Zero());
  };
  if (!id || id->uge(ir::CountedBarrierCall::barriersInGroup) || !all_of(calls, isPlain) ||
      (!id->isZero() && any_of(instructions(kernel), isOfGroup)))
    return;
  for (ir::CountedBarrierCall *call : calls) {
    IRBuilder<> builder(call);
    ir::BarrierCall::create(builder, ir::Who::AliveWorkGroup, ir::Scope::WorkGroup, ir::OrdersBoth);
    Value *votes = builder.CreateZExt(builder.CreateIsNotNull(call->vote()), call->getType());
    if (!call->use_empty() && !match(votes, m_Zero()))
      votes = ir::CollectiveCall::create(builder, ir::CollectiveOp::Reduce, ir::Who::AliveWorkGroup,
                                         ir::Combine::Add, votes);
    call->replaceAllUsesWith(votes);
    call->eraseFromParent();
  }
}

Pause pauseAtCountedBarrier(ir::CountedBarrierCall &call, const GroupGeometry &geometry) {
  IRBuilder<> builder(&call);
  Slots slots(builder, geometry);
  slots.setKey(call.id());
  slots.setOperand(call.count());
  bool wantsResult = call.waits() && !call.use_empty();
  bool votes = wantsResult || !match(call.vote(), m_Zero());
  if (votes)
    slots.setValue(call.vote());
  Pause pause{.kind = Pause::Counted,
              .resume = call.getParent()->splitBasicBlock(&call, "resume"),
              .stop = {.kind = call.waits() ? Stop::Counted : Stop::Arrival, .votes = votes}};
  builder.SetInsertPoint(&call);
  call.replaceAllUsesWith(wantsResult ? slots.value(call.getType()) : builder.getInt32(0));
  call.eraseFromParent();
  return pause;
}

Pause pauseForMeeting(Instruction &call, const GroupGeometry &geometry) {
  IRBuilder<> builder(&call);
  Value *mask = ir::maskOf(call);
  Instruction *together = nullptr;
  Instruction *apart = nullptr;
  SplitBlockAndInsertIfThenElse(emitAllAreHere(builder, mask, geometry), call.getIterator(), &together,
                                &apart);
  BasicBlock *after = call.getParent();
  call.moveBefore(together->getIterator());

  builder.SetInsertPoint(apart);
  Slots slots(builder, geometry);
  slots.setKey(mask);
  auto *collective = dyn_cast<ir::CollectiveCall>(&call);
  if (collective) {
    slots.setOperand(collective->operand());
    slots.setValue(collective->value());
  }
  Pause pause{.kind = Pause::Meeting,
              .resume = apart->getParent()->splitBasicBlock(apart, "met"),
              .stop = {.kind = Stop::Meeting},
              .shortcut = together->getParent()};
  if (!collective)
    return pause;
  pause.exchange = Exchange::of(*collective);
  builder.SetInsertPoint(apart);
  PHINode *result = PHINode::Create(call.getType(), 2, "", after->begin());
  call.replaceAllUsesWith(result);
  result->addIncoming(&call, pause.shortcut);
  result->addIncoming(slots.value(call.getType()), pause.resume);
  return pause;
}

Function &buildExchangeRegion(Function &workItem, const Exchange &exchange, unsigned number,
                              const GroupGeometry &geometry) {
  Function &region = *Function::Create(workItem.getFunctionType(), Function::ExternalLinkage,
                                       "region" + Twine(number), workItem.getParent());
  region.setAttributes(workItem.getAttributes());
  auto newBlock = [&](StringRef name) { return BasicBlock::Create(region.getContext(), name, &region); };
  IRBuilder<> builder(newBlock("entry"));
  BasicBlock *go = newBlock("go");
  BasicBlock *done = newBlock("done");
  Slots slots(builder, geometry);
  builder.CreateCondBr(builder.CreateICmpEQ(slots.stop(), builder.getInt32(Stop{.region = number}.word())),
                       go, done);
  builder.SetInsertPoint(go);
  Value *value = slots.value(exchange.type);
  Value *operand = slots.operand();
  slots.setValue(ir::CollectiveCall::create(builder, exchange.op, ir::Who::MaskedLanes, exchange.combine,
                                            value, operand, slots.key()));
  builder.CreateBr(done);
  builder.SetInsertPoint(done);
  builder.CreateRetVoid();
  return region;
}

} // namespace picket::cpu
